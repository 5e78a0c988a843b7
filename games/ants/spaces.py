"""Ants' spaces for reinforcement learning: planes of what a colony sees and remembers, and an order a square.

The action has a part for each square, row by row: stay, n, e, s or w. It may have the shape (rows, columns). Only
the squares of the seat's ants count. The mask offers each ant the moves that lead into neither water nor food, and
elsewhere only staying. The board wraps at the edge of plane 0, not at the padding's.

    Planes  Hold
    0-2     The board, the squares in sight, the squares ever seen
    3, 4    All water seen so far, food in sight
    5-10    Ants, hills (as last seen) and dead: own, then enemy, for each
    11      Constant: the share of `max_turns` left

The state has the board, water, food, the food's share of `cutoff_turn`, and the share of `max_turns` left. Then it
has for each seat: ants, hills, hive and score (both of 255), alive, and its share of `cutoff_turn`.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from arena.games.ants.generator import largest_board
from arena.games.ants.maps import LAND, WATER
from arena.games.ants.options import AntsOptions
from arena.games.ants.torus import MOVES, torus_of
from arena.games.interface import Game, Json
from arena.games.spaces import ON, Encoded, Planes, Size, Spaces, level, time_left

PLANES = (
    *("board", "in_sight", "explored", "water", "food"),
    *(f"{side}_{kind}" for kind in ("ants", "hills", "dead") for side in ("own", "enemy")),
    "time_left",
)
_SEAT_PLANES = ("ants", "hills", "hive", "score", "alive", "dominance")
_WATER = bytes.maketrans((LAND + WATER).encode(), bytes([0, ON]))
_ORDERS = (None, *MOVES)
_ONLY_STAY = bytes([order is None for order in _ORDERS])
_DIGITS = bytes.maketrans(b"01", bytes([0, ON]))


class AntsSpaces(Spaces):
    """No seat is `finished` early: an eliminated colony's rank still depends on the others' scores."""

    def __init__(self, seat: int, seats: int, setup: Json, room: Size | None) -> None:
        super().__init__(seat, seats, setup, room)
        self._torus = torus = torus_of(setup["rows"], setup["cols"])
        self._terrain = Planes(PLANES, (torus.rows, torus.cols), room)
        self._terrain.write("board", self._rows_of(torus.everywhere))
        self.shape = _, rows, self._room_cols = self._terrain.shape
        self.choices = (len(_ORDERS),) * (rows * self._room_cols)
        self._water: set[int] = set()
        self._hills: dict[int, int] = {}
        """The owner of each hill that stood when its square was last in sight."""
        self._explored = 0
        self._turn = -1

    @classmethod
    def largest_board(cls, options: AntsOptions, seats: int) -> Size:
        return largest_board(seats, options.min_area, options.max_area)

    def see(self, observation: Json) -> None:
        super().see(observation)
        torus = self._torus
        self._turn += 1
        self._ants = [(row, col) for row, col, owner in observation["ants"] if owner == 0]
        army = torus.bits([torus.square(*ant) for ant in self._ants])
        self._sight = torus.spread(army, self.setup["viewradius2"])
        self._explored |= self._sight
        for row, col in observation["new_water"]:
            self._water.add(torus.square(row, col))
            self._terrain.mark("water", row, col)
        self._hills = {
            square: owner for square, owner in self._hills.items() if not self._sight >> square & 1
        }
        self._hills |= {torus.square(row, col): owner for row, col, owner in observation["hills"]}

    def encode(self) -> bytearray:
        seen, planes, max_turns = self.observation, self._terrain.copy(), self.setup["max_turns"]
        planes.write("in_sight", self._rows_of(self._sight))
        planes.write("explored", self._rows_of(self._explored))
        for row, col in seen["food"]:
            planes.mark("food", row, col)
        hills = [(*divmod(square, self._torus.cols), owner) for square, owner in self._hills.items()]
        for kind, things in (("ants", seen["ants"]), ("hills", hills), ("dead", seen["dead"])):
            for row, col, owner in things:
                planes.mark(f"enemy_{kind}" if owner else f"own_{kind}", row, col)
        planes.fill("time_left", level(max_turns and max_turns - self._turn, max_turns))
        return planes.data

    def global_state(self, game: Game[Any]) -> Encoded:
        frame, torus = game.frame(), self._torus
        names = ["board", "water", "food", "food_dominance", "time_left"]
        names += [f"{seat}_{name}" for seat in range(self.seats) for name in _SEAT_PLANES]
        planes = Planes(names, (torus.rows, torus.cols), (self.shape[1], self.shape[2]))
        planes.write("board", self._rows_of(torus.everywhere))
        planes.write("water", [row.encode().translate(_WATER) for row in frame["terrain"]])
        for row, col in frame["food"]:
            planes.mark("food", row, col)
        for kind in ("ants", "hills"):
            for row, col, owner in frame[kind]:
                planes.mark(f"{owner}_{kind}", row, col)
        for seat in range(self.seats):
            planes.fill(f"{seat}_hive", level(frame["hives"][seat], ON))
            planes.fill(f"{seat}_score", level(frame["scores"][seat], ON))
            planes.fill(f"{seat}_alive", ON * frame["alive"][seat])
        holder, turns = frame["cutoff"]
        if holder is not None:
            planes.fill(f"{holder}_dominance", level(turns, game.options.cutoff_turn))
        planes.fill("time_left", time_left(game))
        return planes.shape, planes.data

    def _rows_of(self, bits: int) -> Iterator[bytes]:
        size, cols = self._torus.size, self._torus.cols
        squares = f"{bits:0{size}b}"[::-1].encode().translate(_DIGITS)
        return (squares[start : start + cols] for start in range(0, size, cols))

    def mask(self) -> bytearray:
        torus, mask = self._torus, bytearray(_ONLY_STAY * len(self.choices))
        food = {torus.square(row, col) for row, col in self.observation["food"]}
        for row, col in self._ants:
            for at, direction in enumerate(MOVES, (row * self._room_cols + col) * len(_ORDERS) + 1):
                target = torus.steps[direction][row * torus.cols + col]
                mask[at] = target not in self._water and target not in food
        return mask

    def action(self, choice: Sequence[int]) -> Json:
        return [
            [row, col, order]
            for row, col in self._ants
            if (order := _ORDERS[choice[row * self._room_cols + col]])
        ]
