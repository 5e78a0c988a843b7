"""Reads the contest's `.lay` files, which have one line of text for each row, top row first."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeAlias

from arena.games.interface import MAX_MAP_SIDE, GameError
from arena.games.map_text import split_lines

Cell: TypeAlias = tuple[int, int]

WALL = "%"
DOT = "."
CAPSULE = "o"
FLOOR = " "
STARTS = "1234"
TEAM_NAMES = ("Red", "Blue")

STOP = "Stop"
STEPS = {"North": (0, 1), "South": (0, -1), "East": (1, 0), "West": (-1, 0), STOP: (0, 0)}

_OTHER_FLOOR = re.compile(f"[^{WALL}{DOT}{CAPSULE}{STARTS}]")


class Layout:
    """A valid map, which never changes. Cell (x, y) has the number x * height + y."""

    def __init__(self, rows: Sequence[str]) -> None:
        self.rows = tuple(rows)
        self.width, self.height = len(rows[0]), len(rows)
        self.first_blue = self.width // 2 * self.height
        """Cells with lower numbers are Red's half."""
        marks = "".join(row[x] for x in range(self.width) for row in reversed(rows))
        self.walls, self.food, self.capsules = (
            frozenset(cell for cell, mark in enumerate(marks) if mark == wanted)
            for wanted in (WALL, DOT, CAPSULE)
        )
        self.starts = tuple(marks.index(digit) for digit in STARTS)
        offsets = {action: dx * self.height + dy for action, (dx, dy) in STEPS.items()}
        self.exits = {
            cell: {
                action: cell + offset for action, offset in offsets.items() if marks[cell + offset] != WALL
            }
            for cell, mark in enumerate(marks)
            if mark != WALL
        }
        """For each floor cell, the legal actions and where they lead."""
        self.legal = {cell: tuple(exits) for cell, exits in self.exits.items()}

    def pairs(self, cells: frozenset[int]) -> list[list[int]]:
        """Convert cell numbers to the form that bots are sent: [x, y], sorted by x and then y."""
        height = self.height
        return [[cell // height, cell % height] for cell in sorted(cells)]


@lru_cache(maxsize=16)  # A tournament starts many matches from the same few files.
def read_layout(text: str) -> Layout:
    """Read a map as the contest did: lines are stripped and cut to the first one's length, unknown marks are floor."""
    lines = [line.strip() for line in split_lines(text.rstrip())]
    width = len(lines[0])
    if not width:
        raise GameError(f"the first line is empty. Begin with the top wall, a row of {WALL}.", line=1)
    if max(width, len(lines)) > MAX_MAP_SIDE:
        raise GameError(
            f"the size is {width} by {len(lines)}. Keep each side to {MAX_MAP_SIDE} at most.",
            line=1 if width > MAX_MAP_SIDE else MAX_MAP_SIDE + 1,
        )
    rows = [_OTHER_FLOOR.sub(FLOOR, line[:width]) for line in lines]
    _check_outer_wall(rows, width)
    _check_starts(rows, width)
    return Layout(rows)


def _check_outer_wall(rows: list[str], width: int) -> None:
    for number, row in enumerate(rows, start=1):
        if len(row) < width:
            raise GameError(
                f"this row has {len(row)} cells, but the first has {width}. "
                f"Fill it up, with {WALL} at both ends.",
                line=number,
            )
        for x in range(width) if number in (1, len(rows)) else (0, width - 1):
            if row[x] != WALL:
                raise GameError(
                    f"the outer wall is open in column {x + 1}. Enclose the map with {WALL}.", line=number
                )


def _check_starts(rows: list[str], width: int) -> None:
    half = width // 2
    for agent, digit in enumerate(STARTS):
        places = [
            (number, found.start()) for number, row in enumerate(rows, 1) for found in re.finditer(digit, row)
        ]
        if not places:
            raise GameError(
                f"the map has no start {digit}. Put 1 and 3 in the left half, and 2 and 4 in the right.",
                line=1,
            )
        if len(places) > 1:
            raise GameError(f"start {digit} appears more than once. Keep one of them.", line=places[1][0])
        (number, x), team = places[0], agent % 2
        if (x >= half) != team:
            columns = f"{half + 1} to {width}" if team else f"1 to {half}"
            raise GameError(
                f"start {digit} is in column {x + 1}. Move it to {TEAM_NAMES[team]}'s half, columns {columns}.",
                line=number,
            )
