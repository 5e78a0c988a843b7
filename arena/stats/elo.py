"""The Elo scale, and the constants of the likelihood of a mean score. It needs no NumPy."""

import math

ELO_PER_UNIT = 400 / math.log(10)
EMPTY_COUNT = 0.001
"""Stands in for a count of zero, so that a result not yet seen remains possible."""
CHI_SQUARED_95 = 3.841


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_UNIT))


def elo_of(score: float) -> float:
    return ELO_PER_UNIT * math.log(score / (1 - score))
