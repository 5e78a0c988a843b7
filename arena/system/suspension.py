"""A clock that stands still while this process is suspended, so that a pause does not use up a deadline."""

from time import perf_counter


class RunningTime:
    """Calling it gives `perf_counter`, less the time spent suspended.

    A process cannot tell when it was suspended, only when it was resumed. So all the time since the last
    reading is left out, and a caller must read the clock often while a deadline runs.
    """

    def __init__(self) -> None:
        self.resumed_at = self._read_at = perf_counter()
        """The last suspension ended at this time, by `perf_counter`."""
        self._lost = 0.0

    def __call__(self) -> float:
        while True:
            lost = self._lost
            self._read_at = now = perf_counter()
            if lost == self._lost:  # If it has changed, a resumption came between these lines.
                return now - lost

    def note_resumption(self, *_: object) -> None:
        """Record that a suspension has just ended. This can serve as a signal handler."""
        self.resumed_at = now = perf_counter()
        self._lost += now - self._read_at
        self._read_at = now


running_time = RunningTime()
"""This equals `perf_counter` unless the process has called `signals.notice_suspensions`, as workers do."""
