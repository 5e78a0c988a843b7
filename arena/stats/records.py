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
    """The rank within the group, from 1. Equal ratings share a rank, and an unrated or provisional bot has None."""
    group: int | None = None
    """Groups are numbered from 1, largest first. No chain of matches links bots of different groups."""
    provisional: bool = False
    """The bot has far fewer matches than the others. It has its figures, but neither a rank nor a `los`."""
    elo: float | None = None
    """The rating is None in solo and overall tables."""
    elo_low: float | None = None
    """This and `elo_high` are the 95% interval. They are None with fewer than two effective seeds."""
    elo_high: float | None = None
    bound: Bound = ""
    """The one end of the interval that the results give, if the prior sets the rating and the other end."""
    los: float | None = None
    """The likelihood, from 0 to 1, that the bot is better than the next ranked one in its group."""
    matches: int = 0
    """The sum of wins, draws and losses. It includes duplicate matches."""
    wins: int = 0
    """The matches in which the bot's best seat placed above every other bot."""
    draws: int = 0
    """The matches in which the bot shared first place with another bot, or had no rival."""
    losses: int = 0
    score: float | None = None
    """The share of pairwise points. A solo table has the mean score, and the overall one the mean expected score."""
    score_low: float | None = None
    """This and `score_high` are the 95% interval over seeds."""
    score_high: float | None = None


class Pairing(Struct, frozen=True):
    """How `bot` did against `opponent` alone. The Elo figures are differences, and count duplicates once."""

    bot: str
    opponent: str
    wins: int
    """The comparisons in which `bot` placed higher. Like `draws` and `losses`, they include duplicates."""
    draws: int
    losses: int
    score: float
    """The share of the points that `bot` took in those comparisons."""
    elo: float | None
    """The lead is None for a score of 0 or 1."""
    elo_low: float | None
    """This and `elo_high` are the 95% profile-likelihood interval. A score of 0 or 1 has only one end."""
    elo_high: float | None
    los: float | None
    """The likelihood, from 0 to 1, that `bot` is the better of the two."""
    classic_error95: float | None
    """The ± Elo that chess tools print. It is None if all seeds agree, or if it reaches a score of 0 or 1."""
    classic_los: float | None
    """The likelihood of superiority that chess tools print. It is None if all seeds agree."""


class SeatScore(Struct, frozen=True, kw_only=True):
    """What one seat position scored, whoever sat in it. A fair seat scores 0.5."""

    seats: int
    """The number of seats in the matches that this line covers."""
    seat: int
    """Seats are numbered from 0."""
    matches: int
    score: float
    """The seat's share of the points against the other seats."""
    score_low: float | None
    """This and `score_high` are the 95% interval over seeds."""
    score_high: float | None


@dataclass(frozen=True, kw_only=True)
class Standings:
    """The tables and warnings that follow from the matches of one game."""

    rows: list[Row]
    """The rows go group by group, best first. Provisional bots follow, and unrated ones come last."""
    pairings: list[Pairing] = field(default_factory=list)
    """Each pair that met appears from both sides, sorted by the names of bot and opponent."""
    seats: list[SeatScore] = field(default_factory=list)
    """The lines are sorted by seat count and seat. A solo game has none."""
    solo: bool = False
    duplicates: int = 0
    """The number of matches that repeated another, and so added nothing to the ratings."""
    warnings: list[str] = field(default_factory=list)
    fit: "Fit | None" = field(default=None, repr=False, compare=False)
    """The overall table needs this fit, which numbers the bots in order of name. It is None before any match."""
