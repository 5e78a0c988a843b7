"""One leaderboard over several games, by the mean of each bot's expected score against the field.

Averaging Elo would let the most lopsided game decide, and pooling matches the most played one.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from scipy.special import expit

from arena.stats.arrays import Floats, optional
from arena.stats.fit import Fit
from arena.stats.intervals import Estimates, Uncertainty
from arena.stats.leaderboard import rank, unranked_rows, with_unranked
from arena.stats.records import Row, Standings


def overall(standings: Sequence[Standings]) -> list[Row]:
    """Return the rows, best first. A bot outside the largest group of any game comes last, without rank or score."""
    names = sorted({row.bot for game in standings for row in game.rows})
    numbers = {name: number for number, name in enumerate(names)}
    outcomes = np.zeros((len(names), 3), np.int64)
    for game in standings:
        for row in game.rows:
            outcomes[numbers[row.bot]] += (row.losses, row.draws, row.wins)

    groups = [
        _LargestGroup(game, game.fit, numbers) for game in standings if game.fit and game.fit.groups.members
    ]
    scores = Estimates(*np.full((3, len(names)), np.nan))
    if not groups or len(groups) < len(standings):
        return unranked_rows(names, outcomes, scores)

    scores.value[:] = np.mean([group.score for group in groups], axis=0)
    order, ranks = rank(np.flatnonzero(np.isfinite(scores.value)), scores.value)
    slopes = [group.slopes[order] for group in groups]
    interval = _uncertainty_of_mean(groups, slopes).around(scores.value[order])
    scores.low[order], scores.high[order] = np.clip([interval.low, interval.high], 0, 1)
    gaps = _uncertainty_of_mean(groups, [slope[:-1] - slope[1:] for slope in slopes])
    los = [*optional(gaps.likelihood_above_zero(-np.diff(scores.value[order]))), None]

    rows = unranked_rows(names, outcomes, scores)
    ranked = [
        replace(rows[bot], rank=ranks[place], group=1, los=los[place])
        for place, bot in enumerate(order.tolist())
    ]
    return with_unranked(ranked, rows)


class _LargestGroup:
    """The largest group of one game."""

    def __init__(self, game: Standings, fit: Fit, numbers: dict[str, int]) -> None:
        members = fit.groups.members[0]
        entrants = np.array(sorted(numbers[row.bot] for row in game.rows))[members]
        strength = fit.strength[members]
        expected = expit(strength[:, None] - strength)
        np.fill_diagonal(expected, 0)
        slopes = -expected * (1 - expected)
        np.fill_diagonal(slopes, -slopes.sum(axis=1))

        self.fit = fit
        self.score = np.full(len(numbers), np.nan)
        """Each bot's mean expected score against the group's other members. It is NaN for a bot outside the group."""
        self.score[entrants] = expected.sum(axis=1) / (len(members) - 1)
        self.slopes = np.zeros((len(numbers), len(game.rows)))
        """The derivative of each bot's score (a row) by the strength of each bot in this game (a column)."""
        self.slopes[np.ix_(entrants, members)] = slopes / (len(members) - 1)


def _uncertainty_of_mean(groups: Sequence[_LargestGroup], contrasts: Sequence[Floats]) -> Uncertainty:
    games = [group.fit.uncertainty(contrast) for group, contrast in zip(groups, contrasts, strict=True)]
    return Uncertainty(
        np.sum([game.variance for game in games], axis=0) / len(games) ** 2,
        np.min([game.seeds for game in games], axis=0),
    )
