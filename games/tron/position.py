"""An observation as bitboards."""

from functools import lru_cache

from arena.games.bitboards import Grid
from arena.games.interface import Json
from arena.games.tron.rules import MOVES

_grid_of_size = lru_cache(maxsize=8)(Grid)


class Position:
    """The board from one seat's side. A set of cells is an integer, with a bit for each: see `Grid`."""

    __slots__ = ("floor", "grid", "head", "rivals")

    def __init__(self, observation: Json, seat: int) -> None:
        board = observation["board"]
        self.grid = _grid_of_size(len(board[0]), len(board))
        self.floor = self.grid.read(board)
        """The free cells."""
        heads = [self.grid.bit(*head) if head else 0 for head in observation["heads"]]
        self.head = heads.pop(seat)
        """This seat's head, or 0 if it has crashed."""
        self.rivals = sum(heads)
        """The heads of all other living seats."""

    def safe_moves(self) -> dict[str, int]:
        """The moves that lead onto floor, each with the cell that it enters."""
        if not self.head:
            return {}
        x, y = self.grid.xy(self.head)
        targets = {move: self.grid.bit(x + dx, y + dy) for move, (dx, dy) in MOVES.items()}
        return {move: cell for move, cell in targets.items() if cell & self.floor}

    def contested(self) -> int:
        """The cells that a rival can enter in this turn."""
        return self.grid.neighbours(self.rivals, self.floor)

    def nearest_rival(self) -> int:
        """The head of the rival that is the shortest walk away, or 0 if this seat is cut off from all."""
        contested = self.contested()
        for ring in self.grid.rings(self.head, self.floor):
            if ring & contested:
                heads = self.grid.neighbours(ring, self.rivals)
                return heads & -heads
        return 0
