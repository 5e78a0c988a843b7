"""A reader for CSV tables as people and spreadsheets save them: with any delimiter, and perhaps a title."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path

from arena.errors import InputError, first_few
from arena.textfile import read_text

MAX_BYTES = 256 << 20
MAX_LINES = 3_000_000
MAX_LINE_LENGTH = 100_000
MAX_TITLE_LINES = 100
DELIMITERS = ",;\t"
_MAX_HEADER_LINES = 10
"""A spreadsheet's heading may hold line breaks."""
_HEADINGS_SHOWN = 60


class CsvTable:
    """The header is the line with most of the `expected` columns, or else the first that looks like one.

    Call `select` before reading the rows.
    """

    def __init__(self, path: Path, expected: Iterable[str], max_bytes: int = MAX_BYTES) -> None:
        self.path, self._lines = path, _read_lines(path, max_bytes)
        self._expected = set(map(label, expected))
        starts = range(min(len(self._lines), MAX_TITLE_LINES + 1))
        start, self.delimiter = max(product(starts, DELIMITERS), key=lambda found: self._likeness(*found))
        header, height = self._row_at(start, self.delimiter)
        self.header = [cell.strip() for cell in header]
        self.labels = [label(cell) for cell in header]
        self._header_start, self._header_end = start, start + height
        self.line = start + 1
        """The line on which the current row begins, counted from 1."""
        self.width = 0
        """The number of cells that the current row had, before it was filled up to the header's."""

    def find(self, columns: Sequence[str], advice: str) -> list[int]:
        """Return the position of each column. A refusal lists the columns that there are, and gives the advice."""
        for column in columns:
            if self.labels.count(label(column)) > 1:
                raise self.error(f"the header has two columns named {column}. Rename one of them.")
            if label(column) not in self.labels:
                listed = (
                    first_few([quote(heading) for heading in self.header if heading], _HEADINGS_SHOWN)
                    or "none"
                )
                raise self.error(f"the header lacks {column}. The columns found are {listed}.\n{advice}")
        return [self.labels.index(label(column)) for column in columns]

    def select(
        self, columns: Sequence[str], is_result: Callable[[list[str]], bool], noun: str = "result"
    ) -> None:
        """`is_result` tests a line's cells, so that no title or quoted cell swallows a result."""
        self.positions, self._is_result, self._noun = self.find(columns, ""), is_result, noun
        self._refuse_results(
            1, self._header_start, f"stands above the header on line {self.line}. Move it below."
        )
        self._refuse_run_on(self._header_end)

    def rows(self) -> Iterator[list[str]]:
        """Yield a cell for each column in each row below the header, but for empty rows and repeats of the header."""
        body = (line + "\n" for line in self._lines[self._header_end :])
        reader = csv.reader(body, delimiter=self.delimiter, skipinitialspace=True)
        self.line = self._header_end + 1
        try:
            for row in reader:
                if (last_line := self._header_end + reader.line_num) > self.line:
                    self._refuse_run_on(last_line)
                cells, self.width = self._filled(row), len(row)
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

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, file=self.path, line=line or self.line)

    def _row_at(self, start: int, delimiter: str) -> tuple[list[str], int]:
        return _first_row(self._lines[start : start + _MAX_HEADER_LINES], delimiter)

    def _likeness(self, start: int, delimiter: str) -> tuple[int, bool]:
        """Rate a line as the header. One expected name is no sign, since a result may be that of a column."""
        cells, height = self._row_at(start, delimiter)
        named = len(self._expected.intersection(map(label, set(cells))))
        if named > 1:
            return named, True
        is_mostly_filled = sum(bool(cell.strip()) for cell in cells) > max(1, len(cells) / 2)
        below, _ = self._row_at(start + height, delimiter)
        return 0, is_mostly_filled and len(cells) >= len(below) > 1

    def _filled(self, row: list[str]) -> list[str]:
        return [cell.strip() for cell in row] + [""] * (len(self.labels) - len(row))

    def _repeats_header(self, cells: list[str]) -> bool:
        """Files that were joined end to end repeat their header."""
        return all(label(cells[at]) == self.labels[at] for at in self.positions)

    def _refuse_run_on(self, last_line: int) -> None:
        problem = f'is inside a quoted cell of line {self.line}. Close the quotation mark (") there.'
        self._refuse_results(self.line + 1, last_line, problem)

    def _refuse_results(self, first: int, last: int, problem: str) -> None:
        for number, line in enumerate(self._lines[first - 1 : last], first):
            row, _ = _first_row([line], self.delimiter)
            self.width = len(row)
            ends_first_cell = bool(row) and row[0].count('"') % 2 and 0 not in self.positions
            if not ends_first_cell and self._is_result(self._filled(row)):
                raise self.error(f"the {self._noun} {quote(line)} {problem}", number)


@lru_cache(maxsize=4096)
def label(cell: str) -> str:
    """`Player A`, `player-a` and `PLAYER_A` have the same label. A heading such as `#` is its own."""
    return "".join(filter(str.isalnum, cell.casefold())) or cell.strip()


def quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")


def _read_lines(path: Path, max_bytes: int) -> list[str]:
    lines = read_text(path, max_bytes, fallback="cp1252").rstrip("\n").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise InputError(f"has over {MAX_LINES:,} lines. Split the table.", file=path)
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            message = f"the line is longer than {MAX_LINE_LENGTH:,} characters. Write one row on each line."
            raise InputError(message, file=path, line=number)
    return lines


def _first_row(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """Return the first row's cells, and the number of lines that it takes."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return next(reader, []), reader.line_num
    except csv.Error:  # A cell of over 128 KiB belongs to neither a header nor a result.
        return [], 1
