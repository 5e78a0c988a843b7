"""The empirical likelihood (Owen, 1988) of one bot's mean score against another.

`counts` holds the number of seeds on which the bot scored each of `means`, which include 0 and 1. The code is
plain Python: a regression test calls it after every pair, and for five numbers NumPy is slow to load and to call.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from arena.stats.elo import elo_of

MEANS = (0, 0.25, 0.5, 0.75, 1)
"""The mean scores that a seat-swapped pair of matches can give."""
EMPTY_COUNT = 0.001
"""This replaces a count of zero, so that a result that has not been seen yet remains possible."""
_CHI_SQUARED_95 = 3.841
_TOLERANCE = 1e-14
_MAX_STEPS = 100


class Lead(NamedTuple):
    """A lead in Elo, with its 95% interval. A clean sweep has only one end of the interval."""

    elo: float | None
    elo_low: float | None
    elo_high: float | None


class Hypothesis:
    """The hypothesis that the true mean is `score`, which lies strictly between 0 and 1."""

    def __init__(self, score: float, means: Sequence[float] = MEANS) -> None:
        self._offsets = [mean - score for mean in means]
        self._poles = -1 / (1 - score), 1 / score
        self.multiplier = 0.0
        """The last Lagrange multiplier. One more pair hardly moves it, so the next search starts there."""

    def log_likelihood(self, counts: Sequence[float]) -> float:
        """Return the profile log-likelihood, by Newton's method. It is 0 if `score` is the observed mean."""
        cells = [(count or EMPTY_COUNT, offset) for count, offset in zip(counts, self._offsets, strict=True)]
        (low, high), multiplier = self._poles, self.multiplier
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
        self.multiplier = multiplier
        return -max(sum([count * math.log1p(multiplier * offset) for count, offset in cells]), 0)


def estimate_lead(counts: Sequence[float], means: Sequence[float] = MEANS) -> Lead:
    seen = [mean for count, mean in zip(counts, means, strict=True) if count]
    took_points, lost_points = any(mean > 0 for mean in seen), any(mean < 1 for mean in seen)
    return Lead(
        elo_of(mean_and_error(counts, means)[0]) if took_points and lost_points else None,
        elo_of(_lowest_score(counts, means)) if took_points else None,
        -elo_of(_lowest_score(counts, [1 - mean for mean in means])) if lost_points else None,
    )


def mean_and_error(counts: Sequence[float], means: Sequence[float]) -> tuple[float, float]:
    """Return the mean score over all seeds, and its standard error."""
    cells = [(count or EMPTY_COUNT, mean) for count, mean in zip(counts, means, strict=True)]
    total = sum(count for count, _ in cells)
    score = sum(count * mean for count, mean in cells) / total
    return score, math.sqrt(sum(count * (mean - score) ** 2 for count, mean in cells)) / total


def _lowest_score(counts: Sequence[float], means: Sequence[float]) -> float:
    """Find the lower end of the 95% interval by Newton's method, starting from the normal approximation.

    The log-likelihood is concave in the score, and its slope is the multiplier times the number of seeds.
    """
    observed, error = mean_and_error(counts, means)
    total, score = sum(count or EMPTY_COUNT for count in counts), max(observed - 2 * error, observed / 2)
    for _ in range(_MAX_STEPS):
        hypothesis = Hypothesis(score, means)
        excess = hypothesis.log_likelihood(counts) + _CHI_SQUARED_95 / 2
        score = max(score - excess / (total * hypothesis.multiplier), score / 4)
        if excess * excess < _TOLERANCE:
            break
    return score
