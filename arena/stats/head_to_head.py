"""Two bots against each other, by the empirical likelihood (Owen, 1988) of their mean score per seed.

`counts` holds, along its last axis, the number of seeds at each mean score in `values`. By default these
are evenly spaced from 0 to 1: five for seat-swapped pairs of games, three for single games.
"""

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike
from scipy.special import logit, ndtr

from arena.stats.arrays import Floats, optional
from arena.stats.elo import CHI_SQUARED_95, ELO_PER_UNIT, EMPTY_COUNT, expected_score

__all__ = ["HeadToHead", "expected_score", "head_to_head", "log_likelihood"]

NORMAL_95 = 1.959964


class HeadToHead(Struct, frozen=True):
    """One bot's lead over another. The fields are those of `arena.stats.records.Pairing`."""

    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    los: float | None = None
    classic_error95: float | None = None
    classic_los: float | None = None

    def mirrored(self) -> "HeadToHead":
        """The same result as the opponent sees it."""
        return HeadToHead(
            _subtract(0, self.elo),
            _subtract(0, self.elo_high),
            _subtract(0, self.elo_low),
            _subtract(1, self.los),
            self.classic_error95,
            _subtract(1, self.classic_los),
        )


def log_likelihood(counts: ArrayLike, score: float, *, values: Floats | None = None) -> Floats:
    """The profile log-likelihood of a true mean `score` strictly between 0 and 1. It is 0 at the mean seen."""
    filled, values = _fill(counts, values)
    offsets = values - score
    low = np.full((*filled.shape[:-1], 1), -1 / (1 - score))
    width = 1 / score + 1 / (1 - score)
    for _ in range(52):
        width /= 2
        slope = (filled * offsets / (1 + (low + width) * offsets)).sum(axis=-1, keepdims=True)
        low += width * (slope > 0)
    drop: Floats = (filled * np.log1p((low + width / 2) * offsets)).sum(axis=-1)
    return -np.maximum(drop, 0)


def head_to_head(counts: ArrayLike, *, values: Floats | None = None) -> list[HeadToHead]:
    """The figures for each row of `counts`."""
    seen = np.atleast_2d(np.asarray(counts, np.float64))
    filled, values = _fill(seen, values)
    any_points = (seen * values).any(axis=1)
    any_dropped = (seen * (1 - values)).any(axis=1)
    varied = np.count_nonzero(seen, axis=1) > 1

    total = filled.sum(axis=1)
    mean = (filled * values).sum(axis=1) / total
    error = np.sqrt((filled * (values - mean[:, None]) ** 2).sum(axis=1)) / total
    los = ndtr(np.sign(mean - 0.5) * np.sqrt(-2 * log_likelihood(filled, 0.5, values=values)))
    with np.errstate(invalid="ignore"):
        error95 = (_elo(mean + NORMAL_95 * error) - _elo(mean - NORMAL_95 * error)) / 2
    columns = [
        (any_points & any_dropped, _elo(mean)),
        (any_points, _elo(_lowest_score(filled, values))),
        (any_dropped, -_elo(_lowest_score(filled, 1 - values))),
        (any_points | any_dropped, los),
        (varied, error95),
        (varied, ndtr((mean - 0.5) / error)),
    ]
    figures = [optional(np.where(known, figure, np.nan)) for known, figure in columns]
    return [HeadToHead(*row) for row in zip(*figures, strict=True)]


def _lowest_score(counts: Floats, values: Floats) -> Floats:
    """The lower end of the 95% interval.

    The likeliest distribution with a given lower mean is proportional to counts/(1 + tilt·values), so one
    bisection on the tilt replaces a bisection on the score with another inside it.
    """
    total = counts.sum(axis=1)
    log_tilt, width = np.full(len(counts), -20.0), 64.0
    for _ in range(40):
        width /= 2
        divisors = 1 + np.exp(log_tilt + width)[:, None] * values
        tilted = counts / divisors
        drop = (counts * np.log(divisors)).sum(axis=1) + total * np.log(tilted.sum(axis=1) / total)
        log_tilt += width * (2 * drop < CHI_SQUARED_95)
    score: Floats = (tilted * values).sum(axis=1) / tilted.sum(axis=1)
    return score


def _fill(counts: ArrayLike, values: Floats | None) -> tuple[Floats, Floats]:
    seen = np.asarray(counts, np.float64)
    return np.where(seen > 0, seen, EMPTY_COUNT), np.linspace(
        0, 1, seen.shape[-1]
    ) if values is None else values


def _elo(score: Floats) -> Floats:
    return ELO_PER_UNIT * logit(score)


def _subtract(whole: float, part: float | None) -> float | None:
    return None if part is None else whole - part
