"""The first process of a worker slot: `python -m arena.runner.keeper LIFELINE`.

It forks the worker and stays above it. Both adopt orphans, and each ends all descendants when the
other dies, so killing either one leaves nothing behind. The runner holds the other end of the
lifeline pipe; when that closes, for whatever reason, the slot ends at once, even in mid-match.
"""

import os
import signal
import sys
from types import FrameType
from typing import NoReturn

from arena.system import proctree

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)


def _end_all(_number: int = 0, _frame: FrameType | None = None) -> NoReturn:
    signal.pthread_sigmask(signal.SIG_BLOCK, (*_ENDING_SIGNALS, signal.SIGCHLD))
    proctree.kill_children()
    os._exit(0)


def _work() -> NoReturn:
    from arena.runner.worker import serve

    try:
        serve()
    except Exception:
        sys.excepthook(*sys.exc_info())
    _end_all()


def main(lifeline: int) -> NoReturn:
    for number in _ENDING_SIGNALS:
        signal.signal(number, _end_all)
    proctree.adopt_orphans()
    keeper = os.getpid()
    worker = os.fork()
    if worker == 0:
        os.close(lifeline)
        proctree.adopt_orphans()
        proctree.signal_on_parent_death(signal.SIGTERM)
        if os.getppid() != keeper:
            _end_all()
        _work()

    def end_if_worker_died(_number: int = 0, _frame: FrameType | None = None) -> None:
        if os.waitpid(worker, os.WNOHANG)[0]:  # SIGCHLD also comes when the run is suspended
            _end_all()

    # The runner learns of the worker's death from the end of its output.
    os.close(0)
    os.close(1)
    signal.signal(signal.SIGCHLD, end_if_worker_died)
    end_if_worker_died()
    os.read(lifeline, 1)
    _end_all()


if __name__ == "__main__":
    main(int(sys.argv[1]))
