"""Ctrl-Z. A terminal stops only the runner, since workers and bots have sessions of their own."""

import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType

import psutil

from arena.system import proctree
from arena.system.suspension import RunningTime

_STOPPING_SECONDS = 1
"""A process that waits for the disk cannot stop, and Ctrl-Z must not hang on it."""
_STILL = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP, psutil.STATUS_ZOMBIE)


@contextmanager
def job_control(keepers: Callable[[], list[int]], clock: RunningTime) -> Iterator[None]:
    """Suspend all that is below the keepers along with this process, and hold the clock meanwhile.

    The keepers stay awake, to clear up if the suspended runner is killed. A program's own handlers stand.
    """

    def suspend(_number: int, _frame: FrameType | None) -> None:
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        try:
            with _slots_stopped(keepers()):
                clock()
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
def _slots_stopped(keepers: list[int]) -> Iterator[None]:
    """Parents stop first and go on last, so no worker sees its bot stand still. What was stopped stays so."""
    stopped: list[psutil.Process] = []
    deadline = time.monotonic() + _STOPPING_SECONDS
    try:
        while not _stop_more(keepers, stopped) and time.monotonic() < deadline:
            time.sleep(0.002)
        yield
    finally:
        for process in reversed(stopped):
            with suppress(psutil.Error):  # psutil also knows if the id has gone to another process
                process.resume()


def _stop_more(keepers: list[int], stopped: list[psutil.Process]) -> bool:
    """Say whether all stood still already. Until then, a process may be just about to have a child."""
    workers = [proctree.children(keeper) for keeper in keepers]
    settled, pids = all(workers), [pid for each in workers for pid in each]
    for pid in pids:
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).status() not in _STILL:
                settled = False
                if process not in stopped:
                    stopped.append(process)
                process.suspend()
        pids += proctree.children(pid)
    return settled
