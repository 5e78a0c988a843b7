"""95% intervals over seeds. All matches on a seed are one piece of evidence, however many they are."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from arena.stats.arrays import Floats, Ints, sum_at, sum_by


@dataclass(frozen=True)
class Estimates:
    """Figures with their 95% intervals. NaN marks what is not known."""

    value: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True)
class Uncertainty:
    """The sampling error of each figure in an array."""

    variance: Floats
    seeds: Floats
    """The effective number of seeds behind each figure. Below 2 the variance and the quantile are NaN."""

    def quantile(self) -> Floats:
        return np.asarray(stdtrit(np.where(self.seeds >= 2, self.seeds - 1, np.nan), 0.975), np.float64)


def over_seeds(squared_residuals: Floats, weight: Floats, squared_weight: Floats) -> Uncertainty:
    """Estimate the error from sums over seeds. Seeds of unequal weight are worth fewer than their number."""
    with np.errstate(divide="ignore", invalid="ignore"):
        seeds = np.round(weight**2 / squared_weight)
        return Uncertainty(np.where(seeds >= 2, seeds / (seeds - 1) * squared_residuals, np.nan), seeds)


def mean_interval(by_seed: Sequence[float]) -> tuple[float, float]:
    """Return the t interval of a mean, from one value for each seed."""
    values, count = np.array(by_seed), np.array(float(len(by_seed)))
    error = over_seeds(values.var() / count, count, count)
    margin = error.quantile() * np.sqrt(error.variance)
    return float(values.mean() - margin), float(values.mean() + margin)


def mean_estimates(bot: Ints, totals: Floats, counts: Floats, bots: int) -> Estimates:
    """Return each bot's mean with a t interval, from one total and one count for each bot and seed.

    An unbounded score gives no scale for what has not been seen, so seeds that all agree give no interval.
    If no bot ever scored below 0, the game is taken to have no such scores, and the intervals end there.
    """
    count = sum_at(bot, counts, bots)
    with np.errstate(invalid="ignore"):
        mean = sum_at(bot, totals, bots) / count
    residuals = (totals - mean[bot] * counts) / count[bot]
    error = over_seeds(sum_at(bot, residuals**2, bots), count, sum_at(bot, counts**2, bots))
    varies = np.sqrt(error.variance) > 1e-12 * np.abs(mean)
    margin = np.where(varies, error.quantile() * np.sqrt(error.variance), np.nan)
    return Estimates(mean, np.maximum(mean - margin, -np.inf if (totals < 0).any() else 0), mean + margin)


class ShareSums:
    """Running totals for each owner's share of the points at stake. An owner is a bot or a seat."""

    def __init__(self, owners: int) -> None:
        self._owners = owners
        self._games = np.zeros(owners)
        self._sums = np.zeros((5, owners))

    def add(
        self, seed: Ints, owner: NDArray[np.integer], points: Floats, stake: Floats, copies: Ints
    ) -> None:
        """Add matches. One call must hold all that an owner played on a seed."""
        self._games += sum_at(owner, stake, self._owners)
        keys, (points, stake) = sum_by(seed * self._owners + owner, points * copies, stake * copies)
        owner = keys % self._owners
        terms = points, stake, points**2, points * stake, stake**2
        self._sums += [sum_at(owner, term, self._owners) for term in terms]

    def estimates(self) -> Estimates:
        """Return the shares. As in Wilson's interval, each end uses the variance that would hold there.

        That is the variance seen between seeds, mixed with enough unseen losses (or wins) to move the share
        so far. The interval therefore stays within 0 to 1, and keeps a width when all seeds agree.
        """
        points, stake, squared_points, products, squared_stake = self._sums
        with np.errstate(divide="ignore", invalid="ignore"):
            share = np.clip(points / stake, 0, 1)
            squares = np.maximum(squared_points - 2 * share * products + share**2 * squared_stake, 0)
            error = over_seeds(squares / stake**2, stake, squared_stake)
            squared_quantile = error.quantile() ** 2
            seen, unseen = squared_quantile * error.variance, squared_quantile / self._games
            # The reach d towards each end solves d² = seen·(1 − d/room) + unseen·d·(room − d).
            room = np.array([share, 1 - share])
            slope = np.where(room > 0, seen / room, 0) - unseen * room
            reach = (np.sqrt(slope**2 + 4 * (1 + unseen) * seen) - slope) / (2 * (1 + unseen))
        down, up = np.minimum(reach, room)
        return Estimates(share, share - down, share + up)
