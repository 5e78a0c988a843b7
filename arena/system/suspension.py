"""Time that stands still while this process is suspended, for deadlines that a pause must not use up."""

import signal
from time import monotonic
from types import FrameType


class RunningTime:
    """It starts level with `monotonic`. A stop cannot be caught, so all is lost from the last reading up to
    the SIGCONT: read it often while a deadline runs.
    """

    def __init__(self) -> None:
        self.resumed_at = self._read_at = monotonic()
        """When the last suspension ended, by `monotonic`."""
        self._lost = 0.0

    def __call__(self) -> float:
        while True:
            lost = self._lost
            self._read_at = now = monotonic()
            if lost == self._lost:  # else the signal came between these lines
                return now - lost

    def note_resumption(self, _number: int, _frame: FrameType | None) -> None:
        """The handler for SIGCONT."""
        self.resumed_at = now = monotonic()
        self._lost += now - self._read_at
        self._read_at = now


running_time = RunningTime()
"""A worker's. Elsewhere it is `monotonic`."""


def notice_suspensions() -> None:
    """Only for a process that is wholly Arena's."""
    signal.signal(signal.SIGCONT, running_time.note_resumption)
