"""The work of `arena leaderboard` and `arena rate`. `form` is "table" or a key of `WRITERS`."""

import sys
from pathlib import Path

from arena.analysis.rate import rate_file
from arena.analysis.summary import summarise
from arena.analysis.tables import LEADERBOARD, Table, leaderboard_row, leaderboard_table
from arena.views.escaping import printable
from arena.views.files.export import WRITERS
from arena.views.text.standings import show_standings, show_summary


def show_leaderboard(folder: Path, game: str | None, form: str) -> None:
    summary = summarise(folder)
    if form == "table":
        show_summary(summary, game)
    else:
        WRITERS[form](leaderboard_table(summary, game), sys.stdout)


def show_ratings(file: Path, anchor: str | None, form: str) -> None:
    standings = rate_file(file, anchor)
    if form == "table":
        show_standings(file.name, standings, {})
        return
    for warning in standings.warnings:
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    WRITERS[form](Table(LEADERBOARD, [leaderboard_row("", row) for row in standings.rows]), sys.stdout)
