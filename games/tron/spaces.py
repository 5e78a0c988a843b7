"""Tron's spaces for reinforcement learning: an observation is three planes, and an action is one of four moves.

The planes are the blocked cells (padding included), the own head, and the other heads. The actions are N, E, S and W.
The mask offers the moves onto free cells, or all four if there is none.

The planes of the state are the blocked cells, each seat's head, and the share of `max_turns` that is left.
"""

from collections.abc import Sequence
from typing import Any

from arena.games.interface import Game, Json
from arena.games.spaces import ON, Encoded, Planes, Size, Spaces, time_left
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
        self._board, self._room = (setup["height"], setup["width"]), room
        self._blank = Planes(PLANES, self._board, room)
        self.shape = self._blank.shape

    @classmethod
    def largest_board(cls, options: TronOptions, seats: int) -> Size:
        return options.max_side, options.max_side

    def encode(self) -> bytearray:
        heads = ["head" if seat == self.seat else "other_heads" for seat in range(self.seats)]
        return _draw(self._blank.copy(), self.observation, heads).data

    def global_state(self, game: Game[Any]) -> Encoded:
        heads = [f"head_{seat}" for seat in range(self.seats)]
        planes = Planes(["blocked", *heads, "time_left"], self._board, self._room)
        _draw(planes, game.observe(0), heads)
        planes.fill("time_left", time_left(game))
        return planes.shape, planes.data

    def mask(self) -> bytes:
        safe = Position(self.observation, self.seat).safe_moves() or MOVES
        return bytes([move in safe for move in _ACTIONS])

    def action(self, choice: Sequence[int]) -> Json:
        return _ACTIONS[choice[0]]

    def finished(self) -> bool:
        return self.observation["heads"][self.seat] is None


def _draw(planes: Planes, observation: Json, head_planes: list[str]) -> Planes:
    planes.fill("blocked")
    planes.write("blocked", [row.encode().translate(_BLOCKED) for row in observation["board"]])
    for name, head in zip(head_planes, observation["heads"], strict=True):
        if head:
            planes.mark(name, head[1], head[0])
    return planes
