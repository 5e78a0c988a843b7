"""A run's tables as pandas DataFrames."""

import warnings
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from arena.analysis.history import history_table
from arena.analysis.match_table import left_out_columns, matches_table
from arena.analysis.played import PlayedMatch
from arena.analysis.selection import select_matches
from arena.analysis.students import students_table
from arena.analysis.summary import Summary, summarise
from arena.analysis.tables import Table, bracket_table, leaderboard_table, standings_table
from arena.analysis.turns import COLUMNS, select_turn_events, stored_turns
from arena.api.match import Match, turns_frame
from arena.config.games import open_game
from arena.errors import InputError
from arena.store.reader import open_results

if TYPE_CHECKING:
    from pandas import DataFrame


class Results:
    """A run as it stood when `arena.run` or `arena.load` returned it."""

    def __init__(self, summary: Summary, folder: Path) -> None:
        self._summary, self._folder = summary, folder.absolute()

    def __repr__(self) -> str:
        played = sum(event.played for event in self._summary.events)
        return f"<arena.Results {self._summary.name!r}: {played:,} matches>"

    def leaderboard(self, game: str | None = None, *, where: str | None = None) -> "DataFrame":
        """Return one row for each game and bot, best first, with the columns of leaderboard.csv.

        `where` rates only the matches that meet a condition, such as "width < 20".
        """
        selection = select_matches(self._summary, game, where)
        _warn(selection.warnings)
        return _frame(leaderboard_table(selection.summary, game))

    def split(self, by: str, game: str | None = None, *, where: str | None = None) -> "DataFrame":
        """Return each bot's score, with its interval, for each value or range of a column of `matches`."""
        from arena.analysis.splits import split_run, split_table

        selection = select_matches(self._summary, game, where)
        splits = split_run(selection.summary, game, by)
        _warn([*selection.warnings, *(note for split in splits for note in split.left_out_notes())])
        return _frame(split_table(splits))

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

    def standings(self, game: str | None = None) -> "DataFrame":
        """Return one row for each bot of a Swiss, with the columns of standings.csv."""
        return _frame(standings_table(self._summary.select(game)[0]))

    def bracket(self, game: str | None = None) -> "DataFrame":
        """Return one row for each tie of a knockout or final, with the columns of bracket.csv."""
        return _frame(bracket_table(self._summary.select(game)[0]))

    def history(self, game: str | None = None) -> "DataFrame":
        """Return the leaderboard after each run that changed it, with the columns of history.csv."""
        return _frame(history_table(self._summary, game))

    def students(self, game: str | None = None) -> "DataFrame":
        """Return one row for each row of the roster and each game, with the columns of students.csv."""
        return _frame(students_table(self._summary.select(game)[0]))

    def matches(self, game: str | None = None) -> "DataFrame":
        """Return one row for each match and seat, with the columns of matches.csv."""
        events, _ = self._summary.select(game)
        table = matches_table(events)
        _warn(left_out_columns(events))
        return _frame(table)

    def match(self, id: str) -> Match:
        """Return a match by its id in matches.csv, or the start of that."""
        return Match(PlayedMatch.load(self._folder, id))

    def turns(
        self, game: str | None = None, bot: str | None = None, observations: bool = False
    ) -> "DataFrame":
        """Return one row for each move of every match, as `Match.turns` does, after a column `match`."""
        events = self._summary.events
        events = [
            events[number] for number in select_turn_events([event.plan for event in events], game, bot)
        ]
        with open_results(self._folder) as (store, _):
            matches = (match for event in events for match in event.matches)
            rows = stored_turns(store, matches, bot, msgspec.json.decode if observations else None)
            return turns_frame(rows, ("match", *COLUMNS), observations)


def load(folder: str | PathLike[str], *, game: str | Sequence[str] = ()) -> Results:
    """Open the results in a folder that `arena run` wrote, or is still writing.

    The positions of a game from a Python file need that file, which is run only if `game` names it.
    """
    for path in [game] if isinstance(game, str | PathLike) else game:
        open_game(path)
    return Results(summarise(Path(folder)), Path(folder))


def _warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=3)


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
