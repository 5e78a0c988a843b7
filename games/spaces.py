"""A game as fixed-size numbers, for learning. `arena.rl` turns these into arrays; a game needs no NumPy."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from copy import copy
from typing import Any, Self, TypeAlias

from arena.games.interface import GameError, Json

__all__ = ["Spaces"]

Size: TypeAlias = tuple[int, int]
"""Rows and columns."""

ON = 255


class Spaces(ABC):
    """One seat of one match: observations in, numbers out, and choices back to actions.

    It is told only what a bot would be, so it can give no secret away. `shape` and `choices` may
    depend on the options, the seat count and a map file, but neither on the seed nor on the seat.
    """

    shape: tuple[int, ...]
    """Of the observation."""
    choices: tuple[int, ...]
    """An action has one or more parts. This is how many alternatives each has."""
    observation: Json
    """The latest."""

    def __init__(self, seat: int, seats: int, setup: Json, room: Size | None) -> None:
        """`room` is what `largest_board` said, or None with a map file."""
        self.seat, self.seats, self.setup = seat, seats, setup

    @classmethod
    def largest_board(cls, options: Any, seats: int) -> Size | None:
        """Where generated maps vary in size, the rows and columns that hold any of them."""
        return None

    def see(self, observation: Json) -> None:
        """Take in a new position. Extend this to remember what is told only once."""
        self.observation = observation

    @abstractmethod
    def encode(self) -> bytes | bytearray:
        """One byte for each number of `shape`, in row-major order. 0 stands for 0, and 255 for 1."""

    @abstractmethod
    def mask(self) -> bytes | bytearray:
        """For each part in turn, a byte for each alternative: 1 if it is on offer, else 0."""

    @abstractmethod
    def action(self, choice: Sequence[int]) -> Json:
        """The action for one alternative of each part. The rules judge those that are not on offer."""

    def finished(self) -> bool:
        """Whether the seat is out with a rank that can no longer change, though others may play on."""
        return False


def level(value: int | None, most: int | None) -> int:
    """The byte for a share of `most`, cut off at both ends. Only nothing is 0, and without a `most` all is."""
    if not value or not most or value < 0:
        return 0
    return ON if value >= most else -(-ON * value // most)


class Planes:
    """Named layers over a board, which lies at the top left of its `room`."""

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
