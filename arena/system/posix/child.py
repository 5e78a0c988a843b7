"""A bot or a build as a child process, with pipes that never block."""

import fcntl
import io
import os
import select
import signal
import subprocess
import sys
import termios
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from arena.system.posix import processes
from arena.system.posix.pipes import READ_BYTES, write_what_fits

SCRIPT_ADVICE = "A script needs a #! line for a program that exists, and no Windows line ends."


class Child:
    """Whatever the process starts stays in its tree, and is ended with it. The process dies if we do.

    To get its output, call `wait_for_pipes` and then `read`. Starting it raises `OSError` on failure.
    Unless it is `interactive`, its stdin is empty and its stderr is merged into its stdout.
    One that is not `bound` starts 2 ms sooner, but leaves its orphans and its end to the worker and the keeper.
    One that is `nested`, as a bot is in its adapter, stays in our session, so that whoever ends us finds it too.
    If it is not also interactive, it writes to our stderr.
    """

    def __init__(
        self,
        command: Sequence[str],
        folder: str,
        environment: Mapping[str, str],
        *,
        interactive: bool,
        bound: bool = True,
        nested: bool = False,
    ) -> None:
        with ExitStack() as held:
            # We keep the child's end of its input too, since on macOS only that end tells what is unread.
            reading, writing = os.pipe()
            self._childs_end = held.enter_context(io.FileIO(reading, "r"))
            self._our_end = held.enter_context(io.FileIO(writing, "w"))
            self._process = process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, "PWD": folder, **environment},
                stdin=self._childs_end if interactive else subprocess.DEVNULL,
                stdout=sys.stderr if nested and not interactive else subprocess.PIPE,
                stderr=subprocess.PIPE if interactive else subprocess.STDOUT,
                bufsize=0,
                start_new_session=not nested,
                preexec_fn=partial(processes.bind_tree, on_parent_death=signal.SIGKILL) if bound else None,
            )
            held.pop_all()
        self.pid = process.pid
        self.unsent = b""
        """This input is waiting for room in the pipe."""
        pipes = (self._our_end, process.stdout, process.stderr)
        self._pipes = [pipe for pipe in pipes if pipe]
        self._stdin, self._stdout, self._stderr = (pipe.fileno() if pipe else -1 for pipe in pipes)
        self._open: set[int] = set()
        self._poll = select.poll()
        self._ready: list[tuple[int, int]] = []
        self._only_stdout_ready = [(self._stdout, select.POLLIN)]
        for pipe in self._pipes:
            os.set_blocking(pipe.fileno(), False)
            if pipe.readable():
                self._poll.register(pipe, select.POLLIN)
                self._open.add(pipe.fileno())

    @property
    def stdout_is_open(self) -> bool:
        return self._stdout in self._open

    @property
    def stdout_is_ready(self) -> bool:
        """This is true if the last wait found data on stdout, or its end, and `read` has not taken that yet."""
        return self._stdout in dict(self._ready)

    @property
    def any_output_is_open(self) -> bool:
        return bool(self._open)

    def send(self, data: bytes) -> None:
        """Write what fits now. Later calls of `read` write the rest."""
        waiting = self.unsent
        self.unsent = write_what_fits(self._stdin, waiting + data)
        if self.unsent and not waiting:
            self._poll.register(self._stdin, select.POLLOUT)
        elif waiting and not self.unsent:
            self._poll.unregister(self._stdin)

    def send_and_wait(self, data: bytes, milliseconds: int) -> bytes:
        """Do `send` and `wait_for_pipes` in one call, because every turn runs this.

        If all was sent and only stdout has data, this returns that data. Otherwise the caller must `read`.
        """
        try:
            written = 0 if self.unsent else os.write(self._stdin, data)
        except OSError:
            written = 0  # `send` will meet the same error, and handle it.
        if written < len(data):
            self.send(data[written:])
        ready = self._poll.poll(milliseconds)
        if (
            ready == self._only_stdout_ready
            and not self.unsent
            and (output := os.read(self._stdout, READ_BYTES))
        ):
            return output
        self._ready = ready
        return b""

    def wait_for_pipes(self, seconds: float) -> bool:
        """Wait until an output has data or has ended, or unsent input fits. Return false if the time ran out."""
        self._ready = self._poll.poll(seconds * 1000)
        return bool(self._ready)

    def read(self) -> tuple[bytes, bytes]:
        """Serve once each pipe that the last wait found ready, and return the data from stdout and stderr."""
        ready, self._ready = dict(self._ready), []
        stdout = self._read(self._stdout) if self._stdout in ready else b""
        stderr = self._read(self._stderr) if self._stderr in ready else b""
        if self._stdin in ready:
            self.send(b"")
        return stdout, stderr

    def read_stderr(self) -> bytes:
        """Return what is on stderr now, and leave stdout for later."""
        return self._read(self._stderr) if self._stderr in dict(self._poll.poll(0)) else b""

    def _read(self, descriptor: int) -> bytes:
        if not (data := os.read(descriptor, READ_BYTES)):
            self._poll.unregister(descriptor)
            self._open.remove(descriptor)
        return data

    def has_unread_input(self) -> bool:
        return bool(self.unsent) or any(fcntl.ioctl(self._childs_end, termios.FIONREAD, bytes(4)))

    def close_input(self) -> None:
        self._our_end.close()

    def exit_code(self, wait: float = 0) -> int | None:
        """Return None if the process still runs after `wait` seconds."""
        if wait > 0:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(wait)
        return self._process.poll()

    def kill(self) -> None:
        """End the process and its tree now. Its output stays readable."""
        if self._process.returncode is None:
            processes.kill_tree(self.pid)
            self._process.wait()
        else:
            processes.kill_leftovers(self.pid)

    def close(self) -> None:
        for pipe in (*self._pipes, self._childs_end):
            pipe.close()
