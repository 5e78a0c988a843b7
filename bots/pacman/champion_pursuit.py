"""The chase between one Pacman and one ghost, solved to the end for every pair of cells.

A set of ghost cells is one bitboard, so a whole row of the game's table is updated at once.
"""

from collections import deque
from collections.abc import Callable, Iterable

from arena.games.bitboards import Grid
from arena.games.pacman import Maze

Cell = tuple[int, int]


class Board:
    """A maze's cells as bits."""

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        self._grid = Grid(maze.width, maze.height)
        self.bit = {cell: self._grid.bit(*cell) for cell in maze.cells}
        self.floor = sum(self.bit.values())
        self.steps = {cell: list(moves.values()) for cell, moves in maze.moves.items()}
        """Where one move can end, the cell itself included."""

    def spread(self, cells: int) -> int:
        """Where a ghost on any of these cells can be after its move."""
        return cells | self._grid.neighbours(cells, self.floor)


class Pursuit:
    """For the Pacmen of one seat. Each table gives, for a Pacman that is to move, the ghost cells that beat it."""

    def __init__(self, board: Board, seat: int, capsules: Iterable[Cell]) -> None:
        self._board, self._seat = board, seat
        self.refuges = {cell for cell in board.bit if board.maze.side(cell) == seat}
        """Home, and the capsules that this seat can eat."""
        self.refuges.update(cell for cell in capsules if cell in board.bit)
        self.blocked_by = _solve(board, board.floor, self.after_entering)
        """From these, a ghost can keep it from every refuge for ever."""
        self.caught_by = _solve(board, 0, self.after_entering)
        """From these, a ghost can force its death."""

    def after_entering(self, table: dict[Cell, int], cell: Cell) -> int:
        """The same for a Pacman that has just moved, so that the ghost is next."""
        return 0 if cell in self.refuges else self._board.spread(table[cell] | self._board.bit[cell])

    def denial(self, prizes: Iterable[Cell]) -> dict[Cell, int]:
        """From which cells a ghost that stays at home can keep the Pacman from eating any prize and living."""
        board, wanted = self._board, set(prizes)
        guarded = sum(bit for cell, bit in board.bit.items() if board.maze.side(cell) != self._seat)

        def after_entering(table: dict[Cell, int], cell: Cell) -> int:
            if cell in wanted:
                return self.after_entering(self.caught_by, cell) & guarded
            return board.spread((table[cell] | board.bit[cell]) & guarded) & guarded

        return _solve(board, guarded, after_entering)


def _solve(
    board: Board, endless: int, after_entering: Callable[[dict[Cell, int], Cell], int]
) -> dict[Cell, int]:
    """Iterate to a fixed point. `endless` is who wins a chase that never ends: all ghosts, or none."""
    table = dict.fromkeys(board.bit, endless)
    entered = {cell: after_entering(table, cell) for cell in table}
    pending = deque(table)
    queued = set(table)
    while pending:
        queued.remove(cell := pending.popleft())
        ghosts = board.floor
        for step in board.steps[cell]:
            ghosts &= entered[step]
        if ghosts != table[cell]:
            table[cell] = ghosts
            entered[cell] = after_entering(table, cell)
            pending += (step for step in board.steps[cell] if step not in queued)
            queued.update(board.steps[cell])
    return table


class PairSearch:
    """Whether a Pacman outlives two ghosts together, each of which it might escape alone."""

    def __init__(self, board: Board, pursuit: Pursuit, nodes: int) -> None:
        self._board, self._pursuit = board, pursuit
        self._nodes = nodes
        self._known: dict[tuple[Cell, Cell, Cell, int], bool] = {}

    def survivors(self, cells: list[Cell], first: Cell, second: Cell) -> list[Cell]:
        """Those of the cells to enter that last longest, as far as the nodes allow to look."""
        depth = 0
        while len(cells) > 1 and self._nodes > 0 and depth < 30:
            depth += 1
            lasting = [cell for cell in cells if self.lives(cell, first, second, depth)]
            if not lasting:
                break
            cells = lasting
        return cells

    def lives(self, me: Cell, first: Cell, second: Cell, depth: int) -> bool:
        """The Pacman has just entered `me`. Out of depth or nodes, it gets the benefit of the doubt."""
        board, pursuit = self._board, self._pursuit
        if me in pursuit.refuges:
            return True
        if pursuit.after_entering(pursuit.caught_by, me) & (board.bit[first] | board.bit[second]):
            return False
        if depth == 0 or self._nodes <= 0:
            return True
        if (key := (me, first, second, depth)) not in self._known:
            self._nodes -= 1
            distance = board.maze.distances(me)
            # Only ghosts that close in are tried: to wait or go round is rarely quicker, and far dearer to search.
            firsts, seconds = (
                [step for step in board.steps[ghost] if distance[step] < distance[ghost]]
                for ghost in (first, second)
            )
            self._known[key] = all(
                any(self.lives(step, one, other, depth - 1) for step in board.steps[me])
                for one in firsts
                for other in seconds
            )
        return self._known[key]
