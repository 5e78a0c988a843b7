"""The sequential test of two versions that play a pool of opponents on the same seeds and seats.

A pair's value is ½ plus half the difference between the versions' scores. A lead of d Elo means that the new version's
odds against each opponent are 10^(d/400) times the old one's. How far that moves the score depends on how even the
games with that opponent are, which is estimated as the test goes on.

For example, 30 Elo is 4.3 points of score against an equal, and 1.5 against a bot that is beaten nine times in ten.
"""

import math
from collections import Counter
from collections.abc import Hashable

from arena.stats.elo import expected_score
from arena.stats.pair_likelihood import Hypothesis, Lead, estimate_lead
from arena.stats.sequential import Design, Pair, SequentialTest, Stop

MAX_POINTS = 8
"""The half points at stake in a pair's four matches."""
ONE_SIDED_PAIRS = 20
"""The test stops if after this many pairs for each opponent, each has won all its games or lost them all."""
_FARTHEST_ELO = 2000
_BISECTIONS = 40


def pool_pair(start: Hashable, moves: Hashable, opponent: Hashable, new: int, old: int) -> Pair:
    """`new` and `old` are the versions' half points against the opponent, each from 0 to 4."""
    return Pair(start, moves, MAX_POINTS // 2 + new - old, opponent, new + old)


class PoolTest(SequentialTest):
    means = tuple(points / MAX_POINTS for points in range(MAX_POINTS + 1))

    def __init__(self, design: Design) -> None:
        self._pairs, self._points = Counter[Hashable](), Counter[Hashable]()
        """For each opponent, the pairs and the half points that both versions took from it."""
        super().__init__(design)

    def score_at(self, elo: float) -> float:
        if not self._pairs:
            return (0.5 + expected_score(elo)) / 2
        tilt, total = 2 * expected_score(elo) - 1, 0.0
        for opponent, pairs in self._pairs.items():
            # One made-up draw keeps the mean away from 0 and 1.
            mean = (self._points[opponent] + 1) / (MAX_POINTS * pairs + 2)
            spread = mean * (1 - mean)
            # The scores mean + h and mean - h have that ratio of odds if h = tilt * (spread + h²).
            total += pairs * 2 * tilt * spread / (1 + math.sqrt(1 - 4 * tilt**2 * spread))
        return 0.5 + total / self._pairs.total()

    def lead(self) -> Lead:
        elo, low, high = (
            None if each is None else self._elo_at(expected_score(each))
            for each in estimate_lead(self.counts, self.means)
        )
        return Lead(None if low is None or high is None else elo, low, high)

    def _elo_at(self, score: float) -> float | None:
        low, high = float(-_FARTHEST_ELO), float(_FARTHEST_ELO)
        if not self.score_at(low) < score < self.score_at(high):
            return None
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if self.score_at(middle) < score else (low, middle)
        return low

    def _count(self, pair: Pair) -> bool:
        if counted := super()._count(pair):
            self._pairs[pair.opponent] += 1
            self._points[pair.opponent] += pair.taken
            self._null, self._alternative = (
                Hypothesis(self.score_at(elo), self.means) for elo in self.design[:2]
            )
        return counted

    def _reason_to_stop(self) -> Stop | None:
        one_sided = self._pairs and all(
            pairs >= ONE_SIDED_PAIRS and self._points[opponent] in (0, MAX_POINTS * pairs)
            for opponent, pairs in self._pairs.items()
        )
        return "one-sided" if one_sided else super()._reason_to_stop()
