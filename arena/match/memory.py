"""Holds each bot's process tree to its `memory_mb`.

A thread does the looking, since a bot can grow while nobody is asking it, and so a quick turn pays nothing.
"""

import os
import signal
import threading
from contextlib import suppress
from time import monotonic, thread_time

from arena.match import machine
from arena.system import proctree

LOOK_GAP = 0.05
_REST = 10
"""A tree is left alone for this many times what the last look at it cost."""
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_HAS_PROC = os.path.exists("/proc/self/statm")


class MemoryGauge:
    """One bot's tree, which it kills when that is over the limit."""

    def __init__(self, root: int) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._pids: list[int] = []
        self._cpu: dict[int, float] = {}
        self._suspects: set[int] = set()
        self._rest_until = 0.0
        self.limit_mb: int | None = None
        self.overrun = ""
        """Why the tree was killed, if it was."""

    def look(self) -> None:
        if monotonic() < self._rest_until:
            return
        with self._lock, suppress(OSError, MemoryError):  # the machine's trouble; the next look will do
            if self.limit_mb is not None and not self.overrun:
                began = thread_time()
                self._judge(self.limit_mb)
                if (rest := _REST * (thread_time() - began)) > LOOK_GAP and not self._suspects:
                    self._rest_until = monotonic() + rest

    def release(self) -> None:
        """From now on it sends no signal, so the process ids may go to others."""
        with self._lock:
            self.limit_mb = None

    def _judge(self, limit_mb: int) -> None:
        cpu = proctree.cpu_times(self._pids) if proctree.CAN_WATCH else {}
        if cpu and cpu == self._cpu and not self._suspects:
            return  # what has not run has neither grown nor forked
        self._pids = self._tree()
        held = self._held(limit_mb << 20)
        self._cpu = cpu if list(cpu) == self._pids else {}
        if held > limit_mb << 20:
            among = f" in {len(self._pids)} processes" if len(self._pids) > 1 else ""
            self.overrun = (
                f"held {-(-held >> 20)} MB of memory{among}, over its limit of {limit_mb} MB. "
                "Make it keep less, or raise `memory_mb` under `limits` in the tournament file."
            )
            for pid in (self._root, *self._orphans()):
                proctree.kill_tree(pid)

    def _tree(self) -> list[int]:
        pids = [self._root] if _resident(self._root) else [self._root, *self._orphans()]
        for pid in pids:
            pids += proctree.children(pid)
        return pids

    def _orphans(self) -> list[int]:
        """When a bot dies, its children become ours, and live until its death is noticed."""
        return [
            pid
            for pid in proctree.children(os.getpid())
            if pid != self._root and (pid in self._pids or _session(pid) == self._root)
        ]

    def _held(self, limit: int) -> int:
        """Bytes that the tree surely holds. The dear, exact sum is taken only if it could be over the limit."""
        suspects, self._suspects = self._suspects, set()
        sizes = [_resident(pid) for pid in self._pids]
        if max(sizes) > limit or sum(sizes) <= limit:
            return max(sizes)
        shares = {pid: _share(pid) for pid in self._pids}
        # Pages count twice if a process ends while we add, or has been started but not yet left its
        # parent's memory. Neither lasts, so only what is still there, and was at the last look, counts.
        shares = {pid: min(share, _resident(pid)) for pid, share in shares.items()}
        if sum(shares.values()) > limit:
            self._suspects = set(shares)
        return sum(share for pid, share in shares.items() if pid in suspects)


class MemoryWatch:
    """Looks at some gauges, from `start` until `stop`."""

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
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # they must wake the main thread
        while not stopped.wait(LOOK_GAP):
            for gauge in self.gauges.copy():
                gauge.look()


def _resident(pid: int) -> int:
    """Bytes in memory, or 0 if the process has ended."""
    if _HAS_PROC:
        try:
            with open(f"/proc/{pid}/statm", "rb", buffering=0) as file:
                return int(file.read(256).split()[1]) * _PAGE_BYTES
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            return 0
    import psutil

    try:
        return psutil.Process(pid).memory_info().rss
    except psutil.Error:
        return 0


def _share(pid: int) -> int:
    """Like `_resident`, but a page that several processes hold is divided among them."""
    if _HAS_PROC:
        try:
            with open(f"/proc/{pid}/smaps_rollup", "rb") as file:
                return sum(int(line.split()[1]) << 10 for line in file if line.startswith(b"Pss:"))
        except (FileNotFoundError, ProcessLookupError, PermissionError):
            return _resident(pid)
    import psutil

    try:
        info = psutil.Process(pid).memory_full_info()
    except psutil.Error:
        return _resident(pid)
    return int(getattr(info, "pss", info.uss))  # macOS tells only the pages that are not shared


def _session(pid: int) -> int | None:
    try:
        return os.getsid(pid)
    except (ProcessLookupError, PermissionError):
        return None
