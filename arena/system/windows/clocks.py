"""Measures the CPU time of a process tree. Windows counts it in ticks of 16 ms."""

import _winapi
import ctypes
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from arena.system.samples import TreeSample
from arena.system.windows import processes
from arena.system.windows.kernel32 import UNIT_SECONDS, UNIX_EPOCH, call

CAN_SAMPLE = True
SEES_THREADS = False
REAPED_ERROR = 0.0

_ntdll = ctypes.WinDLL("ntdll")
_IS_WINE = hasattr(_ntdll, "wine_get_version")
"""Wine gives the caller's own CPU time for every process, but the true one for each thread."""
_PROCESS_QUERY_INFORMATION, _THREAD_QUERY_INFORMATION = 0x400, 0x40
_TICK_SECONDS = 1 / 64


def cpu_times(pids: list[int]) -> dict[int, float]:
    """Return the CPU seconds of each process that still exists, summed over its threads."""
    times = {}
    for pid in pids:
        with suppress(OSError), _opened(pid) as process:
            times[pid] = _threads_cpu(process) if _IS_WINE else sum(_times("GetProcessTimes", process)[2:])
    return times


def sample_tree(root: int) -> TreeSample:
    idle = ctypes.c_uint64()
    call("GetSystemTimes", ctypes.byref(idle), None, None)
    return TreeSample([root, *processes.children(root)], False, {}, idle.value * UNIT_SECONDS)


def is_busy(pids: list[int]) -> bool:
    """Threads cannot be seen here, so none is known to be busy."""
    return False


is_in_timed_sleep = is_busy


def own_work(root: int) -> float:
    """Return the CPU seconds of a tree. Here they include those of its compilers and garbage collectors."""
    return sum(cpu_times(sample_tree(root).pids).values())


def may_have_started_after(pid: int, moment: float) -> bool:
    """Say whether a process started after a moment by `perf_counter`. Within a tick of it, the answer is yes."""
    with suppress(OSError), _opened(pid) as process:
        age = time.time() + UNIX_EPOCH - _times("GetProcessTimes", process)[0]
        return age < time.perf_counter() - moment + _TICK_SECONDS
    return False


@contextmanager
def _opened(pid: int) -> Iterator[int]:
    handle = _winapi.OpenProcess(_PROCESS_QUERY_INFORMATION, False, pid)
    try:
        yield handle
    finally:
        _winapi.CloseHandle(handle)


def _times(function: str, handle: int) -> list[float]:
    """Return the times of its start and end, and those that it has spent in the kernel and in its own code."""
    times = [ctypes.c_uint64() for _ in range(4)]
    call(function, handle, *map(ctypes.byref, times))
    return [each.value * UNIT_SECONDS for each in times]


def _threads_cpu(process: int) -> float:
    total, thread = 0.0, ctypes.c_size_t()
    with ExitStack() as handles:
        while not _ntdll.NtGetNextThread(
            process, thread, _THREAD_QUERY_INFORMATION, 0, 0, ctypes.byref(thread)
        ):
            handles.callback(_winapi.CloseHandle, thread.value)
            total += sum(_times("GetThreadTimes", thread.value)[2:])
    return total
