"""The process of the bot that an adapter wraps. The adapter passes its stderr on, and exits if it exits."""

import atexit
import math
import os
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NoReturn

import psutil

from arena.bots.adapters import os_calls

MAX_LINE_BYTES = 1 << 20
_EXIT_SECONDS = 0.2
_POLL_SECONDS = 0.02
_READ_BYTES = 1 << 16

_late_log = bytearray()
"""What the previous bot logged after its match. It is held back so that it stays out of the next match's log."""


def log(data: bytes | bytearray) -> None:
    sys.stderr.buffer.write(data)
    sys.stderr.buffer.flush()


atexit.register(log, _late_log)


def _deadline(seconds: float | None) -> float:
    return math.inf if seconds is None else time.monotonic() + seconds


class WrappedBot:
    """A process that runs the command in the adapter's arguments.

    Create it in the main thread, because it is killed when the thread that created it ends.
    """

    def __init__(self, *, piped: bool = True, environment: Mapping[str, str] | None = None) -> None:
        """With `piped=False`, the bot gets no input and its stdout goes to the log."""
        _late_log.clear()
        try:
            self._process = subprocess.Popen(
                sys.argv[1:],
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else sys.stderr,
                stderr=subprocess.PIPE if piped else None,
                bufsize=0,
                env={**os.environ, **(environment or {})},
                preexec_fn=os_calls.die_with_parent,
            )
        except OSError as error:
            sys.exit(f"Error: could not start {sys.argv[1]!r}: {error.strerror}. Check the command.")
        self._unread = bytearray()
        self._outputs = [pipe for pipe in (self._process.stdout, self._process.stderr) if pipe]
        """The bot's output pipes that are still open."""
        self._match_over = False
        self.wrong_protocol_hint = ""
        """A hint that is logged if the bot exits with an error message about JSON."""
        self._last_logged = b""
        if self._process.stdin:
            os_calls.make_nonblocking(self._process.stdin)

    def send(self, text: str, seconds: float | None = None) -> None:
        """Write all of the text, unless the bot dies or the time runs out."""
        assert self._process.stdin
        data, deadline = memoryview(text.encode()), _deadline(seconds)
        with suppress(BrokenPipeError):  # The next read will report the bot's exit.
            while data := data[self._process.stdin.write(data) or 0 :]:
                if self._process.poll() is not None or time.monotonic() > deadline:
                    return
                self._take_output(deadline, writing=True)  # The bot may need to write before it reads on.

    def read(self, seconds: float | None = None) -> bytes:
        """Return the bot's output as soon as there is any, or b"" if the time runs out."""
        if not self._unread:
            self._await_more(_deadline(seconds))
        data = bytes(self._unread)
        self._unread.clear()
        return data

    def read_line(self, seconds: float | None = None) -> str | None:
        """Return the next line without its newline, or None if the time runs out. A huge line loses its start."""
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
            exited = self._process.poll() is not None  # Its children may hold the pipes open after it exits.
            self._take_output(0 if exited else deadline)
            if len(self._unread) > held:
                return
            if exited or self._process.stdout not in self._outputs:
                self._exit_as_the_bot_did()
            if time.monotonic() >= deadline:
                return

    def _take_output(self, deadline: float, *, writing: bool = False) -> None:
        """Wait briefly, and read once from each pipe that is ready."""
        seconds = min(_POLL_SECONDS, max(0.0, deadline - time.monotonic()))
        inputs = [self._process.stdin] if writing and self._process.stdin else []
        for pipe in os_calls.readable_pipes(self._outputs, inputs, seconds):
            if not (data := pipe.read(_READ_BYTES)):
                self._outputs.remove(pipe)
            elif pipe is self._process.stdout:
                self._unread += data
                del self._unread[: -2 * MAX_LINE_BYTES]
            elif self._match_over:
                _late_log[:] = (_late_log + data)[-_READ_BYTES:]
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

    def exit_if_dead(self) -> None:
        """Exit if the bot has exited. A bot that is not piped needs this call, since no read would notice."""
        if self._process.poll() is not None:
            self._exit_as_the_bot_did()

    def _exit_as_the_bot_did(self) -> NoReturn:
        """Exit with the bot's code or signal, so that the fault which Arena records is the bot's."""
        if (code := self._await_exit(_EXIT_SECONDS)) is None:
            sys.exit("Error: the bot closed its stdout. Keep it open for the replies.")
        if b"json" in self._last_logged.lower():
            log(self.wrong_protocol_hint.encode())
        if code < 0:
            os_calls.die_by_signal(-code)
        os._exit(code)

    def end(self, timeout: float = 0, *, last_message: str = "") -> None:
        """Send `last_message`, close stdin, give the bot `timeout` seconds to exit, and kill its process tree."""
        deadline, self._match_over = _deadline(timeout), True
        if self._process.stdin:
            if last_message:
                self.send(last_message, timeout)
            self._process.stdin.close()
        self._await_exit(deadline - time.monotonic())
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdout, self._process.stderr):
            if pipe:
                pipe.close()
        # Arena makes the adapter adopt its orphaned descendants, so all that the bot started is found here.
        while left := psutil.Process().children():
            for child in left:
                with suppress(psutil.Error):
                    child.kill()
                    child.wait()
