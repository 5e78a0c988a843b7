"""For protocols in which the host decides when the bot's time is up: its clock, and pausing it between turns."""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

_CAN_WATCH = os.path.exists(f"/proc/self/task/{os.getpid()}/children")
"""Whether a look at the bot is cheap and shows each thread's state. If not, the wall clock decides."""
_LOOKS = 10
_MIN_LOOK_GAP = 0.001
_SUSPENSION = 0.25
"""A look that is this many seconds late means that the whole run was stopped."""
_CEILING, _SLACK = 8, 0.5
"""However busy the machine, a span ends after so many times its length and so many seconds. Arena's ends later."""


def usable_seconds(limit_ms: int) -> float:
    """How much of a limit an adapter may wait out, and still reply in time."""
    return max(0.0, 0.8 * limit_ms - 2) / 1000


def _thread_files(pid: int, name: str) -> Iterator[bytes]:
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/{name}", "rb", buffering=0) as file:
                yield file.readall()


def _bot_pids() -> list[int]:
    """The wrapped bot, with all that it started."""
    if not _CAN_WATCH:
        return [each.pid for each in psutil.Process().children(recursive=True)]
    pids = [os.getpid()]
    for pid in pids:
        pids += map(int, b" ".join(_thread_files(pid, "children")).split())
    return pids[1:]


def _is_busy(pids: list[int]) -> bool:
    states = (stat.rpartition(b") ")[2][:1] for pid in pids for stat in _thread_files(pid, "stat"))
    return any(state in (b"R", b"D") for state in states)


def bot_is_busy() -> bool:
    """Whether one of its threads runs, or waits for a core or the disk. Only Linux tells."""
    return _CAN_WATCH and _is_busy(_bot_pids())


def _cpu_times(pids: list[int]) -> dict[int, float]:
    times = {}
    for pid in pids:
        with suppress(OSError):  # psutil counts in steps of 10 ms, so ask the process's own CPU clock
            times[pid] = time.clock_gettime(~pid << 3 | 2)
    return times


class Pause:
    """Holds the bot still from now on. Outside its turns it would take CPU from the other seats, uncharged."""

    def __init__(self) -> None:
        self._impose()

    def _impose(self) -> None:
        self._pids = _bot_pids()
        self._signal(signal.SIGSTOP)

    def lift(self) -> None:
        self._signal(signal.SIGCONT)

    @contextmanager
    def lifted(self) -> Iterator[None]:
        self.lift()
        yield
        self._impose()

    def _signal(self, number: signal.Signals) -> None:
        for pid in self._pids:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, number)


class Clock:
    """Counts as Arena's clock does: CPU time and sleep, but not the wait for a core."""

    def __init__(self) -> None:
        self._began = self._last_look = time.monotonic()
        self._own_cpu_before = time.process_time()
        self._cpu = _cpu_times(_bot_pids()) if _CAN_WATCH else {}
        self._used = 0.0

    def waits(self, until: float, longest: float = 0.02) -> Iterator[float]:
        """Short times to wait for, one after the other, until the clock shows `until` seconds."""
        wait = 0.0
        while left := self.left(until, wait):
            wait = min(left, longest, max(_MIN_LOOK_GAP, until / _LOOKS))
            yield wait

    def left(self, until: float, waited: float = 0.0) -> float:
        """The seconds until the clock shows `until`, or 0."""
        used = self.look(waited)
        return max(0.0, until - used) if self._last_look - self._began < _CEILING * until + _SLACK else 0.0

    def look(self, waited: float = 0.0) -> float:
        """The seconds used so far. `waited` is how long the caller meant to wait since the last look."""
        now = time.monotonic()
        gap, self._last_look = now - self._last_look, now
        if (pause := gap - waited) > _SUSPENSION:
            self._began, gap = self._began + pause, waited
        if not _CAN_WATCH:
            return now - self._began
        pids = _bot_pids()
        busy, before, self._cpu = _is_busy(pids), self._cpu, _cpu_times(pids)
        worked = sum(max(0.0, cpu - before.get(pid, 0.0)) for pid, cpu in self._cpu.items())
        if busy:
            self._used += worked
        else:  # if it ran at all, the rest of an overlong gap may have been its wait for a core
            self._used += max(worked, min(gap, waited)) if worked else gap
        return min(now - self._began, self._used + time.process_time() - self._own_cpu_before)
