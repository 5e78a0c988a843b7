"""A bot that runs to the nearest edge, and then always takes the longest free straight line.

It keeps out of cells that a rival can enter in the same turn, unless it has no other move.
"""

from collections.abc import Callable
from math import inf
from typing import Any

from arena import sdk
from arena.games.tron import MOVES, Position


class Roomy(sdk.Bot):
    def start(self) -> None:
        self.heading: str | None = None
        """The direction to keep until it is blocked."""

    def act(self, observation: Any) -> str:
        position = Position(observation, self.seat)
        if self.turn == 1:
            self.heading = self.rng.choice(towards_nearest_edge(position))
        moves = self.candidates(position)
        return self.choose(position, moves) if moves else "N"

    def candidates(self, position: Position) -> dict[str, int]:
        """Return the moves worth considering, each with the cell that it enters."""
        return uncontested(position, position.safe_moves())

    def choose(self, position: Position, moves: dict[str, int]) -> str:
        if self.heading in moves:
            return self.heading
        self.heading = None
        return self.rng.choice(list(best(moves, lambda move, cell: straight_run(position, move))))


def best(moves: dict[str, int], merit: Callable[[str, int], int]) -> dict[str, int]:
    """Return the moves that tie for the greatest merit."""
    if len(moves) < 2:
        return moves
    leaders: dict[str, int] = {}
    greatest = -inf
    for move, cell in moves.items():
        if (value := merit(move, cell)) > greatest:
            leaders, greatest = {move: cell}, value
        elif value == greatest:
            leaders[move] = cell
    return leaders


def uncontested(position: Position, moves: dict[str, int]) -> dict[str, int]:
    """Return the moves into cells that no rival can enter, or all the moves if there are no such cells."""
    contested = position.contested()
    return {move: cell for move, cell in moves.items() if not cell & contested} or moves


def towards_nearest_edge(position: Position) -> list[str]:
    grid = position.grid
    x, y = grid.xy(position.head)
    distances = {"N": y, "E": grid.width - 1 - x, "S": grid.height - 1 - y, "W": x}
    return [move for move, distance in distances.items() if distance == min(distances.values())]


def straight_run(position: Position, move: str) -> int:
    """Return the number of free cells in a straight line from the head."""
    dx, dy = MOVES[move]
    step = dy * position.grid.stride + dx
    cell, run = position.head, 0
    while cell := (cell << step if step > 0 else cell >> -step) & position.floor:
        run += 1
    return run


if __name__ == "__main__":
    sdk.run(Roomy)
