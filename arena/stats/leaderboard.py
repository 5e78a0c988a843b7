"""Leaderboard rows: counts and scores first, then places and ratings."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from arena.stats.arrays import Flags, Floats, Ints, optional
from arena.stats.contrasts import Contrasts
from arena.stats.elo import ELO_PER_UNIT
from arena.stats.fit import Fit
from arena.stats.intervals import Estimates
from arena.stats.records import Pairing, Row

BASE_RATING = 1500.0
TIE = 1e-8
"""Figures closer than this differ by rounding alone."""


def unranked_rows(names: Sequence[str], outcomes: Ints, scores: Estimates) -> list[Row]:
    """Make a row for each bot from its losses, draws and wins and its score."""
    value, low, high = optional(scores.value), optional(scores.low), optional(scores.high)
    return [
        Row(
            bot=names[bot],
            matches=wins + draws + losses,
            wins=wins,
            draws=draws,
            losses=losses,
            score=value[bot],
            score_low=low[bot],
            score_high=high[bot],
        )
        for bot, (losses, draws, wins) in enumerate(outcomes.tolist())
    ]


def rank(bots: Ints, merit: Floats) -> tuple[Ints, list[int]]:
    """Return the bots, best first, and their ranks. Equal bots share a rank and keep the order of their names."""
    order = bots[np.argsort(-merit[bots])]
    tier = np.cumsum(np.diff(merit[order], prepend=np.inf) < -TIE)
    return order[np.lexsort((order, tier))], (np.searchsorted(tier, tier) + 1).tolist()


def _in_listed_order(rows: Sequence[Row], order: Ints) -> list[Row]:
    """List the ranked bots and then the provisional ones, each as in `order`. The bots that it lacks come last."""
    placed = sorted((rows[bot] for bot in order.tolist()), key=lambda row: row.provisional)
    return placed + [row for row in rows if row.group is None]


def rank_by_rating(rows: Sequence[Row], fit: Fit, anchor: int | None) -> list[Row]:
    """Rate each group around its centre, which is the anchor if that is one of its bots."""
    groups, provisional, rows = fit.groups, _provisional(rows), list(rows)
    unit, listed = np.eye(len(rows)), []
    for number, members in enumerate(groups.members, 1):
        centre = (
            members[members == anchor] if anchor in members else _centre(members, groups.core, provisional)
        )
        from_centre = unit[members] - unit[centre].mean(axis=0)
        lead = from_centre @ fit.strength
        down, up = np.where(members == anchor, 0, Contrasts([fit], [from_centre]).margins())
        elo, low, high = (optional(BASE_RATING + ELO_PER_UNIT * (lead + shift)) for shift in (0, down, up))
        for at, bot in enumerate(members.tolist()):
            rows[bot] = replace(
                rows[bot],
                group=number,
                provisional=bool(provisional[bot]),
                elo=elo[at],
                elo_low=low[at],
                elo_high=high[at],
                bound="lower" if groups.at_least[bot] else "upper" if groups.at_most[bot] else "",
            )

        order, ranks = rank(members[~provisional[members]], fit.strength)
        from_next = unit[order[:-1]] - unit[order[1:]]
        los = [*optional(Contrasts([fit], [from_next]).superiority(from_next @ fit.strength)), None]
        for place, bot in enumerate(order.tolist()):
            rows[bot] = replace(rows[bot], rank=ranks[place], los=los[place])
        listed += rank(members, fit.strength)[0].tolist()
    return _in_listed_order(rows, np.array(listed))


def rank_by_score(rows: Sequence[Row], scores: Floats, pairings: Sequence[Pairing]) -> list[Row]:
    """Rank the bots of a solo game. The likelihood of superiority is that of the head-to-head result."""
    los = {(pairing.bot, pairing.opponent): pairing.los for pairing in pairings}

    def superiority(order: Ints) -> list[float | None]:
        return [los.get(pair) for pair in pairwise(rows[bot].bot for bot in order.tolist())]

    return list_by_score(rows, np.flatnonzero(np.isfinite(scores)), scores, _provisional(rows), superiority)


def list_by_score(
    rows: Sequence[Row],
    scored: Ints,
    scores: Floats,
    provisional: Flags,
    superiority: Callable[[Ints], list[float | None]],
) -> list[Row]:
    """Rank the `scored` bots as one group. `superiority` gives each bot's likelihood over the next in an order."""
    rows = list(rows)
    order, ranks = rank(scored[~provisional[scored]], scores)
    los = [*superiority(order), None]
    for place, bot in enumerate(order.tolist()):
        rows[bot] = replace(rows[bot], rank=ranks[place], group=1, los=los[place])
    for bot in scored[provisional[scored]].tolist():
        rows[bot] = replace(rows[bot], group=1, provisional=True)
    return _in_listed_order(rows, rank(scored, scores)[0])


def _provisional(rows: Sequence[Row]) -> Flags:
    """Flag the bots with under ten matches, and under a tenth of the median among the bots that have played."""
    matches = np.array([row.matches for row in rows])
    return np.asarray(matches < min(10, np.median(matches[matches > 0]) / 10))


def _centre(members: Ints, core: Flags, provisional: Flags) -> Ints:
    """Return the bots whose mean is the base rating. A provisional one would pass its uncertainty on to all."""
    for chosen in (core & ~provisional, ~provisional):
        if np.count_nonzero(chosen[members]) > 1:
            return members[chosen[members]]
    return members[core[members]]
