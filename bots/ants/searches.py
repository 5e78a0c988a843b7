"""The champion's multi-source searches: from targets towards ants, and from ants into the fog."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from arena.games.ants import World

MAX_STALENESS = 30  # Land that has been out of sight for more turns than this is no more worth scouting.
UNSEEN = 50  # Land that was never seen counts as out of sight for this many turns.


class Assignment(NamedTuple):
    """An ant that is assigned to a target, and the distances from that target as far out as the ant."""

    ant: int
    field: dict[int, int]


def assign_ants(
    world: World,
    targets: Iterable[int],
    ants: Iterable[int],
    *,
    steps: int,
    nodes: float,
    chain: bool = False,
) -> Iterator[Assignment]:
    """Search breadth-first from all targets in step, and assign each the first free ant that its search meets.

    With `chain`, a target gets no ant if one that is assigned to another target could go on from there
    sooner.
    """
    exits, free = world.exits, set(ants)
    waves = [(target, {target: 0}, [target], steps) for target in targets]
    arrivals: dict[int, int] = {}
    distance = 0
    while waves:
        distance += 1
        spreading = []
        for target, field, ring, deadline in waves:
            if not free or nodes <= 0:
                return
            if not free.isdisjoint(ring):
                ant = next(square for square in ring if square in free)
                free.remove(ant)
                if chain:
                    arrivals[target] = distance
                yield Assignment(ant, field)
                continue
            if arrivals:
                for visited in arrivals.keys() & ring:
                    deadline = min(deadline, arrivals[visited] + distance - 2)
            nodes -= len(ring)
            outer = []
            for square in ring:
                for step in exits[square]:
                    if step not in field:
                        field[step] = distance
                        outer.append(step)
            if outer and distance <= deadline:
                spreading.append((target, field, outer, deadline))
        waves = spreading


def scouting_values(
    world: World, ants: Iterable[int], *, steps: int, nodes: float
) -> dict[int, dict[int, float]]:
    """For each ant and first step, sum how long the land that way has been out of sight, weighted by nearness.

    Each square counts only for the ant that is nearest to it, which spreads the ants out.
    """
    exits, last_seen, turn = world.exits, world.last_seen, world.turn
    long_ago = turn - MAX_STALENESS
    reached = set(ants)
    firsts = {ant: world.steps(ant) for ant in sorted(reached)}
    # A ring maps each of its squares to a bit set of the first steps that begin a shortest path to it.
    rings = {
        ant: {step: 1 << index for index, step in enumerate(ways) if step not in reached}
        for ant, ways in firsts.items()
    }
    reached.update(*rings.values())
    by_bits: dict[int, dict[int, float]] = defaultdict(dict)
    for distance in range(2, steps + 1):
        if len(reached) > nodes:
            break
        inner, rings = rings, {}
        for ant, ring in inner.items():
            outer: dict[int, int] = {}
            for square, bits in ring.items():
                for step in exits[square]:
                    if step not in reached:
                        outer[step] = outer[step] | bits if step in outer else bits
            if not outer:
                continue
            reached.update(outer)
            rings[ant] = outer
            for square, bits in outer.items():
                if (seen := last_seen[square]) != turn:
                    staleness = UNSEEN if not seen else MAX_STALENESS if seen < long_ago else turn - seen
                    found = by_bits[ant]
                    found[bits] = found.get(bits, 0.0) + staleness / distance
    return {
        ant: {
            step: sum(worth for bits, worth in found.items() if bits >> index & 1)
            for index, step in enumerate(firsts[ant])
        }
        for ant, found in by_bits.items()
    }
