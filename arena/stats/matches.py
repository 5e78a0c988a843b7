"""Matches as compact arrays, and the rule that counts a repeated match once."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.stats.arrays import Floats, Ints, number, number_rows


@dataclass(frozen=True)
class Matches:
    """Matches with one seat count, in schedule order: a row per match and a column per seat."""

    seed: Ints
    """Numbered from 0 over the whole tally."""
    bots: NDArray[np.int32]
    merit: Floats
    """Higher is better: minus the rank, or the score in a solo game."""
    copies: Ints
    """How many matches each stands for, itself included. 0 for a duplicate."""

    @property
    def seats(self) -> int:
        return int(self.bots.shape[1])

    def distinct(self) -> "Matches":
        """Without the duplicates, which live on in their originals' `copies`, under the original's seed."""
        kept = self.copies > 0
        if kept.all():
            return self
        return Matches(self.seed[kept], self.bots[kept], self.merit[kept], self.copies[kept])


class MatchLog:
    """Collects the matches of one seat count, at 25 bytes a match and 12 a seat."""

    def __init__(self, seats: int) -> None:
        self._seats = seats
        self._seeds = array("Q")
        self._bots = array("i")
        self._merit = array("d")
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

    def seeds(self) -> Ints:
        return np.array(self._seeds).view(np.int64)

    def matches(self, seed_numbers: Ints) -> Matches:
        # Copies, since an array.array cannot grow while numpy holds a view of it.
        bots = np.array(self._bots, np.int32).reshape(-1, self._seats)
        merit = np.array(self._merit).reshape(-1, self._seats)
        hashed = np.flatnonzero(self._hashed)
        copies = np.ones(len(bots), np.int64)
        copies[hashed] = _count_copies(
            bots[hashed], merit[hashed], np.array(self._starts)[hashed], np.array(self._moves)[hashed]
        )
        return Matches(seed_numbers, bots, merit, copies)


def read_logs(logs: Iterable[MatchLog]) -> tuple[list[Matches], int]:
    """The matches of each log, with one numbering of seeds for all, and the number of seeds."""
    seeds = {log: log.seeds() for log in logs}
    numbers = number(np.concatenate(list(seeds.values())))
    parts = np.split(numbers, np.cumsum([len(part) for part in seeds.values()])[:-1])
    return [log.matches(part) for log, part in zip(seeds, parts, strict=True)], int(numbers.max()) + 1


def _count_copies(bots: NDArray[np.int32], merit: Floats, starts: Ints, moves: Ints) -> Ints:
    """A line-up that always plays a start the same way counts once per seating; otherwise all its matches do.

    Dropping repeats one by one would hide a recurring crash of a bot that plays at random.
    """
    start = number(starts)
    line_up = number_rows([start, *np.sort(bots, axis=1).T])
    seating = number_rows([start, *bots.T])
    original = np.unique(seating, return_index=True)[1][seating]
    differs = (moves != moves[original]) | (merit != merit[original]).any(axis=1)
    varied = np.isin(line_up, line_up[differs])
    return np.where(varied, 1, np.bincount(original, minlength=len(original)))
