"""Locks on files, which keep two runs apart. The system frees a lock when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class LockHeldError(Exception):
    """Another run holds the lock."""


@contextmanager
def file_lock(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold the lock on `path`. The file is created, or else its time of change is set to now.

    Without `wait`, this raises `LockHeldError` if the lock is taken. It raises `OSError` if the file cannot be
    written. On a disk that has no locks, as some network disks, the block runs without one.
    """
    import filelock  # It takes 40 ms to load, and workers and most commands need no lock.

    with path.open("a"):  # This fails on a read-only file, whose owner could still touch it.
        path.touch()
    # A soft lock is a marker file, which a killed run would leave behind.
    lock = filelock.FileLock(path, blocking=wait, thread_local=False, fallback_to_soft=False)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise LockHeldError from None
    except OSError:
        pass
    try:
        yield
    finally:
        lock.release()
