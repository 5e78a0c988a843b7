"""Reads the games that `arena rate` rates, from a table as people and spreadsheets save it."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from arena.errors import InputError
from arena.textfile import read_text

MAX_BYTES = 128 << 20
MAX_TITLE_LINES = 100
COLUMNS = ("player_a", "player_b", "score_a")
DELIMITERS = ",;\t"

_NUMBER = re.compile(r"\+?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BETWEEN_POINTS = re.compile("(?<![eE])[-–−:]")
_SCORE_HELP = "Write 1, 0.5 or 0 for the result of player_a, or 1-0, 1/2-1/2 or 0-1."


def read_results(path: Path) -> list[tuple[str, str, float]]:
    """One game a row: `player_a`, `player_b`, and the former's score of 1, 0.5 or 0."""
    lines = read_text(path, max_bytes=MAX_BYTES, fallback="cp1252").split("\n")
    games = list(_Table(path, lines, _find_header(path, lines)).games())
    if not games:
        raise InputError("has no games below its header. Add a row such as: alice,bob,1", file=path)
    return games


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    labels: list[str]
    columns: list[int]
    """Where each of COLUMNS stands."""

    def reads_as_game(self, line: str) -> bool:
        cells = _split(line, self.delimiter)
        if len(cells) <= max(self.columns):
            return False
        first, second, score = (cells[column].strip() for column in self.columns)
        return bool(first and second) and _parse_score(score) is not None


def _find_header(path: Path, lines: list[str]) -> _Header:
    wanted = [_label(column) for column in COLUMNS]
    candidates = [
        (number, delimiter, [_label(cell) for cell in _split(line, delimiter)])
        for number, line in enumerate(lines[: MAX_TITLE_LINES + 1], 1)
        for delimiter in DELIMITERS
    ]
    number, delimiter, labels = max(candidates, key=lambda found: len(set(wanted) & set(found[2])))
    missing = [column for column, label in zip(COLUMNS, wanted, strict=True) if label not in labels]
    if len(missing) == len(COLUMNS):
        raise InputError(f"has no header. Start it with the line: {','.join(COLUMNS)}", file=path, line=1)
    if missing:
        message = f"the header lacks {' and '.join(missing)}. Name the columns {', '.join(COLUMNS)}."
        raise InputError(message, file=path, line=number)
    for column, label in zip(COLUMNS, wanted, strict=True):
        if labels.count(label) > 1:
            raise InputError(f"two columns are named {column}. Rename one.", file=path, line=number)

    header = _Header(number, delimiter, labels, [labels.index(label) for label in wanted])
    for above, line in enumerate(lines[: number - 1], 1):
        if header.reads_as_game(line):
            message = f"this game stands above the header on line {number}. Move the header to the top."
            raise InputError(message, file=path, line=above)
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
        self._score_ends_a_row = False
        self._split_half_line: int | None = None

    def games(self) -> Iterator[tuple[str, str, float]]:
        header = self._header
        for cells in self._rows():
            first, second, score = (cells[at] if at < len(cells) else "" for at in header.columns)
            points = _parse_score(score)
            if points is None and [_label(cell) for cell in cells] == header.labels:
                continue  # files joined end to end repeat their header
            self._check_shape(cells)
            for column, cell in zip(COLUMNS, (first, second, score), strict=True):
                if not cell:
                    raise self._error(
                        f"{column} is missing. Fill it in or delete the row, and separate the cells with "
                        f"{header.delimiter!r} as the header does."
                    )
            if points is None:
                raise self._error(f"{_quote(score)} is not the score of one game. {_SCORE_HELP}")
            first, second = self._name(first), self._name(second)
            if first == second:
                raise self._error(f"{_quote(first)} plays itself. Correct a name, or delete the row.")
            yield first, second, points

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
                    raise self._error(
                        "a quoted cell runs on into a line that reads as a game. "
                        'Close the quotation mark ("), or remove the line break.'
                    )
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
        after_score = self._header.columns[-1] + 1
        if len(cells) == after_score:
            self._score_ends_a_row = True
        elif self._header.delimiter == "," and _is_split_half(cells[after_score - 1 : after_score + 1]):
            self._split_half_line = self._split_half_line or self._line
            if len(cells) > len(labels) or not labels[after_score]:
                raise self._split_half_error(self._line)
        if self._score_ends_a_row and self._split_half_line:
            raise self._split_half_error(self._split_half_line)
        if any(cells[len(labels) :]):
            raise self._error(
                f"the row has {len(cells)} cells and the header {len(labels)}. Name every column, "
                f"and put quotation marks around a cell that holds {self._header.delimiter!r}."
            )

    def _name(self, cell: str) -> str:
        if known := self._names.get(cell):
            return known
        # macOS may write an accent apart from its letter.
        name = unicodedata.normalize("NFC", cell)
        if any(unicodedata.category(letter) == "Cc" or letter == "\ufffd" for letter in name):
            raise self._error(
                f"the name {_quote(name)} holds a line break, a tab or an unprintable character. "
                "Retype it, and save the file as UTF-8."
            )
        visible = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
        other, line = self._spellings.setdefault(" ".join(visible.casefold().split()), (name, self._line))
        if other != name:
            raise self._error(
                f"{_quote(name)} differs from {_quote(other)} on line {line} only in case or spacing. "
                "Spell them alike if they are one player, or else rename one."
            )
        self._names[cell] = name
        return name

    def _split_half_error(self, line: int) -> InputError:
        message = "0,5 may be a draw, or a loss and then a 5. Write draws as 0.5, and name every column."
        return InputError(message, file=self._path, line=line)

    def _error(self, message: str) -> InputError:
        return InputError(message, file=self._path, line=self._line)


@lru_cache(maxsize=64)
def _parse_score(text: str) -> float | None:
    """The first player's points, from those alone or from both players'. None if it is not one game's."""
    points = [_parse_points(part.strip()) for part in _BETWEEN_POINTS.split(text)]
    if points in ([1], [0.5], [0], [1, 0], [0.5, 0.5], [0, 1]):
        return points[0]
    return None


def _parse_points(text: str) -> float | None:
    if text in ("½", "1/2"):
        return 0.5
    text = text.replace(",", ".")
    return float(text) if _NUMBER.fullmatch(text) else None


def _is_split_half(cells: list[str]) -> bool:
    return len(cells) == 2 and cells[0] == "0" and cells[1].rstrip("0") == "5"


def _split(line: str, delimiter: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:  # a cell of over 128 KiB, so neither a header nor a game
        return []


def _label(cell: str) -> str:
    """`Player A`, `player-a` and `PLAYER_A` are one label."""
    return "".join(filter(str.isalnum, cell.casefold()))


def _quote(text: str) -> str:
    return repr(text if len(text) <= 40 else text[:40] + "…")
