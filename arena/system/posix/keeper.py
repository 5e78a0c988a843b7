"""Runs a worker so that it never outlives the runner, and leaves no process behind.

The runner starts a keeper process, which forks the worker and stays above it. Both adopt orphans, and each
ends all descendants when the other dies, so either one may be killed. The keeper also watches a pipe from the
runner, the lifeline. When that closes, for whatever reason, the keeper ends everything, even in mid-match.
"""

import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

from arena.system.posix import processes
from arena.system.posix.pipes import write_what_fits

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
_READ_BYTES = 1 << 18


class KeptProcess:
    """This is the runner's handle on a worker. Starting one raises `OSError` on failure.

    The worker's program is `module`, which must call `keep`. An `environment` replaces this process's own.
    """

    def __init__(self, module: str, environment: Mapping[str, str] | None = None) -> None:
        lifeline, self._lifeline = os.pipe()
        try:
            # -P keeps a user's folder off the path, since it may hold modules named like those we import.
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(lifeline)],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                bufsize=0,
                pass_fds=[lifeline],
                start_new_session=True,
            )
        except OSError:
            os.close(self._lifeline)
            raise
        finally:
            os.close(lifeline)
        assert self._keeper.stdin and self._keeper.stdout  # noqa: PT018
        self.pid = self._keeper.pid
        self._stdin, self._stdout = self._keeper.stdin, self._keeper.stdout
        self._unsent = b""
        os.set_blocking(self._stdin.fileno(), False)

    def send(self, data: bytes) -> None:
        """Write what fits now. `flush` or `wait_for_output` writes the rest."""
        self._unsent = write_what_fits(self._stdin.fileno(), self._unsent + data)

    def flush(self) -> None:
        while self._unsent:
            select.select([], [self._stdin], [])
            self.send(b"")

    def read(self) -> bytes:
        """Wait for output and return it. The result is empty once the worker is dead."""
        return os.read(self._stdout.fileno(), _READ_BYTES)

    def fileno(self) -> int:
        """Only the POSIX side calls this, to wait for the output."""
        return self._stdout.fileno()

    def close_input(self) -> None:
        self._stdin.close()

    def wait_for_exit(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._keeper.wait(seconds)
        return self._keeper.returncode is not None

    def kill(self) -> None:
        """End the worker and all below it, and wait until they are gone."""
        os.close(self._lifeline)
        self._stdin.close()
        self._stdout.close()
        self._keeper.terminate()  # If the user's program has forked, a child still holds the lifeline open.
        self._keeper.wait()


def wait_for_output(workers: Sequence[KeptProcess], seconds: float | None) -> list[KeptProcess]:
    """Return the workers that can be read. This may return early, after it has written some unsent input."""
    poll = select.poll()
    for worker in workers:
        poll.register(worker, select.POLLIN)
        if worker._unsent:
            poll.register(worker._stdin, select.POLLOUT)
    ready = dict(poll.poll(None if seconds is None else seconds * 1000))
    for worker in workers:
        if worker._unsent and worker._stdin.fileno() in ready:
            worker.send(b"")
    return [worker for worker in workers if worker.fileno() in ready]


def keep(work: Callable[[], None]) -> NoReturn:
    """Become the keeper, and run `work` in the worker. The module of a `KeptProcess` calls this at once."""
    lifeline, keeper = int(sys.argv[1]), os.getpid()
    for number in _ENDING_SIGNALS:
        signal.signal(number, _end_all)
    processes.bind_tree()
    if (worker := os.fork()) == 0:
        os.close(lifeline)
        _be_worker(keeper, work)

    def end_if_worker_died(*_: object) -> None:
        if os.waitpid(worker, os.WNOHANG)[0]:  # SIGCHLD also comes when the worker is only suspended.
            _end_all()

    # The runner learns of the worker's death from the end of its output, so we must not hold that open.
    os.close(0)
    os.close(1)
    signal.signal(signal.SIGCHLD, end_if_worker_died)
    end_if_worker_died()
    os.read(lifeline, 1)
    _end_all()


def _be_worker(keeper: int, work: Callable[[], None]) -> NoReturn:
    processes.bind_tree(on_parent_death=signal.SIGTERM)
    try:
        if os.getppid() == keeper:  # The keeper may have died before the signal was asked for.
            work()
    except Exception:
        sys.excepthook(*sys.exc_info())
    _end_all()


def _end_all(*_: object) -> NoReturn:
    signal.pthread_sigmask(signal.SIG_BLOCK, (*_ENDING_SIGNALS, signal.SIGCHLD))
    processes.kill_children()
    os._exit(0)
