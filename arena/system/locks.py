"""Locks on files, which keep two runs apart. A lock becomes free when its holder dies."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arena.system import files

_LEASE_SECONDS = 10.0
"""On a disk without `flock`, a lock is a marker file. It is free once its holder has not renewed it for this long."""


class LockHeldError(Exception):
    """Another run holds the lock."""


@contextmanager
def file_lock(path: Path, *, wait: bool = True) -> Iterator[None]:
    """Hold the lock on `path`. The file is created, or else its time of change is set to now.

    Without `wait`, this raises `LockHeldError` if the lock is taken. It raises `OSError` if the file cannot be
    written.
    """
    import filelock  # It takes 40 ms to load, and workers and most commands need no lock.

    with path.open("a"):  # This fails on a read-only file, whose owner could still touch it.
        path.touch()
    with ExitStack() as held:
        try:
            held.enter_context(
                filelock.FileLock(
                    path, blocking=wait, thread_local=False, fallback_to_soft=False, preserve_lock_file=True
                )
            )
        except filelock.Timeout:
            raise LockHeldError from None
        except OSError:
            # The disk has no `flock`. The library's own fallback would outlast a run killed on another machine.
            patience = -1 if wait else 1.5 * _LEASE_SECONDS
            lease = filelock.SoftFileLease(
                f"{path}.lease", lease_duration=_LEASE_SECONDS, timeout=patience, thread_local=False
            )
            try:
                held.enter_context(lease)
            except filelock.Timeout:
                raise LockHeldError from None
        yield


def is_locked(path: Path) -> bool:
    """Say whether a run holds the lock. This writes nothing, but may delay `file_lock` for an instant."""
    try:
        return files.is_flocked(path) or time.time() - Path(f"{path}.lease").stat().st_mtime < _LEASE_SECONDS
    except OSError:
        return False
