"""The observation and action spaces of a game, for reinforcement learning.

A game works with bytes and `arena.rl` turns those into arrays, so a game needs no NumPy.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, Self, TypeAlias

from arena.games.interface import Game, GameError, Json

__all__ = ["Spaces"]

Size: TypeAlias = tuple[int, int]
"""The numbers of rows and of columns."""

Encoded: TypeAlias = tuple[tuple[int, ...], bytes | bytearray]
"""A shape, and a byte for each of its elements."""

ON = 255
"""The byte that stands for 1.0 in an observation."""


class Spaces(ABC):
    """Encodes the observations of one seat in one match as numbers, and turns an agent's choices into actions.

    It is told only what a bot would be told, so it cannot leak hidden state. `shape` and `choices` may
    depend on the options, the seat count and a map file, but neither on the seed nor on the seat.
    """

    shape: tuple[int, ...]
    """The shape of the encoded observation."""
    choices: tuple[int, ...]
    """An action has one or more parts. This is how many alternatives each has."""
    observation: Json
    """The latest observation that `see` was given."""

    def __init__(self, seat: int, seats: int, setup: Json, room: Size | None) -> None:
        """`room` is the size that `largest_board` returned, or None if the match uses a map file."""
        self.seat, self.seats, self.setup = seat, seats, setup

    @classmethod
    def largest_board(cls, options: Any, seats: int) -> Size | None:
        """The most rows and columns that a generated map can have, or None if their size does not vary."""
        return None

    def see(self, observation: Json) -> None:
        """Receive a new observation. Extend this to remember facts that a seat is told only once."""
        self.observation = observation

    @abstractmethod
    def encode(self) -> bytes | bytearray:
        """The observation as a byte for each element of `shape`, in row-major order. 255 stands for 1.0."""

    @abstractmethod
    def mask(self) -> bytes | bytearray:
        """The action mask: a byte for each alternative of each part, which is 1 if it is allowed, else 0."""

    @abstractmethod
    def action(self, choice: Sequence[int]) -> Json:
        """Turn one alternative of each part into the game's action. Masked ones are left to the rules."""

    def finished(self) -> bool:
        """Whether the seat is out with a rank that can no longer change, though others may play on."""
        return False

    def global_state(self, game: Game[Any]) -> Encoded | None:
        """The whole position with nothing hidden, as a shape that does not depend on the seed, and its bytes.

        This is called on a separate instance for seat 0, which no agent reads, and which has seen nothing.
        Without it, the state is the seats' observations, joined on the first axis.
        """
        return None


def level(value: int | None, most: int | None) -> int:
    """Scale `value` from the range 0 to `most` into a byte, clipping it at both ends.

    It rounds up, so a positive value never gives 0. If `value` or `most` is None or 0, the result is 0.
    """
    if not value or not most or value < 0:
        return 0
    return ON if value >= most else -(-ON * value // most)


def time_left(game: Game[Any]) -> int:
    """The share of `max_turns` that is left, as a byte. It is 0 if there is no limit."""
    most = game.options.max_turns
    return level(most and most - game.turn, most)


class Planes:
    """Named layers of bytes, each of the size `room`. A smaller board lies in their top left corner."""

    def __init__(self, names: Sequence[str], board: Size, room: Size | None = None) -> None:
        rows, self._cols = room or board
        if board[0] > rows or board[1] > self._cols:
            raise GameError(
                f"a board of {board[0]} by {board[1]} does not fit observations of {rows} by {self._cols}. "
                "Use the map and the options that the environment was made with."
            )
        self.shape = len(names), rows, self._cols
        self._area = rows * self._cols
        self._starts = {name: index * self._area for index, name in enumerate(names)}
        self.data = bytearray(len(names) * self._area)

    def copy(self) -> Self:
        twin = copy(self)
        twin.data = self.data[:]
        return twin

    def mark(self, name: str, row: int, col: int, byte: int = ON) -> None:
        self.data[self._starts[name] + row * self._cols + col] = byte

    def fill(self, name: str, byte: int = ON) -> None:
        start = self._starts[name]
        self.data[start : start + self._area] = bytes([byte]) * self._area

    def write(self, name: str, rows: Iterable[bytes]) -> None:
        start = self._starts[name]
        for row in rows:
            self.data[start : start + len(row)] = row
            start += self._cols
