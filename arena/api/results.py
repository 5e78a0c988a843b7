"""A run's tables as pandas DataFrames."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from arena.analysis.summary import Summary, summarise
from arena.analysis.tables import Table, leaderboard_table, matches_table
from arena.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame


class Results:
    """A run as it stood when `arena.run` or `arena.load` returned it."""

    def __init__(self, summary: Summary) -> None:
        self._summary = summary

    def __repr__(self) -> str:
        played = sum(event.played for event in self._summary.events)
        return f"<arena.Results {self._summary.name!r}: {played:,} matches>"

    def leaderboard(self, game: str | None = None) -> "DataFrame":
        """Return one row for each game and bot, best first, with the columns of leaderboard.csv."""
        return _frame(leaderboard_table(self._summary, game))

    def wins(self, game: str | None = None) -> "DataFrame":
        """Return the square win table, best first: each row's share of the points against each column.

        A pair that never met has NaN. `game` may be left out if there is only one.
        """
        import pandas

        events, _ = self._summary.select(game)
        if len(events) != 1:
            names = ", ".join(event.plan.name for event in self._summary.events)
            raise InputError(f"a win table belongs to one game. Name one of {names}.")
        bots = [row.bot for row in events[0].standings.rows]
        scores = {(pair.bot, pair.opponent): pair.score for pair in events[0].standings.pairings}
        return pandas.DataFrame(
            [[scores.get((bot, opponent)) for opponent in bots] for bot in bots],
            index=pandas.Index(bots, name="bot"),
            columns=pandas.Index(bots, name="opponent"),
            dtype=float,
        )

    def matches(self, game: str | None = None) -> "DataFrame":
        """Return one row for each match and seat, with the columns of matches.csv."""
        return _frame(matches_table(self._summary.select(game)[0]))


def load(folder: str | PathLike[str]) -> Results:
    """Open the results in a folder that `arena run` wrote, or is still writing."""
    return Results(summarise(Path(folder)))


def _frame(table: Table) -> "DataFrame":
    import pandas

    frame = pandas.DataFrame(list(table.rows), columns=list(table.columns))
    # A column that is all None would have no numeric type.
    return frame.astype(
        {
            name: float
            for name, kind in table.columns.items()
            if kind is not str and frame[name].dtype == object
        }
    )
