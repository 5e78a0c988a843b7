"""The Elo scale. This module needs no NumPy."""

import math

ELO_PER_UNIT = 400 / math.log(10)


def expected_score(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_PER_UNIT))


def elo_of(score: float) -> float:
    return ELO_PER_UNIT * math.log(score / (1 - score))
