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
_CLOCK_BOOTTIME = 7
_TICK_SECONDS = 1 / os.sysconf("SC_CLK_TCK")
_libc = ctypes.CDLL(None)

REAPED_ERROR = 2 * _TICK_SECONDS
"""A total in `Survey.reaped_cpu` is user time and system time, each rounded down to a tick."""


def _cpu_clock(pid: int) -> int:
    """The id that clock_getcpuclockid(3) gives."""
    return ~pid << 3 | 2


def _lists_children() -> bool:
    """The file is an option of the kernel's, and /proc may be that of another pid namespace."""
    try:
        with open(f"/proc/self/task/{os.getpid()}/children", "rb") as file:
            file.read()
        return os.readlink("/proc/self") == str(os.getpid())
    except OSError:
        return False


def _has_cpu_clocks() -> bool:
    try:
        return time.clock_gettime(_cpu_clock(os.getpid())) > 0
    except OSError:
        return False


_LISTS_CHILDREN = _LINUX and _lists_children()
CAN_WATCH = _LISTS_CHILDREN and _has_cpu_clocks()
"""Whether a look at a tree is cheap, and shows its CPU time and threads. If not, the wall clock decides."""


class Survey(NamedTuple):
    pids: list[int]
    asleep: bool
    """Every thread waits by its own choice: not for a core or the disk, and not suspended."""
    reaped_cpu: dict[int, float]
    """For each process, the seconds used by the children that it has waited for."""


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
            times[pid] = time.clock_gettime(~pid << 3 | 2)  # `_cpu_clock`, without the call
        except OSError:
            pass
    return times


def survey(root: int) -> Survey:
    """Look at a tree. Needs `CAN_WATCH`."""
    pids, asleep, reaped = [root], True, {}
    for pid in pids:
        threads = _threads(pid)
        # Children first: one that is no longer listed is then sure to be in its parent's total.
        pids += [child for thread in threads for child in _thread_children(pid, thread)]
        for thread in threads:
            if fields := _stat(pid, thread):
                asleep = asleep and fields[0] in b"SZ"
                if int(thread) == pid:
                    reaped[pid] = (int(fields[13]) + int(fields[14])) * _TICK_SECONDS
    return Survey(pids, asleep, reaped)


def may_be_younger(pid: int, *, than: float) -> bool:
    """Whether a process started after a time by `monotonic`, to within a tick. Needs `CAN_WATCH`."""
    since_boot = than - time.monotonic() + time.clock_gettime(_CLOCK_BOOTTIME)
    fields = _stat(pid, str(pid))
    return bool(fields) and (int(fields[19]) + 1) * _TICK_SECONDS > since_boot


def children(pid: int) -> list[int]:
    if _LISTS_CHILDREN:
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


def _stat(pid: int, thread: str) -> list[bytes]:
    """The fields from the state on. The command's name before it may hold spaces and brackets."""
    return _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b")")[2].split()


def _thread_children(pid: int, thread: str) -> list[int]:
    return [int(child) for child in _read(f"/proc/{pid}/task/{thread}/children").split()]


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except (FileNotFoundError, ProcessLookupError, PermissionError):
        return b""
