"""A reader for the games that `arena rate` rates. It refuses a table that would give a wrong rating."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from arena.analysis.csv_table import CsvTable, label, quote
from arena.errors import InputError

COLUMNS = ("player_a", "player_b", "score_a")

_SPLIT_DRAW = (
    "0,5 may be a draw, or a loss and then a 5. Write draws as 0.5, name every column, and put score_a last."
)
_NUMBER = re.compile(r"\+?([0-9]+([.,][0-9]*)?|[.,][0-9]+)([eE][-+]?[0-9]+)?")
_BETWEEN_POINTS = re.compile("(?<![eE])[-\u2010-\u2014\u2212:]")
_KEPT_AS_TEXT = re.compile('\'(.*)|="(.*)"')
"""People write '1-0 or ="1-0" to stop a spreadsheet from making a date of it."""
_DAMAGED_NAME = re.compile(
    r"(?is)#(N/A|NV|NAME\?|(REF|BEZUG|VALUE|WERT|NUM|ZAHL|NULL|DIV/0|SPILL|ÜBERLAUF|ERROR)!)|(Err|Fehler):5[0-9]{2}"
    r"|#{3,}|\?[? ]*|.*[\x00-\x1f\x7f-\x9f\ufffd].*"
)
"""This pattern matches a spreadsheet's error values, letters that were lost in saving, and control characters."""
_QUOTED = re.compile(r"""=?["'](.+?)["']?""")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201a\u201c\u201d\u201e\u2010\u2013\u2014", "'''\"\"\"---")


def read_results(path: Path) -> list[tuple[str, str, float]]:
    """Return a game for each row: `player_a`, `player_b`, and the former's score of 1, 0.5 or 0."""
    table = CsvTable(path, COLUMNS, lambda cells: all(cells) and _parse_score(cells[2]) is not None)
    other_score_at = table.labels.index(label("score_b")) if label("score_b") in table.labels else None
    names, games = _Names(table), []
    for row in _rows_without_split_draws(table) if table.delimiter == "," else table.rows():
        first, second, score = cells = table.pick(row)
        if not all(cells):
            raise table.error(
                f"{COLUMNS[cells.index('')]} is missing. Fill it in, or delete the row if it is a total or a "
                f"note, and separate the cells with {table.delimiter!r} as the header does."
            )
        if (points := _parse_score(score)) is None:
            raise table.error(
                f"{quote(score)} is not the score of one game. Write 1, 0.5 or 0 for the result of player_a. "
                "1-0, 1/2-1/2 and 0-1 also do, but a spreadsheet may turn those into dates."
            )
        other_score = "" if other_score_at is None else _cell(row, other_score_at)
        if other_score and _parse_score(other_score) != 1 - points:
            raise table.error(
                f"score_a is {quote(score)}, but score_b is {quote(other_score)}. score_a must be the game's "
                "result (1, 0.5 or 0), not its points. If it is, remove the column score_b."
            )
        if names[first] == names[second]:
            raise table.error(f"{quote(first)} plays itself. Correct a name, or delete the row.")
        games.append((names[first], names[second], points))
    if not games:
        raise InputError("has no games below its header. Add a row such as: alice,bob,1", file=path)
    return games


@lru_cache(maxsize=64)
def _parse_score(text: str) -> float | None:
    """Return the first player's points from a score such as 1 or 1-0, or None if it is not one game's."""
    if kept := _KEPT_AS_TEXT.fullmatch(text):
        text = kept[1] or kept[2] or ""
    parts = [part.strip() for part in _BETWEEN_POINTS.split(text, maxsplit=2)]
    parts = ["0.5" if part in ("½", "1/2") else part for part in parts]
    points = [float(part.replace(",", ".")) if _NUMBER.fullmatch(part) else None for part in parts]
    return points[0] if points in ([1], [0.5], [0], [1, 0], [0.5, 0.5], [0, 1]) else None


def _rows_without_split_draws(table: CsvTable) -> Iterator[list[str]]:
    """Yield the rows, but refuse a bare 0,5, which may be a draw written with a decimal comma.

    It is a loss and then a 5 only if the rows are equally wide, and another row shows that commas never mark decimals.
    """
    at, widths, doubtful_line, has_no_decimal_commas = table.positions[-1], set(), None, False
    for row in table.rows():
        widths.add(len(row))
        score, following = _cell(row, at), _cell(row, at + 1)
        if score == "0" and following.rstrip("0") == "5":
            if len(row) > len(table.labels) or not table.labels[at + 1]:
                raise table.error(_SPLIT_DRAW)
            if len(row) - 1 > max(table.positions):  # Read as a draw, the row would still have both players.
                doubtful_line = doubtful_line or table.line
        elif _parse_score(score) == 0.5 or (
            following.isdigit() and _parse_score(f"{score},{following}") is None
        ):
            has_no_decimal_commas = True
        yield row
    if doubtful_line and not (len(widths) == 1 and has_no_decimal_commas):
        raise table.error(_SPLIT_DRAW, doubtful_line)


def _cell(row: list[str], at: int) -> str:
    return row[at] if at < len(row) else ""


class _Names(dict[str, str]):
    """The player that each cell names. A lookup refuses a name that would split one player or merge two."""

    def __init__(self, table: CsvTable) -> None:
        self._table = table
        self._first_spellings: dict[str, tuple[str, int]] = {}

    def __missing__(self, cell: str) -> str:
        name = self[cell] = unicodedata.normalize("NFC", cell)  # macOS may store an accent apart.
        if _DAMAGED_NAME.fullmatch(name):
            raise self._table.error(
                f"the name {quote(name)} is a spreadsheet's error value, or has lost or unprintable letters, "
                "so it may stand for several players. Retype it, and save the file as UTF-8."
            )
        other, line = self._first_spellings.setdefault(_simplified(name), (name, self._table.line))
        if other != name:
            raise self._table.error(
                f"{quote(name)} differs from {quote(other)} on line {line} only in case, spacing, "
                "punctuation or encoding. Spell them alike if they are one player, or else rename one."
            )
        return name


def _simplified(name: str) -> str:
    """Remove the differences that typing, autocorrection and a wrong encoding make to a name."""
    with suppress(UnicodeError):  # The name may be UTF-8 that was opened as Windows-1252 and saved again.
        name = name.encode("cp1252").decode()
    visible = "".join(letter for letter in name if unicodedata.category(letter) != "Cf")
    plain = " ".join(visible.translate(_TYPOGRAPHY).casefold().split())
    return quoted[1] if (quoted := _QUOTED.fullmatch(plain)) else plain
