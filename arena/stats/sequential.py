"""The generalised sequential probability ratio test (Li, Liu and Ying, 2014) on seat-swapped pairs of matches."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple, TypeAlias

from arena.stats.elo import expected_score
from arena.stats.pair_likelihood import MEANS, Hypothesis

ALPHA = BETA = 0.05
WIDTHS = {"quick": (50, 1_000), "default": (30, 2_500), "fine": (10, 22_500)}
"""The Elo between the two hypotheses, and the number of pairs after which the test gives up."""
MAX_REPEATS = 20
"""The test stops after this many consecutive pairs that add no evidence."""
_LARGEST_EXPONENT = 700
_NORMAL = {
    deviation: math.exp(-(deviation**2) / 2) for deviation in (step * 6 / 59 - 3 for step in range(60))
}

Stop: TypeAlias = Literal["upper bound", "lower bound", "max pairs", "repeats"]


class Pair(NamedTuple):
    start: Hashable
    """This value is equal for pairs with the same starting position, chance and seats."""
    moves: Hashable
    points: int
    """The new version's half points from both matches, 0 to 4."""


class Design(NamedTuple):
    elo0: float
    elo1: float
    lower: float
    """This and `upper` are the log-likelihood ratios that end the test."""
    upper: float
    max_pairs: int


def design(mode: str, width: str, *, baselines: int = 1, max_pairs: int | None = None) -> Design:
    """Set the hypotheses and bounds. Any one baseline can fail a version, so they share the risk of a false FAIL."""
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
    """The test takes pairs in the order of the schedule, and ignores all that come after it has stopped."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.counts = [0] * 5
        """The number of pairs with each number of half points, without the repeats that add no evidence."""
        self.path: list[float] = []
        """The log-likelihood ratio after each pair."""
        self.stop: Stop | None = None
        self._null, self._alternative = (Hypothesis(expected_score(elo)) for elo in design[:2])
        self._starts: dict[Hashable, _Start] = {}
        self._consecutive_repeats = 0

    @property
    def pairs(self) -> int:
        return len(self.path)

    @property
    def llr(self) -> float:
        return self.path[-1] if self.path else 0.0

    def extend(self, pairs: Sequence[Pair]) -> None:
        for pair in pairs:
            if self.stop:
                return
            self._consecutive_repeats = 0 if self._count(pair) else self._consecutive_repeats + 1
            self.path.append(
                self._alternative.log_likelihood(self.counts) - self._null.log_likelihood(self.counts)
            )
            self.stop = self._reason_to_stop()

    def _count(self, pair: Pair) -> bool:
        """Count a start once while it is always played the same way, and else count all its pairs.

        Dropping repeats one by one would hide a recurring crash of a bot that plays at random.
        """
        if (start := self._starts.get(pair.start)) is None:
            self._starts[pair.start] = _Start(pair)
        elif not start.varied:
            if pair == start.first:
                start.repeats += 1
                return False
            start.varied = True
            self.counts[start.first.points] += start.repeats
        self.counts[pair.points] += 1
        return True

    def _reason_to_stop(self) -> Stop | None:
        if self.llr >= self.design.upper:
            return "upper bound"
        if self.llr <= self.design.lower:
            return "lower bound"
        if self._consecutive_repeats >= MAX_REPEATS:
            return "repeats"
        return "max pairs" if self.pairs >= self.design.max_pairs else None

    def expected_pairs_left(self) -> float:
        """Forecast roughly: take the mean time for a Brownian motion to reach a bound, over the plausible drifts."""
        if self.stop:
            return 0
        plan, cells = self.design, list(zip(self.counts, MEANS, strict=True))
        low, high = expected_score(plan.elo0), expected_score(plan.elo1)
        # Two made-up pairs, with the variance of independent games, steady the first estimates.
        middle, total = (low + high) / 2, sum(self.counts) + 2
        mean = (sum(count * value for count, value in cells) + 2 * middle) / total
        variance = (sum(count * (value - mean) ** 2 for count, value in cells) + 2 * 0.125) / total
        gain = (high - low) / variance
        span, above_lower = plan.upper - plan.lower, self.llr - plan.lower

        def time_to_bound(deviation: float) -> float:
            drift = gain * (mean + deviation * math.sqrt(variance / total) - middle)
            drift = 1e-6 if abs(drift) < 1e-6 else drift
            tilt = min(max(-2 * drift / (gain * (high - low)), -50), 50, _LARGEST_EXPONENT / span)
            passes = math.expm1(tilt * above_lower) / math.expm1(tilt * span)
            return (passes * span - above_lower) / drift

        diffusion = fmean(map(time_to_bound, _NORMAL), _NORMAL.values())
        # However clear the results, a pair moves the ratio by about this much at most.
        fastest = min(above_lower, span - above_lower) / math.log(high / low)
        return min(max(diffusion, fastest), plan.max_pairs - self.pairs)
