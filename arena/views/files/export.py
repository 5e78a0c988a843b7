"""Tables as CSV, JSON and Markdown, and the files that a run leaves beside its store."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

import msgspec

from arena.analysis.summary import Summary
from arena.analysis.tables import Table, leaderboard_table, matches_table, wins_table
from arena.errors import ArenaError
from arena.views.escaping import markdown_text, spreadsheet_text
from arena.views.files.writing import replacing

REPORT_FILE = "report.html"
_USERS_COLUMNS = ("game", "bot", "opponent", "map", "reason")
_BATCH = 500
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')
_MARKDOWN_COLUMNS = "game rank bot elo elo_low elo_high bound los matches wins draws losses score faults"


def write_csv(table: Table, file: TextIO) -> None:
    """Column by column, since the csv module would examine each character of a million matches."""
    file.write(",".join(table.columns) + "\n")
    rows = iter(table.rows)
    while batch := list(islice(rows, _BATCH)):
        columns = [
            _text_cells(cells, name) if kind is str else _number_cells(cells)
            for (name, kind), cells in zip(table.columns.items(), zip(*batch, strict=True), strict=True)
        ]
        file.write("\n".join(map(",".join, zip(*columns, strict=True))) + "\n")


def _text_cells(texts: Sequence[str], column: str) -> Iterable[str]:
    distinct = set(texts)
    if column not in _USERS_COLUMNS and not _NEEDS_QUOTES.search("".join(distinct)):
        return texts
    cells = {text: _quoted(spreadsheet_text(text) if column in _USERS_COLUMNS else text) for text in distinct}
    return map(cells.__getitem__, texts)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _number_cells(numbers: Sequence[float | None]) -> Iterable[str]:
    text = msgspec.json.encode(numbers)[1:-1].decode()  # several times as fast as `str`
    if "e" in text or "0.0000" in text:  # very large and very small numbers are spelled otherwise
        return ["" if number is None else str(number) for number in numbers]
    return text.replace("null", "").split(",")


def write_json(table: Table, file: TextIO) -> None:
    records = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    for record in records:
        if "params" in record:
            record["params"] = json.loads(record["params"] or "{}")
    print(json.dumps(records, indent=2, ensure_ascii=False), file=file)


def write_markdown(table: Table, file: TextIO) -> None:
    """The columns that a reader wants, unless they are empty."""
    records = [dict(zip(table.columns, row, strict=True)) for row in table.rows]
    names = [
        name for name in _MARKDOWN_COLUMNS.split() if any(row[name] not in (None, "") for row in records)
    ]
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


def export(summary: Summary, folder: Path, report: str) -> None:
    tables = {
        "leaderboard.csv": leaderboard_table(summary),
        "wins.csv": wins_table(summary.events),
        "matches.csv": matches_table(summary.events),
    }
    unwritten: dict[str | None, list[str]] = {}  # by cause
    for name, table in tables.items():
        try:
            with replacing(folder / name, encoding="utf-8-sig") as file:  # Excel needs the byte-order mark
                write_csv(table, file)
        except OSError as error:
            unwritten.setdefault(error.strerror, []).append(name)
    try:
        with replacing(folder / REPORT_FILE) as file:
            file.write(report)
    except OSError as error:
        unwritten.setdefault(error.strerror, []).append(REPORT_FILE)
    if unwritten:
        causes = " ".join(f"{', '.join(names)} cannot be written: {why}." for why, names in unwritten.items())
        raise ArenaError(
            f"{folder}: {causes} The finished matches are stored: mend this, and run again to export them."
        )


def write_report(folder: Path, page: str) -> None:
    try:
        with replacing(folder / REPORT_FILE) as file:
            file.write(page)
    except OSError as error:
        raise ArenaError(f"{folder / REPORT_FILE} cannot be written: {error.strerror}.") from None
