"""The tables that the statistics produce. A missing figure is None, never NaN or infinity."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

if TYPE_CHECKING:
    from arena.stats.fit import Fit

Bound = Literal["lower", "upper", ""]


class Row(Struct, frozen=True, kw_only=True):
    """One bot's line of a leaderboard."""

    bot: str
    rank: int | None = None
    """From 1 within the group; equal ratings share a rank. None for an unrated bot."""
    group: int | None = None
    """From 1, largest first. Bots of different groups are linked by no chain of matches."""
    elo: float | None = None
    """None in solo and overall tables."""
    elo_low: float | None = None
    """With `elo_high`, the 95% interval. None with fewer than two effective seeds."""
    elo_high: float | None = None
    bound: Bound = ""
    """Set when the results only bound the rating: `lower` reads "at least", `upper` "at most"."""
    los: float | None = None
    """Likelihood, 0 to 1, of being better than the next row of the group."""
    matches: int = 0
    """Matches played, duplicates included: wins + draws + losses."""
    wins: int = 0
    """Matches in which its best seat placed above every other bot."""
    draws: int = 0
    """Matches in which it shared first place with another bot, or had no rival."""
    losses: int = 0
    score: float | None = None
    """Share of pairwise points. Solo: mean game score. Overall: mean expected score against the field."""
    score_low: float | None = None
    """With `score_high`, the 95% interval over seeds."""
    score_high: float | None = None


class Pairing(Struct, frozen=True):
    """How `bot` did against `opponent` alone. The Elo figures are differences, and count duplicates once."""

    bot: str
    opponent: str
    wins: int
    """Comparisons in which `bot` placed higher, duplicates included; likewise `draws` and `losses`."""
    draws: int
    losses: int
    score: float
    """Share of the points of those comparisons."""
    elo: float | None
    """None for a score of 0 or 1."""
    elo_low: float | None
    """With `elo_high`, the 95% profile-likelihood interval. A score of 0 or 1 has one end only."""
    elo_high: float | None
    los: float | None
    """Likelihood, 0 to 1, that `bot` is the better of the two."""
    classic_error95: float | None
    """The ± Elo that chess tools print. None when all seeds agree, or when it reaches a score of 0 or 1."""
    classic_los: float | None
    """The likelihood of superiority that chess tools print. None when all seeds agree."""


class SeatScore(Struct, frozen=True, kw_only=True):
    """What one seat position scored, whoever sat in it. A fair seat scores 0.5."""

    seats: int
    """The number of seats in the matches that this line covers."""
    seat: int
    """From 0."""
    matches: int
    score: float
    """Share of the points against the other seats."""
    score_low: float | None
    """With `score_high`, the 95% interval over seeds."""
    score_high: float | None


@dataclass(frozen=True, kw_only=True)
class Standings:
    """All that the matches of one game say."""

    rows: list[Row]
    """Group by group, best first; unrated bots last."""
    pairings: list[Pairing] = field(default_factory=list)
    """Both directions of each pair that met, by bot and opponent name."""
    seats: list[SeatScore] = field(default_factory=list)
    """By seat count and position. Empty for a solo game."""
    solo: bool = False
    duplicates: int = 0
    """Matches that repeated another, and so added nothing to the ratings."""
    warnings: list[str] = field(default_factory=list)
    fit: "Fit | None" = field(default=None, repr=False, compare=False)
    """For the overall table. It numbers the bots in order of name. None before the first match."""
