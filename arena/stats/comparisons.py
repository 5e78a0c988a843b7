"""Matches of two or more seats, broken into comparisons of two bots and summed by seed."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import csr_array

from arena.stats.arrays import Floats, Ints, number, number_rows, sum_at, sum_by
from arena.stats.evidence import Evidence, Meetings
from arena.stats.intervals import Estimates, share_estimates
from arena.stats.matches import Matches

BATCH_COMPARISONS = 250_000
"""Bounds the memory in use: a match of ten seats makes 45 comparisons."""


def compare(tables: Sequence[Matches], bots: int, seeds: int) -> tuple[Evidence, Meetings]:
    """Each two seats of different bots make a comparison, of weight 1/(seats − 1)."""
    first, second = _pairs_that_met(tables, bots)
    pairs = len(first)
    pair_number = np.zeros((bots, bots), np.int32)
    pair_number[first, second] = np.arange(pairs)

    outcomes, won, lost = np.zeros(pairs * 3), np.zeros(pairs), np.zeros(pairs)
    keys: list[Ints] = []
    sums: list[list[Floats]] = []
    for matches in tables:
        weight = 1 / (matches.seats - 1)
        for match, lower, higher, outcome in _comparisons(matches):
            pair, result = pair_number[lower, higher].astype(np.int64), outcome / 2
            outcomes += sum_at(pair * 3 + outcome, matches.copies[match], pairs * 3)
            won += weight * sum_at(pair, result, pairs)
            lost += weight * sum_at(pair, 1 - result, pairs)
            key, (games, points) = sum_by(matches.seed[match] * pairs + pair, np.ones(len(pair)), result)
            keys.append(key)
            sums.append([games, points, games * weight])
    key, (games, points, weights) = sum_by(
        np.concatenate(keys), *map(np.concatenate, zip(*sums, strict=True))
    )
    del keys, sums
    seed, pair = np.divmod(key, max(pairs, 1))

    schedules, schedule_of_seed = _schedules(seed, pair, weights, seeds, pairs)
    evidence = Evidence(
        first, second, won, lost, _points_by_seed(tables, bots, seeds), schedules, schedule_of_seed
    )
    mean = points / games
    _, example, times = np.unique(number(mean) * pairs + pair, return_index=True, return_counts=True)
    meetings = Meetings(
        first,
        second,
        outcomes.reshape(pairs, 3).astype(np.int64),
        single=sum_at(pair, games > 1, pairs) == 0,
        pair=pair[example],
        mean=mean[example],
        seeds=times.astype(np.float64),
    )
    return evidence, meetings


def bot_outcomes(tables: Sequence[Matches], bots: int) -> Ints:
    """Bots × 3: matches lost, drawn and won. A bot's best seat is held against the best of its rivals."""
    counts = np.zeros(bots * 3)
    for matches in tables:
        for seat, bot in enumerate(matches.bots.T):
            own = matches.bots == bot[:, None]
            best = matches.merit.max(axis=1, where=own, initial=-np.inf)
            rival = matches.merit.max(axis=1, where=~own, initial=-np.inf)
            outcome = np.where(own.all(axis=1), 1, np.sign(best - rival) + 1).astype(np.int64)
            counts += sum_at(bot * 3 + outcome, matches.copies * (own.argmax(axis=1) == seat), bots * 3)
    return counts.reshape(bots, 3).astype(np.int64)


def bot_shares(tables: Sequence[Matches], bots: int) -> Estimates:
    """Each bot's share of its pairwise points, over all matches played."""
    keys, points, stakes, games = [], [], [], np.zeros(bots)
    for matches, bot, seat_points, stake in _seat_results(tables):
        key, sums = sum_by(matches.seed * bots + bot, seat_points * matches.copies, stake * matches.copies)
        keys.append(key)
        points.append(sums[0])
        stakes.append(sums[1])
        games += sum_at(bot, stake, bots)
    key, sums = sum_by(np.concatenate(keys), np.concatenate(points), np.concatenate(stakes))
    return share_estimates(key % bots, sums[0], sums[1], games)


def seat_shares(matches: Matches) -> Estimates:
    """Each seat's share of the points against the other seats, whoever fills them."""
    points = [
        (np.sign(merit[:, None] - matches.merit).sum(axis=1) / (matches.seats - 1) + 1) / 2 * matches.copies
        for merit in matches.merit.T
    ]
    seeds, (stakes, *points) = sum_by(matches.seed, matches.copies.astype(np.float64), *points)
    return share_estimates(
        np.repeat(np.arange(matches.seats), len(seeds)),
        np.concatenate(points),
        np.tile(stakes, matches.seats),
        np.full(matches.seats, float(len(matches.seed))),
    )


def _pairs_that_met(tables: Sequence[Matches], bots: int) -> tuple[Ints, Ints]:
    met = np.zeros((bots, bots), bool)
    for matches in tables:
        for bot in matches.bots.T:
            met[bot[:, None], matches.bots] = True
    first, second = np.nonzero(np.triu(met, 1))
    return first, second


def _comparisons(matches: Matches) -> Iterator[tuple[Ints, Ints, Ints, Ints]]:
    """Batches of: match, lower-numbered bot, higher-numbered bot, and the former's half points (0 to 2)."""
    left, right = np.triu_indices(matches.seats, 1)
    step = max(1, BATCH_COMPARISONS // len(left))
    for begin in range(0, len(matches.seed), step):
        bots, merit = matches.bots[begin : begin + step], matches.merit[begin : begin + step]
        one, other = bots[:, left].astype(np.int64), bots[:, right].astype(np.int64)
        rivals = one != other
        outcome = np.sign(merit[:, left] - merit[:, right]).astype(np.int64) * np.sign(other - one) + 1
        match = begin + np.nonzero(rivals)[0]
        yield match, np.minimum(one, other)[rivals], np.maximum(one, other)[rivals], outcome[rivals]


def _seat_results(tables: Sequence[Matches]) -> Iterator[tuple[Matches, Ints, Floats, Floats]]:
    """For each seat, by match: its bot, the weighted points taken from other bots, and those at stake."""
    for matches in tables:
        for bot, merit in zip(matches.bots.T, matches.merit.T, strict=True):
            rivals = matches.bots != bot[:, None]
            faced = rivals.sum(axis=1)
            lead = np.sign(merit[:, None] - matches.merit).sum(axis=1, where=rivals)
            others = matches.seats - 1
            yield matches, bot.astype(np.int64), (faced + lead) / 2 / others, faced / others


def _points_by_seed(
    tables: Sequence[Matches], bots: int, seeds: int
) -> "csr_array[np.float64, tuple[int, int]]":
    total = csr_array((seeds, bots), dtype=np.float64)
    for matches, bot, points, _ in _seat_results(tables):
        total = total + csr_array((points, (matches.seed, bot)), shape=(seeds, bots))
    return total


def _schedules(
    seed: Ints, pair: Ints, weight: Floats, seeds: int, pairs: int
) -> "tuple[csr_array[np.float64, tuple[int, int]], Ints]":
    """Seeds that hold one pair share a schedule, so a long list of single games is cheap to rate."""
    lone = np.bincount(seed, minlength=seeds)[seed] == 1
    label = np.arange(seeds)
    label[seed[lone]] = seeds + number_rows([pair[lone], number(weight[lone])])
    _, example, schedule_of_seed = np.unique(label, return_index=True, return_inverse=True)
    return csr_array((weight, (seed, pair)), shape=(seeds, pairs))[example], schedule_of_seed
