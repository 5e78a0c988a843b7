"""`arena diff` plans its games here, and adds up what the workers find in them.

By default it tries about 2,000 positions, in at most 64 games of 1,000. Every turn has the full `bank_ms`. The same
fault on both sides in mid-game is shown, and the search goes on. At a difference, each version gets the inputs again
in 7 to 12 fresh processes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, repeat
from typing import NamedTuple

from msgspec.structs import replace

from arena.diagnose.difference import DiffRecord, DiffSpec, Finding
from arena.diagnose.probe import ProbeMatch
from arena.match.spec import MatchSpec, Seat

# Games last from dozens of turns to thousands, so the default effort is counted in positions.
POSITIONS = 2000
POSITIONS_PER_GAME = 1000
MOST_GAMES = 64

_FIRST_BATCHES, _LATER_BATCHES = (2, 2, 2, 2, 4, 4), 8
"""The first batches have few games, in case those are long. Later ones have more, to save on start-ups."""


class Case(NamedTuple):
    """A case is a finding together with the game in which it was made."""

    match: ProbeMatch
    games_before: int
    """The same processes may have played this many games before this one."""
    finding: Finding


@dataclass
class Comparison:
    game: str
    new: str
    old: str
    identical: bool
    """This is true if both sides are the same version."""
    games: int = 0
    positions: int = 0
    """Both versions chose the same in this many positions."""
    cut_short: int = 0
    shared_faults: list[Case] = field(default_factory=list)
    stop: Case | None = None
    """This case ended the search early."""

    @property
    def passed(self) -> bool:
        return self.stop is None and self.positions > 0


@dataclass
class Search:
    """A search tries the seeds from `first.seed` on. Without `games`, it stops after enough positions."""

    first: MatchSpec
    """The old version holds every seat of this match. Each game differs from it in seed and opponents."""
    new: Seat
    sparring_partners: Sequence[Seat]
    """The old version meets these, and itself."""
    games: int | None

    def batches(self) -> Iterator[DiffSpec]:
        seeds = iter(range(self.first.seed, self.first.seed + (self.games or MOST_GAMES)))
        max_positions = None if self.games else POSITIONS_PER_GAME
        for number, size in enumerate(chain(_FIRST_BATCHES, repeat(_LATER_BATCHES))):
            if not (matches := [self._match(seed) for seed in islice(seeds, size)]):
                return
            yield DiffSpec(f"batch {number} of the games", self.new, matches, max_positions)

    def conclude(self, records: Iterable[DiffRecord], advance: Callable[[int], None]) -> Comparison:
        """Read the batches' records, in order, until the answer is known.

        `advance` is told how many games each batch adds, or without `games` how many positions.
        """
        old = self.first.seats[0]
        comparison = Comparison(self.first.game, self.new.bot, old.bot, self.new.version == old.version)
        for record in records:
            for games_before, game in enumerate(record.games):
                match = self._match(self.first.seed + comparison.games)
                comparison.games += 1
                comparison.positions += game.positions
                comparison.cut_short += game.cut_short
                if game.finding and game.finding.is_shared_fault:
                    comparison.shared_faults.append(Case(match, games_before, game.finding))
                elif game.finding:
                    comparison.stop = Case(match, games_before, game.finding)
                    return comparison
            advance(len(record.games) if self.games else sum(game.positions for game in record.games))
            if not self.games and self._seen_enough(comparison):
                break
        return comparison

    def _seen_enough(self, comparison: Comparison) -> bool:
        """Each seat gets two games. If those gave no position at all, more games would not either."""
        return comparison.games >= 2 * len(self.first.seats) and not 0 < comparison.positions < POSITIONS

    def _match(self, seed: int) -> ProbeMatch:
        """The seed alone decides seat and opponents, so that `--seed S --games 1` plays that game again."""
        old, count = self.first.seats[0], len(self.first.seats)
        opponents = list(self.sparring_partners)
        # As an opponent the old version is not reused, so that its memory of other games cannot steer this one.
        opponents.insert(1, replace(old, reuse=False))
        lap, seat = divmod(seed, count)
        seats = [opponents[(lap + seat + i) % len(opponents)] for i in range(count - 1)]
        seats.insert(seat, old)
        return ProbeMatch(replace(self.first, id=f"seed {seed}", seed=seed, seats=seats), seat)
