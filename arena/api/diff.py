"""Looks for the first position in which two versions of a bot choose differently."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, repeat
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.config.maps import MapSetup, load_map
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings
from arena.diagnose.shadow import ShadowRecord, ShadowSpec, Trial
from arena.entrants.events import Event, find_bot, sparring_partners
from arena.match.spec import MatchSpec, Seat
from arena.runner.backend import Backend
from arena.runner.listener import Listener
from arena.runner.runner import Runner, open_runner
from arena.views.progress import TerminalListener
from arena.views.text.difference import Comparison, Sighting

# Games last from dozens of turns to thousands, so the default effort is counted in positions.
POSITIONS = 2000
POSITIONS_PER_GAME = 1000
MOST_GAMES = 64

_FIRST_BATCHES, _LATER_BATCHES = (2, 2, 2, 2, 4, 4), 8
"""Games for one set of processes: few at first, in case they are long, then more, to save on start-ups."""


def compare(
    game: str,
    new: str,
    old: str,
    *,
    seed: int,
    games: int | None,
    map_file: Path | None,
    seats: int | None,
    options: Mapping[str, Any],
    limits: LimitSettings,
    workers: int | None,
    sandbox: bool = False,
) -> Comparison:
    """Try the games with the seeds from `seed` on. Without `games`, stop once enough positions are seen."""
    board, listener = load_map(game, map_file, seats, options), TerminalListener()
    settings = EventSettings(game=game, maps=[board], limits=limits, sandbox=sandbox)
    versions = Event(settings, [find_bot(bot, settings, listener.warn) for bot in (new, old)])
    sparring = sparring_partners(settings, listener.warn)
    with open_runner([versions, sparring], Backend(workers), listener) as runner:
        (new_seat, old_seat), opponents = runner.seats(versions), runner.seats(sparring)
        # Without reuse, what the old version remembers of other games cannot steer this one.
        opponents.insert(1, replace(old_seat, bot=old, reuse=False))
        comparison = Comparison(game, new, old, identical=new_seat.version == old_seat.version)
        _Search(game, board, new_seat, old_seat, opponents, seed, games).fill(comparison, runner, listener)
    return comparison


@dataclass
class _Search:
    game: str
    board: MapSetup
    new: Seat
    old: Seat
    opponents: Sequence[Seat]
    first_seed: int
    games: int | None

    def fill(self, comparison: Comparison, runner: Runner, listener: Listener) -> None:
        unit = "game" if self.games else "position"
        with listener.working(self.games or POSITIONS, 0, unit):
            for batch in runner.run(self.game, self._batches()):
                assert isinstance(batch, ShadowRecord)
                for place, record in enumerate(batch.trials):
                    trial = self._trial(self.first_seed + comparison.games)
                    comparison.games += 1
                    comparison.positions += record.positions
                    comparison.cut_short += record.cut_short
                    if record.finding:
                        rivals = [s.bot for i, s in enumerate(trial.match.seats) if i != trial.seat]
                        sighting = Sighting(trial.match.seed, trial.seat, rivals, place, record.finding)
                        if not record.finding.is_shared_fault:
                            comparison.stop = sighting
                            return
                        comparison.shared_faults.append(sighting)
                listener.advance(sum(1 if self.games else each.positions for each in batch.trials))
                if not self.games and self._seen_enough(comparison):
                    return

    def _seen_enough(self, comparison: Comparison) -> bool:
        """Each seat gets two games. If these gave no position at all, more would not either."""
        return comparison.games >= 2 * self.board.seats and not 0 < comparison.positions < POSITIONS

    def _batches(self) -> Iterator[ShadowSpec]:
        seeds = iter(range(self.first_seed, self.first_seed + (self.games or MOST_GAMES)))
        for number, size in zip(count(), chain(_FIRST_BATCHES, repeat(_LATER_BATCHES))):
            if not (trials := [self._trial(seed) for seed in islice(seeds, size)]):
                return
            yield ShadowSpec(_batch_id(number), self.new, trials, None if self.games else POSITIONS_PER_GAME)

    def _trial(self, seed: int) -> Trial:
        """The seed alone decides seat and opponents, so that `--seed S --games 1` is that game again."""
        board = self.board
        lap, seat = divmod(seed, board.seats)
        seats = [self.opponents[(lap + seat + i) % len(self.opponents)] for i in range(board.seats - 1)]
        seats.insert(seat, self.old)
        return Trial(MatchSpec(f"seed {seed}", self.game, board.options, board.map_text, seed, seats), seat)


def _batch_id(number: int) -> str:
    return f"batch {number} of the games"
