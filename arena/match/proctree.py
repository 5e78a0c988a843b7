"""Process trees: finding, timing and ending them. All that differs between systems is here."""

import ctypes
import os
import signal
import sys
import time
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

_LINUX = sys.platform == "linux"
_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_TICK_SECONDS = 1 / os.sysconf("SC_CLK_TCK")
_libc = ctypes.CDLL(None)

CAN_WATCH = _LINUX and os.path.exists(f"/proc/self/task/{os.getpid()}/children")
"""Whether a look at a tree is cheap and shows each thread's state. If not, the wall clock decides."""


class Survey(NamedTuple):
    pids: list[int]
    asleep: bool
    """Every thread waits by its own choice: not for a core or the disk, and not suspended."""
    reaped_cpu: float
    """Seconds used by the children that these processes have waited for."""


def adopt_orphans() -> None:
    """Keep every descendant in this process's tree, even one that detaches. It lasts across exec."""
    if _LINUX:
        _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def signal_on_parent_death(number: signal.Signals) -> None:
    if _LINUX:
        _libc.prctl(_PR_SET_PDEATHSIG, int(number), 0, 0, 0)


def cpu_times(pids: list[int]) -> dict[int, float]:
    """The CPU seconds of each process that still exists, over all its threads."""
    times = {}
    for pid in pids:
        try:  # noqa: SIM105 - this runs before every turn, and suppress() would triple its cost
            times[pid] = time.clock_gettime(~pid << 3 | 2)  # the id that clock_getcpuclockid(3) gives
        except OSError:
            pass
    return times


def survey(root: int) -> Survey:
    """Look at a tree. Needs `CAN_WATCH`."""
    pids, asleep, reaped_ticks = [root], True, 0
    for pid in pids:
        for thread in _threads(pid):
            # The command's name, in brackets, may hold spaces and brackets itself.
            if fields := _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b")")[2].split():
                asleep = asleep and fields[0] in b"SZ"
                if int(thread) == pid:
                    reaped_ticks += int(fields[13]) + int(fields[14])
            pids += _thread_children(pid, thread)
    return Survey(pids, asleep, reaped_ticks * _TICK_SECONDS)


def children(pid: int) -> list[int]:
    if CAN_WATCH:
        return [child for thread in _threads(pid) for child in _thread_children(pid, thread)]
    import psutil

    try:
        return [child.pid for child in psutil.Process(pid).children()]
    except psutil.Error:
        return []


def kill_tree(root: int) -> None:
    """Kill a process that has not been waited for yet, its descendants, and its group if it leads one."""
    pids = [root]
    for pid in pids:
        _signal(pid, signal.SIGSTOP)  # so that it starts no more while we look
        pids += children(pid)
    for pid in (-root, *pids):
        _signal(pid, signal.SIGKILL)


def kill_children(*, spare: Collection[int] = ()) -> None:
    """End and reap all descendants but the trees of `spare`. Only for a process that is wholly Arena's."""
    while doomed := [pid for pid in children(os.getpid()) if pid not in spare]:
        for pid in doomed:
            kill_tree(pid)
        for pid in doomed:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def describe_exit(code: int) -> str:
    """Words for a `Popen.returncode`."""
    if code >= 0:
        return f"exited with code {code}"
    return f"was killed by signal {-code} ({signal.strsignal(-code)})"


def _signal(pid: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def _threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return []


def _thread_children(pid: int, thread: str) -> list[int]:
    return [int(child) for child in _read(f"/proc/{pid}/task/{thread}/children").split()]


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""
