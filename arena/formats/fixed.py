"""Formats whose matches do not depend on results. These can be counted and recognised without being listed."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from arena.formats.base import DONE, WAIT, FormatSetup, NoPairing, Outcome, Pairing
from arena.formats.lineups import Lineup, rotations


class FixedFormat(ABC):
    """In each round and on each map, every line-up plays one seed from every seat rotation."""

    def __init__(self, setup: FormatSetup) -> None:
        self.setup = setup
        self.play_only(pairing for group in self.groups() for pairing in self.pairings(*group))

    @abstractmethod
    def lineups(self, seats: int) -> Collection[Lineup]:
        """Who meets whom on a map with this many seats."""

    def next(self) -> Pairing | NoPairing:
        if pairing := next(self._to_issue, None):
            self._unfinished += 1
            return pairing
        return WAIT if self._unfinished else DONE

    def record(self, pairing: Pairing, result: Outcome) -> None:
        self._unfinished -= 1

    def play_only(self, pairings: Iterable[Pairing]) -> None:
        """Issue only these of its pairings. The runner uses this to skip what is stored already."""
        self._to_issue, self._unfinished = iter(pairings), 0

    @property
    def total(self) -> int:
        return self.setup.rounds * sum(self.group_sizes)

    def groups(self) -> Iterator[tuple[int, int]]:
        """Each round and map, round by round, so that a stopped run is balanced."""
        return ((round, map) for round in range(self.setup.rounds) for map in range(len(self.setup.maps)))

    def pairings(self, round: int, map: int) -> Iterator[Pairing]:
        seed = self.setup.match_seed(round, map)
        for lineup in self._lineups[map]:
            for bots in rotations(lineup, seed):
                yield Pairing(round, map, seed, bots)

    def includes(self, pairing: Pairing) -> bool:
        """Whether it plays these bots in these seats in the pairing's round. The seed is taken on trust."""
        lineup = self.setup.in_order(pairing.bots)
        if pairing.round >= self.setup.rounds or lineup not in self._lineups[pairing.map]:
            return False
        return len(lineup) <= 2 or pairing.bots in rotations(lineup, pairing.seed)

    @cached_property
    def group_sizes(self) -> list[int]:
        """The number of matches on each map in one round."""
        # All line-ups repeat their names in the same pattern, so all have as many distinct rotations.
        return [len(each) * len(rotations(next(iter(each)), 0)) for each in self._lineups]

    @cached_property
    def _lineups(self) -> list[Collection[Lineup]]:
        by_seats = {seats: self.lineups(seats) for seats in {map.seats for map in self.setup.maps}}
        return [by_seats[map.seats] for map in self.setup.maps]
