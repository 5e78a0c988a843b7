"""Matches as compact arrays, and the rule that counts a repeated match once."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from arena.stats.arrays import Floats, Ints, number, number_rows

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
        # The arrays are stored seat by seat, because NumPy is slow to sum along a short contiguous axis.
        bots, merit = np.asfortranarray(self.bots[rows]), np.asfortranarray(self.merit[rows])
        return Matches(self.seed[rows] - first_seed, bots, merit, self.copies[rows])


class MatchLog:
    """A growing list of the matches of one seat count. It takes 25 bytes for a match and 6 for a seat."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._seeds = array("Q")
        self._bots = array("h")
        self._merit = array("d" if seats == 1 else "f")
        self._hashed = array("b")
        self._starts = array("q")
        self._moves = array("q")

    def append(
        self, seed: int, bots: Sequence[int], merit: Sequence[float], start: int | None, moves: int | None
    ) -> None:
        self._seeds.append(seed % (1 << 64))
        self._bots.extend(bots)
        self._merit.extend(merit)
        self._hashed.append(start is not None and moves is not None)
        self._starts.append(start or 0)
        self._moves.append(moves or 0)

    def extend(
        self, seeds: Sequence[int], bots: Ints, merit: Floats, starts: Sequence[int], moves: Sequence[int]
    ) -> None:
        self._seeds.frombytes(np.array(seeds, np.int64).tobytes())
        self._bots.frombytes(bots.astype(self._bots.typecode).tobytes())
        self._merit.frombytes(merit.astype(self._merit.typecode).tobytes())
        self._hashed.frombytes(b"\1" * len(seeds))
        self._starts.extend(starts)
        self._moves.extend(moves)

    def seeds(self) -> Ints:
        return np.array(self._seeds).view(np.int64)

    def matches(self, seed_numbers: Ints) -> Matches:
        # These are copies, because an array.array cannot grow while NumPy holds a view of it.
        bots = np.array(self._bots, np.int16).reshape(-1, self._seats)
        merit = np.array(self._merit).reshape(-1, self._seats)
        hashed = slice(None) if all(self._hashed) else np.flatnonzero(self._hashed)
        copies = np.ones(len(bots), np.int64)
        copies[hashed] = _count_copies(
            bots[hashed], merit[hashed], np.array(self._starts)[hashed], np.array(self._moves)[hashed]
        )
        return Matches(seed_numbers, bots, merit, copies)


def read_logs(logs: Iterable[MatchLog]) -> tuple[list[Matches], int]:
    """Return the matches of each log, with one numbering of seeds for all logs, and the number of seeds."""
    seeds = {log: log.seeds() for log in logs}
    numbers = number(np.concatenate(list(seeds.values())))
    parts = np.split(numbers, np.cumsum([len(part) for part in seeds.values()])[:-1])
    return [log.matches(part) for log, part in zip(seeds, parts, strict=True)], int(numbers.max()) + 1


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


def _count_copies(bots: NDArray[np.int16], merit: NDArray[np.floating], starts: Ints, moves: Ints) -> Ints:
    """Count bots that always play a start the same way once for each seating, and else all their matches.

    Dropping repeats one by one would hide a recurring crash of a bot that plays at random.
    """
    start = number(starts)
    line_up = number_rows([start, *np.sort(bots, axis=1).T])
    seating = number_rows([start, *bots.T])
    original = np.unique(seating, return_index=True)[1][seating]
    differs = (moves != moves[original]) | (merit != merit[original]).any(axis=1)
    varied = np.isin(line_up, line_up[differs])
    return np.where(varied, 1, np.bincount(original, minlength=len(original)))
