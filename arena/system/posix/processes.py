"""Finds and ends process trees, and counts the cores that they can use."""

import ctypes
import os
import resource
import signal
import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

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
    """Where no process can adopt orphans, those in a session count as its leader's children."""
    if procfs.LISTS_CHILDREN:
        return [child for thread in procfs.threads(pid) for child in procfs.thread_children(pid, thread)]
    import psutil

    found = _unadopted(pid)
    with suppress(psutil.Error):
        found += [child.pid for child in psutil.Process(pid).children()]
    return found


def descendants() -> list[int]:
    """Return all the processes below this one."""
    pids = [os.getpid()]
    if procfs.LISTS_CHILDREN:
        for pid in pids:
            pids += children(pid)
        return pids[1:]
    import psutil

    # Each call of `children` would read the whole table of processes again.
    return list({*(each.pid for each in psutil.Process().children(recursive=True)), *_followers(pids[0])})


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


def pause(pids: Collection[int]) -> None:
    for pid in pids:
        _send(pid, signal.SIGSTOP)


def resume(pids: Collection[int]) -> None:
    for pid in pids:
        _send(pid, signal.SIGCONT)


def kill_tree(root: int) -> None:
    """Kill a process that has not been waited for yet, its descendants, and its group if it leads one."""
    for pid in (-root, *pause_tree(root)):
        _send(pid, signal.SIGKILL)


def kill_leftovers(root: int) -> None:
    """Kill what a process left when it ended, but for what we have adopted. Only the POSIX side calls this.

    Its id is free again, unless its group or its session still has members.
    """
    if not procfs.LISTS_CHILDREN:
        for pid in _unadopted(root):
            kill_tree(pid)
    _send(-root, signal.SIGKILL)


def kill_children(*, spare: Collection[int] = ()) -> None:
    """End and reap all descendants but the trees of `spare`. Never call this in a user's own process."""
    while doomed := [pid for pid in children(os.getpid()) if pid not in spare]:
        for pid in doomed:
            kill_tree(pid)
        for pid in doomed:
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)


def exit_as(code: int) -> NoReturn:
    """End this process as a child ended that had this exit code."""
    if code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Our core dump would overwrite the child's.
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    os._exit(code)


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


def _followers(leader: int) -> list[int]:
    """Return the other members of a process's session, if it leads one."""
    import psutil

    return [pid for pid in psutil.pids() if pid != leader and _session(pid) == leader]


def _unadopted(leader: int) -> list[int]:
    """Return the living orphans of a session that neither its leader nor this process has adopted."""
    import psutil

    found = []
    for pid in _followers(leader):
        with suppress(psutil.Error):
            parent = (process := psutil.Process(pid)).ppid()
            if (
                parent != os.getpid()
                and _session(parent) != leader
                and process.status() != psutil.STATUS_ZOMBIE
            ):
                found.append(pid)
    return found


def _session(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except (ProcessLookupError, PermissionError):
        return None
