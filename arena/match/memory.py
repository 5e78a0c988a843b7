"""Holds each bot's process tree to its `memory_mb`.

A thread does the measuring, because a bot can grow while nobody is asking it, and so that quick turns pay nothing.
"""

import threading
from contextlib import suppress
from time import perf_counter, thread_time

from arena.match import machine
from arena.system import clocks, memory, processes, signals

_CHECK_GAP = 0.05
_REST_FACTOR = 10
"""After a costly check, a tree is left alone for this many times that cost."""


class MemoryGauge:
    """A gauge measures one bot's tree, and kills the tree when that is over the limit."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._pids: list[int] = []
        self._cpu: dict[int, float] = {}
        self._suspects: set[int] = set()
        """These processes were over the limit together at the last check. The next check must confirm that."""
        self._rest_until = 0.0
        self.limit_mb: int | None = None
        self.overrun = ""
        """This says why the tree was killed. It is empty until then."""

    def check(self) -> None:
        if perf_counter() < self._rest_until:
            return
        # If the machine is short of files or memory, this check is skipped and the next one makes up for it.
        with self._lock, suppress(OSError, MemoryError):
            if self.limit_mb is not None and not self.overrun:
                began = thread_time()
                self._enforce(self.limit_mb)
                if (rest := _REST_FACTOR * (thread_time() - began)) > _CHECK_GAP and not self._suspects:
                    self._rest_until = perf_counter() + rest

    def release(self) -> None:
        """Stop checking. Call this before the tree ends, because other processes may then get its ids."""
        with self._lock:
            self.limit_mb = None

    def _enforce(self, limit_mb: int) -> None:
        cpu = clocks.cpu_times(self._pids) if clocks.SEES_THREADS else {}  # Other clocks miss a short run.
        if cpu and cpu == self._cpu and not self._suspects:
            return  # A tree that has not run has neither grown nor forked.
        self._pids = self._tree()
        held = self._held(limit_mb << 20)
        self._cpu = cpu if list(cpu) == self._pids else {}
        if held > limit_mb << 20:
            among = f" in {len(self._pids)} processes" if len(self._pids) > 1 else ""
            self.overrun = (
                f"held {-(-held >> 20)} MB of memory{among}, over its limit of {limit_mb} MB. "
                "Make it keep less, or raise `memory_mb` under `limits` in the tournament file."
            )
            for pid in (self._root, *processes.orphans(self._root, self._pids)):
                processes.kill_tree(pid)

    def _tree(self) -> list[int]:
        """The children of a dead bot count too, because they live on until its death is noticed."""
        pids = [self._root]
        if not memory.resident_bytes(self._root):
            pids += processes.orphans(self._root, self._pids)
        for pid in pids:
            pids += processes.children(pid)
        return pids

    def _held(self, limit: int) -> int:
        """Return the bytes that the tree surely holds.

        The exact sum is slow to measure, so it is taken only if the tree could be over the limit.
        """
        suspects, self._suspects = self._suspects, set()
        sizes = [memory.resident_bytes(pid) for pid in self._pids]
        if max(sizes) > limit or sum(sizes) <= limit:
            return max(sizes)
        shares = {pid: memory.proportional_bytes(pid) for pid in self._pids}
        # Pages count twice if a process ends while we add, or is so new that it still uses its parent's memory.
        # Neither lasts, so a process counts only if it is still there, and was there at the last check.
        shares = {pid: min(share, memory.resident_bytes(pid)) for pid, share in shares.items()}
        if sum(shares.values()) > limit:
            self._suspects = set(shares)
        return sum(share for pid, share in shares.items() if pid in suspects)


class MemoryWatch:
    """A thread checks the `gauges`, from `start` until `stop`."""

    def __init__(self) -> None:
        self.gauges: set[MemoryGauge] = set()
        self._stopped: threading.Event | None = None

    def start(self) -> None:
        if self._stopped is None:
            stopped = threading.Event()
            try:
                threading.Thread(target=self._watch, args=[stopped], daemon=True).start()
            except RuntimeError:
                raise machine.ShortageError("it has no thread to spare") from None
            self._stopped = stopped

    def stop(self) -> None:
        if self._stopped:
            self._stopped.set()
            self._stopped = None

    def _watch(self, stopped: threading.Event) -> None:
        signals.leave_to_main_thread()
        while not stopped.wait(_CHECK_GAP):
            for gauge in self.gauges.copy():
                gauge.check()
