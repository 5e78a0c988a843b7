"""The pipes that a worker has from the runner and from its sandboxes."""

import _winapi
import errno
import msvcrt
import os
import time

_POLL_SECONDS = 0.005


def read_stdin(seconds: float) -> bytes:
    """Return what arrives within the time, bypassing `sys.stdin`. At its end, raise `BrokenPipeError`."""
    deadline = time.perf_counter() + seconds
    while not (count := _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))[0]):
        if time.perf_counter() >= deadline:
            return b""
        time.sleep(_POLL_SECONDS)
    return os.read(0, int(count))


def is_broken(error: OSError) -> bool:
    """Say whether an error comes from writing to a pipe that nobody reads any more. The C library gives EINVAL."""
    is_bare = not (error.filename or error.winerror)
    return isinstance(error, BrokenPipeError) or (error.errno == errno.EINVAL and is_bare)


class Inbox:
    """There are no sandboxes on Windows, so nothing arrives."""

    path = os.devnull

    def read(self) -> bytes:
        return b""
