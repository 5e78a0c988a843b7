"""The generalised sequential probability ratio test (Li, Liu and Ying, 2014) on seat-swapped pairs of matches."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple, TypeAlias

from arena.stats.elo import expected_score
from arena.stats.pair_likelihood import MEANS, Hypothesis, Lead, estimate_lead

ALPHA = BETA = 0.05
WIDTHS = {"quick": 50, "default": 30, "fine": 10}
"""The Elo between the two hypotheses."""
_USUAL_MAX_PAIRS, _LOWEST_MAX_PAIRS = 2_500, 1_000
MAX_REPEATS = 20
"""The test stops after this many consecutive pairs that add no evidence."""
_LARGEST_EXPONENT = 700
_NORMAL = {
    deviation: math.exp(-(deviation**2) / 2) for deviation in (step * 6 / 59 - 3 for step in range(60))
}

Stop: TypeAlias = Literal["upper bound", "lower bound", "max pairs", "repeats", "one-sided"]


class Pair(NamedTuple):
    start: Hashable
    """This value is equal for pairs with the same starting position, chance and seats."""
    moves: Hashable
    points: int
    """The index of its value in the test's `means`. Head to head, that is the new version's half points, 0 to 4."""
    opponent: Hashable = None
    taken: int = 0
    """The half points that both versions together took from the opponent, if they played one."""


class Design(NamedTuple):
    elo0: float
    elo1: float
    lower: float
    """This and `upper` are the log-likelihood ratios that end the test."""
    upper: float
    max_pairs: int


def default_bounds(mode: str, width: str) -> tuple[int, int]:
    return (0, WIDTHS[width]) if mode == "improvement" else (-WIDTHS[width], 0)


def design(
    elo0: float,
    elo1: float,
    *,
    alpha: float = ALPHA,
    beta: float = BETA,
    baselines: int = 1,
    pool: bool = False,
    max_pairs: int | None = None,
) -> Design:
    """Set the bounds. Any one baseline can fail a version, so they share the risk of a false FAIL."""
    # A test's length grows with the product of its bounds, and with the inverse square of its width.
    # A difference between two results against a pool varies twice as much as one result.
    caution = math.prod(_llr_bounds(alpha, beta)) / math.prod(_llr_bounds(ALPHA, BETA))
    pairs = _USUAL_MAX_PAIRS * caution * (WIDTHS["default"] / (elo1 - elo0)) ** 2
    usual = max(100 * round(pairs / 100), _LOWEST_MAX_PAIRS) * (2 if pool else 1)
    return Design(elo0, elo1, *_llr_bounds(alpha, beta / baselines), max_pairs or usual)


def _llr_bounds(alpha: float, beta: float) -> tuple[float, float]:
    return math.log(beta / (1 - alpha)), math.log((1 - beta) / alpha)


@dataclass(slots=True)
class _Start:
    first: Pair
    repeats: int = 0
    varied: bool = False


class SequentialTest:
    """The test takes pairs in the order of the schedule, and ignores all that come after it has stopped."""

    means: Sequence[float] = MEANS
    """The values that a pair can have."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.counts = [0] * len(self.means)
        """The number of pairs with each number of half points, without the repeats that add no evidence."""
        self.path: list[float] = []
        """The log-likelihood ratio after each pair."""
        self.stop: Stop | None = None
        self._null, self._alternative = (Hypothesis(self.score_at(elo), self.means) for elo in design[:2])
        self._starts: dict[Hashable, _Start] = {}
        self._consecutive_repeats = 0

    @property
    def pairs(self) -> int:
        return len(self.path)

    @property
    def llr(self) -> float:
        return self.path[-1] if self.path else 0.0

    @property
    def score(self) -> float:
        """The mean value of the pairs."""
        return fmean(self.means, self.counts) if any(self.counts) else 0.5

    def score_at(self, elo: float) -> float:
        """The mean value that a lead would give."""
        return expected_score(elo)

    def lead(self) -> Lead:
        return estimate_lead(self.counts)

    def skip(self) -> None:
        """Pass over a pair that is no evidence. It still counts towards `max_pairs`."""
        self.path.append(self.llr)
        self.stop = self._reason_to_stop()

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
        plan, cells = self.design, list(zip(self.counts, self.means, strict=True))
        low, high = self.score_at(plan.elo0), self.score_at(plan.elo1)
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
