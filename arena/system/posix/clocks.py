"""Measures the CPU time of a process tree, and whether the tree sleeps. Only Linux can do this cheaply."""

import os
import time

from arena.system.posix import procfs, runtime_threads
from arena.system.samples import TreeSample

_CLOCK_BOOTTIME = 7
_TICK_SECONDS = 1 / os.sysconf("SC_CLK_TCK")
# These are positions in the result of `procfs.thread_stat`.
_STATE, _REAPED_USER, _REAPED_SYSTEM, _START_TIME = 0, 13, 14, 19

REAPED_ERROR = 2 * _TICK_SECONDS
"""A total in `TreeSample.reaped_cpu` can be this much too low: its user and system times are in whole ticks."""


def cpu_times(pids: list[int]) -> dict[int, float]:
    """Return the CPU seconds of each process that still exists, summed over its threads."""
    times = {}
    for pid in pids:
        try:  # noqa: SIM105 - This runs before every turn, and suppress() would triple its cost.
            times[pid] = time.clock_gettime(~pid << 3 | 2)  # clock_getcpuclockid(3) gives this id.
        except OSError:
            pass
    return times


CAN_SAMPLE = procfs.LISTS_CHILDREN and any(cpu_times([os.getpid()]).values())
"""The functions of this module work only if this is true. Otherwise bots are timed by the wall clock."""
SEES_THREADS = CAN_SAMPLE
"""A tree's sleep, and the work of its runtime's own threads, can be told only if this is true."""


def sample_tree(root: int) -> TreeSample:
    pids, asleep, reaped = [root], True, {}
    for pid in pids:
        threads = procfs.threads(pid)
        # Children are listed first, so a child that is missing from the list is already in its parent's total.
        pids += [child for thread in threads for child in procfs.thread_children(pid, thread)]
        for thread in threads:
            if fields := procfs.thread_stat(pid, thread):
                asleep = asleep and fields[_STATE] in b"SZ"
                if int(thread) == pid:
                    reaped[pid] = (int(fields[_REAPED_USER]) + int(fields[_REAPED_SYSTEM])) * _TICK_SECONDS
    return TreeSample(pids, asleep, reaped)


def is_busy(pids: list[int]) -> bool:
    """Say whether a thread of these processes is running, or waiting for a core or the disk."""
    stats = (procfs.thread_stat(pid, thread) for pid in pids for thread in procfs.threads(pid))
    return any(fields[_STATE] in b"RD" for fields in stats if fields)


def is_in_timed_sleep(pids: list[int]) -> bool:
    """Say whether a thread of these processes is in a call such as `time.sleep`, as opposed to awaiting input."""
    files = (f"/proc/{pid}/task/{thread}/wchan" for pid in pids for thread in procfs.threads(pid))
    return any(b"nanosleep" in procfs.read(file) for file in files)


def own_work(root: int) -> float:
    """Return a running total of a tree's CPU seconds, without those of its compilers and garbage collectors."""
    tree = sample_tree(root)
    total = sum(cpu_times(tree.pids).values()) + sum(tree.reaped_cpu.values())
    return total - sum(map(runtime_threads.cpu_time, tree.pids))


def may_have_started_after(pid: int, moment: float) -> bool:
    """Say whether a process started after a moment by `perf_counter`. Within a tick of it, the answer is yes."""
    since_boot = moment - time.perf_counter() + time.clock_gettime(_CLOCK_BOOTTIME)
    fields = procfs.thread_stat(pid, str(pid))
    return bool(fields) and (int(fields[_START_TIME]) + 1) * _TICK_SECONDS > since_boot
