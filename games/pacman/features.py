"""Scores moves by a weighted sum of their features, as a reflex agent does."""

from collections.abc import Mapping
from math import inf
from typing import TypeVar

Move = TypeVar("Move")


def weigh(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    """The sum of each feature times its weight. A feature without a weight raises KeyError."""
    total = 0.0
    for name, amount in features.items():
        total += amount * weights[name]
    return total


def best_moves(moves: Mapping[Move, Mapping[str, float]], weights: Mapping[str, float]) -> list[Move]:
    """The moves with the highest weighted sum of features, in the order given."""
    best, leaders = -inf, []
    for move, features in moves.items():
        if (value := weigh(features, weights)) > best:
            best, leaders = value, [move]
        elif value == best:
            leaders.append(move)
    return leaders
