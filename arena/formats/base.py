"""What a format is given, and what it answers. A format is pure: it has no processes, store, clock or output."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple, Protocol, Self

from arena.hashing import hash_number
from arena.match.spec import SeatResult, Status

SEED_LIMIT = 10**15
"""Spreadsheets and JavaScript keep integers below this exactly."""
OUTSIDE_SEED_LIMIT = 2**31 - 1
"""An outside referee may read its seed into a 32-bit integer."""


class Pairing(NamedTuple):
    """One match to be played."""

    round: int
    map: int
    """The map's index in `FormatSetup.maps`."""
    seed: int
    bots: tuple[str, ...]
    """The entrant in each seat. Its name stands for its build and params."""
    params: Mapping[str, Mapping[str, float]] | None = None
    """For some of the bots, params that override their own in this match."""


class _Match(Protocol):
    @property
    def seats(self) -> Sequence[SeatResult]: ...
    @property
    def start_hash(self) -> int: ...
    @property
    def moves_hash(self) -> int: ...


class Outcome(NamedTuple):
    """How a match ended, seat by seat. It is empty if the game's engine failed."""

    ranks: Sequence[int] = ()
    scores: Sequence[float] = ()
    statuses: Sequence[Status] = ()
    start_hash: int = 0
    """Matches with the same starting position and chance have the same hash."""
    moves_hash: int = 0

    @classmethod
    def of(cls, match: _Match) -> Self:
        ranks, scores, statuses = zip(*[(s.rank, s.score, s.status) for s in match.seats], strict=True)
        return cls(ranks, scores, statuses, match.start_hash, match.moves_hash)

    @property
    def engine_failed(self) -> bool:
        return not self.ranks


class NoPairing(Enum):
    WAIT = "The format needs another result before it can go on."
    DONE = "The format has finished. Matches that are still being played do not count."


WAIT, DONE = NoPairing.WAIT, NoPairing.DONE


class Format(Protocol):
    @property
    def total(self) -> int:
        """The number of matches that it expects to play in all."""

    def next(self) -> Pairing | NoPairing:
        """The runner asks whenever a worker is free, so the choice must not depend on how often it is asked."""

    def record(self, pairing: Pairing, result: Outcome) -> None:
        """Results come in the order in which their pairings were issued."""


class MapKey(NamedTuple):
    hash: str
    seats: int


class FormatSetup(NamedTuple):
    game: str
    seed: int
    rounds: int
    maps: Sequence[MapKey]
    bots: Sequence[str]
    challengers: Collection[str] = ()
    absent: Collection[str] = ()
    identities: Mapping[str, str] = {}
    """What stands for a bot's name, if that may change. No choice may depend on such a name."""
    seed_limit: int = SEED_LIMIT

    def in_order(self, bots: Iterable[str]) -> tuple[str, ...]:
        return tuple(sorted(bots, key=lambda bot: self.identities.get(bot, bot)))

    def lot(self, *purpose: object, bot: str = "") -> int:
        """A random number that is the same whenever it is drawn for this purpose and bot."""
        return hash_number("lot", self.seed, self.game, purpose, self.identities.get(bot, bot))

    def match_seed(self, round: int, map: int) -> int:
        """All line-ups play the same seed in one round on one map."""
        return hash_number("match", self.seed, self.game, self.maps[map].hash, round) % self.seed_limit
