"""The leaderboard's ratings, for a format that chooses by them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from arena.formats.base import Outcome, Pairing
from arena.stats.records import Row
from arena.system.signal_deferral import deferring_signals

if TYPE_CHECKING:
    from arena.stats.tally import Tally

_BATCH = 10_000
"""Results wait until there are this many, so that the first matches do not wait for NumPy to load."""


class Ratings:
    def __init__(self, bots: Sequence[str], *, paired_by_results: bool = False) -> None:
        self._bots, self._paired_by_results = bots, paired_by_results
        self._waiting: list[tuple[Pairing, Outcome]] = []

    def add(self, results: Iterable[tuple[Pairing, Outcome]]) -> None:
        self._waiting += results
        if len(self._waiting) >= _BATCH:
            self._updated_tally()

    def strengths(self) -> dict[str, float]:
        return self._updated_tally().strengths()

    def leaderboard(self) -> list[Row]:
        return self._updated_tally().standings().rows

    @cached_property
    def _tally(self) -> "Tally":
        with deferring_signals():  # The export after Ctrl-C could not load NumPy again.
            from arena.stats.tally import Tally

        return Tally(self._bots, paired_by_results=self._paired_by_results)

    def _updated_tally(self) -> "Tally":
        tally, by_seat_count = self._tally, defaultdict(list)
        for pairing, result in self._waiting:
            bots = [tally.numbers[bot] for bot in pairing.bots]
            merit = result.scores if len(bots) == 1 else [-rank for rank in result.ranks]
            by_seat_count[len(bots)].append((pairing.seed, bots, merit, result.start_hash, result.moves_hash))
        for matches in by_seat_count.values():
            tally.add(*zip(*matches, strict=True))
        self._waiting = []
        return tally
