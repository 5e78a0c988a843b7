"""Connected maps in several styles. Any change to what a seed gives needs a new `rules_version`."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice
from typing import TypeAlias

from arena.games.bitboards import Grid, each_bit
from arena.games.dice import Dice
from arena.games.tron.maps import FLOOR, WALL, Cell, Map
from arena.games.tron.options import TronOptions
from arena.games.tron.territory import best_chain, voronoi

Symmetry: TypeAlias = Callable[[Grid, int, int], list[Cell]]
"""Gives a cell's images, itself first."""
Shape: TypeAlias = Callable[[Grid, Dice, int, int], list[Cell]]
"""Gives the cells of one obstacle at (x, y). They may stick out of the grid."""

_LEAST_BALANCE = {2: 90, 3: 85, 4: 80}
"""By seat count. The more seats there are, the rarer are starts that suit them all."""
_STARTS_TRIED_PER_FLOOR = 200
_OPENING_TURNS = 6


@lru_cache(maxsize=16)  # Every line-up and seat rotation of a round asks for the same map.
def generate_map(seats: int, options: TronOptions, seed: int) -> Map:
    """A map with a closed border, on which every start can reach all the floor."""
    dice = Dice(seed)
    even = dice.fraction() >= options.uneven_starts and seats != 3
    width = dice.between(options.min_side, options.max_side)
    height = width if even and seats == 4 else dice.between(options.min_side, options.max_side)
    grid = Grid(width, height)
    symmetry: Symmetry
    if even:
        symmetry = _quarter_turns if seats == 4 else dice.choice([_half_turn, _mirror])
    else:
        symmetry = dice.choice([_no_symmetry, _no_symmetry, _half_turn, _mirror])
    wall_share = dice.fraction() * options.max_walls
    least_balance = _LEAST_BALANCE[seats]
    while True:
        floor = _lay_floor(grid, dice, symmetry, wall_share)
        if even:
            starts = _even_starts(grid, dice, floor, symmetry)
        else:
            starts = _uneven_starts(grid, dice, floor, seats, least_balance)
        if starts:
            return Map(_rows(grid, floor ^ _bits(grid, starts)), tuple(starts))
        # Asking for less each time ends the loop, because an empty room always has starts of some balance.
        wall_share *= 0.8
        least_balance = max(1, least_balance - 2)


def _lay_floor(grid: Grid, dice: Dice, symmetry: Symmetry, wall_share: float) -> int:
    """Connected floor, or none if the obstacles have cut off too much."""
    inner_row = WALL + FLOOR * (grid.width - 2) + WALL
    floor = grid.read([WALL * grid.width, *[inner_row] * (grid.height - 2), WALL * grid.width])
    wanted = floor.bit_count() - int(floor.bit_count() * wall_share)
    shapes = [dice.choice(_SHAPES), dice.choice(_SHAPES)]
    while floor.bit_count() > wanted:
        obstacle = dice.choice(shapes)(grid, dice, *_inner_cell(grid, dice))
        floor &= ~_bits(grid, [image for x, y in obstacle for image in symmetry(grid, x, y)])
    # A region with most of the floor has no twin, so walling up the others keeps the symmetry.
    return next((region for region in grid.regions(floor) if region.bit_count() > wanted * 3 // 4), 0)


def _even_starts(grid: Grid, dice: Dice, floor: int, symmetry: Symmetry) -> list[Cell] | None:
    for _ in range(_STARTS_TRIED_PER_FLOOR):
        starts = symmetry(grid, *_inner_cell(grid, dice))
        if _balance(grid, floor, starts):
            return starts
    return None


def _uneven_starts(grid: Grid, dice: Dice, floor: int, seats: int, least_balance: int) -> list[Cell] | None:
    """Move one start at a time, and keep each move that leaves the balance no worse."""
    starts, balance = [_inner_cell(grid, dice) for _ in range(seats)], 0
    for _ in range(_STARTS_TRIED_PER_FLOOR):
        trial = starts[:]
        trial[dice.below(seats)] = _inner_cell(grid, dice)
        if not _are_images(grid, trial) and (trial_balance := _balance(grid, floor, trial)) >= balance:
            # Capped, so that starts which fail in the opening give way to any others that are balanced.
            starts, balance = trial, min(trial_balance, least_balance)
            if balance >= least_balance and (
                seats > 2 or _stays_balanced(grid, floor, starts, least_balance)
            ):
                return starts
    return None


def _balance(grid: Grid, floor: int, starts: list[Cell]) -> int:
    """The least usable Voronoi territory as a percentage of the greatest, or 0 if the starts will not do."""
    all_heads = _bits(grid, starts)
    if (all_heads & floor).bit_count() < len(starts):
        return 0
    floor ^= all_heads
    heads = list(each_bit(all_heads))
    if not all(_is_in_play(grid, floor, head, all_heads ^ head) for head in heads):
        return 0
    if grid.flood(floor & -floor, floor) != floor:
        return 0
    territories = [voronoi(grid, floor, head, all_heads ^ head)[0] for head in heads]
    # A front that is only a doorway is settled by the race to it, whoever plays.
    if any(grid.neighbours(cells, floor ^ cells).bit_count() < _span(grid) // 4 for cells in territories):
        return 0
    return _evenness(grid, territories, heads)


def _stays_balanced(grid: Grid, floor: int, starts: list[Cell], least_balance: int) -> bool:
    """Whether a duel is still level after a greedy opening, which shows up a better way to the front."""
    floor ^= _bits(grid, starts)
    first, second = (grid.bit(x, y) for x, y in starts)
    for _ in range(_OPENING_TURNS):
        steps = _greedy_step(grid, floor, first, second), _greedy_step(grid, floor, second, first)
        if steps[0] == steps[1] or not all(steps):
            break
        first, second = steps
        floor ^= first | second
    return _evenness(grid, voronoi(grid, floor, first, second), [first, second]) >= least_balance


def _greedy_step(grid: Grid, floor: int, head: int, rival: int) -> int:
    def lead(cell: int) -> int:
        mine, theirs = voronoi(grid, floor ^ cell, cell, rival)
        return mine.bit_count() - theirs.bit_count()

    return max(each_bit(grid.neighbours(head, floor)), key=lead, default=0)


def _evenness(grid: Grid, territories: Sequence[int], heads: list[int]) -> int:
    shares = [best_chain(grid, cells, head)[0] for cells, head in zip(territories, heads, strict=True)]
    return 100 * min(shares) // max(1, *shares)


def _is_in_play(grid: Grid, floor: int, head: int, rivals: int) -> bool:
    """Whether a start has a choice of moves, and is near a rival but not next to it.

    Two seats that start far apart have split the map by the time they meet, and skill counts for less.
    """
    farthest = max(4, _span(grid) // (4 if rivals.bit_count() == 1 else 2))
    rings = enumerate(islice(grid.rings(head, floor | rivals), farthest), start=1)
    walk = next((steps for steps, ring in rings if ring & rivals), 0)
    return walk > max(1, _span(grid) // 10) and grid.neighbours(head, floor).bit_count() > 1


def _span(grid: Grid) -> int:
    """The walk between opposite corners of the largest square room that fits, which sets the map's scale."""
    return 2 * (min(grid.width, grid.height) - 3)


def _are_images(grid: Grid, starts: list[Cell]) -> bool:
    """Whether the first two starts mirror each other: similar territory alone would often pick those."""
    (x, y), other = starts[:2]
    right, bottom = grid.width - 1, grid.height - 1
    images = [(right - x, y), (x, bottom - y), (right - x, bottom - y)]
    return other in images or (right == bottom and other in [(y, x), (bottom - y, right - x)])


def _inner_cell(grid: Grid, dice: Dice) -> Cell:
    return dice.between(1, grid.width - 2), dice.between(1, grid.height - 2)


def _bits(grid: Grid, cells: list[Cell]) -> int:
    return sum(grid.bit(x, y) for x, y in set(cells))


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
