"""Bots without a clock, for debugging: they are awaited for ever, and their logs are passed on at once."""

import math
from collections.abc import Callable, Collection
from time import monotonic

from arena.match.output import BotOutput
from arena.match.player import Player
from arena.match.pool import BotPool
from arena.match.process import BotProcess
from arena.match.protocol import Awaited, ReplyT
from arena.match.spec import MatchSpec, Program

LOG_GAP = 0.05
"""Seconds between looks at the logs of the bots that are not being asked."""


class UnclockedPool(BotPool):
    def _start(self, program: Program) -> BotProcess:
        return _UnclockedProcess(program, self._running)

    def read_logs(self) -> None:
        for process in self._running:
            process.read_log()


class _UnclockedProcess(BotProcess):
    def __init__(self, program: Program, everyone: Collection[BotProcess]) -> None:
        super().__init__(program)
        self._everyone = everyone

    def ask(
        self, line: bytes, awaited: Awaited[ReplyT], allowance: float, bank: float
    ) -> tuple[ReplyT, float]:
        self.asked_at, reply = monotonic(), None
        self.send(line)
        while reply is None and self._stdout in self._open and self._child.poll() is None:
            reply = self._exchange(self._poll.poll(LOG_GAP * 1000), awaited)
            for process in self._everyone:
                process.read_log()
        return reply or self._last_reply(awaited), monotonic() - self.asked_at


class UnclockedPlayer(Player):
    """It is told its usual limits, so a bot that thinks until its time is up plays as it always does."""

    def __init__(self, spec: MatchSpec, index: int, pool: BotPool, relay: Callable[[bytes], None]) -> None:
        super().__init__(spec, index, pool)
        self._allowance = math.inf  # so nothing is drawn from the bank
        self._relay = relay

    def _greet(self, process: BotProcess) -> None:
        process.output = _RelayedOutput(self._relay)
        super()._greet(process)


class _RelayedOutput(BotOutput):
    def __init__(self, relay: Callable[[bytes], None]) -> None:
        super().__init__()
        self._relay = relay

    def log(self, data: bytes) -> None:
        super().log(data)
        self._relay(data)
