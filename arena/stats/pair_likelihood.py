"""The empirical likelihood of `head_to_head` for one list of counts, in plain Python.

A regression test needs it after every pair, and for five numbers NumPy is slow to load and to call.
`counts` holds the number of pairs in which a bot took 0 to 4 half points.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from arena.stats.elo import CHI_SQUARED_95, EMPTY_COUNT, elo_of

MEANS = (0, 0.25, 0.5, 0.75, 1)
_TOLERANCE = 1e-14
_MAX_STEPS = 100


class Lead(NamedTuple):
    """In Elo, with its 95% interval. A clean sweep has one end only."""

    elo: float | None
    elo_low: float | None
    elo_high: float | None


class Hypothesis:
    """That the true mean is `score`, strictly between 0 and 1."""

    def __init__(self, score: float) -> None:
        self._offsets = [mean - score for mean in MEANS]
        self._poles = -1 / (1 - score), 1 / score
        self._multiplier = 0.0

    def log_likelihood(self, counts: Sequence[float]) -> float:
        """Newton's method finds Lagrange's multiplier, from the last one, which one more pair hardly moves."""
        cells = [(count or EMPTY_COUNT, offset) for count, offset in zip(counts, self._offsets, strict=True)]
        (low, high), multiplier = self._poles, self._multiplier
        for _ in range(_MAX_STEPS):
            slope = curvature = 0.0
            for count, offset in cells:
                pull = offset / (1 + multiplier * offset)
                slope += count * pull
                curvature += count * pull * pull
            if slope * slope < _TOLERANCE * curvature:
                break
            low, high = (multiplier, high) if slope > 0 else (low, multiplier)
            multiplier += slope / curvature
            if not low < multiplier < high:
                multiplier = (low + high) / 2
        self._multiplier = multiplier
        return -max(sum([count * math.log1p(multiplier * offset) for count, offset in cells]), 0)


def estimate_lead(counts: Sequence[int]) -> Lead:
    any_points, any_dropped = any(counts[1:]), any(counts[:-1])
    return Lead(
        elo_of(_mean_score(counts)) if any_points and any_dropped else None,
        elo_of(_lowest_score(counts)) if any_points else None,
        -elo_of(_lowest_score(counts[::-1])) if any_dropped else None,
    )


def _mean_score(counts: Sequence[int]) -> float:
    filled = [count or EMPTY_COUNT for count in counts]
    return sum(count * mean for count, mean in zip(filled, MEANS, strict=True)) / sum(filled)


def _lowest_score(counts: Sequence[int]) -> float:
    """The lower end of the 95% interval."""
    score = width = _mean_score(counts)
    for _ in range(40):
        width /= 2
        score -= width * (-2 * Hypothesis(score - width).log_likelihood(counts) < CHI_SQUARED_95)
    return score
