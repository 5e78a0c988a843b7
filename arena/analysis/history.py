"""The leaderboards of a tournament's runs, one after another."""

from datetime import UTC, datetime

from arena.analysis.summary import Summary
from arena.analysis.tables import HISTORY, Cells, Table, rounded
from arena.store.schema import HistoryLine
from arena.store.writer import StoreWriter


def add_to_history(store: StoreWriter, summary: Summary) -> None:
    """Date the summary's leaderboards, unless they are those of the run before."""
    lines = []
    for event in summary.events:
        bots = {bot.name: bot for bot in event.plan.bots}
        for row in event.standings.rows:
            bot, figures = bots[row.bot], (row.rank, rounded(row.elo, 1), rounded(row.score, 4))
            lines.append(HistoryLine(event.plan.name, bot.name, bot.identity, bot.version, *figures))
    last = max(summary.history, default=0)
    if set(lines) != set(summary.history.get(last, ())):
        time = max(int(datetime.now(UTC).timestamp()), last + 1)  # Each run needs a time of its own.
        store.add_history(time, lines)
        summary.history[time] = lines


def history_table(summary: Summary, game: str | None = None) -> Table:
    games = {event.plan.name for event in summary.select(game)[0]}
    rows: list[Cells] = []
    for time, lines in summary.history.items():
        date = f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"
        rows += (
            (date, line.game, line.bot, line.version, line.rank, line.elo, line.score)
            for line in lines
            if game is None or line.game in games
        )
    return Table(HISTORY, rows)
