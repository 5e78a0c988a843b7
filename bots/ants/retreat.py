"""Keeps outnumbered ants at a distance and out of corners, which a search of one turn cannot see."""

from collections import defaultdict
from collections.abc import Iterator

from arena.games.ants import World, distances

ALERT2 = 40  # An ant minds the enemies within this squared distance.
SKIRMISH2 = 26  # Both sides are counted within this squared distance of the ant, and of its nearest enemy.
HORIZON = 7  # An ant is out of a corner if it can run this many steps away from the enemies' range.
TRAPPED, AMPLE = -3, 2  # Turns to spare are counted within these bounds.
SLACK_VALUE = 0.2  # Each is worth this many kills to an ant that is hopelessly outnumbered.


def retreats(world: World) -> Iterator[tuple[int, dict[int, float]]]:
    """Yield each outnumbered ant, with the value of safety on each square that it can end the turn on."""
    enemies = set(world.enemies)
    cautions = {}
    hunters: set[int] = set()
    for ant in sorted(world.ants):
        if near := enemies.intersection(world.within(ant, ALERT2)):
            nearest = min((world.distance2(ant, enemy), enemy) for enemy in near)[1]
            skirmish = {*world.within(ant, SKIRMISH2), *world.within(nearest, SKIRMISH2)}
            ours, theirs = len(world.ants & skirmish), len(enemies & skirmish)
            if ours < theirs:
                cautions[ant] = 1 - ours / theirs
                hunters |= near
    in_range = set().union(*(world.within(enemy, world.attackradius2) for enemy in hunters))
    slacks = _slacks(world, distances(world, in_range - world.water, steps=HORIZON))
    for ant, caution in cautions.items():
        squares = ant, *world.steps(ant)
        yield ant, {at: caution * SLACK_VALUE * min(slacks.get(at, AMPLE), AMPLE) for at in squares}


def _slacks(world: World, gaps: dict[int, int]) -> dict[int, int]:
    """Return how many turns an ant can spare on each square, and still outrun enemies that are `gaps` away."""
    slacks = {square: gap if gap == HORIZON else TRAPPED for square, gap in gaps.items()}
    by_slack = defaultdict(list, {HORIZON: [square for square, gap in gaps.items() if gap == HORIZON]})
    for slack in range(HORIZON, TRAPPED + 1, -1):
        for square in by_slack[slack]:
            for step in world.exits[square]:
                if slacks.get(step) == TRAPPED:
                    slacks[step] = min(gaps[step], slack - 1)
                    by_slack[slacks[step]].append(step)
    return slacks
