"""Tells the files that a run wrote beside its store from a user's files of the same names, by their content."""

import re
import stat
from collections.abc import Iterable
from pathlib import Path

from arena.analysis.extras import FACT, METRIC
from arena.analysis.grid_columns import PARAM
from arena.analysis.students import RESULT_COLUMNS
from arena.analysis.tables import BRACKET, HISTORY, LEADERBOARD, MATCHES, STANDINGS, WINS
from arena.entrants.sources import has_output_mark
from arena.errors import InputError
from arena.system import files

REPORT_FILE = "report.html"
STUDENTS_FILE = "students.csv"
STAND_IN_PREFIX = "new-"
"""A file gets this before its name while a program such as Excel holds the old one open."""
BYTE_ORDER_MARK = "\ufeff"

_TABLES = {
    "leaderboard.csv": (LEADERBOARD, 21),
    "wins.csv": (WINS, 13),
    "matches.csv": (MATCHES, 14),
    "standings.csv": (STANDINGS, 5),
    "bracket.csv": (BRACKET, 7),
    "history.csv": (HISTORY, 7),
}
"""Each table's columns, and how many of them it had when it was first released. Later ones are added at the end."""
_EXTRA_COLUMN = re.compile(rf',(({FACT}|{METRIC})\w+|{PARAM}[^,"\r\n]+|"{PARAM}([^"]|"")+")'.encode())
RUN_FILES = ("leaderboard.csv", "wins.csv", "matches.csv", REPORT_FILE)
"""Every tournament has these."""
_LONGEST_HEADER = 4 << 20
_REPORT_SIGN = b'<section class="card" id="matches">'
"""A report has this section. A replay page or a site's page, which have Arena's mark too, do not."""


def refuse_foreign_files(folder: Path, names: Iterable[str]) -> None:
    if foreign := [
        name for name in names if is_foreign(folder / name) and not files.is_held_open(folder / name)
    ]:
        them = "it" if len(foreign) == 1 else "them"
        raise InputError(
            f"{', '.join(foreign)} would be overwritten, and no run wrote {them} in this form. "
            f"Move {them} away, or choose another --out.",
            file=folder,
        )


def is_foreign(path: Path) -> bool:
    """Whether writing one of a run's files here could destroy something of the user's."""
    try:
        found = path.lstat()
    except OSError:  # Either nothing is there, or nothing can be written there.
        return False
    if not stat.S_ISREG(found.st_mode):
        return not stat.S_ISDIR(found.st_mode)  # A file never replaces a folder.
    try:
        return found.st_size > 0 and not (_is_report(path) if path.suffix == ".html" else _is_table(path))
    except OSError:
        return True


def _is_report(path: Path) -> bool:
    return has_output_mark(path) and _REPORT_SIGN in path.read_bytes()


def _is_table(path: Path) -> bool:
    """A table that a spreadsheet has saved again, or that has a further column, may hold the user's work."""
    name = path.name.removeprefix(STAND_IN_PREFIX)
    if name == STUDENTS_FILE:  # A roster's headings come first, and may hold line breaks.
        with path.open("rb") as file:
            start = file.read(_LONGEST_HEADER)
        return (
            start.startswith(BYTE_ORDER_MARK.encode()) and f",{','.join(RESULT_COLUMNS)}\n".encode() in start
        )
    columns, fewest = _TABLES[name]
    headers = (",".join([*columns][:width]) for width in range(fewest, len(columns) + 1))
    with path.open("rb") as file:
        first = _EXTRA_COLUMN.sub(b"", file.readline(1 << 16))
    return first in {f"{BYTE_ORDER_MARK}{header}\n".encode() for header in headers}
