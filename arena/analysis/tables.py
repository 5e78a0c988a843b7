"""The tables, as plain rows. Their columns are a promise to users: add to them, but change none."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from arena.analysis.bot_stats import BotStats, fault_and_turn
from arena.analysis.grid_columns import GridColumns
from arena.analysis.summary import EventSummary, Summary
from arena.config.tournament import OVERALL
from arena.stats.records import Row

Cells: TypeAlias = tuple[Any, ...]


class Table(NamedTuple):
    columns: dict[str, type]
    """The name and type of each column. Any number may be None."""
    rows: Iterable[Cells]
    users_columns: Collection[str] = ()
    """The columns that come from a user's file, headings and all."""


def _columns(names: str, *, text: str, integer: str) -> dict[str, type]:
    return {
        name: str if name in text.split() else int if name in integer.split() else float
        for name in names.split()
    }


LEADERBOARD = _columns(
    "game rank bot version elo elo_low elo_high bound los matches wins draws losses score score_low score_high "
    "faults params group at_turn_limit note provisional",
    text="game bot version bound params note",
    integer="rank matches wins draws losses faults group at_turn_limit provisional",
)
WINS = _columns(
    "game bot opponent wins draws losses score elo elo_low elo_high los classic_error95 classic_los",
    text="game bot opponent",
    integer="wins draws losses",
)
MATCHES = _columns(
    "match game map seed seat bot version rank score status turns reason mean_ms max_ms",
    text="match game map bot version status reason",
    integer="seed seat rank turns",
)
"""A run's facts and metrics follow these."""
STANDINGS = _columns("game place bot points buchholz", text="game bot", integer="place")
BRACKET = _columns(
    "game stage bot opponent points opponent_points winner", text="game bot opponent winner", integer="stage"
)
HISTORY = _columns("time game bot version rank elo score", text="time game bot version", integer="rank")
SPLIT = _columns(
    "game bot column value value_min value_max matches score score_low score_high",
    text="game bot column value",
    integer="matches",
)


def leaderboard_table(summary: Summary, game: str | None = None) -> Table:
    events, overall = summary.select(game)
    grid = GridColumns([event.plan for event in summary.events])
    rows = [cells for event in events for cells in _event_rows(event, grid)]
    for row in overall:
        stats = [event.bot_stats[row.bot] for event in summary.events if row.bot in event.bot_stats]
        rows.append(leaderboard_row(OVERALL, row, stats=stats) + grid.cells(None, row.bot))
    return Table(LEADERBOARD | grid.columns, rows)


def leaderboard_records(event: EventSummary) -> dict[str, dict[str, Any]]:
    """Each bot's row of the leaderboard, by the columns' names."""
    rows = _event_rows(event, GridColumns([event.plan]))
    records = (dict(zip(LEADERBOARD, cells, strict=False)) for cells in rows)
    return {record["bot"]: record for record in records}


def _event_rows(event: EventSummary, grid: GridColumns) -> Iterator[Cells]:
    bots = {bot.name: bot for bot in event.plan.bots}
    for row in event.standings.rows:
        bot = bots[row.bot]
        yield leaderboard_row(
            event.plan.name,
            row,
            version=bot.version,
            params=json.dumps(bot.params, ensure_ascii=False),
            stats=[event.bot_stats[row.bot]],
            note=" ".join(
                filter(None, (bot.note, _note(bot.absence, event.bot_stats[row.bot], row.matches)))
            ),
        ) + grid.cells(event.plan.name, row.bot)


def _note(absence: str, stats: BotStats, matches: int) -> str:
    """Say why a bot is absent, or has no match without a fault."""
    if not absence and (forfeit := stats.examples.get("absent")):
        return f"absent from {stats.faults['absent']:,} matches: {forfeit.fault.message}"
    if absence:
        return "absent: " + absence.partition("\n")[0]
    # A match against an absent bot is won unplayed, even by a bot that cannot start.
    if stats.example and (stats.faults.total() >= matches or not stats.turn_ms.weight):
        fault = stats.example.fault
        return (
            f"no match without a fault, such as {fault_and_turn(fault)}: " + fault.message.partition("\n")[0]
        )
    return ""


def leaderboard_row(
    game: str,
    row: Row,
    *,
    version: str = "",
    params: str = "",
    stats: Sequence[BotStats] = (),
    note: str = "",
) -> Cells:
    elo = [rounded(value, 1) for value in (row.elo, row.elo_low, row.elo_high)]
    score = [rounded(value, 4) for value in (row.score, row.score_low, row.score_high)]
    faults, at_limit = sum(each.faults.total() for each in stats), sum(each.at_turn_limit for each in stats)
    return (
        game, row.rank, row.bot, version, *elo, row.bound, rounded(row.los, 4),
        row.matches, row.wins, row.draws, row.losses, *score, faults, params, row.group, at_limit, note,
        int(row.provisional),
    )  # fmt: skip


def wins_table(events: Sequence[EventSummary]) -> Table:
    rows = (
        (
            event.plan.name, pair.bot, pair.opponent, pair.wins, pair.draws, pair.losses, rounded(pair.score, 4),
            rounded(pair.elo, 1), rounded(pair.elo_low, 1), rounded(pair.elo_high, 1), rounded(pair.los, 4),
            rounded(pair.classic_error95, 1), rounded(pair.classic_los, 4),
        )
        for event in events
        for pair in event.standings.pairings
    )  # fmt: skip
    return Table(WINS, rows)


def standings_table(events: Sequence[EventSummary]) -> Table:
    rows = [
        (event.plan.name, each.place, each.bot, rounded(each.points, 4), rounded(each.buchholz, 4))
        for event in events
        for each in event.plan.places
    ]
    return Table(STANDINGS, rows)


def bracket_table(events: Sequence[EventSummary]) -> Table:
    """A bye is no tie, and has no row."""
    rows = [
        (
            event.plan.name,
            tie.stage,
            *tie.points,
            *(rounded(each, 4) for each in tie.points.values()),
            tie.winner,
        )
        for event in events
        for tie in event.plan.ties
        if len(tie.points) == 2
    ]
    return Table(BRACKET, rows)


def rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
