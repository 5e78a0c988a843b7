"""The round robin: all bots meet each other."""

from collections.abc import Collection

from arena.formats.fixed import FixedFormat
from arena.formats.lineups import BalancedLineups, Lineup


class RoundRobin(FixedFormat):
    def lineups(self, seats: int) -> Collection[Lineup]:
        return BalancedLineups(self.setup.in_order(self.setup.bots), seats)
