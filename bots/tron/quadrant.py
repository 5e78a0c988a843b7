"""A bot that plays like regions, but goes from the edge to the middle and tries to wall a rival into a quadrant.

Its trail from the edge to the middle is one side of the enclosure. If a rival is then in a quadrant next to
the one that this bot started in, a straight run from the middle to the wall makes the other side.
"""

from typing import Any

from arena import sdk
from arena.bots.tron.regions import Regions
from arena.games.tron import Grid, Position


class Quadrant(Regions):
    def start(self) -> None:
        super().start()
        self.seeking_middle = True

    def act(self, observation: Any) -> str:
        if self.turn == 1:
            position = Position(observation, self.seat)
            self.home = quadrant_of(position.grid, position.head)
            self.middle = middle_of(position)
        return super().act(observation)

    def choose(self, position: Position, moves: dict[str, int]) -> str:
        if self.seeking_middle and self.heading not in moves:
            self.heading = None
            if position.head & self.middle:
                self.heading = self.dash(position)
            elif position.nearest_rival() and (closer := self.towards_middle(position, moves)):
                return self.rng.choice(closer)
            self.seeking_middle = False
        return super().choose(position, moves)

    def towards_middle(self, position: Position, moves: dict[str, int]) -> list[str]:
        """Return the moves that begin a shortest walk to the middle, or none if it cannot be reached."""
        goal = self.middle & position.floor
        for ring in [goal, *position.grid.rings(goal, position.floor)]:
            if closer := [move for move, cell in moves.items() if cell & ring]:
                return closer
        return []

    def dash(self, position: Position) -> str | None:
        """Return the direction that cuts off the nearest rival, if that rival is in a quadrant next to home."""
        if rival := position.nearest_rival():
            east, south = quadrant_of(position.grid, rival)
            if (not east, south) == self.home:
                return "E" if east else "W"
            if (east, not south) == self.home:
                return "S" if south else "N"
        return None


def quadrant_of(grid: Grid, cell: int) -> tuple[bool, bool]:
    """Return whether the cell is in the eastern half, and whether it is in the southern half."""
    x, y = grid.xy(cell)
    return 2 * x >= grid.width, 2 * y >= grid.height


def middle_of(position: Position) -> int:
    """Return the reachable cells nearest to the centre, which may itself be wall."""
    grid = position.grid
    reachable = grid.flood(position.head, position.floor)
    centre = grid.bit(grid.width // 2, grid.height // 2)
    rings = grid.rings(centre, grid.everywhere)
    return centre & reachable or next((ring & reachable for ring in rings if ring & reachable), 0)


if __name__ == "__main__":
    sdk.run(Quadrant)
