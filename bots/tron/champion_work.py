"""Counts the champion's work in one turn, and stops its search in time."""

from arena.bots.budget import Budget
from arena.games.tron import Position

# On a floor of more than `SMALL_FLOOR` free cells, every `CELLS_PER_NODE` further cells add the base cost to
# all work once more. That keeps the time per turn about the same on every map.
SMALL_FLOOR = 250
CELLS_PER_NODE = 750


class OutOfBudgetError(Exception):
    """This is raised to unwind a search that may do no more work."""


class Work:
    def __init__(self, budget: Budget, position: Position) -> None:
        self.budget = budget
        self.floor = floor = position.grid.flood(position.head, position.floor)
        """The cells that this bot can reach."""
        self.scale = 1 + max(0, floor.bit_count() - SMALL_FLOOR) / CELLS_PER_NODE
        self.nodes_left = budget.nodes
        self.ms_left = budget.ms_left()

    def spend(self, nodes: float, *, needed: bool = False) -> None:
        """Ask to do a piece of work. If it is `needed`, only the clock can refuse it."""
        self.nodes_left -= nodes * self.scale
        # On a huge map one piece takes long, so there must be time for one more like the last.
        before, self.ms_left = self.ms_left, self.budget.ms_left()
        if self.ms_left <= before - self.ms_left or (self.nodes_left < 0 and not needed):
            raise OutOfBudgetError
