"""The runner's side of the workers: it hands out jobs as workers come free, and replaces dead ones."""

import math
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from time import perf_counter
from typing import Self

from arena.errors import ArenaError, InputError
from arena.match.live import UserInput
from arena.match.spec import MatchSpec
from arena.runner.jobs import LENGTH_BYTES, Job, JobError, JobResult, JobUpdate, decode_result, pack_job
from arena.runner.load import LoadWatch
from arena.system import job_control, keeper, processes
from arena.system.suspension import RunningTime

MAX_TRIES = 4
LONGEST_WAIT = 0.25
"""Waits are this short because a suspension also takes the time since the clock's last reading off the clock."""
_QUICK_JOB = 0.1
"""After a job of under this many seconds, a worker gets its next one in advance, so that it never waits."""
_LONGEST_QUEUE = 3
_CLOSING_SECONDS = 5


def check_count(count: int | None) -> None:
    if count is not None and (not isinstance(count, int) or count < 1):
        raise InputError(f"workers must be a whole number from 1, not {count!r}.")


class Worker:
    """This is one worker process, with the jobs that it has been given and has not finished."""

    def __init__(self, environment: Mapping[str, str] | None) -> None:
        try:
            self.process = keeper.KeptProcess("arena.runner.keeper", environment)
        except OSError as error:
            raise ArenaError(
                f"cannot start a worker: {error.strerror}. Use fewer --workers, or raise this machine's limits."
            ) from None
        self.jobs: deque[Job] = deque()
        self.capacity = 1
        self._received = bytearray()
        self._job_began = 0.0

    def give(self, job: Job) -> None:
        if not self.jobs:
            self._job_began = perf_counter()
        self.jobs.append(job)
        self.process.send(pack_job(job))

    def send(self, user_input: UserInput) -> None:
        """Pass on what a person has done in a live match."""
        self.process.send(pack_job(user_input))
        self.process.flush()

    def receive(self, seconds: float | None) -> list[JobResult]:
        """Return what arrives within the time, for a job that cannot be tried again."""
        arrived = self.read() if keeper.wait_for_output([self.process], seconds) else []
        if arrived is None:
            raise ArenaError("the match's worker died. Is the machine out of memory?")
        return [result for _, result in arrived]

    def read(self) -> list[tuple[Job, JobResult]] | None:
        """Return the jobs that are now finished or have an update, or None if the worker is dead."""
        if not (data := self.process.read()):
            return None
        received, arrived = self._received, []
        received += data
        while len(received) >= (end := LENGTH_BYTES + int.from_bytes(received[:LENGTH_BYTES])):
            result = decode_result(received[LENGTH_BYTES:end])
            arrived.append((self.jobs[0] if isinstance(result, JobUpdate) else self.jobs.popleft(), result))
            del received[:end]
            now = perf_counter()
            self.capacity = 2 if now - self._job_began < _QUICK_JOB else 1
            self._job_began = now
        return arrived


class Workers:
    """Up to `count` workers are started, as there is work for them. `warn` is told if the machine is too busy."""

    def __init__(
        self,
        count: int | None = None,
        warn: Callable[[str], None] = lambda _: None,
        *,
        environment: Mapping[str, str] | None = None,
    ) -> None:
        check_count(count)
        cores = processes.usable_cores()
        self._count, self._environment = count or cores, environment
        self._workers: list[Worker] = []
        self.clock = RunningTime()
        self._load = LoadWatch(self._count, cores, warn)
        self._job_control = ExitStack()
        self._abandoned = False

    def __enter__(self) -> Self:
        self._job_control.enter_context(
            job_control.suspending_together(lambda: [each.process.pid for each in self._workers], self.clock)
        )
        return self

    def __exit__(self, *_: object) -> None:
        with self._job_control:
            self.close()

    def close(self) -> None:
        """End the busy workers at once, and the idle ones when their bots have had time to exit."""
        for worker in self._workers:
            worker.process.close_input()
        for worker in sorted(self._workers, key=lambda worker: not worker.jobs):
            deadline = self.clock() + _CLOSING_SECONDS
            while not worker.jobs and self.clock() < deadline:
                if worker.process.wait_for_exit(LONGEST_WAIT):
                    break
            self._remove(worker)

    def abandon(self) -> None:
        """Make `run` return as it would at its deadline. Another thread may call this."""
        self._abandoned = True

    def run(self, jobs: Iterable[Job | None], *, deadline: float | None = None) -> Iterator[JobResult]:
        """Yield each job's result as it comes.

        Jobs are drawn only when they can be started. None among them means that the next job must wait for a
        result. A job that fails because of the machine is tried again, and if that goes on, `ArenaError` says why.

        The `deadline` is a time by `perf_counter`, which each suspension puts off. When it comes, this returns with
        jobs unfinished, and only `close` may follow.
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
                (self._with_same_map(job) or self._least_busy()).give(job)
            if not any(worker.jobs for worker in self._workers):
                return
            for worker in self._wait_for_output(deadline):
                if (arrived := worker.read()) is None:
                    self._remove(worker)
                    if worker.jobs:
                        retry(worker.jobs.popleft(), "its worker died. Is the machine out of memory?")
                        again += worker.jobs
                for done, result in arrived or ():
                    if isinstance(result, JobError) and result.machine:
                        retry(done, result.message)
                    else:
                        yield result

    def hand_over(self, job: Job) -> Worker:
        """Start a job that cannot be tried again. The caller reads its worker, and `run` may not follow."""
        worker = self._least_busy()
        worker.give(job)
        worker.process.flush()
        return worker

    def _with_room(self) -> list[Worker]:
        return [worker for worker in self._workers if len(worker.jobs) < worker.capacity]

    def _has_room(self) -> bool:
        return len(self._workers) < self._count or bool(self._with_room())

    def _with_same_map(self, job: Job) -> Worker | None:
        """A worker keeps the maps that it generates, which can take longer than a quick match on them."""
        if not isinstance(job, MatchSpec) or job.map_text or not all(worker.jobs for worker in self._workers):
            return None
        for worker in self._workers:
            last, is_quick = worker.jobs[-1], worker.capacity > 1
            if (
                is_quick
                and len(worker.jobs) < _LONGEST_QUEUE
                and isinstance(last, MatchSpec)
                and last.seed == job.seed
            ):
                return worker
        return None

    def _least_busy(self) -> Worker:
        if len(self._workers) < self._count and all(worker.jobs for worker in self._workers):
            self._workers.append(Worker(self._environment))
        return min(self._with_room(), key=lambda worker: len(worker.jobs))

    def _remove(self, worker: Worker) -> None:
        self._workers.remove(worker)
        worker.process.kill()

    def _wait_for_output(self, deadline: float | None) -> list[Worker]:
        seconds = min(max(0, (deadline or math.inf) - self.clock()), LONGEST_WAIT)
        ready = keeper.wait_for_output([worker.process for worker in self._workers], seconds)
        return [worker for worker in self._workers if worker.process in ready]
