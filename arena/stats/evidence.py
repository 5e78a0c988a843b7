"""Pairwise results in the form that the rating fit and the head-to-head figures read."""

from dataclasses import dataclass

from arena.stats.arrays import Flags, Floats, Ints, Sparse


@dataclass(frozen=True)
class Evidence:
    """Weighted comparisons, without duplicate matches. A pair is two bots that were compared."""

    first: Ints
    """The bot with the lower number in each pair."""
    second: Ints
    won: Floats
    """The weighted points that `first` took from `second` in each pair."""
    lost: Floats
    """The weighted points that `second` took from `first` in each pair."""
    points: Sparse
    """The weighted points, with a row for each seed and a column for each bot."""
    schedules: Sparse
    """A row is a schedule: the weight of each pair's comparisons on one seed. Seeds may share a schedule."""
    schedule_of_seed: Ints

    @property
    def bots(self) -> int:
        return self.points.shape[1]


@dataclass(frozen=True)
class Meetings:
    """Unweighted results of each pair that met, seen from the bot with the lower number."""

    first: Ints
    second: Ints
    outcomes: Ints
    """Each pair has a row of losses, draws and wins, which include duplicate matches."""
    single: Flags
    """Whether the two bots of each pair played at most one game on any seed."""
    pair: Ints
    """This, `mean` and `seeds` are a histogram without duplicates: `pair` scored `mean` on that many `seeds`."""
    mean: Floats
    seeds: Floats
