"""Finds and ends process trees, and counts the cores that they can use."""

import ctypes
import os
import signal
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from arena.system.posix import procfs

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_libc = ctypes.CDLL(None)


def bind_tree(on_parent_death: signal.Signals | None = None) -> None:
    """Make this process adopt its orphaned descendants, and get a signal when its parent dies.

    Both last across exec, and work only on Linux. Only the POSIX side calls this.
    """
    if sys.platform == "linux":
        _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if on_parent_death:
            _libc.prctl(_PR_SET_PDEATHSIG, int(on_parent_death), 0, 0, 0)


def children(pid: int) -> list[int]:
    if procfs.LISTS_CHILDREN:
        return [child for thread in procfs.threads(pid) for child in procfs.thread_children(pid, thread)]
    import psutil

    try:
        return [child.pid for child in psutil.Process(pid).children()]
    except psutil.Error:
        return []


def orphans(root: int, known: Collection[int]) -> list[int]:
    """Find the processes that our child `root` left behind when it died. `known` is its tree as last seen."""
    return [pid for pid in children(os.getpid()) if pid != root and (pid in known or _session(pid) == root)]


def pause_tree(root: int) -> list[int]:
    """Stop a process that has not been waited for yet, and its descendants. Return them all."""
    pids = [root]
    for pid in pids:
        _send(pid, signal.SIGSTOP)  # A stopped process cannot start a child that we would miss.
        pids += children(pid)
    return pids


def resume(pids: Collection[int]) -> None:
    for pid in pids:
        _send(pid, signal.SIGCONT)


def kill_tree(root: int) -> None:
    """Kill a process that has not been waited for yet, its descendants, and its group if it leads one."""
    for pid in (-root, *pause_tree(root)):
        _send(pid, signal.SIGKILL)


def kill_children(*, spare: Collection[int] = ()) -> None:
    """End and reap all descendants but the trees of `spare`. Never call this in a user's own process."""
    while doomed := [pid for pid in children(os.getpid()) if pid not in spare]:
        for pid in doomed:
            kill_tree(pid)
        for pid in doomed:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def describe_exit(code: int) -> str:
    if code >= 0:
        return f"exited with code {code}"
    return f"was killed by signal {-code} ({signal.strsignal(-code)})"


def was_killed_outright(code: int) -> bool:
    """Say whether an exit code is that of a forced kill, which is how a system frees memory when it has none."""
    return code == -signal.SIGKILL


def usable_cores() -> int:
    """Count the cores that this process may run on, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            text = " ".join(Path("/sys/fs/cgroup", name).read_text() for name in names)
            quota, period = map(int, text.split())
            if quota > 0:
                cores = min(cores, max(1, quota // period))
    return cores


def load_average() -> float:
    """Return the mean number of processes that wanted a core in the last minute, or 0 if that is unknown."""
    try:
        return os.getloadavg()[0]
    except OSError:
        return 0.0


def _send(pid: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(pid, number)


def _session(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except (ProcessLookupError, PermissionError):
        return None
