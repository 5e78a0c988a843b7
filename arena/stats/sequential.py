"""The generalised sequential probability ratio test (Li, Liu and Ying, 2014) on seat-swapped pairs of matches."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from arena.stats.head_to_head import expected_score, log_likelihood

ALPHA = BETA = 0.05
WIDTHS = {"quick": (50, 1_000), "default": (30, 2_500), "fine": (10, 22_500)}
"""The Elo between the two hypotheses, and the number of pairs after which the test gives up."""
MAX_REPEATS = 20
"""After this many pairs running that add nothing, no more evidence is to be had."""

Stop: TypeAlias = Literal["upper bound", "lower bound", "max pairs", "repeats"]


class Pair(NamedTuple):
    start: Hashable
    """Equal for pairs with the same starting position, chance and seats."""
    moves: Hashable
    points: int
    """The new version's half points from both matches, 0 to 4."""


class Design(NamedTuple):
    elo0: float
    elo1: float
    lower: float
    """With `upper`, the log-likelihood ratios that end the test."""
    upper: float
    max_pairs: int


def design(mode: str, width: str, *, baselines: int = 1, max_pairs: int | None = None) -> Design:
    """Any one baseline can fail a version, so they share the risk of a false FAIL."""
    span, cap = WIDTHS[width]
    elo0, beta = (0 if mode == "improvement" else -span), BETA / baselines
    return Design(
        elo0, elo0 + span, math.log(beta / (1 - ALPHA)), math.log((1 - beta) / ALPHA), max_pairs or cap
    )


@dataclass(slots=True)
class _Start:
    first: Pair
    repeats: int = 0
    varied: bool = False


class SequentialTest:
    """Takes pairs in the order of the schedule, and ignores all that come after its stop."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.counts = [0] * 5
        """Pairs by their points, without the repeats that add nothing."""
        self.path: list[float] = []
        """The log-likelihood ratio after each pair."""
        self.stop: Stop | None = None
        self._starts: dict[Hashable, _Start] = {}
        self._repeats_running = 0

    @property
    def pairs(self) -> int:
        return len(self.path)

    @property
    def llr(self) -> float:
        return self.path[-1] if self.path else 0.0

    def extend(self, pairs: Sequence[Pair]) -> None:
        """The same as one pair at a time, but far quicker."""
        if self.stop or not pairs:
            return
        rows, counts = [], list(self.counts)
        for pair in pairs:
            self._count(pair, counts)
            rows.append(counts.copy())
        null, alternative = (log_likelihood(rows, expected_score(elo)) for elo in self.design[:2])
        for row, llr in zip(rows, (alternative - null).tolist(), strict=True):
            self._repeats_running = self._repeats_running + 1 if row == self.counts else 0
            self.counts = row
            self.path.append(llr)
            if stop := self._reason_to_stop():
                self.stop = stop
                return

    def _count(self, pair: Pair, counts: list[int]) -> None:
        """A start counts once while it is always played alike. Once it is not, all of its pairs count.

        Dropping repeats one by one would hide a recurring crash of a bot that plays at random.
        """
        if (start := self._starts.get(pair.start)) is None:
            self._starts[pair.start] = _Start(pair)
        elif not start.varied:
            if pair == start.first:
                start.repeats += 1
                return
            start.varied = True
            counts[start.first.points] += start.repeats
        counts[pair.points] += 1

    def _reason_to_stop(self) -> Stop | None:
        if self.llr >= self.design.upper:
            return "upper bound"
        if self.llr <= self.design.lower:
            return "lower bound"
        if self._repeats_running >= MAX_REPEATS:
            return "repeats"
        return "max pairs" if self.pairs >= self.design.max_pairs else None

    def expected_pairs_left(self) -> float:
        """A rough forecast: the mean time for a Brownian motion to reach a bound, over the plausible drifts."""
        if self.stop:
            return 0
        plan, counts, values = self.design, np.array(self.counts), np.linspace(0, 1, 5)
        low, high = expected_score(plan.elo0), expected_score(plan.elo1)
        middle, total = (low + high) / 2, counts.sum()
        # Two made-up pairs, with the variance of independent games, steady the first estimates.
        mean = (counts @ values + 2 * middle) / (total + 2)
        variance = (counts @ (values - mean) ** 2 + 2 * 0.125) / (total + 2)
        deviations = np.linspace(-3, 3, 60)
        gain = (high - low) / variance
        drifts = gain * (mean + deviations * math.sqrt(variance / (total + 2)) - middle)
        drifts[abs(drifts) < 1e-6] = 1e-6
        tilts = np.clip(-2 * drifts / (gain * (high - low)), -50, 50)
        span, above_lower = plan.upper - plan.lower, self.llr - plan.lower
        passes = np.expm1(tilts * above_lower) / np.expm1(tilts * span)
        diffusion = np.average((passes * span - above_lower) / drifts, weights=np.exp(-(deviations**2) / 2))
        # However clear the results, a pair moves the ratio by about this much at most.
        fastest = min(above_lower, span - above_lower) / math.log(high / low)
        return float(min(max(diffusion, fastest), plan.max_pairs - self.pairs))
