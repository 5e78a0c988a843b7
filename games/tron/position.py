"""Converts an observation to bitboards, for bots."""

from functools import lru_cache

from arena.games.bitboards import Grid
from arena.games.interface import Json

_grid_of_size = lru_cache(maxsize=8)(Grid)


class Position:
    """The board from one seat's point of view. A set of cells is an integer, with a bit for each: see `Grid`."""

    __slots__ = ("floor", "grid", "head", "rivals")

    def __init__(self, observation: Json, seat: int) -> None:
        board = observation["board"]
        self.grid = grid = _grid_of_size(len(board[0]), len(board))
        self.floor = grid.read(board)
        """The free cells."""
        self.head = 0
        """This seat's head, or 0 if it has crashed."""
        self.rivals = 0
        """The heads of all other living seats."""
        for owner, head in enumerate(observation["heads"]):
            if head:
                cell = 1 << head[1] * grid.stride + head[0]
                if owner == seat:
                    self.head = cell
                else:
                    self.rivals |= cell

    def safe_moves(self) -> dict[str, int]:
        """The moves that lead onto floor, each with the cell that it enters."""
        head, floor, stride = self.head, self.floor, self.grid.stride
        moves = {}
        for move, cell in ("N", head >> stride), ("E", head << 1), ("S", head << stride), ("W", head >> 1):
            if cell & floor:
                moves[move] = cell
        return moves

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
