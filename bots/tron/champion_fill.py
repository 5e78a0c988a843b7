"""The champion's search for the longest trail, once no rival can be reached.

`best_chain` is nearly always exact, so a trail that follows it, and hugs walls on a tie, is nearly always the
longest. If it falls short of the bound, the search tries the trails that depart from that rule once, then
twice, and so on. This is limited discrepancy search.
"""

from contextlib import suppress
from heapq import heappop, heappush
from typing import NamedTuple

from arena.bots.tron.champion_evaluation import usable
from arena.bots.tron.champion_work import OutOfBudgetError, Work
from arena.games.tron import Grid, Position, each_bit

STEP_NODES = 1.5  # Bounding the trails that go through one step costs this many nodes.
MAX_STEPS = 100_000  # A turn looks at this many steps, or fewer on a large map, which limits its memory.


class Step(NamedTuple):
    """The end of a trail. Steps sort in the order in which to try them."""

    departures: int
    waste: int
    """The cells of the floor that the trail is sure to miss."""
    exits: int
    number: int
    """Steps are numbered as they are made, which settles any tie."""
    head: int
    floor: int
    previous: "Step | None"

    def is_at(self, head: int, reachable: int, free: int) -> bool:
        """Whether play has come to this step. A saved position's opening may have led elsewhere."""
        return head == self.head and reachable & self.floor == reachable and free & self.floor == self.floor


class Fill:
    def __init__(self) -> None:
        self.trail: list[Step] = []
        """The longest trail found, from its end back to this bot's head."""
        self.final = False
        """Whether the trail is the longest, or is long enough to win."""

    def choose(self, position: Position, cells: list[int], work: Work) -> int:
        """Return the next cell of the best trail. A trail is kept for as long as the head follows it."""
        while self.trail and not self.trail[-1].is_at(position.head, work.floor, position.floor):
            self.trail.pop()
        self.final &= len(self.trail) > 1
        with suppress(OutOfBudgetError):
            self.final = self.final or self.outlasts_rivals(position, work) or self.search(position, work)
        return self.trail[-2].head if len(self.trail) > 1 else cells[0]

    def outlasts_rivals(self, position: Position, work: Work) -> bool:
        for rival in each_bit(position.rivals):
            work.spend(STEP_NODES, needed=True)
            if len(self.trail) - 1 <= usable(position.grid, position.floor, rival)[0]:
                return False
        return True

    def search(self, position: Position, work: Work) -> bool:
        """Look for a longer trail, and return whether all have been ruled out."""
        grid, floor = position.grid, work.floor
        size = floor.bit_count()
        queue = [Step(0, 0, 0, 0, position.head, floor, None)]
        seen: set[tuple[int, int]] = set()
        while queue and len(seen) * work.scale < MAX_STEPS:
            step = heappop(queue)
            unfilled = size - len(self.trail[1:])
            try:
                while step.waste < unfilled and (steps := next_steps(grid, step, seen, work)):
                    step = steps[0]
                    for other in steps[1:]:
                        heappush(queue, other._replace(departures=other.departures + 1))
            finally:
                if step.floor.bit_count() < unfilled:
                    self.trail = trail_to(step)
        return not queue


def next_steps(grid: Grid, step: Step, seen: set[tuple[int, int]], work: Work) -> list[Step]:
    """Return the steps that can follow and are new, the most promising first."""
    steps = []
    for head in each_bit(grid.neighbours(step.head, step.floor)):
        floor = step.floor ^ head
        if (floor, head) not in seen:
            work.spend(STEP_NODES, needed=not step.previous)
            seen.add((floor, head))
            waste = max(step.waste, floor.bit_count() - usable(grid, floor, head)[0])
            exits = grid.neighbours(head, floor).bit_count()
            steps.append(Step(step.departures, waste, exits, len(seen), head, floor, step))
    return sorted(steps)


def trail_to(step: Step | None) -> list[Step]:
    trail = []
    while step:
        trail.append(step)
        step = step.previous
    return trail
