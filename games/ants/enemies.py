"""Finds the ants that are in range of each other. It uses bitboards, since comparing every pair would be slow."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from arena.games.ants.torus import Torus


def enemies_in_range(
    torus: Torus, ants: Mapping[int, int], armies: Sequence[int], radius2: int
) -> dict[int, set[int]]:
    """Map the square of each ant that has enemies within the radius to the squares of those enemies."""
    # Split the seats into two sides by each binary digit of their numbers. Any two seats are on opposite sides
    # in some split, so this finds at least one ant of every pair of enemies.
    engaged = 0
    for digit in range((len(armies) - 1).bit_length()):
        sides = [0, 0]
        for seat, army in enumerate(armies):
            sides[seat >> digit & 1] |= army
        engaged |= torus.spread(sides[0], radius2) & sides[1]
    enemies = defaultdict(set)
    for square in torus.squares(engaged):
        for near in ants.keys() & torus.around(square, radius2):
            if ants[near] != ants[square]:
                enemies[square].add(near)
                enemies[near].add(square)
    return enemies
