"""The totals of an event's matches, from which the standings and each bot's figures follow."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from arena.analysis.bot_stats import BotStats, Example, Mean
from arena.games.interface import TURN_LIMIT
from arena.match.spec import Fault
from arena.stats.arrays import Floats, Ints
from arena.stats.records import Standings
from arena.stats.shares import seat_points
from arena.stats.tally import Tally
from arena.store.schema import PlannedEvent, StoredMatch


class _Means:
    """A table of weighted means, with a row for each bot."""

    def __init__(self, bots: int, columns: int) -> None:
        self._totals, self._weights = np.zeros((2, bots, columns))
        self._seen = np.zeros((bots, columns), bool)

    def add(self, bots: Ints, columns: Ints | int, totals: Floats, weights: Floats) -> None:
        cells = (bots * self._seen.shape[1] + columns).ravel()
        np.add.at(self._totals.ravel(), cells, totals.ravel())
        np.add.at(self._weights.ravel(), cells, weights.ravel())
        self._seen.ravel()[cells] = True

    def of(self, bot: int) -> dict[int, Mean]:
        columns = np.flatnonzero(self._seen[bot])
        means = map(Mean, self._totals[bot, columns].tolist(), self._weights[bot, columns].tolist())
        return dict(zip(columns.tolist(), means, strict=True))


def bots_and_merit(matches: Sequence[StoredMatch], numbers: Mapping[str, int]) -> tuple[Ints, Floats]:
    """Return matches of one seat count as a `Tally` takes them."""
    seats = [seat for match in matches for seat in match.seats]
    merit = [seat.score for seat in seats] if len(seats) == len(matches) else [-seat.rank for seat in seats]
    bots = np.array([numbers[seat.bot] for seat in seats])
    return bots.reshape(len(matches), -1), np.array(merit, np.float64).reshape(len(matches), -1)


class Aggregator:
    def __init__(self, plan: PlannedEvent, faults_of: Callable[[str], list[Fault]]) -> None:
        self._faults_of, self._anchor = faults_of, plan.anchor
        self._in_final = plan.final_matches()
        self._bot_stats = {bot.name: BotStats() for bot in plan.bots}
        self._tally = Tally(list(self._bot_stats), paired_by_results=plan.paired_by_results)
        bots = len(self._bot_stats)
        self._by_map, self._turn_ms = _Means(bots, len(plan.maps)), _Means(bots, 1)
        self._by_seat: dict[int, _Means] = {}
        self._max_ms = np.zeros(bots)
        self._at_turn_limit = np.zeros(bots, np.int64)

    def add(self, batch: Sequence[StoredMatch]) -> None:
        """Add a batch of matches. They must come in schedule order."""
        by_seat_count = defaultdict(list)
        for match in batch:
            if match.id not in self._in_final:
                by_seat_count[len(match.seats)].append(match)
            for seat in match.seats:
                if seat.status != "ok" or seat.stray or seat.restart or seat.warnings:
                    self._note_problems(match)
                    break
        for seat_count, matches in by_seat_count.items():
            self._add_with_seat_count(matches, seat_count)

    def standings(self) -> Standings:
        return self._tally.standings(self._anchor)

    def bot_stats(self) -> dict[str, BotStats]:
        for name, stats in self._bot_stats.items():
            bot = self._tally.numbers[name]
            stats.at_turn_limit, stats.max_ms = int(self._at_turn_limit[bot]), float(self._max_ms[bot])
            stats.turn_ms, stats.by_map = self._turn_ms.of(bot).get(0, Mean()), self._by_map.of(bot)
            stats.by_seat = {
                (seat_count, seat): mean
                for seat_count, means in self._by_seat.items()
                for seat, mean in means.of(bot).items()
            }
        return self._bot_stats

    def _note_problems(self, match: StoredMatch) -> None:
        for index, seat in enumerate(match.seats):
            stats = self._bot_stats[seat.bot]
            stats.stray, stats.restart = stats.stray or seat.stray, stats.restart or seat.restart
            stats.warnings = (seat.warnings or {}) | stats.warnings
            if seat.status != "ok":
                stats.faults[seat.status] += 1
                if seat.status not in stats.examples:
                    for fault in self._faults_of(match.id):
                        if fault.seat == index:
                            stats.examples[seat.status] = Example(match.id, fault)

    def _add_with_seat_count(self, matches: list[StoredMatch], seat_count: int) -> None:
        """Add matches of one seat count. The arrays have a row for each match and a column for each seat."""

        def table(cells: Sequence[float | None]) -> Floats:
            return np.array(cells, np.float64).reshape(len(matches), -1)

        seats, numbers = [seat for match in matches for seat in match.seats], self._tally.numbers
        bots, merit = bots_and_merit(matches, numbers)
        hashes = [match.start_hash for match in matches], [match.moves_hash for match in matches]
        self._tally.add([match.seed for match in matches], bots, merit, *hashes)

        points, stake = (merit, np.ones_like(merit)) if seat_count == 1 else seat_points(bots, merit)
        self._by_map.add(bots, np.array([match.board for match in matches])[:, None], points, stake)
        if seat_count not in self._by_seat:
            self._by_seat[seat_count] = _Means(len(numbers), seat_count)
        self._by_seat[seat_count].add(bots, np.arange(seat_count), points, stake)

        mean_ms, max_ms = table([seat.mean_ms for seat in seats]), table([seat.max_ms for seat in seats])
        timed = ~np.isnan(mean_ms + max_ms)
        turns = np.broadcast_to(table([match.turns or 1 for match in matches]), bots.shape)[timed]
        self._turn_ms.add(bots[timed], 0, mean_ms[timed] * turns, turns)
        np.maximum.at(self._max_ms, bots[timed], max_ms[timed])

        at_limit = np.sort(bots[[match.reason == TURN_LIMIT for match in matches]])
        is_first_own_seat = np.diff(at_limit, prepend=-1) > 0  # A bot in several seats counts once.
        np.add.at(self._at_turn_limit, at_limit[is_first_own_seat], 1)
