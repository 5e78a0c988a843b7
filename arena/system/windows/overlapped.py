"""Pipes to a child that never block us. Only a named pipe can do that, and the child sees an ordinary one."""

import _winapi
import math
import msvcrt
import os
import time
from collections.abc import Iterable
from contextlib import suppress

PIPE_BYTES = 1 << 16
_PIPE_ACCESS_OUTBOUND, _PIPE_REJECT_REMOTE_CLIENTS = 2, 8
_FILE_READ_ATTRIBUTES, _FILE_WRITE_ATTRIBUTES = 0x80, 0x100
_MOST_EVENTS, _CROWDED_WAIT = 63, 0.002
"""One wait covers only this many pipes. With more, the others are looked at after this many seconds."""


class _Pipe:
    def __init__(self, direction: int, child_access: int, buffer_bytes: int) -> None:
        name = rf"\\.\pipe\arena-{os.urandom(16).hex()}"
        mode = direction | _winapi.FILE_FLAG_OVERLAPPED | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
        self._handle = _winapi.CreateNamedPipe(
            name, mode, _PIPE_REJECT_REMOTE_CLIENTS, 1, buffer_bytes, buffer_bytes, 0, _winapi.NULL
        )
        access = child_access | _FILE_READ_ATTRIBUTES | _FILE_WRITE_ATTRIBUTES
        child_end = _winapi.CreateFile(name, access, 0, _winapi.NULL, _winapi.OPEN_EXISTING, 0, _winapi.NULL)
        self.child_end = msvcrt.open_osfhandle(child_end, os.O_NOINHERIT)
        """Pass this descriptor to `Popen`, and then close it."""
        self.transfer: _winapi.Overlapped | None = None
        """This read or write is under way, or its result has not been taken yet."""

    @property
    def is_open(self) -> bool:
        return bool(self._handle)

    def is_ready(self) -> bool:
        """Say whether the transfer is over."""
        return (
            not self.transfer or _winapi.WaitForSingleObject(self.transfer.event, 0) == _winapi.WAIT_OBJECT_0
        )

    def close(self) -> None:
        if transfer := self.transfer:
            self.transfer = None
            with suppress(OSError):
                transfer.cancel()
                transfer.GetOverlappedResult(True)  # Until this is known, Python cannot free the buffer.
        if self._handle:
            _winapi.CloseHandle(self._handle)
            self._handle = 0


class Reader(_Pipe):
    def __init__(self) -> None:
        super().__init__(_winapi.PIPE_ACCESS_INBOUND, _winapi.GENERIC_WRITE, PIPE_BYTES)
        self._read_ahead()

    def take(self) -> bytes:
        """Return what has arrived, once `is_ready`. At the end of the output, this closes the pipe."""
        data = b""
        with suppress(BrokenPipeError):
            if transfer := self.transfer:
                self.transfer = None
                transfer.GetOverlappedResult(True)
                data = transfer.getbuffer() or b""
                self._read_ahead()
        if not (data or self.transfer):
            self.close()
        return data

    def _read_ahead(self) -> None:
        self.transfer, _ = _winapi.ReadFile(self._handle, PIPE_BYTES, overlapped=True)


class Writer(_Pipe):
    """The pipe has no buffer of its own, so that `unread` is exact."""

    def __init__(self) -> None:
        super().__init__(_PIPE_ACCESS_OUTBOUND, _winapi.GENERIC_READ, 0)
        self.unread = b""
        """The child had not read all of this at the last `write`."""
        self._writing = 0
        self._ending = False

    @property
    def needs_attention(self) -> bool:
        """This is true if `write` has more to do once the pipe `is_ready`."""
        return self.is_open and (self._ending or len(self.unread) > self._writing)

    def write(self, data: bytes = b"") -> None:
        """Add to what is to be sent, and send it if the child has read what came before."""
        self.unread += data
        try:
            if self.transfer and self.is_ready():
                written, _ = self.transfer.GetOverlappedResult(True)
                self.transfer, self.unread, self._writing = None, self.unread[written:], 0
            if self.unread and not self.transfer:
                self.transfer, _ = _winapi.WriteFile(self._handle, self.unread, overlapped=True)
                self._writing = len(self.unread)
        except OSError:  # The caller will learn of this from the reader's exit or silence.
            self.transfer, self.unread, self._writing = None, b"", 0
        if self._ending and not self.unread:
            self.close()

    def end(self) -> None:
        """Close the pipe once the child has read everything. Closing it earlier would lose the rest."""
        self._ending = True
        self.write()


def wait(readers: Iterable[Reader], writers: Iterable[Writer], seconds: float, *others: int) -> bool:
    """Wait for output, or for one of the `others` handles, and go on writing. Return false if the time ran out."""
    pipes: list[_Pipe] = [each for each in readers if each.is_open]
    pipes += (busy := [each for each in writers if each.needs_attention])
    events = [*others, *(pipe.transfer.event for pipe in pipes if pipe.transfer)]
    if len(events) < len(others) + len(pipes):
        return True  # A reader has met the end of its output.
    if not events:
        time.sleep(seconds)
        return False
    if len(events) > _MOST_EVENTS:
        seconds = min(seconds, _CROWDED_WAIT)
    outcome = _winapi.WAIT_TIMEOUT
    with suppress(InterruptedError):  # This is a Ctrl-C whose handler has raised nothing.
        outcome = _winapi.WaitForMultipleObjects(events[:_MOST_EVENTS], False, math.ceil(seconds * 1000))
    for writer in busy:
        writer.write()
    return outcome != _winapi.WAIT_TIMEOUT
