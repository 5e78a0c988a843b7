"""Shares out the ants among goals, always making the pair that gains most for the steps that it takes."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from math import inf

from arena.games.ants import World

Spend = Callable[[int], float]
"""Counts nodes, and returns the share of the turn's budget that is used up, or `inf` if the time is."""

RING_NODES = 15  # Searching one step further costs this many nodes, and one for each square.


@dataclass
class Goal:
    """A place that wants ants. Its breadth-first search goes only as far as is needed to find them."""

    squares: set[int]
    value: float
    """What the next ant to arrive gains, in ants."""
    lag: float
    """The turns that an ant is busy there. The higher it is, the less it matters how near the ant is."""
    decay: float = 0
    """Each further ant gains this share of what the one before gained."""
    reach: float = inf
    """An ant that is more steps away than this is of no use."""
    avoid: frozenset[int] = frozenset()
    is_food: bool = False
    rings: list[set[int]] = field(init=False)
    """The squares at each distance, as far as they have been searched."""

    def __post_init__(self) -> None:
        self.rings = [self.squares]

    def urgency(self) -> float:
        """Return the gain for each turn, of an ant on the last ring."""
        return self.value / (len(self.rings) + self.lag)


def assign(
    world: World, goals: Iterable[Goal], idle: set[int], spend: Spend, limit: float
) -> Iterator[tuple[int, Goal]]:
    """Take ants from `idle` until the `limit` of the budget. Each is yielded while on its goal's last ring."""
    enemies = set(world.enemies)
    arrivals: dict[int, int] = {}  # These are the squares where ants will gather, and the steps to there.
    queue = [(-goal.urgency(), index, goal) for index, goal in enumerate(goals)]
    heapify(queue)
    while queue and idle:
        _, index, goal = heappop(queue)
        ring, distance = goal.rings[-1], len(goal.rings) - 1
        found = ring & idle
        if spend(0 if found else RING_NODES + len(ring)) > limit:
            return
        if found:
            idle.remove(ant := min(found))
            yield ant, goal
            if goal.is_food:
                arrivals.update(dict.fromkeys(goal.squares, distance))
            goal.value *= goal.decay
        else:
            if goal.is_food:
                # Food needs no ant from afar if an enemy will get it, or an ant that goes on from other food.
                if not ring.isdisjoint(enemies):
                    goal.reach = min(goal.reach, distance + 1)
                for square in arrivals.keys() & ring:
                    goal.reach = min(goal.reach, arrivals[square] + distance - 2)
            outer = set().union(*map(world.exits.__getitem__, ring)).difference(*goal.rings[-2:]) - goal.avoid
            if not outer or distance >= goal.reach:
                continue
            goal.rings.append(outer)
        if goal.value:
            heappush(queue, (-goal.urgency(), index, goal))
