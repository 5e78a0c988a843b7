"""Tables as CSV, JSON and Markdown, and the files that a run leaves beside its store."""

import csv
import json
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import TextIO

from arena.analysis.extras import FACT, FEW_STARTS
from arena.analysis.grid_columns import PARAM
from arena.analysis.history import history_table
from arena.analysis.match_table import matches_table
from arena.analysis.students import students_table
from arena.analysis.summary import Summary
from arena.analysis.tables import (
    LEADERBOARD,
    Table,
    bracket_table,
    leaderboard_table,
    standings_table,
    wins_table,
)
from arena.errors import ArenaError
from arena.system import files
from arena.views.escaping import markdown_text, spreadsheet_text
from arena.views.files.ownership import (
    BYTE_ORDER_MARK,
    REPORT_FILE,
    STAND_IN_PREFIX,
    STUDENTS_FILE,
    is_foreign,
)
from arena.views.files.writing import replacing

_USERS_COLUMNS = ("game", "bot", "opponent", "map", "reason", "value", "winner", "note")
_IN_THE_WAY = "a file that no run wrote is in the way. Move it away"
_MARKDOWN_COLUMNS = (
    "game rank bot elo elo_low elo_high bound los matches wins draws losses score faults provisional"
)
_MARKDOWN_SPLIT_COLUMNS = "game bot column value matches score score_low score_high"


def write_csv(table: Table, file: TextIO) -> None:
    # The csv module quotes a cell with a carriage return only if its own lines end in one. Ours end in LF.
    writer = csv.writer(SimpleNamespace(write=lambda line: file.write(line[:-2] + "\n")))
    writer.writerow(map(spreadsheet_text, table.columns))
    guarded = [
        at
        for at, (name, kind) in enumerate(table.columns.items())
        if name in (*_USERS_COLUMNS, *table.users_columns) or (kind is str and name.startswith((FACT, PARAM)))
    ]
    guard = lru_cache(4096)(lambda text: text and spreadsheet_text(text))
    for cells in map(list, table.rows):
        for at in guarded:
            cells[at] = guard(cells[at])
        writer.writerow(cells)


def write_json(table: Table, file: TextIO) -> None:
    records = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    for record in records:
        if "params" in record:
            record["params"] = json.loads(record["params"] or "{}")
    print(json.dumps(records, indent=2, ensure_ascii=False), file=file)


def write_markdown(table: Table, file: TextIO) -> None:
    """Write the main columns of a leaderboard or a split, and leave out those that are empty."""
    records = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    is_leaderboard = table.columns.keys() >= LEADERBOARD.keys()
    for row in records if is_leaderboard else ():
        row["provisional"] = "yes" if row["provisional"] else ""
        if row["bound"]:  # A reader is shown only the end of the interval that the results give.
            row["elo_high" if row["bound"] == "lower" else "elo_low"] = None
    main = _MARKDOWN_COLUMNS if is_leaderboard else _MARKDOWN_SPLIT_COLUMNS
    names = [name for name in main.split() if any(row[name] not in (None, "") for row in records)]
    lines = [names, ["---" if table.columns[name] is str else "---:" for name in names]]
    lines += [
        ["" if row[name] is None else markdown_text(str(row[name])) for name in names] for row in records
    ]
    for line in lines:
        print(f"| {' | '.join(line)} |", file=file)


WRITERS: dict[str, Callable[[Table, TextIO], None]] = {
    "csv": write_csv,
    "json": write_json,
    "markdown": write_markdown,
}


def export(summary: Summary, folder: Path, report: str) -> list[str]:
    """Write the tables and the report, and return any warnings."""

    def write_table(table: Table, file: TextIO) -> None:
        file.write(BYTE_ORDER_MARK)  # Excel reads UTF-8 only after a byte-order mark.
        write_csv(table, file)

    writers: dict[str, Callable[[TextIO], object]] = {
        "leaderboard.csv": partial(write_table, leaderboard_table(summary)),
        "wins.csv": partial(write_table, wins_table(summary.events)),
        "matches.csv": partial(write_table, matches_table(summary.events, FEW_STARTS)),
        REPORT_FILE: lambda file: file.write(report),
    }
    further = {
        "standings.csv": standings_table(summary.events),
        "bracket.csv": bracket_table(summary.events),
        "history.csv": history_table(summary),
        STUDENTS_FILE: students_table(summary.events),
    }
    warnings = []
    for name, table in further.items():
        # A folder from the first release may hold a file of the user's by such a name, and must still run.
        if is_foreign(folder / name):
            if table.rows:
                warnings.append(f"{folder / name} is not written: {_IN_THE_WAY}.")
        elif table.rows:
            writers[name] = partial(write_table, table)
        else:
            with suppress(OSError):
                (folder / name).unlink()  # It is from a run with other settings.
    unwritten: dict[str, list[str]] = {}  # The files are listed under the cause of their failure.
    for name, write in writers.items():
        path, stand_in = folder / name, folder / f"{STAND_IN_PREFIX}{name}"
        if files.is_held_open(path):
            warnings.append(
                f"{path} is open in another program, such as Excel, and still has the old results. "
                f"The new ones are in {stand_in.name}. To update it, close it and run again."
            )
            path = stand_in
        elif not is_foreign(stand_in):
            with suppress(OSError):
                stand_in.unlink()
        if cause := _replace(path, write):
            unwritten.setdefault(cause, []).append(path.name)
    if unwritten:
        causes = " ".join(f"{', '.join(names)} cannot be written: {why}." for why, names in unwritten.items())
        raise ArenaError(
            f"{folder}: {causes} The finished matches are stored: fix this, and run again to export them."
        )
    return warnings


def write_report(folder: Path, page: str) -> None:
    if cause := _replace(folder / REPORT_FILE, lambda file: file.write(page)):
        raise ArenaError(f"{folder / REPORT_FILE} cannot be written: {cause}.")


def _replace(path: Path, write: Callable[[TextIO], object]) -> str | None:
    """Write one of a run's files, or return why not. The user may have put a file there during play."""
    if is_foreign(path):
        return _IN_THE_WAY
    try:
        with replacing(path) as file:
            write(file)
    except OSError as error:
        return error.strerror or str(error)
    return None
