"""What one seat knows of the board: the geometry of the torus, and what it has seen through the fog."""

from functools import lru_cache
from math import isqrt

from arena.games.ants.ledger import Ledger
from arena.games.ants.torus import torus_of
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
        self.last_seen = [0] * (self.rows * self.cols)
        """For each square, the `turn` in which it was last in sight, or 0."""
        self.ledger = Ledger(setup)
        """What `Ants.from_observation` needs beside the map."""
        self._steps = torus_of(self.rows, self.cols).steps
        self.exits: list[tuple[int, ...]] = list(zip(*self._steps.values(), strict=True))
        """For each square, its neighbours that are not known to be water."""
        if min(self.rows, self.cols) <= 2:  # Two directions can lead to one square.
            self.exits = [tuple(dict.fromkeys(exits)) for exits in self.exits]
        self._discs: dict[tuple[int, int], tuple[int, ...]] = {}
        self._disc_squares = 0
        self._sight = [_disc_runs(self.rows, self.cols, col, self.viewradius2) for col in range(self.cols)]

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
        watched = {square for square in known if self.last_seen[square] == self.turn - 1}
        self._update_last_seen()
        last_seen, turn = self.last_seen, self.turn
        self.food = {square for square in self.food if last_seen[square] != turn}
        self.food.update(food := [row * cols + col for row, col in observation["food"]])
        hills = {square: owner for square, owner in known.items() if last_seen[square] != turn}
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
        self.ledger.update(turn - 1, ants, food, dead, hills, razed)

    def in_sight(self, square: int) -> bool:
        return self.last_seen[square] == self.turn > 0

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
            exits = self.exits[shore := targets[square]]
            self.exits[shore] = tuple([step for step in exits if step != square])

    def _update_last_seen(self) -> None:
        # Assigning a slice for each row is many times faster than assigning single squares.
        rows, cols, last_seen = self.rows, self.cols, self.last_seen
        stamps = [[self.turn] * length for length in range(min(2 * isqrt(self.viewradius2) + 1, cols) + 1)]
        for ant in self.ants:
            row, col = divmod(ant, cols)
            for down, start, stop in self._sight[col]:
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
