"""Strengths by the model of Bradley and Terry (1952), with a sandwich variance clustered by seed.

A strength is in natural units: bot i takes the share expit(strength[i] − strength[j]) from bot j.
A contrast is a row of coefficients, one per bot, that add up to 0 within each group.
"""

from functools import cached_property
from math import comb

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from arena.stats.arrays import Floats, Sparse, slices, sum_at
from arena.stats.evidence import Evidence
from arena.stats.groups import Groups
from arena.stats.intervals import Uncertainty, over_seeds

PRIOR_DRAWS = 1.0
"""Each bot gets this many virtual draws, spread over its opponents, so that a perfect score stays finite."""
SHRINKAGE, EFFECT_POWER, EXTRA_SQUARES, REFITS = 0.6, 1.5, 1.5, 4
"""These set the prior of `_undo_stretch`. They leave the least bias in simulated fields of several shapes."""
DOUBT = 0.8
"""This share of that prior's correction counts as a further standard error."""
TOLERANCE = 1e-9
MAX_STEPS = 1000


class Fit:
    """The strengths that make the evidence most likely, and the uncertainty of any contrast of them."""

    def __init__(
        self,
        evidence: Evidence,
        *,
        prior_draws: float = PRIOR_DRAWS,
        paired_by_results: bool = False,
        guess: Floats | None = None,
    ) -> None:
        """A `guess` only saves time. It must add up to 0 in each group."""
        self._evidence = evidence
        self.groups = Groups(evidence)
        first, second = evidence.first, evidence.second
        opponents = np.bincount(np.concatenate([first, second]))
        self._virtual_draws = prior_draws * (1 / opponents[first] + 1 / opponents[second]) / 2
        self.games = evidence.won + evidence.lost + self._virtual_draws
        """The weight of each pair's comparisons, real and virtual."""
        self._precision = 0.0
        """That of a normal prior on the strengths. It is 0 for none."""
        self.strength = plain = self._maximise_likelihood(np.zeros(evidence.bots) if guess is None else guess)
        # Once all pairs have met, there is little room for the choice of opponents to matter.
        if paired_by_results and len(first) < sum(comb(len(group), 2) for group in self.groups.members):
            self._undo_stretch()
        self._correction = self.strength - plain
        self.gaps = self.strength[first] - self.strength[second]

        self._expected = expit(self.gaps)

    @cached_property
    def _inverse_curvature(self) -> Floats:
        return np.asarray(np.linalg.inv(self._curvature(self._expected)), np.float64)

    def influence(self, contrasts: Floats) -> Floats:
        """Return how much a point more for each bot (a column) would change each contrast (a row)."""
        return contrasts @ self._inverse_curvature

    def gaps_of(self, strengths: Floats) -> Floats:
        """Return the gap of each pair (a row) under each row of `strengths` (a column)."""
        by_bot = np.ascontiguousarray(strengths.T)
        return by_bot.take(self._evidence.first, axis=0) - by_bot.take(self._evidence.second, axis=0)

    def uncertainty(self, contrasts: Floats) -> Uncertainty:
        """Return the spread between seeds, plus a minimum that allows for one upset that has not been seen yet."""
        evidence = self._evidence
        information = self._expected * (1 - self._expected)
        repeats = np.bincount(evidence.schedule_of_seed, minlength=evidence.schedules.shape[0])
        weight, squared_weight, floor = np.zeros((3, len(contrasts)))
        influence = self.influence(contrasts)
        for batch in slices(len(contrasts), max(evidence.schedules.shape)):
            leverage = self.gaps_of(influence[batch]) ** 2
            by_schedule = np.asarray(evidence.schedules @ (information[:, None] * leverage))
            weight[batch] = repeats @ by_schedule
            squared_weight[batch] = repeats @ by_schedule**2
            floor[batch] = self._virtual_draws @ leverage
        if self._precision:
            floor += (
                self._precision * (influence**2).sum(axis=1) + (DOUBT * contrasts @ self._correction) ** 2
            )
        spread = over_seeds(self.squared_residuals(contrasts), weight, squared_weight)
        return Uncertainty(spread.variance + floor, spread.seeds)

    def squared_residuals(self, contrasts: Floats) -> Floats:
        """Return the plain sandwich variance of each contrast, with no correction and no minimum."""
        influence = self.influence(contrasts)
        squares: Floats = ((influence @ self._residual_products) * influence).sum(axis=1)
        return np.maximum(squares, 0)

    def _undo_stretch(self) -> None:
        """Pairing by results lets the lucky meet the lucky, which stretches the scale by a third or more.

        A normal prior, a little wider than the field, pulls it back. It pulls harder if the results vary more
        than the model expects, as when both seatings of a seed end alike.
        """
        evidence, bots = self._evidence, sum(map(len, self.groups.members))
        for _ in range(REFITS):
            expected = expit(self.strength[evidence.first] - self.strength[evidence.second])
            information = (evidence.won + evidence.lost) @ (expected * (1 - expected))
            design_effect = (self._residuals(expected) ** 2).sum() / 2 / information
            field_variance = (self.strength @ self.strength + EXTRA_SQUARES) / bots
            self._precision = float(SHRINKAGE * design_effect**EFFECT_POWER / field_variance)
            self.strength = self._maximise_likelihood(self.strength)

    def _maximise_likelihood(self, strength: Floats) -> Floats:
        evidence = self._evidence
        first, second, bots = evidence.first, evidence.second, evidence.bots
        won, lost = evidence.won + self._virtual_draws / 2, evidence.lost + self._virtual_draws / 2
        for _ in range(MAX_STEPS):
            gap = strength[first] - strength[second]
            surplus = won * expit(-gap) - lost * expit(gap)
            gradient = (
                sum_at(first, surplus, bots) - sum_at(second, surplus, bots) - self._precision * strength
            )
            step = np.linalg.solve(self._curvature(expit(gap)), gradient)
            # Limiting the gaps, not the strengths, lets a long chain of versions spread in a few steps.
            longest = np.abs(step[first] - step[second]).max(initial=0)
            strength = strength + step / max(1, longest)
            if longest < TOLERANCE:
                return strength
        raise ArithmeticError(f"the ratings did not settle in {MAX_STEPS} Newton steps")

    def _curvature(self, expected: Floats) -> Floats:
        """Return minus the Hessian. A term for each group's level makes it invertible, and affects no contrast."""
        evidence = self._evidence
        information = self.games * expected * (1 - expected)
        matrix = np.zeros((evidence.bots, evidence.bots))
        matrix[evidence.first, evidence.second] = matrix[evidence.second, evidence.first] = -information
        np.fill_diagonal(matrix, self._precision - matrix.sum(axis=1))
        matrix += self.groups.label[:, None] == self.groups.label
        return matrix

    @cached_property
    def _residual_products(self) -> Floats:
        """The sum of the matrix rrᵀ over the seeds, where r is a row of the residuals."""
        residuals = self._residuals(self._expected)
        products: Floats = (residuals.T @ residuals).toarray()
        return products

    def _residuals(self, expected: Floats) -> Sparse:
        """Return each bot's points less its expected points, with a row for each seed."""
        evidence = self._evidence
        pairs = len(evidence.first)
        cells = np.tile(np.arange(pairs), 2), np.concatenate([evidence.first, evidence.second])
        shares = np.concatenate([expected, 1 - expected])
        points = evidence.schedules @ csr_array((shares, cells), shape=(pairs, evidence.bots))
        residuals: Sparse = evidence.points - points[evidence.schedule_of_seed]
        return residuals
