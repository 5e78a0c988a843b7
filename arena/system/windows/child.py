"""A bot or a build as a child process, with pipes that never block."""

import _winapi
import ctypes
import errno
import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress

from arena.system.windows import commands, jobs, overlapped

SCRIPT_ADVICE = "A script needs its interpreter as the first word."
_CREATE_SUSPENDED = 4

ctypes.WinDLL("winmm").timeBeginPeriod(1)  # Otherwise each wait for a child is rounded up to 16 ms.


class Child:
    """The POSIX side describes this class. Here every child is `bound`, by a job of its own.

    Unless it is `nested`, it also gets a hidden console of its own, so that Ctrl-C passes neither to it nor from it.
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
        # Names are in upper case in `os.environ`, and a variable must not be there in two spellings.
        variables = os.environ | {name.upper(): value for name, value in environment.items()}
        program, line = commands.command_line(command, folder, variables.get("PATH", ""))
        with ExitStack() as held, ExitStack() as child_ends:
            self._stdin = held.enter_context(closing(overlapped.Writer()))
            count = 2 if interactive else 0 if nested else 1
            self._outputs = [held.enter_context(closing(overlapped.Reader())) for _ in range(count)]
            ends = [pipe.child_end for pipe in self._outputs] or [sys.stderr.fileno()]
            for pipe in (self._stdin, *self._outputs):
                child_ends.callback(os.close, pipe.child_end)
            self._job = held.enter_context(closing(jobs.Job()))
            # It starts suspended, so that it cannot start another process before it is in the job.
            self._process = subprocess.Popen(
                line,
                executable=program,
                cwd=folder,
                env=variables,
                stdin=self._stdin.child_end,
                stdout=ends[0],
                stderr=ends[-1],
                creationflags=_CREATE_SUSPENDED | (0 if nested else subprocess.CREATE_NO_WINDOW),
            )
            self.pid = self._process.pid
            held.callback(self._process.kill)
            handle = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, self.pid)
            child_ends.callback(_winapi.CloseHandle, handle)
            self._job.add(handle)
            if ctypes.WinDLL("ntdll").NtResumeProcess(handle):  # A bot that never ran must not be blamed.
                raise OSError(errno.EIO, "Windows did not let the new process run")
            jobs.trees[self.pid] = self._job
            held.callback(jobs.trees.pop, self.pid)
            self._held = held.pop_all()
        self._ready: list[overlapped.Reader] = []
        if not interactive:
            self.close_input()

    @property
    def unsent(self) -> bytes:
        """This input would not have fitted into a POSIX pipe, so a bot that never reads fares alike on both."""
        return self._stdin.unread[overlapped.PIPE_BYTES :]

    @property
    def stdout_is_open(self) -> bool:
        return self._outputs[0].is_open

    @property
    def stdout_is_ready(self) -> bool:
        return self._outputs[0] in self._ready

    @property
    def any_output_is_open(self) -> bool:
        return any(pipe.is_open for pipe in self._outputs)

    def send(self, data: bytes) -> None:
        self._stdin.write(data)

    def send_and_wait(self, data: bytes, milliseconds: int) -> bytes:
        self.send(data)
        self.wait_for_pipes(milliseconds / 1000)
        return b""

    def wait_for_pipes(self, seconds: float) -> bool:
        in_time = overlapped.wait(self._outputs, [self._stdin], seconds)
        self._ready = [pipe for pipe in self._outputs if pipe.is_open and pipe.is_ready()]
        if self.unsent:
            self._stdin.write()
        return in_time or bool(self._ready)

    def read(self) -> tuple[bytes, bytes]:
        ready, self._ready = self._ready, []
        data = [pipe.take() if pipe in ready else b"" for pipe in self._outputs]
        return b"".join(data[:1]), b"".join(data[1:])

    def read_stderr(self) -> bytes:
        return b"".join(pipe.take() for pipe in self._outputs[1:] if pipe.is_ready())

    def has_unread_input(self) -> bool:
        self._stdin.write()
        return bool(self._stdin.unread)

    def close_input(self) -> None:
        self._stdin.end()

    def exit_code(self, wait: float = 0) -> int | None:
        if wait > 0:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(wait)
        return self._process.poll()

    def kill(self) -> None:
        self._job.kill()
        self._process.wait()

    def close(self) -> None:
        self._held.close()
