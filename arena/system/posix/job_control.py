"""Passes Ctrl-Z on. A terminal stops only the runner, because workers and bots have sessions of their own."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil

from arena.system.posix import processes
from arena.system.suspension import RunningTime

_STOPPING_SECONDS = 1
"""We wait no longer than this for processes to stop, because one that waits for the disk cannot."""
_NOT_RUNNING = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP, psutil.STATUS_ZOMBIE)


@contextmanager
def suspending_together(keepers: Callable[[], list[int]], clock: RunningTime) -> Iterator[None]:
    """When this process is suspended, suspend all processes below the keepers too, and hold the clock.

    The keepers stay awake, so that they can clear up if the suspended runner is killed. If the user's program
    has set handlers of its own for these signals, they are left in place.
    """

    def suspend(*_: object) -> None:
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        try:
            with _workers_stopped(keepers()):
                clock()  # The clock leaves out all the time since its last reading.
                signal.signal(signal.SIGTSTP, signal.SIG_DFL)
                signal.raise_signal(signal.SIGTSTP)
                signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        finally:
            signal.signal(signal.SIGTSTP, suspend)

    with ExitStack() as undo:
        if threading.current_thread() is threading.main_thread():
            for number, handler in ((signal.SIGTSTP, suspend), (signal.SIGCONT, clock.note_resumption)):
                if signal.getsignal(number) is signal.SIG_DFL:
                    undo.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def _workers_stopped(keepers: list[int]) -> Iterator[None]:
    """Stop parents first and resume them last, so that no worker sees its bot stand still.

    A process that was already stopped is not resumed.
    """
    stopped: list[psutil.Process] = []
    deadline = time.perf_counter() + _STOPPING_SECONDS
    try:
        while not _stop_more(keepers, stopped) and time.perf_counter() < deadline:
            time.sleep(0.002)
        yield
    finally:
        for process in reversed(stopped):
            with suppress(psutil.Error):  # psutil also raises this if another process has the id by now.
                process.resume()


def _stop_more(keepers: list[int], stopped: list[psutil.Process]) -> bool:
    """Stop what still runs, and return true if nothing did. Until then, a process may yet start a child."""
    workers = [processes.children(keeper) for keeper in keepers]
    settled, pids = all(workers), [pid for each in workers for pid in each]
    for pid in pids:
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).status() not in _NOT_RUNNING:
                settled = False
                if process not in stopped:
                    stopped.append(process)
                process.suspend()
        pids += processes.children(pid)
    return settled
