"""A summary in the shape that the templates need."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from arena.analysis.bot_stats import Mean
from arena.analysis.summary import EventSummary
from arena.registry import RANDOM_MAP
from arena.stats.records import Pairing, Row
from arena.store.schema import HistoryLine, PlannedBot
from arena.views.html.bracket import Bracket
from arena.views.html.figures import Axis
from arena.views.html.rank_chart import RankChart
from arena.views.text.ratings import interval_text

if TYPE_CHECKING:
    from arena.views.html.splits import BotSplits, EventSplits

_MOST_MAP_CELLS = 12_000


class Estimate(NamedTuple):
    value: float | None
    low: float | None
    high: float | None


class Ranking:
    """Rows of a leaderboard, with the measure that they are ranked by."""

    def __init__(self, rows: list[Row], *, solo: bool = False) -> None:
        self.rows, self.solo = rows, solo
        self.rated = any(row.elo is not None for row in rows)
        self.grouped = len({row.group for row in rows} - {None}) > 1
        # A provisional bot's interval may be so wide that it would squeeze all others into a dot.
        self.axis = Axis(value for row in rows for value in self.estimate(row)[: 1 if row.provisional else 3])

    def estimate(self, row: Row) -> Estimate:
        """Return what a chart draws. An end that the results do not give is None, and an anchor has neither."""
        if not self.rated:
            return Estimate(row.score, row.score_low, row.score_high)
        low, high = (None, None) if row.elo_low == row.elo_high else (row.elo_low, row.elo_high)
        return Estimate(
            row.elo, None if row.bound == "upper" else low, None if row.bound == "lower" else high
        )

    def interval(self, row: Row) -> str:
        ends = (row.elo_low, row.elo_high) if self.rated else (row.score_low, row.score_high)
        return interval_text(*ends, self.text, row.bound)

    def heading(self, row: Row) -> str:
        """Return the title of the part of the table that holds the row, or "" if the part needs none."""
        if row.provisional:
            return f"Provisional, in group {row.group}" if self.grouped else "Provisional"
        if row.group is None:
            return "Unrated" if any(each.rank for each in self.rows) else ""
        return f"Group {row.group}" if self.grouped else ""

    def text(self, value: float | None) -> str:
        return f"{value:z.0f}" if self.rated and value is not None else self.score(value)

    def score(self, value: float | None) -> str:
        return "" if value is None else format(value, "z,.1f" if self.solo else ".1%")

    def tick(self, value: float) -> str:
        return self.text(value).replace(".0", "")

    def score_tick(self, value: float) -> str:
        return self.score(value).replace(".0", "")

    def headline(self, row: Row) -> str:
        return self.text(self.estimate(row).value)


class Version(NamedTuple):
    row: Row
    label: str
    detail: str


class Section:
    """One event's part of a page. It shows no path unless it is `private`."""

    def __init__(
        self, number: int, event: EventSummary, history: Mapping[int, Sequence[HistoryLine]], *, private: bool
    ) -> None:
        self.number, self.event, self.plan, self._private = number, event, event.plan, private
        self.standings, self.bot_stats = event.standings, event.bot_stats
        self.ranking = Ranking(self.standings.rows, solo=self.standings.solo)
        self.rows = {row.bot: row for row in self.standings.rows}
        self.bots = {bot.name: bot for bot in self.plan.bots}
        # A generated map is renamed, so that nobody takes it for the bot `random`.
        maps = ["generated" if name == RANDOM_MAP else name for name in self.plan.maps]
        self.maps = maps if private else _without_folders(maps)
        self.seats = sorted({seat for stats in self.bot_stats.values() for seat in stats.by_seat})
        self._ranks_by_run = {
            time: ranks
            for time, lines in history.items()
            if (ranks := {line.bot: line.rank for line in lines if line.game == self.plan.name and line.rank})
        }

    @property
    def has_history(self) -> bool:
        return len(self._ranks_by_run) > 1

    def rank_chart(self, bots: Sequence[str]) -> RankChart:
        """Bots that have left are not named, since an earlier run may have named them after students."""
        return RankChart(self._ranks_by_run, bots)

    @cached_property
    def bracket(self) -> Bracket | None:
        return Bracket(self.event) if self.plan.ties else None

    @cached_property
    def grid(self) -> list[list[Pairing | None]]:
        """The win table, in the leaderboard's order."""
        pairs = {(pair.bot, pair.opponent): pair for pair in self.standings.pairings}
        return [[pairs.get((bot, opponent)) for opponent in self.rows] for bot in self.rows]

    @cached_property
    def records(self) -> str:
        """The win table's counts, packed for the script that shows a cell's tooltip."""
        return ";".join(
            ",".join(f"{pair.wins}-{pair.draws}-{pair.losses}" if pair else "" for pair in line)
            for line in self.grid
        )

    def pairings(self, bot: str) -> list[Pairing]:
        return [pair for pair in self.grid[list(self.rows).index(bot)] if pair]

    def splits_of(self, bot: str) -> "BotSplits":
        return self._splits.of(bot)

    @cached_property
    def _splits(self) -> "EventSplits":
        # This module loads NumPy, which a run's start must not wait for.
        from arena.views.html.splits import EventSplits

        return EventSplits(self.event, private=self._private)

    @property
    def shown_maps(self) -> list[str]:
        return self.maps[: max(_MOST_MAP_CELLS // len(self.rows), 1)]

    def share(self, mean: Mean, map_number: int | None) -> float:
        """Return the share that colours a cell. A solo score is compared with the best score on its map."""
        value = mean.value or 0
        if not self.standings.solo or map_number is None:
            return value
        best = self._best_scores[map_number]
        return 0.5 + max(value, 0) / best / 2 if best > 0 else 0.5

    @cached_property
    def _best_scores(self) -> dict[int, float]:
        best = defaultdict[int, float](float)
        for stats in self.bot_stats.values():
            for map_number, mean in stats.by_map.items():
                best[map_number] = max(best[map_number], mean.value or 0)
        return best

    @cached_property
    def longest_ms(self) -> float:
        return max(max(bot.limits.turn_ms, self.bot_stats[name].max_ms) for name, bot in self.bots.items())

    @cached_property
    def lineages(self) -> dict[str, list[Version]]:
        """The bots that played in several revisions, oldest first. The working tree comes last."""
        families = defaultdict(list)
        for bot in sorted(
            self.plan.bots, key=lambda bot: bot.revision.time if bot.revision else float("inf")
        ):
            if self.ranking.estimate(self.rows[bot.name]).value is not None:
                families[bot.lineage].append(bot)
        return {
            lineage: [self._version(bot) for bot in bots]
            for lineage, bots in sorted(families.items())
            if len(bots) > 1 and bots[0].revision
        }

    def _version(self, bot: PlannedBot) -> Version:
        row, old = self.rows[bot.name], bot.revision
        if old is None:
            return Version(row, "working tree", "")
        return Version(row, old.name, f"{datetime.fromtimestamp(old.time, UTC):%Y-%m-%d} {old.commit[:7]}")

    def axis_of(self, versions: list[Version]) -> Axis:
        return Axis(value for version in versions for value in self.ranking.estimate(version.row))

    @cached_property
    def bots_with_problems(self) -> list[str]:
        """The bots that were absent, had a fault, printed stray lines, were restarted or got a warning."""
        return [
            name
            for name in self.rows
            if self.bots[name].absence
            or (each := self.bot_stats[name]).faults
            or each.stray
            or each.restart
            or each.warnings
        ]


def _without_folders(maps: list[str]) -> list[str]:
    names = [PurePath(name).name for name in maps]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)]
