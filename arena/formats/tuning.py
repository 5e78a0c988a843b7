"""Tuning: pairs of candidates play as in a regression test, and then the result plays the start on fresh seeds."""

from collections import deque

from arena.formats.base import DONE, WAIT, FormatSetup, NoPairing, Outcome, Pairing
from arena.formats.comparison import Played
from arena.formats.search import Search
from arena.formats.sequential import pair_of
from arena.hashing import hash_number
from arena.stats.param_range import SearchTerms


class TuningFormat:
    """The setup's bots are in the order that `Search` takes."""

    def __init__(self, setup: FormatSetup, terms: SearchTerms) -> None:
        self.search = Search(terms, setup.bots)
        self.total = self.search.roles.matches_in_pair * terms.pairs
        self.engine_failed = False
        """No pair may be skipped, so a match without a result ends the tuning."""
        # The test's seeds are none that a larger budget would tune on.
        self._setup, self._test_setup = setup, setup._replace(seed=hash_number("test", setup.seed))
        self._pairs_issued = 0
        self._to_issue = deque[Pairing]()
        self._played: list[Played] = []

    def next(self) -> Pairing | NoPairing:
        if self.search.is_over or self.engine_failed:
            return DONE
        if not self._to_issue and self._pairs_issued < self._pairs_known():
            self._to_issue += self._pair(self._pairs_issued)
            self._pairs_issued += 1
        return self._to_issue.popleft() if self._to_issue else WAIT

    def record(self, pairing: Pairing, result: Outcome) -> None:
        self.engine_failed |= result.engine_failed
        self._played.append((pairing.bots, result))
        if len(self._played) == self.search.roles.matches_in_pair:
            if not (self.engine_failed or self.search.is_over):
                self.search.add(self._played)
            self._played = []

    def _pairs_known(self) -> int:
        search = self.search
        return search.pairs + len(search.waiting) if search.waiting else search.terms.pairs

    def _pair(self, number: int) -> list[Pairing]:
        search, params = self.search, self.search.params_in(number)
        if number < search.budget.trials:
            pairings = pair_of(self._setup, search.roles, number)
        else:
            pairings = pair_of(self._test_setup, search.test.roles, number - search.budget.trials)
        round, _ = search.place_of(number, len(self._setup.maps))
        return [pairing._replace(round=round, params=params) for pairing in pairings]
