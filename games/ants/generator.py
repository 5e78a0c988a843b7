"""Generates symmetric, connected maps for any number of seats.

The map repeats along a diagonal, once for each seat. With an even number of seats it repeats half as often,
and every other seat is turned upside down: the hills can then be any distance apart. The board starts as water, and
a square that is turned into land takes the matching square of every other seat with it.

The symmetry can put the area up to a quarter off `min_area` and `max_area`.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations_with_replacement, product
from math import gcd, isqrt

from arena.games.ants.maps import Map
from arena.games.ants.options import AntsOptions
from arena.games.ants.symmetry import Transform
from arena.games.ants.torus import MOVES, Torus, torus_of
from arena.games.dice import Dice

_CELL_SIDES = (4, 5, 6)
"""The possible sizes of a cell: the width of a maze's corridor plus one wall. Every map is a grid of whole cells."""
_CLEARING_RADIUS2 = 5
_HILL_TRIES = 24
_MAX_PENALTY = 60
"""Each cell size gets a random penalty below this, so that the same area gives different layouts."""


class _Canvas:
    """A board of water, out of which land is carved symmetrically."""

    def __init__(self, torus: Torus, seats: int, shift: tuple[int, int]) -> None:
        self.torus = torus
        signs = (1,) if seats % 2 else (1, -1)
        tables = [
            Transform(
                torus, 0, torus.square(shift[0] * repeat, shift[1] * repeat), False, sign, sign
            ).images()
            for repeat in range(seats // len(signs))
            for sign in signs
        ]
        self.images: list[tuple[int, ...]] = list(zip(*tables, strict=True))
        """`images[square][seat]` is the square that is to that seat what `square` is to seat 0."""
        self.land: set[int] = set()

    def carve(self, top: int, left: int, height: int = 1, width: int = 1) -> None:
        rows, cols, land = self.torus.rows, self.torus.cols, self.land
        for row in range(top, top + height):
            for col in range(left, left + width):
                if (square := row % rows * cols + col % cols) not in land:
                    land.update(self.images[square])

    def is_connected(self) -> bool:
        land = self.torus.bits(self.land)
        return self.torus.flood(land & -land, land) == land


def generate_map(seats: int, options: AntsOptions, *key: int) -> Map:
    """Generate a map from the random numbers of `Dice(*key)`."""
    return _generate(seats, options.terrain, options.min_area, options.max_area, options.hills, key)


@lru_cache(maxsize=4)  # Each map is played from every seat.
def _generate(
    seats: int, terrain: str, min_area: int, max_area: int, hills: int, key: tuple[int, ...]
) -> Map:
    dice = Dice(*key)
    drawn_terrain = dice.choice(("maze", "random_walk"))
    torus, cell, shift = _lay_out(seats, seats * dice.between(min_area, max_area), dice)
    canvas = _Canvas(torus, seats, shift)
    homes = _place_hills(canvas, cell, seats, hills, dice)
    for home in homes:
        for square in torus.around(home, _CLEARING_RADIUS2):
            canvas.carve(*divmod(square, torus.cols))
    if (drawn_terrain if terrain == "any" else terrain) == "maze":
        _carve_maze(canvas, cell, dice)
    else:
        _carve_walk(canvas, homes[0], dice)
    owned = sorted((square, seat) for home in homes for seat, square in enumerate(canvas.images[home]))
    return Map(torus, seats, frozenset(range(torus.size)) - canvas.land, dict(owned), {}, frozenset())


def _lay_out(seats: int, area: int, dice: Dice) -> tuple[Torus, int, tuple[int, int]]:
    """Choose a roughly square board of about this area. Return it, its cell size and the shift between repeats."""
    penalties = {cell: dice.below(_MAX_PENALTY) for cell in _CELL_SIDES}
    for _, rows, cols, cell in sorted(_sizes(area), key=lambda size: size[0] + penalties[size[3]]):
        if shifts := list(_even_shifts(rows // cell, cols // cell, seats)):
            down, across = dice.choice(shifts)
            return torus_of(rows, cols), cell, (down * cell, across * cell)
    raise AssertionError(f"no layout for {seats} seats on {area} squares")


@lru_cache(maxsize=16)
def largest_board(seats: int, min_area: int, max_area: int) -> tuple[int, int]:
    """The most rows and the most columns that any seed gives."""

    @cache
    def is_possible(rows: int, cols: int) -> bool:
        return any(_even_shifts(rows, cols, seats))

    boards = []
    for area in range(min_area, max_area + 1):
        # For each cell size, only the possible board with the least misfit can be chosen.
        best: dict[int, int] = {}
        for misfit, rows, cols, cell in sorted(_sizes(seats * area)):
            if best and misfit >= min(best.values()) + _MAX_PENALTY:
                break
            if cell not in best and is_possible(rows // cell, cols // cell):
                best[cell] = misfit
                boards.append((rows, cols))
    return max(rows for rows, _ in boards), max(cols for _, cols in boards)


def _sizes(area: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield (misfit, rows, columns, cell size) for boards near this area. A wrong area or long shape is a misfit."""
    side = isqrt(area)
    for cell in _CELL_SIDES:
        lengths = range(side // 2 // cell * cell + cell, 2 * side, cell)
        for rows, cols in combinations_with_replacement(lengths, 2):
            if 2 * abs(rows * cols - area) < area:
                yield 1000 * abs(rows * cols - area) // area + 100 * cols // rows, rows, cols, cell


def _even_shifts(rows: int, cols: int, seats: int) -> Iterator[tuple[int, int]]:
    """Yield the shifts that wrap back to the start after all the map's repeats, and keep the repeats well apart."""
    repeats = seats if seats % 2 else seats // 2
    for down in range(0, rows, rows // gcd(rows, repeats)):
        for across in range(0, cols, cols // gcd(cols, repeats)):
            offsets = ((down * times % rows, across * times % cols) for times in range(1, repeats))
            if all(
                10 * repeats * (min(row, rows - row) ** 2 + min(col, cols - col) ** 2) >= 6 * rows * cols
                for row, col in offsets
            ):
                yield down, across


def _place_hills(canvas: _Canvas, cell: int, seats: int, count: int, dice: Dice) -> list[int]:
    """Choose seat 0's hills. Each is in the middle of a cell, out of the other hills' sight but not far from them."""
    torus = canvas.torus
    wanted = torus.size * 2 // (5 * seats * count)  # This is the ideal squared distance between hills.
    middles = [
        torus.square(row + cell // 2, col + cell // 2)
        for row, col in product(range(0, torus.rows, cell), range(0, torus.cols, cell))
    ]
    homes: list[int] = []

    def misfit(square: int) -> tuple[bool, int]:
        others = [*canvas.images[square][1:], *(image for home in homes for image in canvas.images[home])]
        nearest = min(down**2 + across**2 for down, across in (torus.gaps(square, at) for at in others))
        return nearest < wanted // 2, abs(nearest - wanted)

    for _ in range(count):
        best = min((dice.choice(middles) for _ in range(_HILL_TRIES)), key=misfit)
        homes.append(min(middles, key=misfit) if misfit(best)[0] else best)
    return homes


def _carve_maze(canvas: _Canvas, cell: int, dice: Dice) -> None:
    """Carve rooms and join them by Kruskal's algorithm. Some extra doors are opened too, which makes loops."""
    torus = canvas.torus
    corners = list(product(range(0, torus.rows, cell), range(0, torus.cols, cell)))
    for row, col in corners:
        canvas.carve(row + 1, col + 1, cell - 1, cell - 1)
    leaders = {corner: corner for corner in corners}

    def leader(square: int) -> tuple[int, int]:
        row, col = divmod(square, torus.cols)
        room = row - row % cell, col - col % cell
        while leaders[room] != room:
            leaders[room] = leaders[leaders[room]]
            room = leaders[room]
        return room

    loop_percent = dice.between(35, 60)
    walls = [(row, col, upright) for row, col in corners for upright in (False, True)]
    dice.shuffle(walls)
    judged: set[frozenset[int]] = set()
    for row, col, upright in walls:
        inside = torus.square(row + 1, col + 1)
        outside = torus.square(row + 1, col - 1) if upright else torus.square(row - 1, col + 1)
        wall = (row + 1, col, cell - 1, 1) if upright else (row, col + 1, 1, cell - 1)
        ends = torus.square(wall[0], wall[1]), torus.square(wall[0] + wall[2] - 1, wall[1] + wall[3] - 1)
        copies = frozenset(image for end in ends for image in canvas.images[end])
        if copies in judged:
            continue
        judged.add(copies)
        if leader(inside) != leader(outside) or dice.below(100) < loop_percent:
            canvas.carve(*wall)
            for one, other in zip(canvas.images[inside], canvas.images[outside], strict=True):
                leaders[leader(one)] = leader(other)

    for row, col in corners:  # Remove the corner squares that no longer touch any wall.
        if all(torus.square(row + down, col + across) in canvas.land for down, across in MOVES.values()):
            canvas.carve(row, col)


def _carve_walk(canvas: _Canvas, start: int, dice: Dice) -> None:
    """A walker clears a path two squares wide, until most of the board is land and all of that is joined."""
    torus = canvas.torus
    row, col = divmod(start, torus.cols)
    directions = tuple(MOVES.values())
    wanted = torus.size * dice.between(72, 84) // 100
    while True:
        while len(canvas.land) < wanted:
            down, across = dice.choice(directions)
            for _ in range(dice.between(1, 5)):
                row, col = row + down, col + across
                canvas.carve(row, col, 2, 2)
        if canvas.is_connected():
            return
        wanted = min(torus.size, len(canvas.land) + torus.size // 50)
