"""Who might fight whom this turn."""

from collections import defaultdict
from math import isqrt
from typing import NamedTuple

from arena.games.ants import World


class Side(NamedTuple):
    """One side's ants that are near enough to fight, once both sides have taken a step."""

    moves: dict[int, list[int]]
    """The squares on which each ant can end the turn."""
    targets: dict[int, list[int]]
    """For each of those squares, the other side's that are in range."""
    threats: dict[int, set[int]]
    """For each of those squares, the other side's ants that could attack it."""


def sides_in_contact(world: World) -> tuple[Side, Side]:
    """Return our side and the enemies'. All other colonies count as one."""
    radius2 = world.attackradius2
    contact2 = radius2 + isqrt(16 * radius2) + 4  # This is (radius + 2)².
    near = {enemy: world.ants.intersection(world.within(enemy, contact2)) for enemy in world.enemies}
    our_moves = {ant: [ant, *world.steps(ant)] for ant in sorted(set().union(*near.values()))}
    their_moves = {enemy: [enemy, *world.steps(enemy)] for enemy, ants in near.items() if ants}
    ours, theirs = _comers(our_moves), _comers(their_moves)
    our_squares = set(ours)
    their_targets = {at: sorted(our_squares.intersection(world.within(at, radius2))) for at in theirs}
    our_targets: dict[int, list[int]] = {square: [] for square in ours}
    for square, targets in their_targets.items():
        for target in targets:
            our_targets[target].append(square)
    return _side(our_moves, our_targets, theirs), _side(their_moves, their_targets, ours)


def _comers(moves: dict[int, list[int]]) -> dict[int, list[int]]:
    """Return the ants that can come to each square."""
    comers = defaultdict(list)
    for ant, squares in moves.items():
        for square in squares:
            comers[square].append(ant)
    return comers


def _side(moves: dict[int, list[int]], targets: dict[int, list[int]], foes: dict[int, list[int]]) -> Side:
    threats = {at: set().union(*map(foes.__getitem__, squares)) for at, squares in targets.items()}
    return Side(moves, targets, threats)
