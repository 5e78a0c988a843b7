"""Estimates who wins while the heads can still meet.

Each side gets the Voronoi territory that it reaches first, and the best chain of chambers in it, which are the
ideas of a1k0n, who won the 2010 contest. What a lead in those is worth depends on how long the front is, how
far away, and what lies unused behind it. In a duel, a small neural network weighs that.

The network has one layer of rectified units, whose sum is a side's strength. The value is this bot's strength
less the rival's. All the units are computed at once, each in a lane of the bits of one integer.
"""

from operator import mul

from arena.bots.tron.champion_weights import OTHER, OWN, SHARED, UNIT
from arena.games.tron import Grid, best_chain, count_forks

NETWORK_FLOOR = 700  # The network was fitted on floors of up to this many cells, and errs on larger ones.
CELL, OPEN_SIDE = 7, 48  # Without the network, a chain is worth this for each move and each side within it.
MAX_FORKS = 400  # Finding the chambers between more forks than this could take longer than a turn.


def usable(grid: Grid, floor: int, head: int, front: int = 0) -> tuple[int, int]:
    """Return `best_chain`, or in a huge maze only the largest region beside the head, which is a looser bound."""
    if floor.bit_count() > NETWORK_FLOOR and count_forks(grid, floor) > MAX_FORKS:
        region = max(grid.regions(grid.flood(head, floor)), key=int.bit_count, default=0)
        return region.bit_count(), region
    return best_chain(grid, floor, head, front=front)


def chain_worth(grid: Grid, floor: int, head: int, territory: int) -> int:
    """Return a plain value of one side's territory, which holds for any map and any number of seats."""
    moves, chain = usable(grid, territory, head, grid.neighbours(floor ^ territory, territory))
    return CELL * moves + OPEN_SIDE * grid.open_sides(chain)


def evaluate(grid: Grid, floor: int, me: int, rival: int, mine: int, theirs: int) -> int:
    """Return the log-odds that `me` wins, in thousandths. `mine` and `theirs` are the territories."""
    my_front, their_front = grid.neighbours(floor ^ mine, mine), grid.neighbours(floor ^ theirs, theirs)
    my_moves, my_chain = best_chain(grid, mine, me, front=my_front)
    their_moves, their_chain = best_chain(grid, theirs, rival, front=their_front)
    return network(
        (
            *move_features(my_moves, their_moves),
            *side_features(grid, floor, me, mine, my_front, my_chain, theirs, their_chain),
            *move_features(their_moves, my_moves),
            *side_features(grid, floor, rival, theirs, their_front, their_chain, mine, my_chain),
            (not me & grid.black) == (not rival & grid.black),
            grid.neighbours(me, rival) != 0,
            1,
        )
    )


def move_features(moves: int, their_moves: int) -> tuple[int, int, int]:
    """Some counts are also given with a cap, here and below, because their first few units matter most."""
    lead = moves - their_moves
    return (moves, 1, min(lead, 6)) if lead > 0 else (moves, 0, 0)


def side_features(
    grid: Grid,
    floor: int,
    head: int,
    territory: int,
    front: int,
    chain: int,
    their_territory: int,
    their_chain: int,
) -> tuple[int, ...]:
    """Return the counts that describe one side, in the order of the weights' rows."""
    neighbours, open_sides, width, stride = grid.neighbours, grid.open_sides, grid.width, grid.stride

    distance = nearest = farthest = front_rings = 0
    ring, unseen = head, territory
    while ring := ((pair := ring | ring << width) >> stride | pair + pair) & unseen:
        unseen ^= ring
        distance += 1
        if ring & front:
            nearest, farthest = nearest or distance, distance
            front_rings += 1

    # The floor that neither chain uses may still go to a side that borders on it.
    walked, unused = chain | head, floor ^ chain ^ their_chain
    doors = neighbours(walked, unused)
    spare = grid.flood(doors, unused)

    east, west, north, south = walked >> 1, walked + walked, walked << stride, walked >> stride
    corridors = chain ^ chain & (east & west & (north | south) | north & south & (east | west))
    pairs = chain & chain >> 1
    exits = neighbours(head, floor)
    front_size, spare_size = front.bit_count(), spare.bit_count()
    return (
        chain.bit_count(),
        open_sides(chain),
        (pairs & pairs >> stride).bit_count(),
        open_sides(corridors),
        territory.bit_count(),
        open_sides(territory),
        distance,
        front_size,
        min(front_size, 3),
        neighbours(front, territory).bit_count(),
        (front & chain).bit_count(),
        not front & chain,
        neighbours(their_chain, chain).bit_count(),
        nearest,
        farthest,
        front_rings,
        doors.bit_count(),
        spare_size,
        min(spare_size, 12),
        open_sides(spare),
        (spare & their_territory).bit_count(),
        exits.bit_count(),
        (exits & front).bit_count(),
        neighbours(exits, floor).bit_count(),
    )


LANE = 48  # This many bits hold the sum of all units on the largest map.


def pack(lanes: list[int]) -> int:
    return sum(value << LANE * lane for lane, value in enumerate(lanes))


# The low lanes hold this bot's units, and the high lanes the rival's.
ROWS = [
    *(pack(own + other) for own, other in zip(OWN, OTHER, strict=True)),
    *(pack(other + own) for own, other in zip(OWN, OTHER, strict=True)),
    *(pack(shared + shared) for shared in SHARED),
]
UNITS = len(OWN[0])
TOP_BITS = pack([1 << LANE - 1] * 2 * UNITS)
MY_LANES = (1 << LANE * UNITS) - 1


def network(features: tuple[int, ...]) -> int:
    # A lane starts with only its top bit set, and keeps that bit unless its sum is negative.
    sums = sum(map(mul, features, ROWS), TOP_BITS)
    active = sums & TOP_BITS
    sums &= active - (active >> LANE - 1)
    # As in casting out nines, the remainder is the sum of the lanes.
    nines = (1 << LANE) - 1
    return ((sums & MY_LANES) % nines - (sums >> LANE * UNITS) % nines) // UNIT
