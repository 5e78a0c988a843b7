"""The wrapped bot's process. Its stderr is the adapter's, and its death is the adapter's too."""

import ctypes
import os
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


def _die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)


class Guest:
    """Runs the command that the adapter was given. Start it from the main thread, with which it dies."""

    def __init__(self, *, piped: bool = True, environment: Mapping[str, str] | None = None) -> None:
        """Unless it is `piped`, it gets no input and its stdout goes to the log."""
        try:
            self._process = subprocess.Popen(
                sys.argv[1:],
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else sys.stderr,
                bufsize=0,
                env={**os.environ, **(environment or {})},
                preexec_fn=_die_with_parent,
            )
        except OSError as error:
            sys.exit(f"Error: could not start {sys.argv[1]!r}: {error.strerror}. Check the command.")
        self._unread = b""

    def send(self, text: str) -> None:
        assert self._process.stdin
        data = memoryview(text.encode())
        with suppress(BrokenPipeError):  # the next read will tell
            while data:
                data = data[os.write(self._process.stdin.fileno(), data) :]

    def read(self, seconds: float | None = None) -> bytes:
        """What it has written, as soon as there is any. Empty if the time runs out."""
        assert self._process.stdout
        data, self._unread = self._unread, b""
        if data or not select.select([self._process.stdout], [], [], seconds)[0]:
            return data
        return os.read(self._process.stdout.fileno(), 1 << 16) or self._die_alike()

    def read_line(self, seconds: float | None = None) -> str | None:
        """The next line without its end, or None if the time runs out. Only the end of an endless one is kept."""
        deadline = None if seconds is None else time.monotonic() + seconds
        held = b""
        while data := self.read(None if deadline is None else max(0.0, deadline - time.monotonic())):
            line, newline, self._unread = (held + data).partition(b"\n")
            if newline:
                return line.decode(errors="replace").removesuffix("\r")
            held = line[-MAX_LINE_BYTES:]
            if deadline is not None and time.monotonic() > deadline:
                break
        self._unread = held
        return None

    def check(self) -> None:
        """For a guest that is not piped: if it has exited, so does the adapter."""
        if self._process.poll() is not None:
            self._die_alike()

    def _die_alike(self) -> NoReturn:
        """Exit as the guest did, so that the fault tells of the guest."""
        try:
            code = self._process.wait(_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            sys.exit("Error: the bot closed its stdout. Keep it open for the replies.")
        if code < 0:
            with suppress(OSError):  # SIGKILL has no handler to reset
                signal.signal(-code, signal.SIG_DFL)
            os.kill(os.getpid(), -code)
        os._exit(code)

    def end(self, patience: float = 0) -> None:
        """Close its input, give it `patience` seconds to exit, and then end it with all that it started."""
        if self._process.stdin:
            self._process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(patience)
        self._process.kill()
        self._process.wait()
        if self._process.stdout:
            self._process.stdout.close()
        # Arena makes each bot's process adopt its orphans, so they are all the adapter's now.
        while left := psutil.Process().children():
            for child in left:
                with suppress(psutil.Error):
                    child.kill()
                    child.wait()
