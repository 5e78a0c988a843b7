"""Ctrl-C, `kill` and a closed terminal all ask a command to stop, and to tidy up first."""

import math
import signal
import sys
from time import monotonic
from types import FrameType

_ECHO_SECONDS = 1
"""A closing terminal, `timeout` and launchers such as `uv run` deliver one request twice."""


class StopRequests:
    """Turns them into KeyboardInterrupt. One that comes a while after the first cuts the tidying short."""

    def __init__(self) -> None:
        self._heard_at = -math.inf
        self._report_unraisable = sys.unraisablehook
        self._former = {
            number: handler
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
            if (handler := signal.getsignal(number)) is not signal.SIG_IGN  # nohup's choice stands
        }

    @property
    def heard(self) -> bool:
        return self._heard_at > -math.inf

    def listen(self) -> None:
        for number in self._former:
            signal.signal(number, self._hear)
        sys.unraisablehook = self._repeat_if_swallowed

    def close(self) -> None:
        """There is nothing more to tidy. An echo must still not change the exit code."""
        sys.unraisablehook = self._report_unraisable
        for number, handler in self._former.items():
            signal.signal(number, signal.SIG_IGN if self.heard else handler)
        if self.heard:
            signal.signal(signal.SIGALRM, signal.SIG_IGN)

    def _hear(self, _number: int, _frame: FrameType | None) -> None:
        if monotonic() > self._heard_at + _ECHO_SECONDS:
            self._heard_at = monotonic()
            raise KeyboardInterrupt

    def _repeat_if_swallowed(self, unraisable: "sys.UnraisableHookArgs") -> None:
        """Python drops an exception that arises in a finalizer, and the run would go on."""
        if unraisable.exc_type is KeyboardInterrupt:
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            signal.setitimer(signal.ITIMER_REAL, 0.01)
        else:
            self._report_unraisable(unraisable)
