"""Bots without a clock, for debugging: they are awaited for ever, and their logs are passed on at once."""

import math
from collections.abc import Callable

from arena.match.player import Player
from arena.match.pool import BotPool
from arena.match.process import BotProcess
from arena.match.spec import MatchSpec


class UnclockedPlayer(Player):
    """It is told its usual limits, so a bot that thinks until its time is up plays as it always does."""

    def __init__(self, spec: MatchSpec, index: int, pool: BotPool, relay: Callable[[bytes], None]) -> None:
        super().__init__(spec, index, pool)
        self._allowance = math.inf  # so nothing is drawn from the bank
        self._relay = relay

    def _greet(self, process: BotProcess) -> None:
        process.output.on_log = self._relay
        super()._greet(process)
