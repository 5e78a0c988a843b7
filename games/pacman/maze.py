"""A maze for bots: the legal moves, the walking distances and the two halves."""

from collections.abc import Mapping
from typing import Any

from arena.games.pacman.maps import STEPS, Cell


class Maze:
    """The floor of the maze in `setup`. Cells are (x, y) tuples."""

    def __init__(self, setup: Mapping[str, Any]) -> None:
        self.width: int = setup["width"]
        self.height: int = setup["height"]
        walls = {(x, y) for x, y in setup["walls"]}
        self.cells: tuple[Cell, ...] = tuple(
            (x, y) for x in range(self.width) for y in range(self.height) if (x, y) not in walls
        )
        # Every table uses the same tuple object for a cell, which makes dict look-ups faster.
        floor = {cell: cell for cell in self.cells}
        self.moves: dict[Cell, dict[str, Cell]] = {
            (x, y): {
                action: floor[x + dx, y + dy]
                for action, (dx, dy) in STEPS.items()
                if (x + dx, y + dy) in floor
            }
            for x, y in self.cells
        }
        """For each cell, its legal actions and where they lead. `Stop` is one of them."""
        # Searches run on the cells' indexes, since a tuple is hashed anew for every look-up.
        self._indexes = indexes = {cell: index for index, cell in enumerate(self.cells)}
        self._neighbours = [
            [indexes[there] for there in moves.values() if there != cell]
            for cell, moves in self.moves.items()
        ]
        self._distances: dict[Cell, dict[Cell, int]] = {}
        self._half = self.width // 2

    def distance(self, a: Cell, b: Cell) -> int:
        """The length of the shortest walk. If there is none, it is `len(cells)`, which is longer than any walk."""
        known = self._distances
        return known[a][b] if a in known else known[b][a] if b in known else self.distances(a)[b]

    def distances(self, cell: Cell) -> Mapping[Cell, int]:
        """The `distance` from this cell to every cell. It is worked out when first asked for, and kept."""
        found = self._distances.get(cell)
        if found is None:
            found = self._distances[cell] = self._search(cell)
        return found

    def side(self, cell: Cell) -> int:
        """The seat whose half this cell lies in: 0 for Red, 1 for Blue."""
        return 0 if cell[0] < self._half else 1

    def border(self, seat: int) -> list[Cell]:
        """The cells of this seat's half that are one step from the other half."""
        column, across = (self._half, "West") if seat else (self._half - 1, "East")
        return [cell for cell in self.cells if cell[0] == column and across in self.moves[cell]]

    def _search(self, start: Cell) -> dict[Cell, int]:
        neighbours, unreached = self._neighbours, len(self.cells)
        queue = [self._indexes[start]]
        found = [unreached] * unreached
        found[queue[0]] = 0
        for index in queue:
            steps = found[index] + 1
            for there in neighbours[index]:
                if found[there] == unreached:
                    found[there] = steps
                    queue.append(there)
        return dict(zip(self.cells, found, strict=True))
