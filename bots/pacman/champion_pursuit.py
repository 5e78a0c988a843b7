"""The chase between one Pacman and one ghost, solved to the end for every pair of cells.

A set of ghost cells is one bitboard, so a whole row of the game's table is updated at once.
"""

from collections import deque
from collections.abc import Callable, Iterable

from arena.games.bitboards import Grid
from arena.games.pacman import Maze

Cell = tuple[int, int]


class Board:
    """A maze with one bit for each cell."""

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        self._grid = Grid(maze.width, maze.height)
        self.bit = {cell: self._grid.bit(*cell) for cell in maze.cells}
        self.floor = sum(self.bit.values())
        self.steps = {cell: list(moves.values()) for cell, moves in maze.moves.items()}
        """For each cell, the cells where one move can end, including the cell itself."""

    def spread(self, cells: int) -> int:
        """Return where a ghost on any of these cells can be after its move."""
        return cells | self._grid.neighbours(cells, self.floor)


class Pursuit:
    """The solved chase for one seat's Pacmen.

    Each table maps the cell of a Pacman that is about to move to the cells from which a ghost beats it.
    """

    def __init__(self, board: Board, seat: int, capsules: Iterable[Cell]) -> None:
        self._board, self._seat = board, seat
        self.refuges = {cell for cell in board.bit if board.maze.side(cell) == seat}
        """The cells where a Pacman is safe: its home half, and the capsules that it can eat."""
        self.refuges.update(cell for cell in capsules if cell in board.bit)
        self.blocked_by = _solve(board, board.floor, self.after_entering)
        """The cells from which a ghost can keep the Pacman from every refuge for ever."""
        self.caught_by = _solve(board, 0, self.after_entering)
        """The cells from which a ghost can force the Pacman's death."""

    def after_entering(self, table: dict[Cell, int], cell: Cell) -> int:
        """Look up a table for a Pacman that has just entered the cell, so that the ghost moves next."""
        return 0 if cell in self.refuges else self._board.spread(table[cell] | self._board.bit[cell])

    def guard_table(self, prizes: Iterable[Cell]) -> dict[Cell, int]:
        """Return the table of cells from which a ghost that stays at home lets no Pacman eat a prize and survive."""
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
    """Iterate a table to its fixed point. `endless` is the ghost cells that win an endless chase: all or none."""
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
    """A search for whether a Pacman survives two ghosts together, each of which it might escape alone."""

    def __init__(self, board: Board, pursuit: Pursuit, nodes: int) -> None:
        self._board, self._pursuit = board, pursuit
        self._nodes = nodes
        self._known: dict[tuple[Cell, Cell, Cell, int], bool] = {}

    def survivors(self, cells: list[Cell], first: Cell, second: Cell) -> list[Cell]:
        """Return those of the cells in which the Pacman survives longest, as deep as the nodes let the search go."""
        depth = 0
        while len(cells) > 1 and self._nodes > 0 and depth < 30:
            depth += 1
            lasting = [cell for cell in cells if self.survives(cell, first, second, depth)]
            if not lasting:
                break
            cells = lasting
        return cells

    def survives(self, me: Cell, first: Cell, second: Cell, depth: int) -> bool:
        """Return whether a Pacman that has just entered `me` survives, or True if depth or nodes run out."""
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
            # Only moves that close in are tried. Waiting or going round is rarely quicker, and is far slower
            # to search.
            firsts, seconds = (
                [step for step in board.steps[ghost] if distance[step] < distance[ghost]]
                for ghost in (first, second)
            )
            self._known[key] = all(
                any(self.survives(step, one, other, depth - 1) for step in board.steps[me])
                for one in firsts
                for other in seconds
            )
        return self._known[key]
