"""Scores over any grouping of the seats that were played, with the leaderboard's intervals."""

from collections.abc import Sequence

import numpy as np

from arena.stats.arrays import Ints, number, sum_by
from arena.stats.intervals import Estimates, ShareSums, mean_estimates
from arena.stats.matches import Results, join_log, originals
from arena.stats.shares import seat_points


class PlayedSeats:
    """Every seat of every match, in order. Each of the `logs` holds the matches of one seat count."""

    def __init__(self, logs: Sequence[Sequence[Results]]) -> None:
        self._solo = logs[0][0].bots.shape[1] == 1
        parts, first = [], 0
        for table in map(join_log, logs):
            bots, seats, original = table.bots, table.bots.shape[1], originals(table)[:, None]
            scores = (table.merit, 1.0) if self._solo else seat_points(bots, table.merit)
            match = first + np.arange(len(bots))[:, None] * seats
            original_seat = first + original * seats + np.arange(seats)
            columns = np.broadcast_arrays(bots, match, original_seat, table.seeds[original], *scores)
            parts.append([column.ravel() for column in columns])
            first += bots.size
        seated, self._match, self._original, seeds, self._points, self._stake = (
            np.concatenate(column) for column in zip(*parts, strict=True)
        )
        self._seed = number(seeds)
        """A duplicate has its original's seed, as in the leaderboard."""
        self.seats_by_bot = np.split(np.argsort(seated, kind="stable"), np.bincount(seated).cumsum()[:-1])

    def matches(self, group: Ints, groups: int) -> Ints:
        """Count the matches that have a seat in each group."""
        return np.bincount(sum_by(self._match * groups + group)[0] % groups, minlength=groups)

    def scores(self, group: Ints, groups: int) -> Estimates:
        """Return each group's share of the points, or its mean score in a solo game."""
        if self._solo:
            keys, (totals, counts) = sum_by(self._seed * groups + group, self._points, self._stake)
            return mean_estimates(keys % groups, totals, counts, groups)
        # Duplicates are merged within each group, since a measured value may put them in different ones.
        _, kept, copies = np.unique(self._original * groups + group, return_index=True, return_counts=True)
        sums = ShareSums(groups)
        sums.add(self._seed[kept], group[kept], self._points[kept], self._stake[kept], copies)
        return sums.estimates()
