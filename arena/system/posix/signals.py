"""Handles the signals that stop a command or resume a worker."""

import math
import signal
import sys
from time import monotonic

from arena.system.suspension import running_time

_REPEAT_SECONDS = 1
"""A closing terminal, `timeout` and launchers such as `uv run` deliver one request twice within this time."""


def notice_suspensions() -> None:
    """Make `running_time` leave out this process's suspensions. Never call this in a user's own process."""
    signal.signal(signal.SIGCONT, running_time.note_resumption)


def leave_to_main_thread() -> None:
    """Keep signals away from the calling thread, so that they wake the main thread from its waits."""
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())


class StopRequests:
    """Ctrl-C, `kill` and a closed terminal all raise `KeyboardInterrupt`, so that a command can tidy up.

    A request that comes a while after the first raises it again, and so cuts the tidying short.
    """

    def __init__(self) -> None:
        self._heard_at = -math.inf
        self._report_unraisable = sys.unraisablehook
        self._old_handlers = {
            number: handler
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
            if (handler := signal.getsignal(number)) is not signal.SIG_IGN  # nohup ignores SIGHUP on purpose.
        }

    @property
    def heard(self) -> bool:
        return self._heard_at > -math.inf

    def listen(self) -> None:
        for number in self._old_handlers:
            signal.signal(number, self._hear)
        sys.unraisablehook = self._repeat_if_swallowed

    def close(self) -> None:
        """Stop listening. After a request, further ones are ignored, so that they cannot change the exit code."""
        sys.unraisablehook = self._report_unraisable
        for number, handler in self._old_handlers.items():
            signal.signal(number, signal.SIG_IGN if self.heard else handler)
        if self.heard:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)

    def _hear(self, *_: object) -> None:
        if monotonic() > self._heard_at + _REPEAT_SECONDS:
            self._heard_at = monotonic()
            raise KeyboardInterrupt

    def _repeat_if_swallowed(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """Raise the interrupt again if it arose in a finalizer, where Python drops it and the run would go on."""
        if unraisable.exc_type is KeyboardInterrupt:
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            signal.setitimer(signal.ITIMER_REAL, 0.01)
        else:
            self._report_unraisable(unraisable)
