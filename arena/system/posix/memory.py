"""Measures the memory of a process. On Linux it reads /proc, which spares each worker the loading of psutil."""

import os

from arena.system.posix import procfs

_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_HAS_PROC = os.path.exists("/proc/self/statm")


def resident_bytes(pid: int) -> int:
    """Return the bytes that a process has in memory, or 0 if it has ended."""
    if _HAS_PROC:
        fields = procfs.read(f"/proc/{pid}/statm").split()
        return int(fields[1]) * _PAGE_BYTES if fields else 0
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:
        return 0


def proportional_bytes(pid: int) -> int:
    """This is like `resident_bytes`, but slower, and divides a shared page among the processes that hold it.

    It is 0 where that cannot be known, so that only each process by itself is held to a limit.
    """
    if _HAS_PROC:
        lines = procfs.read(f"/proc/{pid}/smaps_rollup").splitlines()
        if not lines:
            return resident_bytes(pid)
        return sum(int(line.split()[1]) << 10 for line in lines if line.startswith(b"Pss:"))
    import psutil

    try:
        info = psutil.Process(pid).memory_full_info()
    except psutil.Error:
        return 0  # macOS tells only root. The resident size would count a page again for each fork.
    return int(getattr(info, "pss", info.uss))  # macOS reports only the pages that are not shared.
