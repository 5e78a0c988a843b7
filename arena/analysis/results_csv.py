"""Reads the games that `arena rate` rates, from a table as people and spreadsheets save it."""

import csv
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from arena.analysis.results_cells import look_of, name_fault, parse_score, score_advice
from arena.errors import InputError
from arena.textfile import read_text

MAX_BYTES = 128 << 20
MAX_LINES = 3_000_000
MAX_LINE_LENGTH = 100_000
MAX_TITLE_LINES = 100
COLUMNS = ("player_a", "player_b", "score_a")
DELIMITERS = ",;\t"

_RUNS_ON = (
    "a quoted cell runs on into a line that reads as a game. "
    'Close the quotation mark ("), or remove the line break.'
)
_MAX_HEADER_LINES = 10
"""A spreadsheet's heading may hold line breaks."""


def read_results(path: Path) -> list[tuple[str, str, float]]:
    """One game a row: `player_a`, `player_b`, and the former's score of 1, 0.5 or 0."""
    lines = _read_lines(path)
    games = list(_Table(path, lines, _find_header(path, lines)).games())
    if not games:
        raise InputError("has no games below its header. Add a row such as: alice,bob,1", file=path)
    return games


def _read_lines(path: Path) -> list[str]:
    lines = read_text(path, MAX_BYTES, fallback="cp1252").rstrip("\n").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise InputError(f"has over {MAX_LINES:,} lines. Rate fewer games at a time.", file=path)
    for number, line in enumerate(lines, 1):
        if len(line) > MAX_LINE_LENGTH:
            message = f"the line is longer than {MAX_LINE_LENGTH:,} characters. Write one game on each line."
            raise InputError(message, file=path, line=number)
    return lines


@dataclass(frozen=True)
class _Header:
    line: int
    """Its last."""
    delimiter: str
    labels: list[str]
    columns: list[int]
    """Where each of COLUMNS stands."""

    def reads_as_game(self, line: str) -> bool:
        cells, _ = _first_row([line], self.delimiter)
        if len(cells) <= max(self.columns):
            return False
        first, second, score = (cells[column].strip() for column in self.columns)
        return bool(first and second) and parse_score(score) is not None


def _find_header(path: Path, lines: list[str]) -> _Header:
    wanted = [_label(column) for column in COLUMNS]
    candidates = (
        (start + 1, delimiter, *_first_row(lines[start : start + _MAX_HEADER_LINES], delimiter))
        for start in range(min(len(lines), MAX_TITLE_LINES + 1))
        for delimiter in DELIMITERS
    )
    number, delimiter, cells, height = max(
        candidates, key=lambda found: len(set(wanted).intersection(map(_label, set(found[2]))))
    )
    labels = [_label(cell) for cell in cells]
    missing = [column for column, label in zip(COLUMNS, wanted, strict=True) if label not in labels]
    if len(missing) == len(COLUMNS):
        raise InputError(f"has no header. Start it with the line: {','.join(COLUMNS)}", file=path, line=1)
    if missing:
        message = f"the header lacks {' and '.join(missing)}. Name the columns {', '.join(COLUMNS)}."
        raise InputError(message, file=path, line=number)
    for column, label in zip(COLUMNS, wanted, strict=True):
        if labels.count(label) > 1:
            raise InputError(f"two columns are named {column}. Rename one.", file=path, line=number)

    header = _Header(number + height - 1, delimiter, labels, [labels.index(label) for label in wanted])
    for at, line in enumerate(lines[: header.line], 1):
        if not header.reads_as_game(line):
            continue
        if at > number:
            raise InputError(_RUNS_ON, file=path, line=number)
        message = f"this game stands above the header on line {number}. Move the header to the top."
        raise InputError(message, file=path, line=at)
    return header


class _Table:
    """The rows below a header."""

    def __init__(self, path: Path, lines: list[str], header: _Header) -> None:
        self._path = path
        self._lines = lines
        self._header = header
        self._line = header.line
        self._names: dict[str, str] = {}
        self._spellings: dict[str, tuple[str, int]] = {}
        self._widths: set[int] = set()
        self._commas_only_separate = False
        self._split_half_line: int | None = None

    def games(self) -> Iterator[tuple[str, str, float]]:
        header = self._header
        other_at = header.labels.index("scoreb") if "scoreb" in header.labels else None
        for cells in self._rows():
            first, second, score = (cells[at] if at < len(cells) else "" for at in header.columns)
            points = parse_score(score)
            if points is None and self._repeats_header(cells):
                continue
            self._check_shape(cells)
            for column, cell in zip(COLUMNS, (first, second, score), strict=True):
                if not cell:
                    raise self._error(
                        f"{column} is missing. Fill it in, or delete the row if it is a total or a note, "
                        f"and separate the cells with {header.delimiter!r} as the header does."
                    )
            if points is None:
                raise self._error(f"{_quote(score)} is not the score of one game. {score_advice(score)}")
            if other_at is not None and (other := "".join(cells[other_at : other_at + 1])):
                self._check_other_score(other, score, points)
            first, second = self._name(first), self._name(second)
            if first == second:
                raise self._error(f"{_quote(first)} plays itself. Correct a name, or delete the row.")
            yield first, second, points
        if self._split_half_line and (len(self._widths) > 1 or not self._commas_only_separate):
            raise self._split_half_error(self._split_half_line)

    def _check_other_score(self, other: str, score: str, points: float) -> None:
        """Goals or points such as 1 to 3 must not pass for a win."""
        if parse_score(other) != 1 - points:
            raise self._error(
                f"score_a is {_quote(score)}, but score_b is {_quote(other)}. score_a must be the game's result "
                "(1, 0.5 or 0), not its points. If it is, remove the column score_b."
            )

    def _repeats_header(self, cells: list[str]) -> bool:
        """Files that were joined end to end repeat their header."""
        header, labels = self._header, [_label(cell) for cell in cells]
        wanted = [header.labels[at] for at in header.columns]
        if not set(wanted) <= set(labels):
            return False
        if [labels.index(label) for label in wanted] != header.columns:
            raise self._error(
                f"this header has its columns in another order than that on line {header.line}. "
                "Give all rows one order."
            )
        return True

    def _rows(self) -> Iterator[list[str]]:
        """The stripped cells of each row that has any, with `_line` at its first line."""
        header = self._header
        body = (line + "\n" for line in self._lines[header.line :])
        reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True)
        self._line = header.line + 1
        try:
            for row in reader:
                last_line = header.line + reader.line_num
                if any(map(header.reads_as_game, self._lines[self._line : last_line])):
                    raise self._error(_RUNS_ON)
                cells = [cell.strip() for cell in row]
                if any(cells):
                    yield cells
                self._line = last_line + 1
        except csv.Error:
            raise self._error(
                f"a cell is longer than {csv.field_size_limit():,} characters. "
                'Look for a quotation mark (") that is never closed.'
            ) from None

    def _check_shape(self, cells: list[str]) -> None:
        """Refuse cells that have slipped into the next column, such as a bare 0,5 between commas."""
        labels = self._header.labels
        if self._header.delimiter == ",":
            self._watch_for_split_half(cells)
        if any(cells[len(labels) :]):
            raise self._error(
                f"the row has {len(cells)} cells and the header {len(labels)}. Name every column, "
                f"and put quotation marks around a cell that holds {self._header.delimiter!r}."
            )

    def _watch_for_split_half(self, cells: list[str]) -> None:
        """0,5 is a loss and then a 5 only if the rows are equally wide, and one shows that it must be."""
        labels, columns = self._header.labels, self._header.columns
        at = columns[-1]
        self._widths.add(len(cells))
        score, after = [*cells[at : at + 2], "", ""][:2]
        if score == "0" and after.rstrip("0") == "5":
            if len(cells) > len(labels) or not labels[at + 1]:
                raise self._split_half_error(self._line)
            if len(cells) - 1 > max(columns):  # as a draw, the row would still have its players
                self._split_half_line = self._split_half_line or self._line
        elif parse_score(score) == 0.5 or (after.isdigit() and parse_score(f"{score},{after}") is None):
            self._commas_only_separate = True

    def _name(self, cell: str) -> str:
        if known := self._names.get(cell):
            return known
        # macOS may write an accent apart from its letter.
        name = unicodedata.normalize("NFC", cell)
        if fault := name_fault(name):
            raise self._error(f"the name {_quote(name)} {fault}")
        other, line = self._spellings.setdefault(look_of(name), (name, self._line))
        if other != name:
            raise self._error(
                f"{_quote(name)} differs from {_quote(other)} on line {line} only in case, spacing, "
                "punctuation or encoding. Spell them alike if they are one player, or else rename one."
            )
        self._names[cell] = name
        return name

    def _split_half_error(self, line: int) -> InputError:
        message = (
            "0,5 may be a draw, or a loss and then a 5. Write draws as 0.5, "
            "name every column, and make score_a the last."
        )
        return InputError(message, file=self._path, line=line)

    def _error(self, message: str) -> InputError:
        return InputError(message, file=self._path, line=self._line)


def _first_row(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """Its cells, and how many of the lines it takes."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        return next(reader, []), reader.line_num
    except csv.Error:  # a cell of over 128 KiB, so neither a header nor a game
        return [], 1


def _label(cell: str) -> str:
    """`Player A`, `player-a` and `PLAYER_A` are one label."""
    return "".join(filter(str.isalnum, cell.casefold()))


def _quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")
