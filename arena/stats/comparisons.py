"""Matches of two or more seats, broken into comparisons of two bots and summed by seed."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from arena.stats.arrays import Floats, Ints, Sparse, number, number_rows, stack_rows, sum_at, sum_by
from arena.stats.evidence import Evidence, Meetings
from arena.stats.matches import Matches, batches


def compare(tables: Sequence[Matches], bots: int) -> tuple[Evidence, Meetings]:
    """Compare each two seats that hold different bots. A comparison has the weight 1/(seats − 1)."""
    met = np.zeros((bots, bots), bool)
    for matches in tables:
        for bot in matches.bots.T:
            met[bot[:, None], matches.bots] = True
    sums = _PairSums(*np.nonzero(np.triu(met, 1)), bots=bots)
    for batch, seeds in batches(tables):
        sums.add(batch, seeds)
    return sums.evidence(), sums.meetings()


class _PairSums:
    """Running totals for the pairs of bots that met. Each call of `add` must bring all matches of its seeds."""

    def __init__(self, first: Ints, second: Ints, *, bots: int) -> None:
        self._first, self._second = first, second
        self._bots, self._pairs = bots, len(first)
        self._pair_number = np.zeros((bots, bots), np.int32)
        self._pair_number[first, second] = np.arange(self._pairs)
        self._outcomes = np.zeros(self._pairs * 3)
        self._won, self._lost = np.zeros((2, self._pairs))
        self._single = np.ones(self._pairs, bool)
        self._points: list[Sparse] = []
        self._schedules: list[Sparse] = []
        self._histograms: list[tuple[Ints, Floats, Floats]] = []

    def add(self, batch: Sequence[Matches], seeds: int) -> None:
        keys, *columns = map(np.concatenate, zip(*map(self._cells, batch), strict=True))
        keys, (games, points, won, lost) = sum_by(keys, *columns)
        seed, pair = np.divmod(keys, self._pairs)
        self._won += sum_at(pair, won, self._pairs)
        self._lost += sum_at(pair, lost, self._pairs)
        self._single[pair[games > 1]] = False
        self._histograms.append(_histogram(pair, points / games, np.ones(len(pair))))
        self._schedules.append(_sparse(won + lost, seed, pair, (seeds, self._pairs)))
        self._points.append(
            _sparse(won, seed, self._first[pair], (seeds, self._bots))
            + _sparse(lost, seed, self._second[pair], (seeds, self._bots))
        )

    def evidence(self) -> Evidence:
        schedules, schedule_of_seed = _share_schedules(stack_rows(self._schedules))
        points = stack_rows(self._points)
        return Evidence(self._first, self._second, self._won, self._lost, points, schedules, schedule_of_seed)

    def meetings(self) -> Meetings:
        pair, mean, seeds = _histogram(*map(np.concatenate, zip(*self._histograms, strict=True)))
        outcomes = self._outcomes.reshape(-1, 3).astype(np.int64)
        return Meetings(self._first, self._second, outcomes, self._single, pair, mean, seeds)

    def _cells(self, matches: Matches) -> tuple[Ints, Floats, Floats, Floats, Floats]:
        """For each seed and pair, return a key, the games, the first bot's points and both bots' weighted points."""
        left, right = np.triu_indices(matches.seats, 1)
        one, other = matches.bots.T[left], matches.bots.T[right]
        ahead = np.sign(matches.merit.T[left] - matches.merit.T[right]).astype(np.int8)
        rivals = one != other
        half_points = (np.where(one < other, ahead, -ahead) + 1)[rivals]
        pair = self._pair_number[np.minimum(one, other)[rivals], np.maximum(one, other)[rivals]]
        seed, copies = (np.broadcast_to(row, rivals.shape)[rivals] for row in (matches.seed, matches.copies))

        self._outcomes += sum_at(pair * 3 + half_points, copies, len(self._outcomes))
        keys, (games, points) = sum_by(seed * self._pairs + pair, np.ones(len(pair)), half_points / 2)
        others = matches.seats - 1
        return keys, games, points, points / others, (games - points) / others


def _sparse(values: Floats, rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    return csr_array((values, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def _histogram(pair: Ints, mean: Floats, seeds: Floats) -> tuple[Ints, Floats, Floats]:
    means, mean_number = np.unique(mean, return_inverse=True)
    keys, (seeds,) = sum_by(pair * len(means) + mean_number, seeds)
    return keys // len(means), means[keys % len(means)], seeds


def _share_schedules(by_seed: Sparse) -> tuple[Sparse, Ints]:
    """Let seeds that hold the same single pair share a schedule, so that many single games are cheap to rate."""
    seeds = by_seed.shape[0]
    lone = np.flatnonzero(np.diff(by_seed.indptr) == 1)
    cell = by_seed.indptr[lone]
    label = np.arange(seeds)
    label[lone] = seeds + number_rows([by_seed.indices[cell], number(by_seed.data[cell])])
    _, example, schedule_of_seed = np.unique(label, return_index=True, return_inverse=True)
    return by_seed[example], schedule_of_seed
