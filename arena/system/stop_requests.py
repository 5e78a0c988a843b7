"""Handles the signals that stop a command."""

import _thread
import math
import signal
import sys
from time import perf_counter, sleep

from arena.system import signals

_SIGNALS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")]
_REPEAT_SECONDS = 1
"""A closing terminal, `timeout` and launchers such as `uv run` deliver one request twice within this time."""


class StopRequests:
    """Ctrl-C, `kill` and a closed terminal all raise `KeyboardInterrupt`, so that a command can tidy up.

    A request that comes a while after the first raises it again, and so cuts the tidying short.
    """

    def __init__(self) -> None:
        self.heard = False
        self._deaf_until = -math.inf
        self._report_unraisable = sys.unraisablehook
        self._old_handlers = {
            number: handler
            for number in _SIGNALS
            if (handler := signal.getsignal(number)) is not signal.SIG_IGN  # nohup ignores SIGHUP on purpose.
        }

    def listen(self) -> None:
        for number in self._old_handlers:
            signal.signal(number, self._hear)
        sys.unraisablehook = self._repeat_if_swallowed

    def close(self) -> None:
        """Stop listening. After a request, further ones are ignored, so that they cannot change the exit code."""
        sys.unraisablehook = self._report_unraisable
        for number, handler in self._old_handlers.items():
            signal.signal(number, signal.SIG_IGN if self.heard else handler)

    def _hear(self, *_: object) -> None:
        if perf_counter() > self._deaf_until:
            self.heard, self._deaf_until = True, perf_counter() + _REPEAT_SECONDS
            raise KeyboardInterrupt

    def _repeat_if_swallowed(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """Raise the interrupt again if it arose in a finalizer, where Python drops it and the run would go on."""
        if unraisable.exc_type is KeyboardInterrupt:
            _thread.start_new_thread(self._repeat, ())
        else:
            self._report_unraisable(unraisable)

    def _repeat(self) -> None:
        sleep(0.01)
        self._deaf_until = -math.inf
        signals.interrupt_main_thread(next(iter(self._old_handlers)))
