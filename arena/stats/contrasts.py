"""Intervals and likelihoods of superiority that follow the likelihood, which is skewed after lopsided results.

To test another value of a contrast, the strengths move along the line that changes it at the least cost near the fit.
The deviance there is twice the fall in the log-likelihood. Matches on one seed are not independent, so it is divided
by the design effect, as by Rao and Scott (1984), and its root is taken to follow Student's t.

The design effect is the sandwich variance, clustered by seed and with a floor of one unseen upset, over the model's own
variance. While seeds are few it is drawn towards 1.5. Seeds of unequal weight count as fewer effective seeds.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit, stdtr, stdtrit

from arena.stats.arrays import Floats, slices, sum_at
from arena.stats.fit import Fit

PRIOR_EFFECT, PRIOR_SEEDS = 1.5, 2
"""A few seeds say little about the design effect, so it is drawn towards this value with the weight of two seeds."""
SMALL_CHANGE = 0.03
"""A pair whose gap changes by less than this adds a parabola to the deviance. With many bots, most pairs do."""
_TOLERANCE = 1e-4
_MAX_STEPS = 100


class Contrasts:
    """Linear functions of the strengths. Each is a sum over the games, and has a row in each game's `coefficients`.

    The methods give NaN for a contrast that rests on fewer than two effective seeds in some game.
    """

    def __init__(self, fits: Sequence[Fit], coefficients: Sequence[Floats]) -> None:
        games = list(zip(fits, coefficients, strict=True))
        influences = [fit.influence(rows) for fit, rows in games]
        errors = [fit.uncertainty(rows) for fit, rows in games]
        variance = np.sum([error.variance for error in errors], axis=0)
        seeds = np.min([error.seeds for error in errors], axis=0)
        by_game = np.array(
            [(each * rows).sum(axis=1) for each, rows in zip(influences, coefficients, strict=True)]
        )

        self._fits = fits
        self._model_variance = np.where(by_game.any(axis=0), by_game.sum(axis=0), np.nan)
        self._curvatures = by_game / self._model_variance**2
        self._degrees = seeds - 1 + PRIOR_SEEDS
        seen_effect = variance / self._model_variance
        self._design_effect = (PRIOR_SEEDS * PRIOR_EFFECT + (seeds - 1) * seen_effect) / self._degrees
        self.directions = [influence / self._model_variance[:, None] for influence in influences]
        """For each game, a row says how the strengths move while that contrast grows by 1."""

    def margins(self) -> Floats:
        """Return two rows: the shifts from each contrast's value to the lower and upper end of its 95% interval."""
        limit = self._design_effect * stdtrit(self._degrees, 0.975) ** 2
        symmetric = np.sqrt(limit * self._model_variance)
        margins = np.array([-symmetric, symmetric])
        for batch, games in self._deviances(symmetric):
            for shifts in margins[:, batch]:
                # The deviance is convex, so Newton's method stays on its side of the fit.
                for _ in range(_MAX_STEPS):
                    deviance, slope = np.sum([game.at(shifts) for game in games], axis=0)
                    step = (limit[batch] - deviance) / slope
                    shifts += step
                    if not (np.abs(step) > _TOLERANCE).any():
                        break
        return margins

    def superiority(self, leads: Floats) -> Floats:
        """Return the likelihood of each lead, which is the shift down its line that would undo it."""
        deviance = np.zeros(len(leads))
        for batch, games in self._deviances(leads):
            deviance[batch] = sum(game.at(-leads[batch])[0] for game in games)
        root = np.sign(leads) * np.sqrt(np.maximum(deviance, 0) / self._design_effect)
        return np.asarray(stdtr(self._degrees, root))

    def _deviances(self, reach: Floats) -> Iterator[tuple[slice, list["_Deviance"]]]:
        games = list(zip(self._fits, self.directions, self._curvatures, strict=True))
        for batch in slices(len(reach), sum(len(fit.gaps) for fit in self._fits)):
            yield (
                batch,
                [_Deviance(fit, rows[batch], total[batch], reach[batch]) for fit, rows, total in games],
            )


class _Deviance:
    """One game's deviance along some lines, for shifts of about `reach`. `curvature` is half its second derivative."""

    def __init__(self, fit: Fit, directions: Floats, curvature: Floats, reach: Floats) -> None:
        rates = fit.gaps_of(directions)
        with np.errstate(divide="ignore"):
            cells = np.flatnonzero(np.abs(rates) > SMALL_CHANGE / np.abs(reach))
        self._lines = len(reach)
        pair, self._line = np.divmod(cells, self._lines)
        self._rate, self._gap, self._games = rates.ravel()[cells], fit.gaps[pair], fit.games[pair]
        self._expected, self._log_partition = expit(self._gap), np.logaddexp(0, self._gap)
        own_curvature = self._sum(self._expected * (1 - self._expected) * self._rate**2)
        self._other_curvature = np.maximum(curvature - own_curvature, 0)

    def at(self, shifts: Floats) -> tuple[Floats, Floats]:
        """Return the deviance and its slope. The points won drop out, because the fit expects just as many."""
        change = shifts[self._line] * self._rate
        gap = self._gap + change
        fall = self._sum(np.logaddexp(0, gap) - self._log_partition - self._expected * change)
        slope = self._sum((expit(gap) - self._expected) * self._rate)
        return 2 * fall + self._other_curvature * shifts**2, 2 * (slope + self._other_curvature * shifts)

    def _sum(self, per_game: Floats) -> Floats:
        return sum_at(self._line, self._games * per_game, self._lines)
