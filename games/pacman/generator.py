"""Generates mazes like the contest's. Any change to what a seed gives needs a new `rules_version`.

The teams start in opposite corners, behind up to three long walls. Dots fill the dead ends first, and keep two columns
from the border.
"""

from functools import lru_cache

from arena.games.dice import Dice
from arena.games.pacman.maps import CAPSULE, DOT, FLOOR, STARTS, WALL, Cell, Layout
from arena.games.pacman.options import PacmanOptions

_RED_STARTS = ((1, 2), (1, 1))
_EXIT_WALL_COUNTS = (0, 0, 1, 1, 1, 1, 1, 2, 2, 3)
_LEAST_MAZE_WIDTH = 5
_FIRST_GAPS = 3
_DEAD_END_DEPTH = 2
_BARE_COLUMNS = 2
"""This many columns on each side of the border get no dots, because those could be eaten without risk."""


@lru_cache(maxsize=4)  # Every line-up and seat rotation of a round asks for the same maze.
def generate_layout(options: PacmanOptions, seed: int) -> Layout:
    """Build Red's half of a connected maze, and rotate it by 180 degrees to make Blue's."""
    dice = Dice(seed)
    right, top = options.width // 2 - 1, options.height - 2
    floor = {(x, y) for x in range(1, right + 1) for y in range(1, top + 1)}
    exit_walls = min(dice.choice(_EXIT_WALL_COUNTS), (right - _LEAST_MAZE_WIDTH) // 2)
    for wall in range(1, exit_walls + 1):
        gap = top if wall % 2 else 1
        floor -= {(2 * wall, y) for y in range(1, top + 1) if y != gap}
    left = 2 * exit_walls + 1
    # No wall runs along a chamber's edge, so the top and bottom rows cross the border and join the halves.
    _divide(floor, dice, range(left, right + 1), range(1, top + 1), _FIRST_GAPS)
    floor.update(_RED_STARTS)

    sites = sorted(
        (x, y) for x, y in floor if left <= x <= right - _BARE_COLUMNS and (x, y) not in _RED_STARTS
    )
    marks = dict.fromkeys(floor, FLOOR) | _scatter(floor, sites, dice, options)
    rows = [[WALL] * options.width for _ in range(options.height)]
    for (x, y), mark in marks.items():
        rows[-1 - y][x] = rows[y][-1 - x] = mark
    for (x, y), red, blue in zip(_RED_STARTS, STARTS[::2], STARTS[1::2], strict=True):
        rows[-1 - y][x], rows[y][-1 - x] = red, blue
    return Layout(["".join(row) for row in rows])


def _divide(floor: set[Cell], dice: Dice, columns: range, rows: range, gaps: int) -> None:
    """Cut a chamber in two with a wall across its longer side, and then each of the parts."""
    upright = len(columns) > len(rows) or (len(columns) == len(rows) and dice.below(2) == 0)
    across, along = (columns, rows) if upright else (rows, columns)
    if len(across) < 3 or len(along) < 2:
        return
    at = dice.between(1, len(across) - 2)
    before, *wall, after = (
        (across[at], i) if upright else (i, across[at]) for i in range(along.start - 1, along.stop + 1)
    )
    # An end that would block a gap in an earlier wall stays open, which keeps the maze connected.
    for end, beyond in ((wall[0], before), (wall[-1], after)):
        if beyond in floor:
            wall.remove(end)
    dice.shuffle(wall)
    floor.difference_update(wall[: max(1, len(along) - gaps)])
    for part in (across[:at], across[at + 1 :]):
        _divide(floor, dice, part if upright else columns, rows if upright else part, max(1, gaps - 1))


def _scatter(floor: set[Cell], sites: list[Cell], dice: Dice, options: PacmanOptions) -> dict[Cell, str]:
    """Place the dots and capsules. Dots fill the dead ends first, and capsules avoid them if they can."""
    dice.shuffle(sites)
    dead_ends: list[Cell] = []
    for _ in range(_DEAD_END_DEPTH):
        rest = floor.difference(dead_ends)
        dead_ends += [cell for cell in sites if cell in rest and _open_sides(rest, *cell) == 1]
    ranked = list(dict.fromkeys(dead_ends + sites))
    for_dots = max(0, len(ranked) - options.capsules)
    return dict.fromkeys(ranked[:for_dots][: options.dots], DOT) | dict.fromkeys(ranked[for_dots:], CAPSULE)


def _open_sides(floor: set[Cell], x: int, y: int) -> int:
    return len(floor.intersection([(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]))
