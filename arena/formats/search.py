"""Turns a tuning's matches into params, and into their test. The format and the reader of a store both use it."""

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple, Self

from arena.formats.comparison import FEWEST_PAIRS, RECENT_PAIRS, Comparison, Played, Roles, score_pair
from arena.stats.param_range import Params, SearchTerms
from arena.stats.sequential import WIDTHS, Design
from arena.stats.spsa import Spsa, Trial, Values

ROLES = ("plus", "minus", "tuned", "start")
"""The tuned bot plays as the two candidates of each trial, and then as the result and the start."""
_TEST_SHARE, _MOST_TEST_PAIRS = 0.2, 2000
_FEWEST_TRIALS_A_PARAM = 16


class Budget(NamedTuple):
    """The pairs for tuning and for the final test. Neither shrinks when the budget grows."""

    trials: int
    test_pairs: int

    @classmethod
    def of(cls, pairs: int) -> Self:
        test_pairs = min(max(int(pairs * _TEST_SHARE), FEWEST_PAIRS), _MOST_TEST_PAIRS)
        return cls(pairs - test_pairs, test_pairs)


def fewest_pairs(params: int) -> int:
    trials = _FEWEST_TRIALS_A_PARAM * params
    return max(trials + FEWEST_PAIRS, math.ceil(trials / (1 - _TEST_SHARE)))


class Search:
    """`bots` are the four `ROLES`, the opponents and any filler. Pairs must be added in their order."""

    def __init__(self, terms: SearchTerms, bots: Sequence[str]) -> None:
        self.terms, self.budget = terms, Budget.of(terms.pairs)
        plus, minus, tuned, start, *others = bots
        self.roles = Roles.of([plus, minus, *others], terms.opponents)
        self.spsa = Spsa(
            list(terms.ranges.values()),
            list(terms.start.values()),
            trials=self.budget.trials,
            batch=terms.batch,
            seed=terms.seed,
        )
        # A trial is drawn when the one a batch before it has ended, and never when a worker happens to be free.
        self.waiting = deque[Trial](self.spsa.ask() for _ in range(min(terms.batch, self.budget.trials)))
        # The test has no bounds, since a stop at one would bias its Elo.
        design = Design(0, WIDTHS["default"], -math.inf, math.inf, self.budget.test_pairs)
        self.test = Comparison(Roles.of([tuned, start, *others], terms.opponents), design)
        self._trials_with_faults = 0
        """The length of the present run of trials that faults decided on both sides."""

    @property
    def pairs(self) -> int:
        return self.spsa.finished + self.test.sprt.pairs

    @property
    def broke_down(self) -> bool:
        return self._trials_with_faults >= min(RECENT_PAIRS, self.budget.trials)

    @property
    def is_over(self) -> bool:
        if self.broke_down or self.test.stop:
            return True
        return not self.waiting and self.best() == self.terms.start

    def best(self) -> Params:
        return self._named(self.spsa.best())

    def params_in(self, pair: int) -> dict[str, Params]:
        """The params of the two bots that an unfinished pair compares."""
        if pair >= self.budget.trials:
            return {self.test.roles.new: self.best(), self.test.roles.old: self.terms.start}
        trial = self.waiting[pair - self.spsa.finished]
        return {self.roles.new: self._named(trial.first), self.roles.old: self._named(trial.second)}

    def place_of(self, pair: int, maps: int) -> tuple[int, int]:
        """A pair's round and map. The test begins in a round of its own."""
        if pair < self.budget.trials:
            return divmod(pair, maps)
        round, map = divmod(pair - self.budget.trials, maps)
        return math.ceil(self.budget.trials / maps) + round, map

    def add(self, matches: Sequence[Played]) -> None:
        if not self.waiting:
            self.test.add(matches)
            return
        pair = score_pair(matches, self.roles)
        self._trials_with_faults = 0 if pair.is_evidence else self._trials_with_faults + 1
        lead: float = pair.new.points - pair.old.points
        if excess_faults := sum(pair.new.faults) - sum(pair.old.faults):
            lead = -excess_faults * math.inf
        elif not pair.is_evidence:
            lead = 0
        elif scores := {bots[0]: result.scores[0] for bots, result in matches if len(bots) == 1}:
            lead = scores[self.roles.new] - scores[self.roles.old]
        self.spsa.tell(self.waiting.popleft(), lead)
        if self.spsa.finished + len(self.waiting) < self.budget.trials:
            self.waiting.append(self.spsa.ask())

    def _named(self, values: Values) -> Params:
        return dict(zip(self.terms.ranges, values, strict=True))
