"""The adapters' calls that differ between operating systems: pipes, signals, and watching the bot's threads."""

import ctypes
import os
import resource
import select
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import psutil

CAN_WATCH_THREADS = os.path.exists(f"/proc/self/task/{os.getpid()}/children")
"""Whether /proc lists each thread's state and children. If it does not, the adapters use the wall clock."""
_PR_SET_PDEATHSIG = 1


def make_nonblocking(pipe: IO[bytes]) -> None:
    os.set_blocking(pipe.fileno(), False)


def readable_pipes(outputs: list[IO[bytes]], inputs: list[IO[bytes]], seconds: float) -> list[IO[bytes]]:
    """Wait until an output can be read or an input written, and return the outputs that can be read."""
    return select.select(outputs, inputs, [], seconds)[0]


def die_with_parent() -> None:
    """Have Linux kill this process when the thread that started it ends."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def die_by_signal(number: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # The adapter's core dump would overwrite the bot's.
    with suppress(OSError):  # SIGKILL has no handler to reset.
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)


def suspend(pids: list[int]) -> None:
    _send_signal(pids, signal.SIGSTOP)


def resume(pids: list[int]) -> None:
    _send_signal(pids, signal.SIGCONT)


def _send_signal(pids: list[int], number: signal.Signals) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, number)


def descendants() -> list[int]:
    """Return the process ids of the wrapped bot and of all that it started."""
    if not CAN_WATCH_THREADS:
        return [each.pid for each in psutil.Process().children(recursive=True)]
    pids = [os.getpid()]
    for pid in pids:
        pids += map(int, b" ".join(_thread_files(pid, "children")).split())
    return pids[1:]


def is_busy(pids: list[int]) -> bool:
    """Return whether a thread of these processes is running, or waiting for a core or the disk."""
    states = (stat.rpartition(b") ")[2][:1] for pid in pids for stat in _thread_files(pid, "stat"))
    return any(state in (b"R", b"D") for state in states)


def is_in_timed_sleep(pids: list[int]) -> bool:
    """Return whether a thread of these processes is in a call such as `time.sleep`, as opposed to awaiting input."""
    return any(b"nanosleep" in call for pid in pids for call in _thread_files(pid, "wchan"))


def cpu_times(pids: list[int]) -> dict[int, float]:
    """Return the CPU seconds of each process that still exists."""
    times = {}
    for pid in pids:
        # psutil counts in steps of 10 ms, so this reads the process's own CPU clock, by its Linux clock id.
        with suppress(OSError):
            times[pid] = time.clock_gettime(~pid << 3 | 2)
    return times


def _thread_files(pid: int, name: str) -> Iterator[bytes]:
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/{name}", "rb", buffering=0) as file:
                yield file.readall()
