"""Turns the matches of a regression test into evidence. The format and the reader of a store both use it."""

from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple, Self, TypeAlias

from arena.formats.base import Outcome
from arena.stats.pool import PoolTest, pool_pair
from arena.stats.sequential import Design, Pair, SequentialTest, Stop

SEATINGS = 2
"""Two rivals play each seed from both seats."""
FEWEST_PAIRS, RECENT_PAIRS = 10, 20
"""Whether a bot can play is judged after the first number of pairs, from the latest of the second number."""
NEARLY_ALL = 0.9

Played = tuple[tuple[str, ...], Outcome]
"""The bots of a match in seat order, and how it ended."""
Breakdown: TypeAlias = Literal["both faulted", "old faulted", "new faulted", "opponents faulted"]


def pair_size(opponents: int) -> int:
    """The number of matches in a pair. Against a pool, each of the two bots plays both seatings."""
    return SEATINGS * (2 if opponents else 1)


class Roles(NamedTuple):
    new: str
    old: str
    opponents: Sequence[str] = ()
    """Without any, the versions play each other."""
    filler: Sequence[str] = ()

    @classmethod
    def of(cls, bots: Sequence[str], opponents: int) -> Self:
        """`bots` are the new version, the old one, that many opponents and, for more than two seats, a filler."""
        return cls(bots[0], bots[1], bots[2 : 2 + opponents], bots[2 + opponents :])

    @property
    def matches_in_pair(self) -> int:
        return pair_size(len(self.opponents))


class Showing(NamedTuple):
    """How one version did in one pair."""

    rival: str
    games: list[int]
    """Its half points from each game. Two solo matches make one game, decided by their scores."""
    faults: list[bool]
    """Whether it had a fault in each game."""
    rival_faulted: bool

    @property
    def points(self) -> int:
        """Its half points from the pair, 0 to 4."""
        return sum(self.games) * SEATINGS // len(self.games)


class ScoredPair(NamedTuple):
    new: Showing
    old: Showing

    @property
    def both_faulted(self) -> bool:
        return sum(self.new.faults) == sum(self.old.faults) > 0

    @property
    def is_evidence(self) -> bool:
        """False if faults decided it on both sides alike: the versions' own, or their opponent's."""
        opponent_faulted = (
            self.new.rival == self.old.rival and self.new.rival_faulted and self.old.rival_faulted
        )
        return not (self.both_faulted or opponent_faulted)


class Comparison:
    """It takes pairs in the order of the schedule, until it has a reason to stop."""

    def __init__(self, roles: Roles, design: Design) -> None:
        self.roles = roles
        self.sprt = PoolTest(design) if roles.opponents else SequentialTest(design)
        self.stop: Stop | Breakdown | None = None
        self._recent = deque[ScoredPair](maxlen=RECENT_PAIRS)

    def add(self, matches: Sequence[Played]) -> ScoredPair:
        matches = sorted(matches, key=lambda match: match[0])
        (bots, first), pair = matches[0], score_pair(matches, self.roles)
        start, moves = (first.start_hash, bots), tuple(result.moves_hash for _, result in matches)
        if not pair.is_evidence:
            self.sprt.skip()
        elif self.roles.opponents:
            self.sprt.extend([pool_pair(start, moves, pair.new.rival, pair.new.points, pair.old.points)])
        else:
            self.sprt.extend([Pair(start, moves, pair.new.points)])
        self._recent.append(pair)
        self.stop = self._reason_to_stop()
        return pair

    def _reason_to_stop(self) -> Stop | Breakdown | None:
        recent, stop = self._recent, self.sprt.stop
        if not stop and len(recent) < FEWEST_PAIRS:
            return None
        new = [pair.new for pair in recent]
        if _nearly_all([pair.both_faulted for pair in recent]):
            return "both faulted"
        if _cannot_play([pair.old for pair in recent]):
            return "both faulted" if _cannot_play(new) else "old faulted"
        no_evidence = _nearly_all([not pair.is_evidence for pair in recent])
        # Faults need not show in the results, as when the old version loses to every opponent too.
        may_fail = (stop or no_evidence) and stop != "lower bound" and len(recent) >= FEWEST_PAIRS
        if may_fail and _nearly_all([fault for each in new for fault in each.faults]):
            return "new faulted"
        if no_evidence:
            return "both faulted" if recent[-1].both_faulted else "opponents faulted"
        return stop


def score_pair(matches: Sequence[Played], roles: Roles) -> ScoredPair:
    new, old, opponents, _ = roles
    opponent = next((bot for bot in matches[0][0] if bot in opponents), None)
    return ScoredPair(_showing(matches, new, opponent or old), _showing(matches, old, opponent or new))


def _showing(matches: Sequence[Played], bot: str, rival: str) -> Showing:
    games: list[dict[str, tuple[float, bool]]]
    if len(matches[0][0]) == 1:
        games = [{bots[0]: (result.scores[0], result.statuses[0] != "ok") for bots, result in matches}]
    else:
        games = [
            {name: (-result.ranks[seat], result.statuses[seat] != "ok") for seat, name in enumerate(bots)}
            for bots, result in matches
            if bot in bots
        ]
    merits, faults = zip(*(game[bot] for game in games), strict=True)
    rival_merits, rival_faults = zip(*(game[rival] for game in games), strict=True)
    points = [(own > other) + (own >= other) for own, other in zip(merits, rival_merits, strict=True)]
    return Showing(rival, points, list(faults), any(rival_faults))


def _cannot_play(showings: Sequence[Showing]) -> bool:
    """Whether a version faults in half its games, and in nearly all but those that it won before it could."""
    games = [game for each in showings for game in zip(each.games, each.faults, strict=True)]
    faults = [fault for points, fault in games if fault or points < 2]
    return 2 * sum(faults) >= len(games) and _nearly_all(faults)


def _nearly_all(facts: Sequence[bool]) -> bool:
    return sum(facts) >= NEARLY_ALL * len(facts)
