"""Runs a worker so that it never outlives the runner, and leaves no process behind.

The worker's keeper is a job that only the runner holds. The worker joins it before it does anything else.
If the runner did the adding, a kill just before that would leave the worker outside.
"""

import msvcrt
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from typing import NoReturn

from arena.system.windows import jobs, overlapped

_LONGEST_WAIT = 60.0


class KeptProcess:
    """The POSIX side describes this class."""

    def __init__(self, module: str, environment: Mapping[str, str] | None = None) -> None:
        job_name = f"arena-{os.urandom(16).hex()}"
        with ExitStack() as held, ExitStack() as child_ends:
            self.stdin = held.enter_context(closing(overlapped.Writer()))
            self.stdout = held.enter_context(closing(overlapped.Reader()))
            for pipe in (self.stdin, self.stdout):
                child_ends.callback(os.close, pipe.child_end)
            held.enter_context(closing(jobs.Job(job_name)))
            # A new group does not get the console's Ctrl-C.
            self._worker = subprocess.Popen(
                [sys.executable, "-P", "-m", module, job_name],
                env=environment,
                stdin=self.stdin.child_end,
                stdout=self.stdout.child_end,
                creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
            )
            self.pid = self._worker.pid
            self._held = held.pop_all()

    def send(self, data: bytes) -> None:
        self.stdin.write(data)

    def flush(self) -> None:
        while self.stdin.needs_attention:
            overlapped.wait([], [self.stdin], _LONGEST_WAIT)

    def read(self) -> bytes:
        while self.stdout.is_open:
            if wait_for_output([self], None) and (data := self.stdout.take()):
                return data
        return b""

    def close_input(self) -> None:
        self.stdin.end()

    def wait_for_exit(self, seconds: float) -> bool:
        self.stdin.write()
        with suppress(subprocess.TimeoutExpired):
            self._worker.wait(seconds)
        return self._worker.returncode is not None

    def kill(self) -> None:
        self._held.close()
        self._worker.kill()  # It may not have joined yet.
        self._worker.wait()


def wait_for_output(workers: Sequence[KeptProcess], seconds: float | None, *others: int) -> list[KeptProcess]:
    """Return the workers that can be read. This may return early, and does when one of the `others` handles is set."""
    outputs, inputs = [each.stdout for each in workers], [each.stdin for each in workers]
    overlapped.wait(outputs, inputs, _LONGEST_WAIT if seconds is None else seconds, *others)
    return [worker for worker in workers if worker.stdout.is_ready()]


def keep(work: Callable[[], None]) -> NoReturn:
    """Join the runner's job, and run `work`. The module of a `KeptProcess` calls this at once."""
    signal.signal(signal.SIGBREAK, signal.SIG_IGN)
    # Bots inherit this, so that a crash or a missing DLL ends them and opens no dialog.
    msvcrt.SetErrorMode(msvcrt.SEM_FAILCRITICALERRORS | msvcrt.SEM_NOGPFAULTERRORBOX)
    with suppress(FileNotFoundError):
        jobs.join(sys.argv[1])
        try:
            work()
        except Exception:
            sys.excepthook(*sys.exc_info())
    os._exit(0)
