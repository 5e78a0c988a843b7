"""What one seat knows of the board: the geometry of the torus, and what it has seen through the fog."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from math import isqrt

from arena.games.ants.ledger import Ledger
from arena.games.ants.torus import gaps_from, torus_of
from arena.games.interface import Json

__all__ = ["World"]

_CACHED_SQUARES = 500_000  # This limits the cached results of `World.within` to about 20 MB.


class World:
    """A remembered map. Give it every observation in turn, because water is reported only once.

    A square is one integer, `row * cols + col`. Squares that were never seen count as land.
    """

    def __init__(self, setup: Json) -> None:
        self.rows: int = setup["rows"]
        self.cols: int = setup["cols"]
        self.viewradius2: int = setup["viewradius2"]
        self.attackradius2: int = setup["attackradius2"]
        self.turn = 0
        """The number of calls of `update` so far."""
        self.water: set[int] = set()
        self.ants: set[int] = set()
        """The squares of this seat's own ants."""
        self.enemies: dict[int, int] = {}
        """The other seats' ants that are in sight, with their owners."""
        self.food: set[int] = set()
        """Food and hills are remembered until their square is seen without them."""
        self.hills: set[int] = set()
        self.enemy_hills: dict[int, int] = {}
        self.ledger = Ledger(setup)
        """What `Ants.from_observation` needs beside the map."""
        self._torus = torus_of(self.rows, self.cols)
        self._steps = self._torus.steps
        self.exits: list[tuple[int, ...]] = list(zip(*self._steps.values(), strict=True))
        """For each square, its neighbours that are not known to be water."""
        if min(self.rows, self.cols) <= 2:  # Two directions can lead to one square.
            self.exits = [tuple(dict.fromkeys(exits)) for exits in self.exits]
        self._discs: dict[tuple[int, int], tuple[int, ...]] = {}
        self._disc_squares = 0
        self._sights: list[int] = []
        """A bitboard of the squares in sight in each turn, until `last_seen` takes over."""
        self._in_sight = self._torus.packed(0)
        self._explored = 0

    @cached_property
    def last_seen(self) -> list[int]:
        """For each square, the `turn` in which it was last in sight, or 0.

        This list would be half the cost of `update`, so it is kept only from the first time that it is asked for.
        """
        last_seen, covered = [0] * self._torus.size, 0
        for turn in range(self.turn, 0, -1):
            sight = self._sights[turn - 1]
            for square in self._torus.squares(sight ^ sight & covered):
                last_seen[square] = turn
            covered |= sight
        return last_seen

    def update(self, observation: Json) -> None:
        """Add a turn's observation to what is known."""
        self.turn += 1
        cols = self.cols
        for row, col in observation["new_water"]:
            self._add_water(row * cols + col)
        ants = {row * cols + col: owner for row, col, owner in observation["ants"]}
        self.ants = {square for square, owner in ants.items() if owner == 0}
        self.enemies = {square: owner for square, owner in ants.items() if owner != 0}
        known = dict.fromkeys(self.hills, 0) | self.enemy_hills
        watched = set(filter(self.in_sight, known))
        self._look_around()
        self.food = set(self.out_of_sight(self.food))
        self.food.update(food := [row * cols + col for row, col in observation["food"]])
        hills = {square: owner for square, owner in known.items() if not self.in_sight(square)}
        hills.update((row * cols + col, owner) for row, col, owner in observation["hills"])
        self.hills = {square for square, owner in hills.items() if owner == 0}
        self.enemy_hills = {square: owner for square, owner in hills.items() if owner != 0}
        # The ant on a missing hill razed it, if the hill stood a turn ago.
        razed = {
            square: (owner, ants.get(square) if square in watched else None)
            for square, owner in known.items()
            if square not in hills
        }
        dead = [(row * cols + col, owner) for row, col, owner in observation.get("dead", ())]
        self.ledger.update(self.turn - 1, ants, food, dead, hills, razed)

    def in_sight(self, square: int) -> bool:
        return self._in_sight[square >> 3] >> (square & 7) & 1 == 1

    def out_of_sight(self, squares: Iterable[int]) -> list[int]:
        """Those of the squares that are not `in_sight`."""
        seen = self._in_sight
        return [square for square in squares if not seen[square >> 3] >> (square & 7) & 1]

    def was_seen(self, square: int) -> bool:
        """Whether the square has ever been in sight."""
        return self._explored >> square & 1 == 1

    def square(self, row: int, col: int) -> int:
        """The square at these coordinates, which wrap."""
        return row % self.rows * self.cols + col % self.cols

    def row_col(self, square: int) -> tuple[int, int]:
        return divmod(square, self.cols)

    def neighbours(self, square: int) -> dict[str, int]:
        """The square in each direction, water or not."""
        return {move: targets[square] for move, targets in self._steps.items()}

    def steps(self, square: int) -> list[int]:
        """The neighbours that an ant can enter this turn: neither water nor food."""
        return [step for step in self.exits[square] if step not in self.food]

    def distance(self, one: int, other: int) -> int:
        """The length of the shortest walk if there were no water."""
        down, right = self._gaps(one, other)
        return down + right

    def distance2(self, one: int, other: int) -> int:
        """The squared straight distance, which the game's radii are compared with."""
        down, right = self._gaps(one, other)
        return down * down + right * right

    def within(self, square: int, radius2: int) -> tuple[int, ...]:
        """The squares up to this `distance2` away, each once, with the square itself."""
        if (disc := self._discs.get((square, radius2))) is None:
            if self._disc_squares > _CACHED_SQUARES:
                self._discs.clear()
                self._disc_squares = 0
            rows, cols = self.rows, self.cols
            row, col = divmod(square, cols)
            squares: list[int] = []
            for down, start, stop in _disc_runs(rows, cols, col, radius2):
                first = (row + down) % rows * cols
                squares += range(first + start, first + stop)
            disc = self._discs[square, radius2] = tuple(squares)
            self._disc_squares += len(disc)
        return disc

    def among(self, squares: Iterable[int], centre: int, radius2: int) -> list[int]:
        """Those of the squares that are `within` the radius. For a few squares, this is faster than `within`."""
        cols = self.cols
        down, across = gaps_from(centre // cols, self.rows), gaps_from(centre % cols, cols)
        return [at for at in squares if (a := down[at // cols]) * a + (b := across[at % cols]) * b <= radius2]

    def direction(self, square: int, neighbour: int) -> str:
        for move, targets in self._steps.items():
            if targets[square] == neighbour:
                return move
        raise ValueError(f"{self.row_col(neighbour)} is not one step from {self.row_col(square)}.")

    def order(self, square: int, neighbour: int) -> list[int | str]:
        """The order that moves the ant on `square` to `neighbour`."""
        return [square // self.cols, square % self.cols, self.direction(square, neighbour)]

    def _gaps(self, one: int, other: int) -> tuple[int, int]:
        rows, cols = self.rows, self.cols
        down, right = abs(one // cols - other // cols), abs(one % cols - other % cols)
        return down if 2 * down < rows else rows - down, right if 2 * right < cols else cols - right

    def _add_water(self, square: int) -> None:
        self.water.add(square)
        for targets in self._steps.values():
            if square in (exits := self.exits[shore := targets[square]]):
                place = exits.index(square)
                self.exits[shore] = exits[:place] + exits[place + 1 :]

    def _look_around(self) -> None:
        sight = self._torus.covered_by(self.ants, self.viewradius2)
        self._in_sight = self._torus.packed(sight)
        self._explored |= sight
        if "last_seen" in vars(self):
            self._update_last_seen()
        else:
            self._sights.append(sight)

    def _update_last_seen(self) -> None:
        # Assigning a slice for each row is many times faster than assigning single squares.
        rows, cols, last_seen = self.rows, self.cols, self.last_seen
        stamps = [[self.turn] * length for length in range(min(2 * isqrt(self.viewradius2) + 1, cols) + 1)]
        for ant in self.ants:
            row, col = divmod(ant, cols)
            for down, start, stop in _disc_runs(rows, cols, col, self.viewradius2):
                first = (row + down) % rows * cols
                last_seen[first + start : first + stop] = stamps[stop - start]


@lru_cache(maxsize=4096)
def _disc_runs(rows: int, cols: int, col: int, radius2: int) -> tuple[tuple[int, int, int], ...]:
    """A disc around this column, as runs that do not overlap: (row offset, first column, last column + 1)."""
    reach = isqrt(radius2)
    runs = []
    for down in range(-min(reach, (rows - 1) // 2), min(reach, rows // 2) + 1):
        half = isqrt(radius2 - down * down)
        start = (col - half) % cols
        stop = start + min(2 * half + 1, cols)
        runs.append((down, start, min(stop, cols)))
        if stop > cols:
            runs.append((down, 0, stop - cols))
    return tuple(runs)
