"""Leaderboard rows: counts and scores first, then places and ratings."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from arena.stats.arrays import Floats, Ints, optional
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


def with_unranked(ranked: list[Row], everyone: Sequence[Row]) -> list[Row]:
    placed = {row.bot for row in ranked}
    return ranked + [row for row in everyone if row.bot not in placed]


def rank_by_rating(rows: Sequence[Row], fit: Fit, anchor: int | None) -> list[Row]:
    """Rate each group around the mean of its core, or around the anchor if that is one of its bots."""
    groups = fit.groups
    ranked: list[Row] = []
    for number, members in enumerate(groups.members, 1):
        order, ranks = rank(members, fit.strength)
        selected = (order[:, None] == np.arange(len(rows))).astype(np.float64)
        centre = order == anchor if anchor in order.tolist() else groups.core[order]
        from_centre = selected - selected[centre].mean(axis=0)
        from_next = selected[:-1] - selected[1:]

        lead = fit.uncertainty(from_centre).around(from_centre @ fit.strength)
        elo, low, high = (
            optional(BASE_RATING + ELO_PER_UNIT * np.where(order == anchor, 0, figure))
            for figure in (lead.value, lead.low, lead.high)
        )
        los = [*optional(fit.uncertainty(from_next).likelihood_above_zero(from_next @ fit.strength)), None]
        ranked += [
            replace(
                rows[bot],
                rank=ranks[place],
                group=number,
                elo=elo[place],
                elo_low=low[place],
                elo_high=high[place],
                bound="lower" if groups.at_least[bot] else "upper" if groups.at_most[bot] else "",
                los=los[place],
            )
            for place, bot in enumerate(order.tolist())
        ]
    return with_unranked(ranked, rows)


def rank_by_score(rows: Sequence[Row], scores: Floats, pairings: Sequence[Pairing]) -> list[Row]:
    """Rank the bots of a solo game. The likelihood of superiority is that of the head-to-head result."""
    order, ranks = rank(np.flatnonzero(np.isfinite(scores)), scores)
    next_bot = dict(pairwise(rows[bot].bot for bot in order.tolist()))
    los = {pairing.bot: pairing.los for pairing in pairings if next_bot.get(pairing.bot) == pairing.opponent}
    ranked = [
        replace(rows[bot], rank=place, group=1, los=los.get(rows[bot].bot))
        for bot, place in zip(order.tolist(), ranks, strict=True)
    ]
    return with_unranked(ranked, rows)
