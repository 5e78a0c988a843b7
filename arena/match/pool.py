"""Owns every bot process of one worker, and keeps a few idle ones for their next match."""

from arena.match.machine import ShortageError
from arena.match.memory import MemoryWatch
from arena.match.process import BotProcess
from arena.match.spec import Program
from arena.system import processes

MAX_IDLE = 8


class BotPool:
    """A pool kills every child process that it does not know, so it must never run in a user's own process.

    It keeps up to `max_idle` idle processes, or any number if that is None. `exact_share` is as for
    `BotProcess`. Without `clock`, each reply is awaited for ever, and all bots' logs are read meanwhile.
    """

    def __init__(
        self, *, max_idle: int | None = MAX_IDLE, exact_share: float = 1.0, clock: bool = True
    ) -> None:
        self._max_idle, self._exact_share, self._clock = max_idle, exact_share, clock
        self._running: set[BotProcess] = set()
        self._idle: dict[BotProcess, object] = {}
        """This maps each idle process to its key for `take_idle`. The one that has been idle longest comes first."""
        self._memory = MemoryWatch()

    def launch(self, program: Program) -> BotProcess:
        self._memory.start()
        try:
            process = self._start(program)
        except ShortageError:
            self.retire_idle()
            process = self._start(program)
        self._running.add(process)
        self._memory.gauges.add(process.memory)
        return process

    def _start(self, program: Program) -> BotProcess:
        while_waiting = None if self._clock else self.read_logs
        return BotProcess(program, exact_share=self._exact_share, while_waiting=while_waiting)

    def read_logs(self) -> None:
        for process in self._running:
            process.read_log()

    def take_idle(self, key: object) -> BotProcess | None:
        for process in reversed(self._idle):
            if self._idle[process] == key:
                del self._idle[process]
                process.begin_match()
                return process
        return None

    def keep(self, process: BotProcess, key: object) -> None:
        self._idle[process] = key
        if self._max_idle is not None and len(self._idle) > self._max_idle:
            self.retire(next(iter(self._idle)))

    def retire(self, process: BotProcess) -> None:
        process.finish()
        self.kill(process)

    def retire_idle(self) -> None:
        """End the idle bots, to give the machine back their processes and open files."""
        for process in list(self._idle):
            self.retire(process)

    def kill(self, process: BotProcess) -> None:
        process.kill()
        self._memory.gauges.remove(process.memory)
        self._running.remove(process)
        self._idle.pop(process, None)
        self.sweep()

    def kill_busy(self) -> None:
        """Clear up after a match that broke off."""
        for process in self._running - self._idle.keys():
            self.kill(process)

    def sweep(self) -> None:
        """End the processes that dead bots and builds left behind."""
        processes.kill_children(spare={process.pid for process in self._running})

    def close(self) -> None:
        self.kill_busy()
        self.retire_idle()
        self._memory.stop()
