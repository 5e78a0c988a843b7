"""One bot's process: its pipes, and the wait for a reply under the clock."""

import fcntl
import math
import os
import select
import signal
import subprocess
import termios
from collections.abc import Callable
from contextlib import suppress
from time import monotonic, thread_time
from typing import TypeAlias

from arena.match import machine
from arena.match.clock import Stopwatch, look_gap
from arena.match.memory import MemoryGauge
from arena.match.output import BotOutput
from arena.match.protocol import Awaited, ReplyT
from arena.match.spec import Program, Status
from arena.system import proctree
from arena.system.suspension import running_time

BOT_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "PYTHONHASHSEED": "0"}
GRACE = 0.3
"""Seconds that a bot gets to exit once its input is closed."""
LOG_GAP = 0.05
"""Without a clock, this many seconds pass between reads of the other bots' logs."""

_IDLE_SECONDS, _IDLE_GAP = 2.0, 0.005
_READ_BYTES = 1 << 16
_PIPE_READS = 17  # enough to empty the largest pipe, yet an endless writer cannot hold us

_FirstLook: TypeAlias = tuple[float, int, float]
"""The wait for it in seconds and in milliseconds, and the seconds up to which the wall clock decides."""


class BotError(Exception):
    """Carries a bot's failure up to the referee, which makes it a result."""

    def __init__(self, status: Status, message: str, used: float = 0.0) -> None:
        super().__init__(message)
        self.status = status
        self.used = used


def launch(program: Program, *, stdin: int, stderr: int) -> "subprocess.Popen[bytes]":
    """Start a program in a session of its own. Raises `BotError` if that fails through its own fault."""
    try:
        return subprocess.Popen(
            program.command,
            cwd=program.folder,
            env={**os.environ, **BOT_ENVIRONMENT, "PWD": program.folder, **program.environment},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            bufsize=0,
            start_new_session=True,
            preexec_fn=_bind_to_worker,
        )
    except OSError as error:
        if error.errno in machine.ERRORS:
            raise machine.ShortageError(error.strerror) from None
        raise BotError(
            "crash",
            f"could not start {program.command[0]!r}: {error.strerror}. "
            "Check the command. A script needs a #! line for a program that exists, and no Windows line ends.",
        ) from None


def _bind_to_worker() -> None:
    proctree.adopt_orphans()  # whatever the bot starts stays in its tree, to be timed and ended with it
    proctree.signal_on_parent_death(signal.SIGKILL)


class BotProcess:
    """A reply's time is exact, without any wait for a core, if it is above `exact_share` of its allowance.

    With `while_waiting` there is no clock: each reply is awaited for ever, and that is called meanwhile.
    """

    def __init__(
        self, program: Program, *, exact_share: float = 1.0, while_waiting: Callable[[], None] | None = None
    ) -> None:
        self._exact_share, self._while_waiting = exact_share, while_waiting
        self._child = child = launch(program, stdin=subprocess.PIPE, stderr=subprocess.PIPE)
        assert child.stdin and child.stdout and child.stderr  # noqa: PT018
        self._pipes = (child.stdin, child.stdout, child.stderr)
        self._stdin, self._stdout, self._stderr = (pipe.fileno() for pipe in self._pipes)
        self._poll = select.poll()
        for descriptor in (self._stdin, self._stdout, self._stderr):
            os.set_blocking(descriptor, False)
        self._poll.register(self._stdout, select.POLLIN)
        self._poll.register(self._stderr, select.POLLIN)
        self._open = {self._stdout, self._stderr}
        self._only_stdout = [(self._stdout, select.POLLIN)]
        self._first_looks: dict[float, _FirstLook] = {}  # by allowance
        self._unsent = b""
        self._watched = [child.pid] if proctree.CAN_WATCH else []
        self.pid = child.pid
        self.asked_at = 0.0
        self.last_used = 0.0
        """The last reply cost this many seconds."""
        self.memory = MemoryGauge(child.pid)
        self.output = BotOutput()

    def ask(
        self, line: bytes, awaited: Awaited[ReplyT], allowance: float, bank: float
    ) -> tuple[ReplyT, float]:
        """Send a line, and return the reply with the seconds that it cost. Raises `BotError`."""
        if self._while_waiting:
            return self._ask_without_clock(line, awaited, self._while_waiting)
        # A quick turn finds the processor's caches cold, so each further call on its way costs it about 1%.
        gap, gap_ms, by_wall = self._first_looks.get(allowance) or self._plan_first_look(allowance)
        cpu_before = proctree.cpu_times(self._watched)
        began = self.asked_at = monotonic()
        try:
            written = 0 if self._unsent else os.write(self._stdin, line)
        except OSError:
            written = 0  # `send` deals with it
        if written < len(line):
            self.send(line[written:])
        events = self._poll.poll(gap_ms)
        if events == self._only_stdout and not self._unsent and (data := os.read(self._stdout, _READ_BYTES)):
            reply = self.output.find_reply(data, awaited)
        else:
            reply = self._exchange(events, awaited)
        used = self.last_used = monotonic() - began
        if reply is not None and used <= by_wall:
            return reply, used
        watch = Stopwatch(self.pid, cpu_before, began, gap, allowance + bank)
        self._first_looks.clear()
        return self._time_slow_reply(watch, reply, awaited, allowance, bank)

    def _ask_without_clock(
        self, line: bytes, awaited: Awaited[ReplyT], while_waiting: Callable[[], None]
    ) -> tuple[ReplyT, float]:
        self.asked_at, reply = monotonic(), None
        self.send(line)
        while reply is None and self._stdout in self._open and self._child.poll() is None:
            reply = self._exchange(self._poll.poll(LOG_GAP * 1000), awaited)
            while_waiting()
        reply = reply or self._last_reply(awaited)
        self.last_used = monotonic() - self.asked_at
        return reply, self.last_used

    def _plan_first_look(self, allowance: float) -> _FirstLook:
        """It serves until a reply is slow enough to meet it."""
        gap = look_gap(allowance)
        plan = self._first_looks[allowance] = gap, math.ceil(gap * 1000), allowance * self._exact_share
        return plan

    def _time_slow_reply(
        self, watch: Stopwatch, reply: ReplyT | None, awaited: Awaited[ReplyT], allowance: float, bank: float
    ) -> tuple[ReplyT, float]:
        if reply is None:
            reply = self._wait(watch, awaited, allowance)
        used = monotonic() - watch.began
        if reply is None or used > allowance * self._exact_share:
            watch.look()
            used = watch.charge()
        self._watched = watch.pids
        if reply is not None and used <= allowance + bank:
            self.last_used = used
            return reply, used
        limit = f"{allowance * 1000:.0f} ms" + (f" and the {bank * 1000:.0f} ms in its bank" if bank else "")
        if reply is not None:
            message = f"took {used * 1000:.0f} ms, over its {limit}. Make it faster or raise the limit."
        elif used <= allowance + bank:
            message = (
                f"gave no reply in {watch.ceiling:.1f} s, the most that a turn may last with its {limit}. "
                "It was stopped, or waiting for the disk or a core. If the machine was overloaded, play it again."
            )
        else:
            message = f"gave no reply within {limit}. {self._explain_silence(awaited.example)}"
        raise BotError("timeout", message, used)

    def _wait(self, watch: Stopwatch, awaited: Awaited[ReplyT], allowance: float) -> ReplyT | None:
        """Wait for a reply until the time is up."""
        while self._stdout in self._open:
            slept = 0.0
            if looking := monotonic() >= watch.next_look:
                if self._child.poll() is not None:
                    break  # its children may still hold the pipes open
                slept = watch.look()
                watch.plan_look(allowance)
            events = self._poll.poll(0 if looking else max(0.0, watch.next_look - monotonic()) * 1000)
            reading_began = thread_time()
            if (reply := self._exchange(events, awaited)) is not None:
                return reply
            if any(descriptor == self._stdout for descriptor, _ in events):
                watch.add(slept + thread_time() - reading_began)
            elif not events:  # else it may have been waiting for us to fill or empty a pipe
                watch.add(slept)
            if looking and watch.expired():
                return None
        return self._last_reply(awaited)

    def _last_reply(self, awaited: Awaited[ReplyT]) -> ReplyT:
        """A process that has ended may have replied first."""
        if (reply := self._drain(awaited)) is not None:
            return reply
        raise BotError("memory" if self.memory.overrun else "crash", self._explain_death())

    def _explain_silence(self, example: str) -> str:
        if self._has_unread_input():
            return (
                "It had not read the line that it was sent. A bot must read each line from stdin, "
                "and answer it once; if it was still busy, make it faster or raise the limit."
            )
        return self.output.explain_silence(example)

    def _has_unread_input(self) -> bool:
        with suppress(OSError):
            return bool(self._unsent) or any(fcntl.ioctl(self._stdin, termios.FIONREAD, bytes(4)))
        return False

    def _explain_death(self) -> str:
        if self.memory.overrun:
            return self.memory.overrun
        try:
            code = self._child.wait(GRACE)
        except subprocess.TimeoutExpired:
            return "closed its stdout. Keep it open for the replies."
        self._drain(None)
        last_words = self.output.last_words()
        if code == 0:
            said = f", after writing {last_words!r}" if last_words else ""
            return (
                f"exited with code 0 before it replied{said}. "
                "A bot must read and answer lines until its input ends."
            )
        if code == -signal.SIGKILL:
            return f"{proctree.describe_exit(code)}, and not by Arena. Was the machine out of memory?"
        return proctree.describe_exit(code) + (
            f": {last_words}" if last_words else ", with nothing on stderr."
        )

    def send(self, line: bytes) -> None:
        """Write what fits now; the rest follows while we wait."""
        waiting = self._unsent
        data = waiting + line if waiting else line
        try:
            self._unsent = data[os.write(self._stdin, data) :]
        except BlockingIOError:
            self._unsent = data
        except BrokenPipeError:
            self._unsent = b""  # its exit or its silence will tell
        if self._unsent and not waiting:
            self._poll.register(self._stdin, select.POLLOUT)
        elif waiting and not self._unsent:
            self._poll.unregister(self._stdin)

    def _exchange(self, events: list[tuple[int, int]], awaited: Awaited[ReplyT] | None) -> ReplyT | None:
        """Serve the pipes that are ready, once each."""
        reply = None
        for descriptor, _ in events:
            if descriptor == self._stdin:
                self.send(b"")
            elif not (data := os.read(descriptor, _READ_BYTES)):
                self._poll.unregister(descriptor)
                self._open.remove(descriptor)
            elif descriptor == self._stderr:
                self.output.log(data)
            else:
                # What comes before the whole question has gone out cannot be its answer.
                reply = self.output.find_reply(data, None if self._unsent else awaited)
        return reply

    def _drain(self, awaited: Awaited[ReplyT] | None) -> ReplyT | None:
        for _ in range(_PIPE_READS):
            if not (events := self._poll.poll(0)):
                break
            if (reply := self._exchange(events, awaited)) is not None:
                return reply
        return None

    def read_log(self) -> None:
        """Take in what is on stderr, and leave stdout for the next question."""
        self._exchange([event for event in self._poll.poll(0) if event[0] == self._stderr], None)

    def wait_until_idle(self) -> None:
        """Wait, with the bot's input still open, until it has dealt with what it was sent."""
        deadline = monotonic() + (_IDLE_SECONDS if proctree.CAN_WATCH else GRACE)
        cpu_before = None
        while self._child.poll() is None and monotonic() < deadline:
            self._exchange(events := self._poll.poll(_IDLE_GAP * 1000), None)
            if events or not proctree.CAN_WATCH:
                continue
            pids, asleep, _ = proctree.survey(self.pid)
            cpu = proctree.cpu_times(pids) if asleep else None
            if cpu and cpu == cpu_before:
                return
            cpu_before = cpu

    def describe_crash(self) -> str:
        """Say how the bot died. The text is empty if it still runs, or exited with code 0."""
        return self._explain_death() if self._child.poll() else ""

    def begin_match(self) -> None:
        """Nothing that is left from the last match may count, though what was logged since then is kept."""
        self.output = BotOutput()
        self._drain(None)
        self.output.forget_stdout()

    def finish(self) -> None:
        """Close the input, and give the process a moment to exit by itself."""
        deadline = running_time() + GRACE
        while self._open and (left := deadline - running_time()) > 0:
            if not self._unsent:
                self._pipes[0].close()
            self._exchange(self._poll.poll(left * 1000), None)
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(max(0.0, deadline - running_time()))

    def kill(self) -> None:
        """End the process and its tree now. Its output stays readable."""
        self.memory.release()
        if self._child.returncode is None:
            proctree.kill_tree(self.pid)
            self._child.wait()
        else:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
        self._drain(None)
        for pipe in self._pipes:
            pipe.close()
