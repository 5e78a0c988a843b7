"""Wins, draws, losses and shares of the points, by bot and by seat. Duplicates are included."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from arena.stats.arrays import Floats, Ints, optional, sum_at
from arena.stats.intervals import Estimates, ShareSums
from arena.stats.matches import Matches, batches
from arena.stats.records import SeatScore


def bot_outcomes(tables: Sequence[Matches], bots: int) -> Ints:
    """Count each bot's losses, draws and wins. Its best seat is compared with the best seat of its rivals."""
    counts = np.zeros(bots * 3)
    for batch, _ in batches(tables):
        for matches in batch:
            leads = matches.merit == matches.merit.max(axis=1, keepdims=True)
            for seat, bot in enumerate(matches.bots.T):
                own = matches.bots == bot[:, None]
                unshared = ~(leads & ~own).any(axis=1) & ~own.all(axis=1)
                outcome = (leads & own).any(axis=1) * (1 + unshared)
                first_own_seat = ~own[:, :seat].any(axis=1)
                counts += sum_at(bot * 3 + outcome, matches.copies * first_own_seat, bots * 3)
    return counts.reshape(bots, 3).astype(np.int64)


def seat_points(bots: NDArray[np.integer], merit: NDArray[np.floating]) -> tuple[Floats, Floats]:
    """Return each seat's points in each match, and the most that it could have had against other bots."""
    rivals, others = bots[:, :, None] != bots[:, None, :], bots.shape[1] - 1
    half_points = (np.sign(merit[:, :, None] - merit[:, None, :]) + 1) * rivals
    return half_points.sum(axis=2, dtype=np.float64) / 2 / others, rivals.sum(axis=2) / others


def bot_shares(tables: Sequence[Matches], bots: int) -> Estimates:
    """Return each bot's share of the points against other bots. Every match weighs the same."""
    sums = ShareSums(bots)
    for batch, _ in batches(tables):
        seats = []
        for matches in batch:
            points, stake = seat_points(matches.bots, matches.merit)
            for seat, bot in enumerate(matches.bots.T):
                seats.append((matches.seed, bot, points[:, seat], stake[:, seat], matches.copies))
        sums.add(*map(np.concatenate, zip(*seats, strict=True)))
    return sums.estimates()


def seat_scores(table: Matches) -> list[SeatScore]:
    """Return each seat's share of the points against the other seats, whoever fills them."""
    sums = ShareSums(table.seats)
    for (matches,), _ in batches([table]):
        seats = np.broadcast_to(np.arange(table.seats), matches.bots.shape)
        points, stake = seat_points(seats, matches.merit)
        for seat in range(table.seats):
            sums.add(matches.seed, seats[:, seat], points[:, seat], stake[:, seat], matches.copies)
    shares = sums.estimates()
    played = int(table.copies.sum())
    columns = shares.value.tolist(), optional(shares.low), optional(shares.high)
    return [
        SeatScore(seats=table.seats, seat=seat, matches=played, score=score, score_low=low, score_high=high)
        for seat, (score, low, high) in enumerate(zip(*columns, strict=True))
    ]
