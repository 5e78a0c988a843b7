"""Matches as compact arrays, and the rule that counts a repeated match once."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.stats.arrays import Ints, number, number_rows

BATCH_COMPARISONS = 100_000
"""This limits the memory in use, since a match of ten seats makes 45 comparisons."""


@dataclass(frozen=True)
class Matches:
    """Matches with one seat count, in schedule order: a row per match and a column per seat."""

    seed: Ints
    """The seeds are numbered from 0, and the tables of all seat counts use the same numbers."""
    bots: NDArray[np.int16]
    merit: NDArray[np.floating]
    """A seat's merit is minus its rank, or its score in a solo game, so higher is better."""
    copies: Ints
    """The number of matches that each row stands for, itself included. A duplicate has 0."""

    @property
    def seats(self) -> int:
        return int(self.bots.shape[1])

    def distinct(self) -> "Matches":
        """Leave out the duplicates. They still count in their original's `copies`, under the original's seed."""
        kept = self.copies > 0
        return self if kept.all() else self.select(np.flatnonzero(kept))

    def select(self, rows: Ints, first_seed: int = 0) -> "Matches":
        return Matches(self.seed[rows] - first_seed, self.bots[rows], self.merit[rows], self.copies[rows])


class Results(NamedTuple):
    """Matches of one seat count as they were recorded, with a row for each match."""

    seeds: Ints
    bots: NDArray[np.int16]
    merit: NDArray[np.floating]
    starts: Ints
    """This and `moves` are hashes, by which a repeated match is recognised."""
    moves: Ints


def join_log(log: Sequence[Results]) -> Results:
    return Results(*map(np.concatenate, zip(*log, strict=True)))


def join(logs: Iterable[Sequence[Results]]) -> tuple[list[Matches], int]:
    """Make one table of each log, with one numbering of seeds for all tables. Also return the number of seeds."""
    joined = list(map(join_log, logs))
    seeds = np.unique(np.concatenate([each.seeds for each in joined]))
    tables = [
        Matches(seeds.searchsorted(each.seeds), each.bots, each.merit, _copies(each)) for each in joined
    ]
    return tables, len(seeds)


def batches(tables: Sequence[Matches]) -> Iterator[tuple[list[Matches], int]]:
    """Cut the tables into batches of whole seeds. Yield each, renumbered from 0, with its number of seeds."""
    seeds = max(int(table.seed.max()) for table in tables) + 1
    load = sum(np.bincount(table.seed, minlength=seeds) * math.comb(table.seats, 2) for table in tables)
    cuts = [*np.flatnonzero(np.diff(np.cumsum(load) // BATCH_COMPARISONS, prepend=-1)).tolist(), seeds]
    orders = [np.argsort(table.seed, kind="stable") for table in tables]
    runs = [
        np.split(order, np.searchsorted(table.seed, cuts[1:-1], sorter=order))
        for table, order in zip(tables, orders, strict=True)
    ]
    for (begin, end), *rows in zip(pairwise(cuts), *runs, strict=True):
        yield [table.select(run, begin) for table, run in zip(tables, rows, strict=True)], end - begin


def _copies(results: Results) -> Ints:
    return np.bincount(originals(results), minlength=len(results.seeds))


def originals(results: Results) -> Ints:
    """Return the row of the match that each match repeats, or else its own.

    Bots that always play a start the same way count once for each seating, and else all their matches do.
    Dropping repeats one by one would hide a recurring crash of a bot that plays at random.
    """
    bots, merit, start, moves = results.bots, results.merit, number(results.starts), results.moves
    line_up = number_rows([start, *np.sort(bots, axis=1).T])
    seating = number_rows([start, *bots.T])
    original = np.unique(seating, return_index=True)[1][seating]
    differs = (moves != moves[original]) | (merit != merit[original]).any(axis=1)
    varied = np.isin(line_up, line_up[differs])
    return np.where(varied, np.arange(len(original)), original)
