"""Adaptive pairing: bots of similar rating meet, since their results tell the most.

A round's tables depend only on the results of earlier rounds, and not on which run played those. So a run
resumes exactly, and a newcomer goes through the same rounds and seeds as all the others did.

After two random rounds, round r sorts the bots by rating plus noise with a standard deviation of 52 + 260/√r Elo, and
pairs neighbours. A bot makes up for lapsed pairings only if under a third of its own remain. The opponents of an odd
bot out play extra.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import NormalDist

from arena.formats.base import FormatSetup, Pairing
from arena.formats.in_rounds import InRounds, Meeting, Rounds
from arena.formats.ratings import Ratings

_RANDOM_ROUNDS = 2


class Adaptive(InRounds):
    def __init__(self, setup: FormatSetup) -> None:
        super().__init__(setup)
        self._ratings = Ratings(self.bots)
        self._stored = defaultdict[int, list[Meeting]](list)
        """The stored meetings between present versions, for each round that is still to come."""
        self._lapsed = defaultdict[int, list[str]](list)
        """For each round, the bots that played it against a version that has since left."""
        self._counted, self._lapsed_so_far = Counter[str](), Counter[str]()
        """Each bot's meetings up to this round, that count and that no longer do."""
        self._credit = Counter[str]()
        """Each bot's meetings of both kinds, also in later rounds. This only serves to foresee the total."""
        self._fewest = max(setup.rounds // 3, 1)

    def recall(self, stored: Iterable[Pairing], lapsed: Iterable[tuple[int, str]]) -> None:
        """Hear of the matches that count already, and of each round and bot whose meeting no longer does."""
        for meeting in sorted({self.meeting(each.round, set(each.bots), each.map) for each in stored}):
            self._stored[meeting.round].append(meeting)
            self._credit.update(meeting.bots)
        for round, bot in lapsed:
            self._lapsed[round].append(bot)
            self._credit[bot] += 1

    def rounds(self) -> Rounds:
        for round in sorted({*range(self.setup.rounds + self._fewest), *self._stored}):
            stored = self._stored.pop(round, [])
            self._counted.update(bot for meeting in stored for bot in meeting.bots)
            self._lapsed_so_far.update(self._lapsed[round])
            due = {bot for bot in self.bots if self._is_due(bot, round)}
            tables, left_over, their_table = self._tables(round) if due else ([], [], [])
            yield from self._play(round, [table for table in tables if due.intersection(table)], stored)
            # The left-over bots wait, so that a run that is killed cannot take their table for another's own.
            if due.intersection(left_over):
                yield from self._play(round, [their_table], [])

    def _is_due(self, bot: str, round: int) -> bool:
        """A lapsed meeting is not made up for, or each new version would cost its old opponents' rounds too.

        Only a bot that is left with too few meetings plays more, in some further rounds.
        """
        further = round - self.setup.rounds
        if further < 0:
            return self._counted[bot] + self._lapsed_so_far[bot] <= round
        return further < self._fewest and self._counted[bot] <= further

    def _play(self, round: int, tables: Sequence[list[str]], stored: list[Meeting]) -> Rounds:
        for table in tables:
            self._counted.update(table)
            self._credit.update(table)
        results = yield stored + [self.meeting(round, table) for table in tables]
        for played in results.values():
            self._ratings.add(played)

    def _tables(self, round: int) -> tuple[Sequence[list[str]], list[str], list[str]]:
        """Return tables of neighbours, the bots that are left over, and a table for those and their neighbours."""
        seats = self.seats(round)
        is_rated = round >= _RANDOM_ROUNDS and 1 < seats < len(self.bots)
        strengths = self._ratings.strengths() if is_rated else dict.fromkeys(self.bots, 0.0)
        # The noise keeps the field connected, and lets a bot escape from a rating that luck has given it.
        noise = NormalDist(sigma=0.3 + 1.5 / math.sqrt(round + 1))

        def noisy_strength(bot: str) -> float:
            return strengths[bot] + noise.inv_cdf((self.setup.lot(round, bot=bot) % 2**52 + 0.5) / 2**52)

        order = sorted(self.bots, key=noisy_strength)
        full, extra = divmod(len(order), seats)
        cut = seats * (self.setup.lot(round) % (full + 1))
        seated = order[:cut] + order[cut + extra :]
        tables = [seated[start : start + seats] for start in range(0, len(seated), seats)]
        return tables, order[cut : cut + extra], order[: cut + seats][-seats:]

    def matches_to_come(self) -> int:
        missing = [max(self.setup.rounds - self._credit[bot], 0) for bot in self.bots]
        meetings = min(sum(missing), max(missing, default=0) * math.ceil(len(self.bots) / self.seats(0)))
        stored = sum(len(self.pairings(meeting)) for each in self._stored.values() for meeting in each)
        return stored + meetings * len(self.pairings(self.meeting(0, self.bots[: self.seats(0)])))
