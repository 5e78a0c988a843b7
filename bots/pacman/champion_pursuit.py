"""The chase between one Pacman and one ghost, solved to the end for every pair of cells.

A set of ghost cells is one bitboard, so a whole row of the game's table is updated at once.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from arena.games.bitboards import Grid
from arena.games.pacman import Maze

Cell = tuple[int, int]
Table = dict[Cell, int]

# A table's size grows with the square of the maze's area, so on a larger one the chase is left unsolved.
LARGEST_SOLVED_AREA = 10_000
DISTANCES_KEPT = 3_000_000  # The distances between all cells of a large maze would not fit in memory.


class Board:
    """A maze with one bit for each cell, and the clock for all searches on it."""

    def __init__(self, maze: Maze, has_time: Callable[[], bool] = lambda: True) -> None:
        self.maze, self.has_time = maze, has_time
        self._grid = Grid(maze.width, maze.height)
        self.bit = {cell: self._grid.bit(*cell) for cell in maze.cells}
        self.floor = sum(self.bit.values())
        self.steps = {cell: list(moves.values()) for cell, moves in maze.moves.items()}
        """For each cell, the cells where one move can end, including the cell itself."""
        self.distances = lru_cache(DISTANCES_KEPT // len(maze.cells))(self._distances)

    def _distances(self, *starts: Cell) -> dict[Cell, int]:
        """Return each cell's distance from the nearest start, or the number of cells if it has no way there."""
        steps, unreached = self.steps, len(self.steps)
        found = dict.fromkeys(steps, unreached) | dict.fromkeys(starts, 0)
        queue = list(starts)
        for cell in queue:
            further = found[cell] + 1
            for step in steps[cell]:
                if found[step] == unreached:
                    found[step] = further
                    queue.append(step)
        return found

    def spread(self, cells: int) -> int:
        """Return where a ghost on any of these cells can be after its move."""
        return cells | self._grid.neighbours(cells, self.floor)


class Solver:
    """Iterates a table to its fixed point, over as many turns as that takes."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._table = dict.fromkeys(board.bit, 0)
        self._problem: object = None
        self._work: Iterator[bool] = iter(())

    def solve(self, problem: object, endless: int, after_entering: Callable[[Table, Cell], int]) -> Table:
        """Work while there is time, and return the latest table that was finished. In the first, no ghost wins.

        The work begins anew if `problem` changes. `endless` is the ghost cells that win an endless chase.
        """
        board = self._board
        if problem != self._problem and board.maze.width * board.maze.height <= LARGEST_SOLVED_AREA:
            self._problem, self._work = problem, self._iterate(endless, after_entering)
        while board.has_time() and next(self._work, False):
            pass
        return self._table

    def _iterate(self, endless: int, after_entering: Callable[[Table, Cell], int]) -> Iterator[bool]:
        board = self._board
        table = dict.fromkeys(board.bit, endless)
        entered = {}
        for cell in table:
            entered[cell] = after_entering(table, cell)
            yield True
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
                yield True
        self._table = table


class Pursuit:
    """The solved chase for one seat's Pacmen.

    Each table maps the cell of a Pacman that is about to move to the cells from which a ghost beats it.
    """

    caught_by: Table
    """The cells from which a ghost can force the Pacman's death."""
    blocked_by: Table
    """The cells from which a ghost can keep the Pacman from every refuge for ever."""

    def __init__(self, board: Board, seat: int) -> None:
        self._board = board
        self._home = {cell for cell in board.bit if board.maze.side(cell) == seat}
        self._guarded = sum(bit for cell, bit in board.bit.items() if cell not in self._home)
        self._capsules: tuple[Cell, ...] = ()
        self._solvers = {name: Solver(board) for name in ("caught", "blocked", "capsules", "all prizes")}

    def solve(self, capsules: tuple[Cell, ...]) -> "Pursuit":
        """Bring the tables up to date for the capsules that the Pacmen can eat, as far as time allows."""
        self._capsules = capsules
        self.caught_by = self._solvers["caught"].solve(capsules, 0, self.after_entering)
        self.blocked_by = self._solvers["blocked"].solve(capsules, self._board.floor, self.after_entering)
        return self

    def is_refuge(self, cell: Cell) -> bool:
        return cell in self._home or cell in self._capsules

    def after_entering(self, table: Table, cell: Cell) -> int:
        """Look up a table for a Pacman that has just entered the cell, so that the ghost moves next."""
        return 0 if self.is_refuge(cell) else self._board.spread(table[cell] | self._board.bit[cell])

    def guard_tables(self, food: Iterable[Cell]) -> list[Table]:
        """Return the cells from which a ghost that stays at home protects the capsules, and the food too."""
        capsules = {*self._capsules}
        return [self._guard_table("capsules", capsules), self._guard_table("all prizes", {*capsules, *food})]

    def _guard_table(self, name: str, prizes: set[Cell]) -> Table:
        """A ghost protects the prizes if it lets no Pacman eat one and survive."""
        board, guarded = self._board, self._guarded

        def after_entering(table: Table, cell: Cell) -> int:
            if cell in prizes:
                return self.after_entering(self.caught_by, cell) & guarded
            return board.spread((table[cell] | board.bit[cell]) & guarded) & guarded

        return self._solvers[name].solve((prizes, self.caught_by), guarded, after_entering)


class PairSearch:
    """A search for whether a Pacman survives two ghosts together, each of which it might escape alone."""

    def __init__(self, board: Board, pursuit: Pursuit, nodes: float) -> None:
        self._board, self._pursuit = board, pursuit
        self._nodes = nodes
        self._known: dict[tuple[Cell, Cell, Cell, int], bool] = {}

    def survivors(self, cells: list[Cell], first: Cell, second: Cell) -> list[Cell]:
        """Return those of the cells in which the Pacman survives longest, as deep as the budget lets the search go."""
        depth = 0
        while len(cells) > 1 and self._nodes > 0 and depth < 30 and self._board.has_time():
            depth += 1
            lasting = [cell for cell in cells if self.survives(cell, first, second, depth)]
            if not lasting:
                break
            cells = lasting
        return cells

    def survives(self, me: Cell, first: Cell, second: Cell, depth: int) -> bool:
        """Return whether a Pacman that has just entered `me` survives, or True if depth or budget run out."""
        board, pursuit = self._board, self._pursuit
        if pursuit.is_refuge(me):
            return True
        if pursuit.after_entering(pursuit.caught_by, me) & (board.bit[first] | board.bit[second]):
            return False
        if depth == 0 or self._nodes <= 0 or not board.has_time():
            return True
        if (key := (me, first, second, depth)) not in self._known:
            self._nodes -= 1
            distance = board.distances(me)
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
