"""The pipes that a worker has from the runner and from its sandboxes."""

import os
import select

READ_BYTES = 1 << 16


def read_stdin(seconds: float) -> bytes:
    """Return what arrives within the time, bypassing `sys.stdin`. At its end, raise `BrokenPipeError`."""
    if not select.select([0], [], [], seconds)[0]:
        return b""
    if not (data := os.read(0, READ_BYTES)):
        raise BrokenPipeError
    return data


def is_broken(error: OSError) -> bool:
    """Say whether an error comes from writing to a pipe that nobody reads any more."""
    return isinstance(error, BrokenPipeError)


class Inbox:
    """Other processes can write to this pipe by opening `path`. That path exists only on Linux."""

    def __init__(self) -> None:
        self._reading_end, writing_end = os.pipe()
        self._poll = select.poll()
        self._poll.register(self._reading_end, select.POLLIN)
        self.path = f"/proc/{os.getpid()}/fd/{writing_end}"

    def read(self) -> bytes:
        """Return what has arrived, without waiting."""
        return os.read(self._reading_end, READ_BYTES) if self._poll.poll(0) else b""


def write_what_fits(descriptor: int, data: bytes) -> bytes:
    """Write to a non-blocking pipe, and return what is left to write. Only the POSIX side calls this."""
    try:
        return data[os.write(descriptor, data) :]
    except BlockingIOError:
        return data
    except BrokenPipeError:
        return b""  # The caller will learn of this from the reader's exit or silence.
