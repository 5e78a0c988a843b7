"""Solo games: bots never meet, so two bots' scores on one seed stand for a win, a draw or a loss."""

import numpy as np
from scipy.sparse import csr_array

from arena.stats.arrays import Floats, Ints, stack_rows, sum_at, sum_by
from arena.stats.evidence import Evidence, Meetings
from arena.stats.intervals import Estimates, mean_estimates
from arena.stats.matches import Matches

# These say what a bot did on a seed. A comparison counts if its two bots' states add up to more than FRESH,
# which leaves out a comparison of two duplicates.
ABSENT, REPEATED, FRESH = 0, 1, 2


class SoloScores:
    """Each bot's score on each seed."""

    def __init__(self, matches: Matches, bots: int, seeds: int) -> None:
        self._matches = matches
        self._match_scores = matches.merit[:, 0].astype(np.float64)
        self._bots = bots
        cell = matches.bots[:, 0].astype(np.int64) * seeds + matches.seed
        played = np.bincount(cell, minlength=bots * seeds)
        with np.errstate(invalid="ignore"):
            self._scores = (sum_at(cell, self._match_scores, bots * seeds) / played).reshape(bots, seeds)
        state = np.full(bots * seeds, ABSENT, np.int8)
        state[cell] = REPEATED
        state[cell[matches.copies > 0]] = FRESH
        self._state = state.reshape(bots, seeds)

    def means(self) -> Estimates:
        """Return each bot's mean score over all its matches."""
        matches = self._matches.distinct()
        key, (totals, counts) = sum_by(
            matches.seed * self._bots + matches.bots[:, 0],
            matches.merit[:, 0].astype(np.float64) * matches.copies,
            matches.copies.astype(np.float64),
        )
        return mean_estimates(key % self._bots, totals, counts, self._bots)

    def outcomes(self) -> Ints:
        """Count each bot's losses, draws and wins against the best other score on the same seed."""
        bot, seed = self._matches.bots[:, 0].astype(np.int64), self._matches.seed
        scores = np.nan_to_num(self._scores, nan=-np.inf)
        runner_up, best = np.sort(np.vstack([scores, np.full(scores.shape[1], -np.inf)]), axis=0)[-2:]
        rival = np.where(scores[bot, seed] == best[seed], runner_up[seed], best[seed])
        outcome = np.where(np.isinf(rival), 1, np.sign(self._match_scores - rival) + 1)
        return np.bincount(bot * 3 + outcome.astype(np.int64), minlength=self._bots * 3).reshape(-1, 3)

    def compare(self) -> tuple[Evidence, Meetings]:
        played, counted, points = self._count_comparisons()
        first, second = np.nonzero(played.any(axis=2))
        histogram = counted[first, second]
        meetings = Meetings(
            first,
            second,
            played[first, second],
            single=np.zeros(len(first), bool),  # A comparison counts as a pair of games.
            pair=np.repeat(np.arange(len(first)), 3),
            mean=np.tile([0, 0.5, 1], len(first)),
            seeds=histogram.ravel().astype(np.float64),
        )

        first, second = np.nonzero(counted.any(axis=2))
        losses, draws, wins = counted[first, second].T
        line_ups, schedule_of_seed = np.unique(self._state.T, axis=0, return_inverse=True)
        compared = (state[first] + state[second] > FRESH for state in line_ups)
        schedules = stack_rows([csr_array(pairs[None].astype(np.float64)) for pairs in compared])
        evidence = Evidence(
            first,
            second,
            wins + draws / 2,
            losses + draws / 2,
            csr_array(points.T),
            schedules,
            schedule_of_seed.ravel(),
        )
        return evidence, meetings

    def _count_comparisons(self) -> tuple[Ints, Ints, Floats]:
        """Count each pair's losses, draws and wins with and without duplicates, and each bot's points by seed."""
        played = np.zeros((self._bots, self._bots, 3), np.int64)
        counted = np.zeros_like(played)
        points = np.zeros(self._scores.shape)
        for bot, own in enumerate(self._scores):
            later = slice(bot + 1, None)
            others = self._scores[later]
            counts = self._state[bot] + self._state[later] > FRESH
            # An absent bot's NaN is neither below, equal to nor above any score.
            for outcome, happened in enumerate((own < others, own == others, own > others)):
                played[bot, later, outcome] = np.count_nonzero(happened, axis=1)
                happened &= counts
                counted[bot, later, outcome] = np.count_nonzero(happened, axis=1)
                points[bot] += np.count_nonzero(happened, axis=0) * (outcome / 2)
                points[later] += happened * (1 - outcome / 2)
        return played, counted, points
