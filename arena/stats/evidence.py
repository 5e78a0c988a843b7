"""Pairwise results in the form that the rating fit and the head-to-head figures read."""

from dataclasses import dataclass

from arena.stats.arrays import Flags, Floats, Ints, Sparse


@dataclass(frozen=True)
class Evidence:
    """Weighted comparisons, duplicates left out. A pair is two bots that were compared."""

    first: Ints
    """By pair: the bot with the lower number."""
    second: Ints
    won: Floats
    """By pair: the weighted points that `first` took from `second`."""
    lost: Floats
    """By pair: the weighted points that `second` took from `first`."""
    points: Sparse
    """Seeds × bots: weighted points."""
    schedules: Sparse
    """Schedules × pairs: the weight of the comparisons made on a seed. Seeds may share a schedule."""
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
    """Pairs × 3: losses, draws and wins, duplicates included."""
    single: Flags
    """By pair: no seed held more than one game of the two."""
    pair: Ints
    """With `mean` and `seeds`, a histogram without duplicates: `pair` scored `mean` on that many `seeds`."""
    mean: Floats
    seeds: Floats
