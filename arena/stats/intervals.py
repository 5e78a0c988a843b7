"""95% intervals over seeds. All matches on a seed are one piece of evidence, however many they are."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from arena.stats.arrays import Floats, Ints, sum_at


@dataclass(frozen=True)
class Estimates:
    """Figures with their 95% intervals. NaN marks what is not known."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Uncertainty:
    """The sampling error of some figures."""

    variance: Floats
    seeds: Floats
    """The effective number of seeds behind each. Below 2 nothing can be said, and the methods give NaN."""

    def quantile(self) -> Floats:
        return np.asarray(stdtrit(self._degrees(), 0.975), np.float64)

    def around(self, value: Floats) -> Estimates:
        margin = self.quantile() * np.sqrt(self.variance)
        return Estimates(value, value - margin, value + margin)

    def likelihood_above_zero(self, value: Floats) -> Floats:
        return stdtr(self._degrees(), value / np.sqrt(self.variance))

    def _degrees(self) -> Floats:
        return np.where(self.seeds >= 2, self.seeds - 1, np.nan)


def over_seeds(squared_residuals: Floats, weight: Floats, squared_weight: Floats) -> Uncertainty:
    """From sums over seeds. Seeds of unequal weight are worth fewer than their number."""
    with np.errstate(divide="ignore", invalid="ignore"):
        seeds = np.round(weight**2 / squared_weight)
        return Uncertainty(np.where(seeds >= 2, seeds / (seeds - 1) * squared_residuals, np.nan), seeds)


def mean_estimates(owner: Ints, totals: Floats, counts: Floats, owners: int) -> Estimates:
    """Each owner's mean with a t interval, from one total and count per owner and seed.

    An unbounded score gives no scale for what has not been seen, so seeds that all agree give no interval.
    """
    mean, error = _ratios(owner, totals, counts, owners)
    varies = np.sqrt(error.variance) > 1e-12 * np.abs(mean)
    return Uncertainty(np.where(varies, error.variance, np.nan), error.seeds).around(mean)


def share_estimates(owner: Ints, points: Floats, stakes: Floats, games: Floats) -> Estimates:
    """Each owner's share of the points at stake, from one entry per owner and seed, and its distinct `games`.

    As in Wilson's interval, each end is judged by the variance that would hold there: that seen between
    seeds, mixed with enough unseen losses (or wins) to move the share so far. It is never empty, and stays
    within 0 to 1.
    """
    share, error = _ratios(owner, points, stakes, len(games))
    share = np.clip(share, 0, 1)
    squared_quantile = error.quantile() ** 2
    seen = squared_quantile * error.variance

    def reach(room: Floats) -> Floats:
        # The positive root of d² = seen·(1 − d/room) + unseen·d·(room − d).
        with np.errstate(divide="ignore", invalid="ignore"):
            unseen = squared_quantile / games
            slope = np.where(room > 0, seen / room, 0) - unseen * room
            root = (np.sqrt(slope**2 + 4 * (1 + unseen) * seen) - slope) / (2 * (1 + unseen))
        return np.minimum(root, room)

    return Estimates(share, share - reach(share), share + reach(1 - share))


def _ratios(owner: Ints, totals: Floats, weights: Floats, owners: int) -> tuple[Floats, Uncertainty]:
    weight = sum_at(owner, weights, owners)
    with np.errstate(invalid="ignore"):
        ratio = sum_at(owner, totals, owners) / weight
        residuals = (totals - ratio[owner] * weights) / weight[owner]
    return ratio, over_seeds(sum_at(owner, residuals**2, owners), weight, sum_at(owner, weights**2, owners))
