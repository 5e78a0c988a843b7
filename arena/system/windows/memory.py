"""Measures the memory of a process."""

from contextlib import suppress

import psutil


def resident_bytes(pid: int) -> int:
    """Return the bytes that a process has in memory, or 0 if it has ended."""
    with suppress(psutil.Error):
        return psutil.Process(pid).memory_info().rss
    return 0


def proportional_bytes(pid: int) -> int:
    """This is like `resident_bytes`, but never more than the process has asked for itself, apart from shared DLLs."""
    with suppress(psutil.Error):
        info = psutil.Process(pid).memory_info()
        return min(info.rss, info.vms)
    return 0
