"""Reads Linux's /proc. A process that has ended, or is hidden from us, gives empty answers."""

import os
import sys

_UNREADABLE = (FileNotFoundError, ProcessLookupError, PermissionError)


def _lists_children() -> bool:
    """A kernel may be built without that list, and /proc may belong to another pid namespace."""
    try:
        with open(f"/proc/self/task/{os.getpid()}/children", "rb") as file:
            file.read()
        return os.readlink("/proc/self") == str(os.getpid())
    except OSError:
        return False


LISTS_CHILDREN = sys.platform == "linux" and _lists_children()


def threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except _UNREADABLE:
        return []


def thread_stat(pid: int, thread: str) -> list[bytes]:
    """Return the fields from the state on. The command's name before them may hold spaces and brackets."""
    return read(f"/proc/{pid}/task/{thread}/stat").rpartition(b")")[2].split()


def thread_children(pid: int, thread: str) -> list[int]:
    return [int(child) for child in read(f"/proc/{pid}/task/{thread}/children").split()]


def read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except _UNREADABLE:
        return b""
