"""Tron's spaces for reinforcement learning: an observation is three planes, and an action is one of four moves."""

from collections.abc import Sequence

from arena.games.interface import Json
from arena.games.spaces import ON, Planes, Size, Spaces
from arena.games.tron.maps import FLOOR, WALL
from arena.games.tron.options import TronOptions
from arena.games.tron.position import Position
from arena.games.tron.rules import MOVES

PLANES = ("blocked", "head", "other_heads")
_BLOCKED = bytes.maketrans((FLOOR + WALL).encode(), bytes([0, ON]))
_ACTIONS = tuple(MOVES)


class TronSpaces(Spaces):
    choices = (len(_ACTIONS),)

    def __init__(self, seat: int, seats: int, setup: Json, room: Size | None) -> None:
        super().__init__(seat, seats, setup, room)
        self._blank = Planes(PLANES, (setup["height"], setup["width"]), room)
        self._blank.fill("blocked")
        self.shape = self._blank.shape

    @classmethod
    def largest_board(cls, options: TronOptions, seats: int) -> Size:
        return options.max_side, options.max_side

    def encode(self) -> bytearray:
        planes = self._blank.copy()
        planes.write("blocked", [row.encode().translate(_BLOCKED) for row in self.observation["board"]])
        for seat, head in enumerate(self.observation["heads"]):
            if head:
                planes.mark("head" if seat == self.seat else "other_heads", head[1], head[0])
        return planes.data

    def mask(self) -> bytes:
        safe = Position(self.observation, self.seat).safe_moves() or MOVES
        return bytes([move in safe for move in _ACTIONS])

    def action(self, choice: Sequence[int]) -> Json:
        return _ACTIONS[choice[0]]

    def finished(self) -> bool:
        return self.observation["heads"][self.seat] is None
