"""Looks for the first position in which two versions of a bot choose differently."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice, repeat
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from tqdm import tqdm

from arena.config.maps import MapSetup, load_map
from arena.config.settings import LimitSettings
from arena.diagnose.shadow import ShadowRecord, ShadowSpec, Trial
from arena.entrants.building import make_seat, stage
from arena.entrants.finding import Entrant, find_entrants, parse_bot
from arena.errors import ArenaError, InputError
from arena.match.spec import MatchSpec, Seat
from arena.registry import builtin_bots
from arena.runner.jobs import JobError
from arena.runner.workers import Workers
from arena.views.progress import say, warn
from arena.views.text.difference import Comparison, Sighting

# Games last from dozens of turns to thousands, so the default effort is counted in positions.
POSITIONS = 2000
POSITIONS_PER_GAME = 1000
MOST_GAMES = 64

_SPARRING_BOTS = ("baseline", "random")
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
    board = load_map(game, map_file, seats, options)
    versions = [_one_entrant(bot, game, sandbox) for bot in (new, old)]
    sparring = [
        _one_entrant(bot, game, sandbox)
        for bot in _SPARRING_BOTS
        if board.seats > 1 and bot in builtin_bots(game)
    ]
    recipes = dict.fromkeys(entrant.recipe for entrant in versions + sparring if entrant.recipe)
    with (
        tempfile.TemporaryDirectory(prefix="arena-") as scratch,
        Workers(workers) as pool,
        stage(recipes, Path(scratch, "bots"), pool, say) as staged,
    ):
        new_seat, old_seat = (make_seat(bot, staged, limits, reuse=True) for bot in versions)
        # Tight limits are meant for the bot under test.
        opponents = [make_seat(bot, staged, None, reuse=True) for bot in sparring]
        # Without reuse, what the old version remembers of other games cannot steer this one.
        opponents.insert(1, replace(old_seat, bot=old, reuse=False))
        comparison = Comparison(game, new, old, identical=new_seat.version == old_seat.version)
        _Search(game, board, new_seat, old_seat, opponents, seed, games).fill(comparison, pool)
    return comparison


def _one_entrant(text: str, game: str, sandbox: bool) -> Entrant:
    here = Path.cwd()
    entrant, *others = find_entrants(parse_bot(text, game, here, warn), game, here, warn, sandbox=sandbox)
    if others:
        raise InputError(f"{text} matches {len(others) + 1} bots. Name one.")
    if entrant.absence:
        raise InputError(f"{text}: {entrant.absence}")
    return replace(entrant, found_at="")  # so that a failed build is an error, not an absence


@dataclass
class _Search:
    game: str
    board: MapSetup
    new: Seat
    old: Seat
    opponents: Sequence[Seat]
    first_seed: int
    games: int | None

    def fill(self, comparison: Comparison, pool: Workers) -> None:
        unit = "game" if self.games else "position"
        with tqdm(total=self.games or POSITIONS, unit=unit, leave=False, disable=None) as bar:
            for batch in self._in_order(pool):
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
                bar.update((comparison.games if self.games else min(POSITIONS, comparison.positions)) - bar.n)
                if not self.games and self._seen_enough(comparison):
                    return

    def _seen_enough(self, comparison: Comparison) -> bool:
        """Each seat gets two games. If these gave no position at all, more would not either."""
        return comparison.games >= 2 * self.board.seats and not 0 < comparison.positions < POSITIONS

    def _in_order(self, pool: Workers) -> Iterator[ShadowRecord]:
        """The batches as they were planned, whichever is finished first."""
        finished: dict[str, ShadowRecord | JobError] = {}
        awaited = 0
        for outcome in pool.run(self._batches()):
            assert isinstance(outcome, ShadowRecord | JobError)
            finished[outcome.id] = outcome
            while batch := finished.pop(_batch_id(awaited), None):
                if isinstance(batch, JobError):
                    raise ArenaError(f"the {self.game} engine failed:\n{batch.message}")
                yield batch
                awaited += 1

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
