"""The work of `arena leaderboard` and `arena rate`. `form` is "table" or a key of `WRITERS`."""

import io
import sys
from pathlib import Path

from arena.analysis.rate import rate_file, ratings_table
from arena.analysis.result_columns import Columns
from arena.analysis.selection import select_matches
from arena.analysis.splits import split_run, split_table
from arena.analysis.summary import summarise
from arena.analysis.tables import Table, leaderboard_table
from arena.views.escaping import printable
from arena.views.files.export import WRITERS
from arena.views.files.ownership import REPORT_FILE
from arena.views.progress import say, warn
from arena.views.text.placings import show_placings
from arena.views.text.splits import show_split
from arena.views.text.standings import show_notes, show_overall, show_standings, show_summary


def show_leaderboard(folder: Path, game: str | None, form: str, where: str | None, by: str | None) -> None:
    summary, notes, warnings = select_matches(summarise(folder), game, where)
    splits = [] if by is None else split_run(summary, game, by)
    for split in splits:
        warnings += split.left_out_notes()
        notes += filter(None, [split.unknown_note(split.parts)])
    if summary.events[0].plan.tuning:
        notes.append(
            f"These are a tuning's matches, whose params vary. Its result is in {folder / REPORT_FILE}."
        )
    for warning in warnings:
        warn(warning)
    if form != "table":
        for note in dict.fromkeys(notes):
            say(note)
        _print_data(split_table(splits) if splits else leaderboard_table(summary, game), form)
        return
    show_notes(dict.fromkeys(notes))
    for split in splits:
        show_split(split)
    if not splits:
        show_summary(summary, game)
    if where is None and by is None:
        show_placings(summary.select(game)[0])


def show_ratings(file: Path, columns: Columns, anchor: str | None, form: str, *, skip_invalid: bool) -> None:
    ratings = rate_file(file, columns, anchor, skip_invalid=skip_invalid)
    if form == "table":
        for game, standings in ratings.games.items():
            show_standings(game or file.name, standings, {})
        if ratings.overall:
            show_overall(ratings.overall)
        return
    for game, standings in ratings.games.items():
        for warning in standings.warnings:
            print(printable(f"Warning: {game}{': ' if game else ''}{warning}"), file=sys.stderr)
    _print_data(ratings_table(ratings), form)


def _print_data(table: Table, form: str) -> None:
    """A program reads this, so it is the same on every system: UTF-8 with LF."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    WRITERS[form](table, sys.stdout)
