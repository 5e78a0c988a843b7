"""The gauntlet: each challenger meets every line-up of the other bots, and no other challenger."""

from collections.abc import Collection

from arena.errors import InputError
from arena.formats.base import FormatSetup
from arena.formats.fixed import FixedFormat
from arena.formats.lineups import BalancedLineups, Lineup


class Gauntlet(FixedFormat):
    def __init__(self, setup: FormatSetup) -> None:
        if len(setup.challengers) in (0, len(setup.bots)):
            raise InputError("a gauntlet needs bots with `challenger: true`, and others for them to meet.")
        super().__init__(setup)

    def lineups(self, seats: int) -> Collection[Lineup]:
        in_order = self.setup.in_order
        if seats == 1:
            return BalancedLineups(in_order(self.setup.bots), seats)
        challengers = in_order(self.setup.challengers)
        others = BalancedLineups(in_order(set(self.setup.bots).difference(challengers)), seats - 1)
        return dict.fromkeys(in_order((name, *rivals)) for rivals in others for name in challengers)
