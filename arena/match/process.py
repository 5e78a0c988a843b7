"""Asks one bot's process for replies, and waits for them under the clock."""

import math
from collections.abc import Callable
from time import perf_counter, sleep, thread_time
from typing import TypeAlias

from arena.match import machine
from arena.match.clock import Stopwatch, sample_gap
from arena.match.memory import MemoryGauge
from arena.match.output import BotOutput
from arena.match.pondering import PonderGauge
from arena.match.protocol import Awaited, ReplyT
from arena.match.spec import Program, Status
from arena.system import child, clocks, processes
from arena.system.suspension import running_time

BOT_ENVIRONMENT = {"PYTHONUNBUFFERED": "1", "PYTHONUTF8": "1", "PYTHONHASHSEED": "0"}
GRACE = 0.3
"""A bot gets this many seconds to exit once its input is closed."""
LOG_GAP = 0.05
"""Without a clock, this many seconds pass between reads of the other bots' logs."""

_EXIT_SECONDS = 2.0
"""A bot that has closed its stdout gets this long to exit. Large libraries can be slow to unload."""
_IDLE_SECONDS, _IDLE_GAP = 2.0, 0.005
_DRAIN_READS = 17
"""This many reads empty the largest pipe. The limit keeps a bot that writes for ever from holding us up."""

_FirstWait: TypeAlias = tuple[float, int, float]
"""This holds the wait before a turn's first sample, in seconds and in milliseconds, and the seconds up to which
the wall clock times a reply. It is a plain tuple because that unpacks fastest."""


class BotError(Exception):
    """This carries a bot's failure up to the referee, which makes it a result."""

    def __init__(self, status: Status, message: str, used: float = 0.0) -> None:
        super().__init__(message)
        self.status = status
        self.used = used


def launch(program: Program, *, interactive: bool, bound: bool = True) -> child.Child:
    """Start a program. This raises `BotError` if the program is to blame for a failure."""
    environment = {**BOT_ENVIRONMENT, **program.environment}
    try:
        return child.Child(program.command, program.folder, environment, interactive=interactive, bound=bound)
    except OSError as error:
        if error.errno in machine.ERRORS:
            raise machine.ShortageError(error.strerror) from None
        raise BotError(
            "crash",
            f"could not start {program.command[0]!r}: {error.strerror}. Check the command. {child.SCRIPT_ADVICE}",
        ) from None


class BotProcess:
    """This is one running bot.

    A reply that comes within `exact_share` of its allowance is timed by the wall clock. A slower one is timed by
    a `Stopwatch`, which leaves out any wait for a core. If the function `while_waiting` is given, there is no
    clock at all: each reply is awaited for ever, and the function is called again and again meanwhile.
    """

    def __init__(
        self, program: Program, *, exact_share: float = 1.0, while_waiting: Callable[[], None] | None = None
    ) -> None:
        self._exact_share, self._while_waiting = exact_share, while_waiting
        self._child = launch(program, interactive=True)
        self.pid = self._child.pid
        self._first_waits: dict[float, _FirstWait] = {}  # The keys are allowances.
        self._timed_pids = [self.pid] if clocks.CAN_SAMPLE else []
        self.asked_at = 0.0
        self.last_used = 0.0
        """The last reply cost this many seconds."""
        self.memory = MemoryGauge(self.pid)
        self.pondering = PonderGauge(self.pid)
        self.output = BotOutput()
        self._paused: list[int] = []

    def pause(self) -> None:
        """Stop the whole tree until `resume`. What it is sent meanwhile waits for it."""
        if self._child.exit_code() is None:
            self._paused = processes.pause_tree(self.pid)

    def resume(self) -> None:
        paused, self._paused = self._paused, []
        processes.resume(paused)

    def ask(
        self, line: bytes, awaited: Awaited[ReplyT], allowance: float, bank: float
    ) -> tuple[ReplyT, float]:
        """Send a line, and return the reply with the seconds that it cost. This raises `BotError` on a fault."""
        if self._while_waiting:
            return self._ask_without_clock(line, awaited, self._while_waiting)
        # A quick turn finds the processor's caches cold, so each further call on its way costs it about 1%.
        gap, gap_ms, wall_limit = self._first_waits.get(allowance) or self._plan_first_wait(allowance)
        cpu_before = clocks.cpu_times(self._timed_pids)
        began = self.asked_at = perf_counter()
        data = self._child.send_and_wait(line, gap_ms)
        reply = self.output.find_reply(data, awaited) if data else self._read(awaited)
        used = self.last_used = perf_counter() - began
        if reply is not None and used <= wall_limit:
            return reply, used
        watch = Stopwatch(self.pid, cpu_before, began, gap, allowance + bank)
        self._first_waits.clear()
        return self._time_slow_reply(watch, reply, awaited, allowance, bank)

    def _ask_without_clock(
        self, line: bytes, awaited: Awaited[ReplyT], while_waiting: Callable[[], None]
    ) -> tuple[ReplyT, float]:
        self.asked_at, reply = perf_counter(), None
        self.send(line)
        while reply is None and self._child.stdout_is_open and self._child.exit_code() is None:
            self._child.wait_for_pipes(LOG_GAP)
            reply = self._read(awaited)
            while_waiting()
        reply = reply or self._last_reply(awaited)
        self.last_used = perf_counter() - self.asked_at
        return reply, self.last_used

    def _plan_first_wait(self, allowance: float) -> _FirstWait:
        """Draw the random wait before the first sample. It is reused until a reply outlasts it."""
        gap = sample_gap(allowance)
        plan = self._first_waits[allowance] = gap, math.ceil(gap * 1000), allowance * self._exact_share
        return plan

    def _time_slow_reply(
        self, watch: Stopwatch, reply: ReplyT | None, awaited: Awaited[ReplyT], allowance: float, bank: float
    ) -> tuple[ReplyT, float]:
        if reply is None:
            reply = self._wait(watch, awaited, allowance)
        used = perf_counter() - watch.began
        if reply is None or used > allowance * self._exact_share:
            watch.sample()
            used = watch.charge()
        self._timed_pids = watch.pids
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
            # On a full machine, a bot that sleeps looks like one that waits, unless its threads can be seen.
            if not clocks.SEES_THREADS:
                message += f" {self._explain_silence(awaited.example)}"
        else:
            message = f"gave no reply within {limit}. {self._explain_silence(awaited.example)}"
        raise BotError("timeout", message, used)

    def _wait(self, watch: Stopwatch, awaited: Awaited[ReplyT], allowance: float) -> ReplyT | None:
        """Wait for a reply, and return None when the time is up."""
        process = self._child
        while process.stdout_is_open:
            slept = 0.0
            if sampling := perf_counter() >= watch.next_sample:
                if process.exit_code() is not None:
                    break  # The bot has ended, although its children may still hold the pipes open.
                slept = watch.sample()
                watch.plan_sample(allowance)
            ready = process.wait_for_pipes(0 if sampling else max(0.0, watch.next_sample - perf_counter()))
            reading_began, reads_stdout = thread_time(), process.stdout_is_ready
            if (reply := self._read(awaited)) is not None:
                return reply
            if reads_stdout:  # The bot pays for the time that we spend on its stray output.
                watch.add(slept + thread_time() - reading_began)
            elif not ready:  # With a pipe ready, the bot may have slept only until we filled or emptied it.
                watch.add(slept)
            if sampling and watch.expired():
                return None
        return self._last_reply(awaited)

    def _last_reply(self, awaited: Awaited[ReplyT]) -> ReplyT:
        """Return the reply that a process wrote before it ended, or else raise its crash."""
        if (reply := self._drain(awaited)) is not None:
            return reply
        raise BotError("memory" if self.memory.overrun else "crash", self._explain_death())

    def _explain_silence(self, example: str) -> str:
        if self._child.has_unread_input():
            return (
                "It had not read the line that it was sent. A bot must read each line from stdin, "
                "and answer it once; if it was still busy, make it faster or raise the limit."
            )
        return self.output.explain_silence(example)

    def _explain_death(self) -> str:
        if self.memory.overrun:
            return self.memory.overrun
        if (code := self._await_exit()) is None:
            if error := self.output.last_error():
                return f"stopped answering, and was slow to exit: {error}"
            return "closed its stdout. Keep it open for the replies."
        self._drain(None)
        cause, ending = self.output.likely_cause(), processes.describe_exit(code)
        if code == 0:
            said = f", after writing {cause!r}" if cause else ""
            return f"{ending} before it replied{said}. A bot must read and answer lines until its input ends."
        if processes.was_killed_outright(code):
            return f"{ending}, and not by Arena. Was the machine out of memory?"
        return f"{ending}: {cause}" if cause else f"{ending}, with nothing on stderr."

    def _await_exit(self) -> int | None:
        deadline = running_time() + _EXIT_SECONDS
        while (code := self._child.exit_code(wait=LOG_GAP)) is None and running_time() < deadline:
            self._drain(None)  # A bot cannot exit while its stderr is full.
        return code

    def send(self, line: bytes) -> None:
        """Write what fits now. The rest follows during later waits."""
        self._child.send(line)

    def _read(self, awaited: Awaited[ReplyT] | None) -> ReplyT | None:
        """Take in the output that the last wait found, and return the reply if it is there."""
        if self._child.unsent:
            awaited = None  # Output that came before the whole question was sent cannot be its answer.
        stdout, stderr = self._child.read()
        reply = self.output.find_reply(stdout, awaited) if stdout else None
        if stderr:
            self.output.log(stderr)
        return reply

    def _drain(self, awaited: Awaited[ReplyT] | None) -> ReplyT | None:
        for _ in range(_DRAIN_READS):
            if not self._child.wait_for_pipes(0):
                break
            if (reply := self._read(awaited)) is not None:
                return reply
        return None

    def read_log(self) -> None:
        """Take in what is on stderr, and leave stdout for the next question."""
        if data := self._child.read_stderr():
            self.output.log(data)

    def wait_until_idle(self) -> None:
        """Wait, with the bot's input still open, until it has dealt with what it was sent."""
        self.resume()
        deadline = perf_counter() + (_IDLE_SECONDS if clocks.SEES_THREADS else GRACE)
        cpu_before = None
        while self._child.exit_code() is None and perf_counter() < deadline:
            if self._child.wait_for_pipes(_IDLE_GAP):
                self._read(None)
            elif clocks.SEES_THREADS:
                tree = clocks.sample_tree(self.pid)
                cpu = clocks.cpu_times(tree.pids) if tree.asleep else None
                if cpu and cpu == cpu_before:
                    return
                cpu_before = cpu

    def wait_while_busy(self, seconds: float) -> None:
        """Wait up to this long while the bot computes. Its stdout is left for the next question."""
        deadline = perf_counter() + seconds
        while clocks.SEES_THREADS and perf_counter() < deadline and not self._is_idle():
            self.read_log()

    def _is_idle(self) -> bool:
        """Watch the tree for a moment, and say whether it slept throughout."""
        before = clocks.cpu_times(clocks.sample_tree(self.pid).pids)
        sleep(_IDLE_GAP)
        tree = clocks.sample_tree(self.pid)
        return tree.asleep and clocks.cpu_times(tree.pids) == before

    def describe_crash(self) -> str:
        """Say how the bot died. The text is empty if it still runs, or exited with code 0."""
        return self._explain_death() if self._child.exit_code() else ""

    def begin_match(self) -> None:
        """Discard the stdout that is left from the last match. What the bot has logged since then is kept."""
        self.resume()
        self.pondering.begin_match()
        self.output = BotOutput()
        self._drain(None)
        self.output.forget_stdout()

    def finish(self) -> None:
        """Close the input, and give the process a moment to exit by itself."""
        self.resume()
        process, deadline = self._child, running_time() + GRACE
        while process.any_output_is_open and (left := deadline - running_time()) > 0:
            if not process.unsent:
                process.close_input()
            process.wait_for_pipes(left)
            self._read(None)
        process.exit_code(wait=deadline - running_time())

    def kill(self) -> None:
        """End the process and its tree now. `output` stays readable."""
        self.memory.release()
        self._child.kill()
        self._drain(None)
        self._child.close()
