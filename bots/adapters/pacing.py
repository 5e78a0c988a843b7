"""A clock for the wrapped bot, and a pause between its turns, for protocols in which the host ends the turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from arena.system import clocks, processes

_POLLS_PER_WAIT = 10
_MIN_POLL_SECONDS = 0.001
_SUSPENSION_SECONDS = 0.25
"""A poll that is this many seconds late means that the whole run was suspended."""
_MAX_WALL_FACTOR, _WALL_SLACK_SECONDS = 8, 0.5
"""However busy the machine is, a wait ends after its length times the factor, plus the slack.

Arena's own cut-off for a turn is later than that.
"""


def usable_seconds(limit_ms: int) -> float:
    """Return how much of a limit an adapter may spend waiting, and still reply in time."""
    return max(0.0, 0.8 * limit_ms - 2) / 1000


def bot_is_busy() -> bool:
    """Return whether a thread of the bot is running, or waiting for a core or the disk. Only Linux can say."""
    return clocks.SEES_THREADS and clocks.is_busy(processes.descendants())


class Pause:
    """A pause of the bot. Outside its turns it would take CPU from other seats without being charged."""

    def __init__(self) -> None:
        self._suspend()

    def _suspend(self) -> None:
        self._pids = processes.descendants()
        processes.pause(self._pids)

    def resume(self) -> None:
        processes.resume(self._pids)

    @contextmanager
    def resumed(self) -> Iterator[None]:
        self.resume()
        yield
        self._suspend()


class Clock:
    """A clock that counts as Arena's does: CPU time and sleep count, but waiting for a core does not."""

    def __init__(self) -> None:
        self._began = self._last_poll = time.perf_counter()
        self._own_cpu_before = time.process_time()
        self._cpu = clocks.cpu_times(processes.descendants()) if clocks.SEES_THREADS else {}
        self._used = 0.0

    def waits(self, until: float, longest: float = 0.02) -> Iterator[float]:
        """Yield short times for the caller to wait, until the clock shows `until` seconds."""
        wait = 0.0
        while left := self.left(until, wait):
            wait = min(left, longest, max(_MIN_POLL_SECONDS, until / _POLLS_PER_WAIT))
            yield wait

    def left(self, until: float, waited: float = 0.0) -> float:
        """Return the seconds until the clock shows `until`, or 0 if it already does."""
        used = self.elapsed(waited)
        wall_limit = _MAX_WALL_FACTOR * until + _WALL_SLACK_SECONDS
        return max(0.0, until - used) if self._last_poll - self._began < wall_limit else 0.0

    def elapsed(self, waited: float = 0.0) -> float:
        """Return the seconds used so far. `waited` is how long the caller meant to wait since the last poll."""
        now = time.perf_counter()
        gap, self._last_poll = now - self._last_poll, now
        if (pause := gap - waited) > _SUSPENSION_SECONDS:
            self._began, gap = self._began + pause, waited
        if not clocks.SEES_THREADS:
            return now - self._began
        pids = processes.descendants()
        busy, before, self._cpu = clocks.is_busy(pids), self._cpu, clocks.cpu_times(pids)
        worked = sum(max(0.0, cpu - before.get(pid, 0.0)) for pid, cpu in self._cpu.items())
        if busy:
            self._used += worked
        else:  # If the bot ran at all, it may have spent the excess of a long gap waiting for a core.
            self._used += max(worked, min(gap, waited)) if worked else gap
        return min(now - self._began, self._used + time.process_time() - self._own_cpu_before)
