"""Ctrl-Z. A terminal stops only the runner, since workers and bots have sessions of their own."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType

from arena.match import proctree
from arena.match.suspension import RunningTime


@contextmanager
def job_control(keepers: Callable[[], Iterable[int]], clock: RunningTime) -> Iterator[None]:
    """Suspend all that is below the keepers along with this process, and hold the clock meanwhile.

    The keepers stay awake, to clear up if the suspended runner is killed. A program's own handlers stand.
    """

    def suspend(_number: int, _frame: FrameType | None) -> None:
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        try:
            with proctree.descendants_stopped(keepers()):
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
