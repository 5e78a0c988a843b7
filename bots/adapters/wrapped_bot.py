"""The process of the bot that an adapter wraps. The adapter passes its stderr on, and exits if it exits."""

import atexit
import math
import os
import sys
import time
from collections.abc import Mapping
from typing import NoReturn

from arena.system import child, processes

MAX_LINE_BYTES = 1 << 20
_EXIT_SECONDS = 0.2
_POLL_SECONDS = 0.02
_LATE_LOG_BYTES = 1 << 16

_late_log = bytearray()
"""What the previous bot logged after its match. It is held back so that it stays out of the next match's log."""


def log(data: bytes | bytearray) -> None:
    sys.stderr.buffer.write(data)
    sys.stderr.buffer.flush()


atexit.register(log, _late_log)


def _deadline(seconds: float | None) -> float:
    return math.inf if seconds is None else time.perf_counter() + seconds


class WrappedBot:
    """A process that runs the command in the adapter's arguments.

    Create it in the main thread, because it is killed when the thread that created it ends.
    """

    def __init__(self, *, piped: bool = True, environment: Mapping[str, str] | None = None) -> None:
        """With `piped=False`, the bot gets no input and its stdout goes to the log."""
        _late_log.clear()
        try:
            self._child = child.Child(
                sys.argv[1:], os.getcwd(), environment or {}, interactive=piped, nested=True
            )
        except OSError as error:
            sys.exit(f"Error: could not start {sys.argv[1]!r}: {error.strerror}. Check the command.")
        atexit.register(self._kill)  # Not every system ends a process along with its parent.
        self._unread = bytearray()
        self._match_over = False
        self.wrong_protocol_hint = ""
        """A hint that is logged if the bot exits with an error message about JSON."""
        self._last_logged = b""

    def send(self, text: str) -> None:
        """Write all of the text, unless the bot dies. The next read will report that."""
        self._child.send(text.encode())
        while self._child.unsent and self._child.exit_code() is None:
            self._take_output(math.inf)  # The bot may need to write before it reads on.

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
            in_time = time.perf_counter() < deadline
        line = self._unread[:end].decode(errors="replace")
        del self._unread[: end + 1]
        return line.removesuffix("\r")

    def _await_more(self, deadline: float) -> None:
        held = len(self._unread)
        while True:
            # Its children may hold the pipes open after it exits.
            exited = self._child.exit_code() is not None
            self._take_output(0 if exited else deadline)
            if len(self._unread) > held:
                return
            if exited or not self._child.stdout_is_open:
                self._exit_as_the_bot_did()
            if time.perf_counter() >= deadline:
                return

    def _take_output(self, deadline: float) -> None:
        """Wait briefly, and serve once each pipe that is ready."""
        self._child.wait_for_pipes(min(_POLL_SECONDS, max(0.0, deadline - time.perf_counter())))
        stdout, stderr = self._child.read()
        self._unread += stdout
        del self._unread[: -2 * MAX_LINE_BYTES]
        if self._match_over:
            _late_log[:] = (_late_log + stderr)[-_LATE_LOG_BYTES:]
        elif stderr:
            self._last_logged = (self._last_logged + stderr)[-1000:]
            log(stderr)

    def _await_exit(self, seconds: float) -> int | None:
        """Once the match is over, this also closes the bot's input as soon as all of it is sent."""
        process, deadline = self._child, _deadline(seconds)
        while process.any_output_is_open and process.exit_code() is None and time.perf_counter() < deadline:
            if self._match_over and not process.unsent:
                process.close_input()
            self._take_output(deadline)
        code = process.exit_code(wait=deadline - time.perf_counter())
        self._take_output(0)
        return code

    def exit_if_dead(self) -> None:
        """Exit if the bot has exited. A bot that is not piped needs this call, since no read would notice."""
        if self._child.exit_code() is not None:
            self._exit_as_the_bot_did()

    def _exit_as_the_bot_did(self) -> NoReturn:
        """Exit with the bot's code or signal, so that the fault which Arena records is the bot's."""
        if (code := self._await_exit(_EXIT_SECONDS)) is None:
            sys.exit("Error: the bot closed its stdout. Keep it open for the replies.")
        if b"json" in self._last_logged.lower():
            log(self.wrong_protocol_hint.encode())
        processes.exit_as(code)

    def end(self, timeout: float = 0, *, last_message: str = "") -> None:
        """Send `last_message`, close stdin, give the bot `timeout` seconds to exit, and kill its process tree."""
        self._match_over = True
        if last_message:
            self._child.send(last_message.encode())
        self._await_exit(timeout)
        self._kill()

    def _kill(self) -> None:
        atexit.unregister(self._kill)
        self._child.kill()
        self._child.close()
        processes.kill_children()  # The bot's orphans count as the adapter's children.
