"""Generates connected Tron maps in several styles. Any change to what a seed gives needs a new `rules_version`."""

from collections.abc import Callable
from functools import lru_cache
from typing import TypeAlias

from arena.games.bitboards import Grid
from arena.games.dice import Dice
from arena.games.tron.maps import FLOOR, WALL, Cell, Map
from arena.games.tron.options import TronOptions
from arena.games.tron.starts import StartJudge

Symmetry: TypeAlias = Callable[[Grid, int, int], list[Cell]]
"""A function that returns a cell, followed by its mirrored or rotated images."""
Shape: TypeAlias = Callable[[Grid, Dice, int, int], list[Cell]]
"""A function that returns the cells of one obstacle at (x, y). Some may lie outside the grid."""

_MIN_BALANCE = {2: 90, 3: 85, 4: 80}
"""The balance that starts must have, by seat count. It is lower for more seats, where fair starts are rarer."""
_STARTS_TRIED_PER_FLOOR = 200


@lru_cache(maxsize=16)  # Every line-up and seat rotation of a round asks for the same map.
def generate_map(seats: int, options: TronOptions, seed: int) -> Map:
    """A map with a closed border, on which every start can reach all the floor."""
    dice = Dice(seed)
    symmetric = dice.fraction() >= options.uneven_starts and seats != 3
    width = dice.between(options.min_side, options.max_side)
    height = width if symmetric and seats == 4 else dice.between(options.min_side, options.max_side)
    grid = Grid(width, height)
    symmetry: Symmetry
    if symmetric:
        symmetry = _quarter_turns if seats == 4 else dice.choice([_half_turn, _mirror])
    else:
        symmetry = dice.choice([_no_symmetry, _no_symmetry, _half_turn, _mirror])
    wall_share = dice.fraction() * options.max_walls
    min_balance = _MIN_BALANCE[seats]
    judges: dict[int, StartJudge] = {}  # A small map tries the same few floors again and again.
    while True:
        floor = _generate_floor(grid, dice, symmetry, wall_share)
        if floor not in judges:
            judges[floor] = StartJudge(grid, floor, seats)
        if symmetric:
            starts = _symmetric_starts(grid, dice, judges[floor], symmetry)
        else:
            starts = _asymmetric_starts(grid, dice, judges[floor], seats, min_balance)
        if starts:
            return Map(_rows(grid, floor ^ _bits(grid, starts)), tuple(starts))
        # Each retry has fewer walls and accepts less balance. The loop must end, since an empty map always has starts.
        wall_share *= 0.8
        min_balance = max(1, min_balance - 2)


def _generate_floor(grid: Grid, dice: Dice, symmetry: Symmetry, wall_share: float) -> int:
    """Place obstacles and return the connected floor that is left, or 0 if they have cut off too much of it."""
    inner_row = WALL + FLOOR * (grid.width - 2) + WALL
    floor = grid.read([WALL * grid.width, *[inner_row] * (grid.height - 2), WALL * grid.width])
    wanted = floor.bit_count() - int(floor.bit_count() * wall_share)
    shapes = [dice.choice(_SHAPES), dice.choice(_SHAPES)]
    while floor.bit_count() > wanted:
        obstacle = dice.choice(shapes)(grid, dice, *_inner_cell(grid, dice))
        floor &= ~_bits(grid, [image for x, y in obstacle for image in symmetry(grid, x, y)])
    # A region that holds most of the floor must be its own mirror image, so keeping only it keeps the symmetry.
    return next((region for region in grid.regions(floor) if region.bit_count() > wanted * 3 // 4), 0)


def _symmetric_starts(grid: Grid, dice: Dice, judge: StartJudge, symmetry: Symmetry) -> list[Cell] | None:
    for _ in range(_STARTS_TRIED_PER_FLOOR):
        starts = symmetry(grid, *_inner_cell(grid, dice))
        head, others = grid.bit(*starts[0]), _bits(grid, starts[1:])
        if head & judge.places_beside(others) and judge.balance(head | others, 1):
            return starts
    return None


def _asymmetric_starts(
    grid: Grid, dice: Dice, judge: StartJudge, seats: int, min_balance: int
) -> list[Cell] | None:
    """Move one start at a time, and keep each move that leaves the balance no worse."""
    starts, balance = [_inner_cell(grid, dice) for _ in range(seats)], 0
    inner_width, inner_height, stride = grid.width - 2, grid.height - 2, grid.stride
    # This caches, for each seat, the other seats' starts and the cells open to it. Moving a start outdates it.
    choices: dict[int, tuple[int, int]] = {}
    draws = dice.stream(3 * _STARTS_TRIED_PER_FLOOR)
    for across, down, which in zip(draws, draws, draws, strict=True):
        x, y, seat = 1 + (across * inner_width >> 64), 1 + (down * inner_height >> 64), which * seats >> 64
        if seat not in choices:
            others = _bits(grid, starts[:seat] + starts[seat + 1 :])
            choices[seat] = others, judge.places_beside(others)
        others, places = choices[seat]
        head = 1 << y * stride + x
        if balance and not head & places:
            continue
        trial = starts[:]
        trial[seat] = x, y
        if _are_symmetric(grid, trial):
            continue
        trial_balance = judge.balance(head | others, balance) if head & places else 0
        if trial_balance >= balance:
            # The balance is capped, so that any balanced starts can replace ones that failed the opening test.
            starts, balance, choices = trial, min(trial_balance, min_balance), {seat: choices[seat]}
            if balance >= min_balance and (
                seats > 2 or judge.balance_after_opening(head | others) >= min_balance
            ):
                return starts
    return None


def _are_symmetric(grid: Grid, starts: list[Cell]) -> bool:
    """Whether the first two starts are mirror images or rotations. A search for balance often finds such starts."""
    (x, y), other = starts[0], starts[1]
    right, bottom = grid.width - 1, grid.height - 1
    images = (right - x, y), (x, bottom - y), (right - x, bottom - y)
    return other in images or (right == bottom and other in ((y, x), (bottom - y, right - x)))


def _inner_cell(grid: Grid, dice: Dice) -> Cell:
    return 1 + dice.below(grid.width - 2), 1 + dice.below(grid.height - 2)


def _bits(grid: Grid, cells: list[Cell]) -> int:
    bits = 0
    for x, y in cells:
        bits |= grid.bit(x, y)
    return bits


def _rows(grid: Grid, floor: int) -> tuple[str, ...]:
    cells = f"{floor:0{grid.stride * grid.height}b}"[::-1].replace("0", WALL).replace("1", FLOOR)
    return tuple(cells[start : start + grid.width] for start in range(0, len(cells), grid.stride))


def _no_symmetry(grid: Grid, x: int, y: int) -> list[Cell]:
    return [(x, y)]


def _mirror(grid: Grid, x: int, y: int) -> list[Cell]:
    return [(x, y), (grid.width - 1 - x, y)]


def _half_turn(grid: Grid, x: int, y: int) -> list[Cell]:
    return [(x, y), (grid.width - 1 - x, grid.height - 1 - y)]


def _quarter_turns(grid: Grid, x: int, y: int) -> list[Cell]:
    last = grid.width - 1
    return [(x, y), (last - y, x), (last - x, last - y), (y, last - x)]


def _pillar(grid: Grid, dice: Dice, x: int, y: int) -> list[Cell]:
    return [(x, y)]


def _block(grid: Grid, dice: Dice, x: int, y: int) -> list[Cell]:
    width, height = dice.between(2, 3), dice.between(2, 3)
    return [(x + dx - 1, y + dy - 1) for dx in range(width) for dy in range(height)]


def _bar(grid: Grid, dice: Dice, x: int, y: int) -> list[Cell]:
    dx, dy = dice.choice([(1, 0), (0, 1), (-1, 0), (0, -1)])
    return [(x + i * dx, y + i * dy) for i in range(dice.between(3, min(grid.width, grid.height) // 2))]


def _corner(grid: Grid, dice: Dice, x: int, y: int) -> list[Cell]:
    return _bar(grid, dice, x, y) + _bar(grid, dice, x, y)


def _partition(grid: Grid, dice: Dice, x: int, y: int) -> list[Cell]:
    """A wall right across the map, with two doorways."""
    line = [(x, i) for i in range(grid.height)] if dice.below(2) else [(i, y) for i in range(grid.width)]
    for _ in range(2):
        doorway = dice.between(1, len(line) - 3)
        del line[doorway : doorway + 2]
    return line


_SHAPES: list[Shape] = [_pillar, _block, _bar, _corner, _partition]
