"""Lets a person steer a piece key by key, and turns its final place into an action."""

from abc import ABC, abstractmethod

from arena.games.interface import GameError, Json
from arena.games.tetris import srs
from arena.games.tetris.field import CELLS, FLOOR_MASKS, STRIDE, WIDTH, drop

_CORNERS = ((-1, 1), (1, 1), (1, -1), (-1, -1))
"""The pivot's diagonals, clockwise from the upper left. A T points between diagonal `rot` and the next one."""
_LAST_KICK = 4


class SteeredPiece(ABC):
    """A move for which there is no room raises `GameError`. Cells are given as a field."""

    def __init__(self, blocks: int, piece: str) -> None:
        self.blocks, self.piece, self.rot = blocks, piece, 0

    @abstractmethod
    def shift(self, dx: int, dy: int) -> None: ...

    @abstractmethod
    def turn(self, quarters: int) -> None:
        """Turn the piece clockwise by this many quarter turns."""

    @abstractmethod
    def cells(self) -> int: ...

    @abstractmethod
    def landing(self) -> int: ...

    @abstractmethod
    def action(self) -> Json:
        """The action that drops the piece from where it is."""


class HoveringPiece(SteeredPiece):
    """In `quest` a piece hangs from the top row that is shown, and falls straight down."""

    def __init__(self, blocks: int, piece: str, rows: int) -> None:
        super().__init__(blocks, piece)
        self._rows = rows
        self._x = srs.SPAWNS[0][0] + self._left_edge()

    def _left_edge(self) -> int:
        return min(dx for dx, _ in CELLS[self.piece][self.rot])

    def shift(self, dx: int, dy: int) -> None:
        if dy:
            raise GameError("Pieces fall straight down here. Space drops.")
        if not 0 <= self._x + dx < len(FLOOR_MASKS[self.piece][self.rot]):
            raise GameError("The wall is in the way.")
        self._x += dx

    def turn(self, quarters: int) -> None:
        if self.piece != "O":
            pivot = self._x - self._left_edge()
            self.rot = (self.rot + quarters) % 4
            self._x = min(max(0, pivot + self._left_edge()), len(FLOOR_MASKS[self.piece][self.rot]) - 1)

    def cells(self) -> int:
        mask = FLOOR_MASKS[self.piece][self.rot][self._x]
        return mask << STRIDE * (self._rows - 1 - mask.bit_length() // STRIDE)

    def landing(self) -> int:
        return drop(self.blocks, self.piece, self.rot, self._x)

    def action(self) -> Json:
        return {"rot": self.rot, "x": self._x}


class SrsPiece(SteeredPiece):
    """In `guideline` a piece steps and kicks through the field, so tucks and spins work as players know them."""

    def __init__(self, blocks: int, piece: str) -> None:
        super().__init__(blocks, piece)
        if not (pivot := srs.spawn(blocks, piece)):
            raise GameError(f"There is no room for {piece} to appear.")
        self._y, self._x = divmod(pivot.bit_length() - 1, STRIDE)
        self._kick: int | None = None
        """The index of the kick that brought the piece here, or None if its last move was not a turn."""

    def _mask(self, rot: int, x: int, y: int) -> int:
        """The piece's cells in this rotation and place, or 0 if it does not fit there."""
        mask = srs.piece_mask(self.piece, rot, x, y)
        return mask if mask and not mask & self.blocks else 0

    def shift(self, dx: int, dy: int) -> None:
        if not self._mask(self.rot, self._x + dx, self._y + dy):
            raise GameError("It is at rest. Space locks it." if dy else "There is no room on that side.")
        self._x, self._y, self._kick = self._x + dx, self._y + dy, None

    def turn(self, quarters: int) -> None:
        if self.piece == "O":
            return
        rot = (self.rot + quarters) % 4
        for number, (dx, dy) in enumerate((srs.I_KICKS if self.piece == "I" else srs.KICKS)[self.rot, rot]):
            if self._mask(rot, self._x + dx, self._y + dy):
                self.rot, self._x, self._y, self._kick = rot, self._x + dx, self._y + dy, number
                return
        raise GameError("There is no room to turn.")

    def cells(self) -> int:
        return self._mask(self.rot, self._x, self._y)

    def fall(self) -> int:
        """The number of rows that the piece can still step down."""
        rows = 0
        while self._mask(self.rot, self._x, self._y - rows - 1):
            rows += 1
        return rows

    def landing(self) -> int:
        return self.cells() >> STRIDE * self.fall()

    def action(self) -> Json:
        y = self._y - self.fall()
        return {"piece": self.piece, "rot": self.rot, "x": self._x, "y": y, "spin": self._spin()}

    def _spin(self) -> str:
        if self.piece != "T" or self._kick is None or self.fall():
            return "none"
        closed = [self._is_closed(self._x + dx, self._y + dy) for dx, dy in _CORNERS]
        if sum(closed) < 3:
            return "none"
        facing = closed[self.rot] and closed[(self.rot + 1) % 4]
        return "full" if facing or self._kick == _LAST_KICK else "mini"

    def _is_closed(self, x: int, y: int) -> bool:
        return not (0 <= x < WIDTH and 0 <= y < srs.HEIGHT) or bool(self.blocks >> x + STRIDE * y & 1)
