"""The Swiss system: bots with equal points meet, and no two meet again while a round can avoid it.

With more than two seats, neighbours share a table, and are swapped while that saves rematches.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import NamedTuple

from arena.formats.base import FormatSetup
from arena.formats.in_rounds import InRounds, Rounds, points_of

_NEIGHBOURS = 16
"""A bot's opponent is first sought among this many below it, which keeps the matching of a large field quick."""


class Place(NamedTuple):
    place: int
    bot: str
    points: float
    buchholz: float


class Swiss(InRounds):
    def __init__(self, setup: FormatSetup) -> None:
        super().__init__(setup)
        self._points = dict.fromkeys(self.bots, Fraction())
        self._met = {bot: Counter[str]() for bot in self.bots}
        self._byes = Counter[str]()
        self._begun = 0

    def rounds(self) -> Rounds:
        for round in range(self.setup.rounds if self.bots else 0):
            size = self._table_size(round)
            order = sorted(self.bots, key=lambda bot: (-self._points[bot], self.setup.lot(round, bot=bot)))
            tables = self._duels(order, round) if size == 2 else self._groups(order, size)
            self._begun += 1
            results = yield [self.meeting(round, table) for table in tables]
            for meeting, played in results.items():
                for bot in meeting.bots:
                    self._points[bot] += points_of(bot, played)
                for bot, rival in permutations(meeting.bots, 2):
                    self._met[bot][rival] += 1
            for bot in set(self.bots).difference(*tables):
                self._byes[bot] += 1
                # At a larger table most bots do not win and several may sit out, so a bye is a draw there.
                self._points[bot] += self.seats(round) * Fraction(1, 1 if size == 2 else 2)

    def matches_to_come(self) -> int:
        return sum(map(self._matches_in, range(self._begun, self.setup.rounds))) if self.bots else 0

    def _matches_in(self, round: int) -> int:
        size = self._table_size(round)
        return len(self.bots) // size * len(self.pairings(self.meeting(round, self.bots[:size])))

    def places(self) -> list[Place]:
        """The standings after the finished rounds. Bots that are level on both figures share a place."""
        merits = {
            bot: (points, sum(self._points[rival] for rival in self._met[bot].elements()))
            for bot, points in self._points.items()
        }
        order = sorted(sorted(merits), key=merits.__getitem__, reverse=True)
        first = {merits[bot]: place for place, bot in reversed(list(enumerate(order, 1)))}
        places = [Place(first[merits[bot]], bot, *map(float, merits[bot])) for bot in order]
        return places + [Place(len(order) + 1, bot, 0, 0) for bot in sorted(self.setup.absent)]

    def _table_size(self, round: int) -> int:
        """Solo bots are paired too, and compare their scores on one seed."""
        return min(max(self.seats(round), 2), len(self.bots))

    def _duels(self, order: list[str], round: int) -> list[list[str]]:
        """Find the fewest rematches, and with those the least sum of squared gaps in points."""
        reach = _NEIGHBOURS
        while True:
            duels = self._match(order, round, reach)
            if reach >= len(order) or not any(map(self._rematches, duels)):
                return duels
            reach *= 4

    def _match(self, order: list[str], round: int, reach: int) -> list[list[str]]:
        import rustworkx

        points, bye = [float(self._points[bot]) for bot in order], len(order)
        edges = [
            (high, low, self._met[order[high]][order[low]], points[high] - points[low])
            for high in range(len(order))
            for low in range(high + 1, min(high + reach + 1, len(order)))
        ]
        if len(order) % 2:  # The bye is one more player, level with the last, who meets each bot in turn.
            fewest = min(self._byes[bot] for bot in order)
            due = [at for at, bot in enumerate(order) if self._byes[bot] == fewest]
            edges += [(at, bye, 0, points[at] - points[-1]) for at in due]

        def weight(high: int, low: int, meetings: int, gap: float) -> int:
            # The lot makes the best matching unique, so that it does not depend on the library's version.
            lot = self.setup.lot(round, high, low) % 2**28
            return 2**120 - (meetings << 100) - (int(100 * gap**2) << 40) - lot

        graph = rustworkx.PyGraph[None, int]()
        graph.extend_from_weighted_edge_list([(edge[0], edge[1], weight(*edge)) for edge in edges])
        pairs = sorted(map(sorted, rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)))
        return [[order[high], order[low]] for high, low in pairs if low != bye]

    def _groups(self, order: list[str], size: int) -> list[list[str]]:
        """Seat neighbours together, then swap bots between tables, nearest first, while that saves rematches."""
        byes = sorted(order, key=lambda bot: (self._byes[bot], self._points[bot]))[: len(order) % size]
        playing = [bot for bot in order if bot not in byes]
        tables = [playing[start : start + size] for start in range(0, len(playing), size)]
        swapped = True
        while swapped:
            swapped = False
            for at, table in enumerate(tables):
                for other in sorted(range(len(tables)), key=lambda number: abs(number - at))[1:]:
                    if not self._rematches(table):
                        break
                    swapped |= self._swap(table, tables[other])
        return tables

    def _swap(self, table: list[str], other: list[str]) -> bool:
        def meetings(bot: str, rivals: list[str], without: str) -> int:
            return sum(self._met[bot][rival] for rival in rivals if rival != without)

        for leaves, joins in product(reversed(table), other):
            now = meetings(leaves, table, leaves) + meetings(joins, other, joins)
            if meetings(joins, table, leaves) + meetings(leaves, other, joins) < now:
                table[table.index(leaves)], other[other.index(joins)] = joins, leaves
                return True
        return False

    def _rematches(self, table: Sequence[str]) -> int:
        return sum(self._met[bot][rival] for bot, rival in combinations(table, 2))
