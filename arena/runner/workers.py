"""The runner's side of the worker slots: hands out jobs as slots come free, and replaces dead ones."""

import math
import os
import select
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic
from typing import Self

from arena.errors import ArenaError, InputError
from arena.match.spec import MatchSpec
from arena.runner.jobs import LENGTH_BYTES, Job, JobError, JobResult, JobUpdate, decode_result, pack_job
from arena.runner.load import LoadWatch
from arena.system.job_control import job_control
from arena.system.suspension import RunningTime

MAX_TRIES = 4
_QUICK_JOB = 0.1
"""After a job of under this many seconds a slot gets its next one in advance, so that it never waits."""
_CLOSING_SECONDS = 5
LONGEST_WAIT = 0.25
"""A suspension also takes off the clock what has passed of the wait in which it comes."""


def usable_cores() -> int:
    """The cores that this process may run on, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(
                int, " ".join(Path("/sys/fs/cgroup", name).read_text() for name in files).split()
            )
            if quota > 0:
                cores = min(cores, max(1, math.floor(quota / period)))
    return cores


def check_count(count: int | None) -> None:
    if count is not None and (not isinstance(count, int) or count < 1):
        raise InputError(f"workers must be a whole number from 1, not {count!r}.")


class Slot:
    """One worker under its keeper."""

    def __init__(self) -> None:
        try:
            lifeline, self._lifeline = os.pipe()
            try:
                # -P: a user's folder may hold modules named like ours or the standard library's.
                self._keeper = subprocess.Popen(
                    [sys.executable, "-P", "-m", "arena.runner.keeper", str(lifeline)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    bufsize=0,
                    pass_fds=[lifeline],
                    start_new_session=True,
                )
            finally:
                os.close(lifeline)
        except OSError as error:
            raise ArenaError(
                f"cannot start a worker: {error.strerror}. Use fewer --workers, or raise this machine's limits."
            ) from None
        assert self._keeper.stdin and self._keeper.stdout  # noqa: PT018
        self.pid = self._keeper.pid
        self._input, self._output = self._keeper.stdin, self._keeper.stdout
        self.input, self.output = self._input.fileno(), self._output.fileno()
        os.set_blocking(self.input, False)
        self.jobs: deque[Job] = deque()
        self.capacity = 1
        self.unsent = b""
        self._received = bytearray()
        self._job_began = 0.0

    def give(self, job: Job) -> None:
        if not self.jobs:
            self._job_began = monotonic()
        self.jobs.append(job)
        self.unsent += pack_job(job)
        self.write()

    def write(self) -> None:
        try:
            self.unsent = self.unsent[os.write(self.input, self.unsent) :]
        except BlockingIOError:
            pass
        except BrokenPipeError:
            self.unsent = b""  # the end of its output will tell

    def read(self) -> list[tuple[Job, JobResult]] | None:
        """The jobs that are now finished or have news, or None if the worker is dead."""
        if not (data := os.read(self.output, 1 << 18)):
            return None
        received, finished = self._received, []
        received += data
        while len(received) >= (end := LENGTH_BYTES + int.from_bytes(received[:LENGTH_BYTES])):
            outcome = decode_result(received[LENGTH_BYTES:end])
            finished.append(
                (self.jobs[0] if isinstance(outcome, JobUpdate) else self.jobs.popleft(), outcome)
            )
            del received[:end]
            now = monotonic()
            self.capacity = 2 if now - self._job_began < _QUICK_JOB else 1
            self._job_began = now
        return finished

    def close_input(self) -> None:
        self._input.close()

    def await_exit(self, clock: RunningTime) -> None:
        deadline = clock() + _CLOSING_SECONDS
        while self._keeper.returncode is None and clock() < deadline:
            with suppress(subprocess.TimeoutExpired):
                self._keeper.wait(LONGEST_WAIT)

    def end(self) -> None:
        os.close(self._lifeline)
        self._input.close()
        self._output.close()
        self._keeper.wait()


class Workers:
    """Up to `count` slots, started when there is work for them."""

    def __init__(self, count: int | None = None) -> None:
        check_count(count)
        self._count = count or usable_cores()
        self._slots: list[Slot] = []
        self.clock = RunningTime()
        self._load = LoadWatch(self._count, usable_cores())
        self._signals = ExitStack()
        self._abandoned = False

    def __enter__(self) -> Self:
        self._signals.enter_context(job_control(lambda: [slot.pid for slot in self._slots], self.clock))
        return self

    def __exit__(self, *_: object) -> None:
        with self._signals:
            self.close()

    def close(self) -> None:
        """End all slots: busy ones at once, idle ones after their bots' grace."""
        for slot in self._slots:
            slot.close_input()
        for slot in sorted(self._slots, key=lambda slot: not slot.jobs):
            if not slot.jobs:
                slot.await_exit(self.clock)
            self._slots.remove(slot)
            slot.end()

    def abandon(self) -> None:
        """From another thread, make `perform` return as at its deadline."""
        self._abandoned = True

    def run(self, jobs: Iterable[Job | None], *, deadline: float | None = None) -> Iterator[JobResult]:
        """Yield each job's outcome as it comes. Jobs are drawn only as they can be started, and None
        means that the next must wait for an outcome.

        A job that the machine fails is tried again; if that goes on, `ArenaError` says why. At the
        `deadline`, by `monotonic` but put off by each suspension, it returns with jobs unfinished, and
        only `close` may follow.
        """
        waiting, again = iter(jobs), deque[Job]()
        tries = Counter[str]()

        def retry(job: Job, cause: str) -> None:
            tries[job.id] += 1
            if tries[job.id] >= MAX_TRIES:
                bots = (
                    f" ({' v '.join(seat.bot for seat in job.seats)})" if isinstance(job, MatchSpec) else ""
                )
                raise ArenaError(
                    f"{job.id}{bots} failed {MAX_TRIES} times, through no fault of a bot: {cause}"
                )
            again.append(job)

        while not self._abandoned and (deadline is None or self.clock() < deadline):
            while self._has_room() and (job := again.popleft() if again else next(waiting, None)):
                if isinstance(job, MatchSpec):
                    self._load.check()
                self._freest_slot().give(job)
            if not any(slot.jobs for slot in self._slots):
                return
            for slot in self._readable_slots(deadline):
                if (finished := slot.read()) is None:
                    self._slots.remove(slot)
                    slot.end()
                    if slot.jobs:
                        retry(slot.jobs.popleft(), "its worker died. Is the machine out of memory?")
                        again += slot.jobs
                for done, outcome in finished or ():
                    if isinstance(outcome, JobError) and outcome.machine:
                        retry(done, outcome.message)
                    else:
                        yield outcome

    def hand_over(self, job: Job) -> Slot:
        """Start a job that cannot be tried again. The caller serves its slot, and only `close` may follow."""
        slot = self._freest_slot()
        slot.give(job)
        return slot

    def _has_room(self) -> bool:
        return len(self._slots) < self._count or any(len(slot.jobs) < slot.capacity for slot in self._slots)

    def _freest_slot(self) -> Slot:
        if len(self._slots) < self._count and all(slot.jobs for slot in self._slots):
            self._slots.append(Slot())
        return min(
            (slot for slot in self._slots if len(slot.jobs) < slot.capacity), key=lambda s: len(s.jobs)
        )

    def _readable_slots(self, deadline: float | None) -> list[Slot]:
        poll = select.poll()
        for slot in self._slots:
            poll.register(slot.output, select.POLLIN)
            if slot.unsent:
                poll.register(slot.input, select.POLLOUT)
        left = (deadline or math.inf) - self.clock()
        ready = dict(poll.poll(min(max(0, left), LONGEST_WAIT) * 1000))
        for slot in self._slots:
            if slot.input in ready:
                slot.write()
        return [slot for slot in self._slots if slot.output in ready]
