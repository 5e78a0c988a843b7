"""The wrapped bot's process. Its stderr is the adapter's, and its death is the adapter's too."""

import atexit
import ctypes
import math
import os
import resource
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NoReturn

import psutil

MAX_LINE_BYTES = 1 << 20
_PR_SET_PDEATHSIG = 1
_EXIT_SECONDS = 0.2
_LOOK_SECONDS = 0.02
_READ_BYTES = 1 << 16

_parting_words = bytearray()
"""What the last guest logged after its match. It is held back, lest it be taken for the next one's."""


def log(data: bytes | bytearray) -> None:
    sys.stderr.buffer.write(data)
    sys.stderr.buffer.flush()


atexit.register(log, _parting_words)


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


def _deadline(seconds: float | None) -> float:
    return math.inf if seconds is None else time.monotonic() + seconds


class Guest:
    """Runs the command that the adapter was given. Start it from the main thread, with which it dies."""

    def __init__(self, *, piped: bool = True, environment: Mapping[str, str] | None = None) -> None:
        """Unless it is `piped`, it gets no input and its stdout goes to the log."""
        _parting_words.clear()
        try:
            self._process = subprocess.Popen(
                sys.argv[1:],
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else sys.stderr,
                stderr=subprocess.PIPE if piped else None,
                bufsize=0,
                env={**os.environ, **(environment or {})},
                preexec_fn=_die_with_parent,
            )
        except OSError as error:
            sys.exit(f"Error: could not start {sys.argv[1]!r}: {error.strerror}. Check the command.")
        self._unread = bytearray()
        self._outputs = [pipe for pipe in (self._process.stdout, self._process.stderr) if pipe]
        """Those that are still open."""
        self._dismissed = False
        self.mistaken_protocol = ""
        """A mend that is logged if the guest dies with a complaint about JSON."""
        self._last_logged = b""
        if self._process.stdin:
            os.set_blocking(self._process.stdin.fileno(), False)

    def send(self, text: str, seconds: float | None = None) -> None:
        """Write all of it, unless the guest dies or the time runs out."""
        assert self._process.stdin
        data, deadline = memoryview(text.encode()), _deadline(seconds)
        with suppress(BrokenPipeError):  # the next read will tell
            while data := data[self._process.stdin.write(data) or 0 :]:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    return
                self._take_output(deadline, writing=True)  # it may have to write before it reads on

    def read(self, seconds: float | None = None) -> bytes:
        """What it has written, as soon as there is any. Empty if the time runs out."""
        if not self._unread:
            self._await_more(_deadline(seconds))
        data = bytes(self._unread)
        self._unread.clear()
        return data

    def read_line(self, seconds: float | None = None) -> str | None:
        """The next line without its end, or None if the time runs out. Only the end of an endless one is kept."""
        deadline, in_time = _deadline(seconds), True
        while (end := self._unread.find(b"\n")) < 0:
            if not in_time:
                return None
            del self._unread[:-MAX_LINE_BYTES]
            self._await_more(deadline)
            in_time = time.monotonic() < deadline
        line = self._unread[:end].decode(errors="replace")
        del self._unread[: end + 1]
        return line.removesuffix("\r")

    def _await_more(self, deadline: float) -> None:
        held = len(self._unread)
        while True:
            exited = self._process.poll() is not None  # its children may hold the pipes open
            self._take_output(0 if exited else deadline)
            if len(self._unread) > held:
                return
            if exited or self._process.stdout not in self._outputs:
                self._die_alike()
            if time.monotonic() >= deadline:
                return

    def _take_output(self, deadline: float, *, writing: bool = False) -> None:
        """Wait a moment at most, and read once from each pipe that is ready."""
        seconds = min(_LOOK_SECONDS, max(0.0, deadline - time.monotonic()))
        inputs = [self._process.stdin] if writing and self._process.stdin else []
        for pipe in select.select(self._outputs, inputs, [], seconds)[0]:
            if not (data := pipe.read(_READ_BYTES)):
                self._outputs.remove(pipe)
            elif pipe is self._process.stdout:
                self._unread += data
                del self._unread[: -2 * MAX_LINE_BYTES]
            elif self._dismissed:
                _parting_words[:] = (_parting_words + data)[-_READ_BYTES:]
            else:
                self._last_logged = (self._last_logged + data)[-1000:]
                log(data)

    def _await_exit(self, seconds: float) -> int | None:
        deadline = _deadline(seconds)
        while self._outputs and self._process.poll() is None and time.monotonic() < deadline:
            self._take_output(deadline)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(max(0.0, deadline - time.monotonic()))
        self._take_output(0)
        return self._process.returncode

    def check(self) -> None:
        """For a guest that is not piped: if it has exited, so does the adapter."""
        if self._process.poll() is not None:
            self._die_alike()

    def _die_alike(self) -> NoReturn:
        """Exit as the guest did, so that the fault tells of the guest."""
        if (code := self._await_exit(_EXIT_SECONDS)) is None:
            sys.exit("Error: the bot closed its stdout. Keep it open for the replies.")
        if b"json" in self._last_logged.lower():
            log(self.mistaken_protocol.encode())
        if code < 0:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would overwrite the guest's
            with suppress(OSError):  # SIGKILL has no handler to reset
                signal.signal(-code, signal.SIG_DFL)
            os.kill(os.getpid(), -code)
        os._exit(code)

    def end(self, patience: float = 0, *, farewell: str = "") -> None:
        """Send the `farewell`, close its input, give it `patience` seconds to exit, and end all that it started."""
        deadline, self._dismissed = _deadline(patience), True
        if self._process.stdin:
            if farewell:
                self.send(farewell, patience)
            self._process.stdin.close()
        self._await_exit(deadline - time.monotonic())
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdout, self._process.stderr):
            if pipe:
                pipe.close()
        # Arena makes each bot's process adopt its orphans, so they are all the adapter's now.
        while left := psutil.Process().children():
            for child in left:
                with suppress(psutil.Error):
                    child.kill()
                    child.wait()
