"""Reads the contest's map files, which have a line `WIDTH HEIGHT` and then the cells, top row first."""

import re
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from arena.games.interface import MAX_MAP_SIDE, GameError
from arena.games.map_text import split_lines

Cell: TypeAlias = tuple[int, int]

WALL = "#"
FLOOR = " "
STARTS = "1234"

_SIZE = re.compile(r"\s*([0-9]{1,9})\s+([0-9]{1,9})\s*")
_NOT_A_CELL = re.compile(f"[^{WALL}{FLOOR}{STARTS}]")
_START = re.compile(f"[{STARTS}]")


class Map(NamedTuple):
    rows: tuple[str, ...]
    """The rows of `WALL` and `FLOOR`. The start cells are wall."""
    starts: tuple[Cell, ...]
    """The (x, y) on which each seat starts."""


@lru_cache(maxsize=16)  # A tournament starts many matches from the same few files.
def read_map(text: str) -> Map:
    """Read a map as the contest's referee did: line ends are ignored, and so is text after the last cell."""
    header, *lines = split_lines(text.replace("\r", ""))
    width, height = _read_size(header)
    _refuse_padded_rows(lines[:height], width, height)
    pieces = []
    starts: dict[str, Cell] = {}
    count = 0
    for number, line in enumerate(lines, start=2):
        piece = line[: width * height - count]
        if stray := _NOT_A_CELL.search(piece):
            raise GameError(
                f"{stray[0]!r} in column {stray.start() + 1} is not a cell. "
                "Use # for wall, a space for floor and 1 to 4 for the starts.",
                line=number,
            )
        for start in _START.finditer(piece):
            if start[0] in starts:
                raise GameError(f"start {start[0]} appears twice. Keep one of them.", line=number)
            y, x = divmod(count + start.start(), width)
            starts[start[0]] = (x, y)
        pieces.append(piece)
        count += len(piece)
    if count < width * height:
        raise _too_few_cells(lines, width, height)
    cells = _START.sub(WALL, "".join(pieces))
    rows = tuple(cells[y * width : (y + 1) * width] for y in range(height))
    return Map(rows, _starts_by_seat(starts))


def without_blank_end(text: str) -> str:
    """Remove the blank lines after the last cell. A line of spaces before that cell is a row of floor, and stays."""
    header, *lines = split_lines(text)
    width, height = _read_size(header)
    spare = sum(map(len, lines)) - width * height
    while lines and not lines[-1].strip() and len(lines[-1]) <= spare:
        spare -= len(lines.pop())
    return "\n".join([header.rstrip(), *lines, ""])


def _read_size(header: str) -> tuple[int, int]:
    size = _SIZE.fullmatch(header)
    if not size:
        raise GameError(
            f"a Tron map begins with its size, not {header[:30]!r}. Write the width and height, as in 15 15.",
            line=1,
        )
    width, height = int(size[1]), int(size[2])
    if not (1 <= width <= MAX_MAP_SIDE and 1 <= height <= MAX_MAP_SIDE):
        raise GameError(f"the size is {width} by {height}. Keep each side from 1 to {MAX_MAP_SIDE}.", line=1)
    return width, height


def _refuse_padded_rows(rows: list[str], width: int, height: int) -> None:
    """Refuse rows with extra spaces at their end, which would spill into the next row and distort the map."""
    if len(rows) == height and all(len(row.rstrip(FLOOR)) <= width <= len(row) for row in rows):
        for number, row in enumerate(rows[:-1], start=2):
            if len(row) > width:
                raise GameError(
                    f"this row has {len(row)} cells, but line 1 gives a width of {width}. "
                    "Remove the extra spaces at its end.",
                    line=number,
                )


def _too_few_cells(lines: list[str], width: int, height: int) -> GameError:
    rows = "\n".join(lines).rstrip("\n").split("\n") if any(lines) else []
    for number, row in enumerate(rows, start=2):
        if len(row) < width:
            return GameError(
                f"this row has {len(row)} cells, but line 1 gives a width of {width}. "
                "Fill it up: spaces at the end of a row are floor, and some editors strip them.",
                line=number,
            )
    return GameError(
        f"the map ends after {len(rows)} of its {height} rows. Add the rest, or lower the height in line 1.",
        line=len(rows) + 1,
    )


def _starts_by_seat(starts: dict[str, Cell]) -> tuple[Cell, ...]:
    digits = STARTS[: max(2, len(starts))]
    for digit in digits:
        if digit not in starts:
            raise GameError(
                f"the map has no start {digit}. Mark two to four starts, numbered from 1 without a gap.",
                line=1,
            )
    return tuple(starts[digit] for digit in digits)
