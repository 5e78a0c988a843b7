"""A reader for CSV tables as people and spreadsheets save them: with any delimiter, and perhaps a title."""

import csv
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from arena.errors import InputError
from arena.textfile import read_text

MAX_BYTES = 128 << 20
MAX_LINES = 3_000_000
MAX_LINE_LENGTH = 100_000
MAX_TITLE_LINES = 100
DELIMITERS = ",;\t"
_MAX_HEADER_LINES = 10
"""A spreadsheet's heading may hold line breaks."""


class CsvTable:
    """A table whose header names all of `columns`, in any order and among others.

    `is_result` tests a line's cells in those columns, so that no title or quoted cell swallows a result.
    """

    def __init__(self, path: Path, columns: Sequence[str], is_result: Callable[[list[str]], bool]) -> None:
        self._path, self._lines, self._is_result = path, _read_lines(path), is_result
        self._wanted = [label(column) for column in columns]
        candidates = (
            (start, delimiter, *_first_row(self._lines[start : start + _MAX_HEADER_LINES], delimiter))
            for start in range(min(len(self._lines), MAX_TITLE_LINES + 1))
            for delimiter in DELIMITERS
        )
        start, self.delimiter, header, height = max(
            candidates, key=lambda found: len(set(self._wanted).intersection(map(label, set(found[2]))))
        )
        self.line = start + 1
        """The line on which the current row begins, counted from 1."""
        self._header_end = start + height
        self.labels = [label(cell) for cell in header]
        for column in columns:
            if (count := self.labels.count(label(column))) != 1:
                problem = "has two columns named" if count else "lacks"
                raise self.error(
                    f"the header {problem} {column}. It must name each of {', '.join(columns)} once."
                )
        self.positions = [self.labels.index(wanted) for wanted in self._wanted]
        self._refuse_results(1, start, f"stands above the header on line {self.line}. Move it below.")
        self._refuse_run_on(self._header_end)

    def rows(self) -> Iterator[list[str]]:
        """Yield all the cells of each row below the header, but for empty rows and repeats of the header."""
        body = (line + "\n" for line in self._lines[self._header_end :])
        reader = csv.reader(body, delimiter=self.delimiter, skipinitialspace=True)
        self.line = self._header_end + 1
        try:
            for row in reader:
                if (last_line := self._header_end + reader.line_num) > self.line:
                    self._refuse_run_on(last_line)
                cells = [cell.strip() for cell in row]
                if any(cells) and not self._repeats_header(cells):
                    if any(cells[len(self.labels) :]):
                        raise self.error(
                            f"{quote(self.delimiter.join(cells))} has more cells than the header. Name every "
                            f"column, and put quotation marks around a cell that holds {self.delimiter!r}."
                        )
                    yield cells
                self.line = last_line + 1
        except csv.Error as error:
            raise self.error(f'{error}. Look for a quotation mark (") that is never closed.') from None

    def pick(self, cells: list[str]) -> list[str]:
        """Return a row's cells in `columns`. Those that a short row lacks are empty."""
        return [cells[at].strip() if at < len(cells) else "" for at in self.positions]

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, file=self._path, line=line or self.line)

    def _repeats_header(self, cells: list[str]) -> bool:
        """Files that were joined end to end repeat their header."""
        return list(map(label, self.pick(cells))) == self._wanted

    def _refuse_run_on(self, last_line: int) -> None:
        problem = f'is inside a quoted cell of line {self.line}. Close the quotation mark (") there.'
        self._refuse_results(self.line + 1, last_line, problem)

    def _refuse_results(self, first: int, last: int, problem: str) -> None:
        for number, line in enumerate(self._lines[first - 1 : last], first):
            if self._is_result(self.pick(_first_row([line], self.delimiter)[0])):
                raise self.error(f"the result {quote(line)} {problem}", number)


@lru_cache(maxsize=4096)
def label(cell: str) -> str:
    """`Player A`, `player-a` and `PLAYER_A` have the same label."""
    return "".join(filter(str.isalnum, cell.casefold()))


def quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")


def _read_lines(path: Path) -> list[str]:
    lines = read_text(path, MAX_BYTES, fallback="cp1252").rstrip("\n").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise InputError(f"has over {MAX_LINES:,} lines. Rate fewer games at a time.", file=path)
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            message = f"the line is longer than {MAX_LINE_LENGTH:,} characters. Write one game on each line."
            raise InputError(message, file=path, line=number)
    return lines


def _first_row(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """Return the first row's cells, and the number of lines that it takes."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return next(reader, []), reader.line_num
    except csv.Error:  # A cell of over 128 KiB belongs to neither a header nor a result.
        return [], 1
