"""One leaderboard over several games, by the mean of each bot's expected score against the field.

Averaging Elo would let the most lopsided game decide, and pooling matches the most played one.

A solo game enters through its comparisons on each seed. A bot that is provisional in a game does not count as an
opponent there.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from arena.stats.arrays import Floats, Ints, optional
from arena.stats.contrasts import Contrasts
from arena.stats.fit import Fit
from arena.stats.intervals import Estimates
from arena.stats.leaderboard import TIE, list_by_score, unranked_rows
from arena.stats.records import Row, Standings

_TOLERANCE = 1e-4
_MAX_STEPS = 30


def overall(standings: Sequence[Standings]) -> list[Row]:
    """Return the rows, best first.

    A bot that is provisional in any game has no rank. One outside the largest group of any game has no score either.
    """
    names = sorted({row.bot for game in standings for row in game.rows})
    numbers = {name: number for number, name in enumerate(names)}
    outcomes, provisional = np.zeros((len(names), 3), np.int64), np.zeros(len(names), bool)
    for game in standings:
        for row in game.rows:
            outcomes[numbers[row.bot]] += (row.losses, row.draws, row.wins)
            provisional[numbers[row.bot]] |= row.provisional

    fields = [_Field(game, game.fit, numbers) for game in standings if game.fit and game.fit.groups.members]
    scores = Estimates(*np.full((3, len(names)), np.nan))
    if not fields or len(fields) < len(standings):
        return unranked_rows(names, outcomes, scores)

    fits = [field.fit for field in fields]
    scored = np.flatnonzero(np.all([field.place >= 0 for field in fields], axis=0))
    lines = Contrasts(fits, [field.slopes(scored) / len(fields) for field in fields])
    scores.value[scored], scores.low[scored], scores.high[scored] = (
        _moved_scores(fields, lines, scored, shifts) for shifts in (np.zeros(len(scored)), *lines.margins())
    )

    def superiority(order: Ints) -> list[float | None]:
        return optional(_superiority(fields, order[:-1], order[1:], -np.diff(scores.value[order])))

    return list_by_score(
        unranked_rows(names, outcomes, scores), scored, scores.value, provisional, superiority
    )


class _Field:
    """The largest group of one game. Its provisional bots get scores, but do not count as opponents."""

    def __init__(self, game: Standings, fit: Fit, numbers: dict[str, int]) -> None:
        rows, members = sorted(game.rows, key=lambda row: row.bot), fit.groups.members[0]
        established = [bot for bot in members.tolist() if not rows[bot].provisional]
        opponents = established if len(established) > 1 else members
        self._is_opponent = np.bincount(opponents, minlength=len(rows)).astype(np.float64)
        self.fit = fit
        self.place = np.full(len(numbers), -1)
        """Each bot's number in this game's fit, or -1 for a bot outside the group."""
        self.place[[numbers[rows[bot].bot] for bot in members.tolist()]] = members

    def scores(self, bots: Ints, strengths: Floats) -> Floats:
        """Return each bot's mean expected score. `strengths` has a row for each of them."""
        own = self.place[bots]
        expected = expit(strengths[np.arange(len(own)), own, None] - strengths) @ self._is_opponent
        return np.asarray((expected - self._is_opponent[own] / 2) / self._rivals(own))

    def slopes(self, bots: Ints) -> Floats:
        """Return the derivative of each bot's score (a row) by each strength in this game (a column)."""
        own = self.place[bots]
        expected = expit(self.fit.strength[own, None] - self.fit.strength)
        slopes = -expected * (1 - expected) * self._is_opponent / self._rivals(own)[:, None]
        slopes[np.arange(len(own)), own] -= slopes.sum(axis=1)
        return slopes

    def _rivals(self, own: Ints) -> Floats:
        return np.asarray(self._is_opponent.sum() - self._is_opponent[own])


def _moved_scores(fields: Sequence[_Field], lines: Contrasts, bots: Ints, shifts: Floats) -> Floats:
    """Return each bot's overall score after a shift along its line. Unlike the contrast, it stays within 0 to 1."""
    scores = [
        field.scores(bots, field.fit.strength + shifts[:, None] * direction)
        for field, direction in zip(fields, lines.directions, strict=True)
    ]
    return np.asarray(np.mean(scores, axis=0))


def _superiority(fields: Sequence[_Field], above: Ints, below: Ints, leads: Floats) -> Floats:
    """Return the likelihood of each lead, from the point on its line at which the two scores are equal."""
    slopes = [(field.slopes(above) - field.slopes(below)) / len(fields) for field in fields]
    lines = Contrasts([field.fit for field in fields], slopes)
    # The search doubles the shift until the lead is gone, and goes on by false position.
    low, high = np.array([np.zeros(len(leads)), leads]), np.full((2, len(leads)), np.nan)
    shifts = leads
    for _ in range(_MAX_STEPS):
        left = _moved_scores(fields, lines, above, -shifts) - _moved_scores(fields, lines, below, -shifts)
        unsettled = np.abs(left) > _TOLERANCE * leads + TIE
        if not unsettled.any():
            break
        low = np.where(unsettled & (left > 0), [shifts, left], low)
        high = np.where(unsettled & (left < 0), [shifts, left], high)
        (near, ahead), (far, behind) = low, high
        between = near + (far - near) * ahead / (ahead - behind)
        shifts = np.where(unsettled, np.where(np.isnan(far), 2 * shifts, between), shifts)
    return lines.superiority(shifts)
