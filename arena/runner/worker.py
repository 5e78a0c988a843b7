"""The worker's loop: one job at a time, until its input ends."""

import os
import select
import sys
import traceback
from typing import BinaryIO

from msgspec import Struct

from arena.diagnose.examination import examine
from arena.diagnose.probe import CheckSpec
from arena.diagnose.shadow import ShadowSpec, play_shadowed
from arena.entrants.sandbox.failures import FailureWatch
from arena.errors import ArenaError
from arena.match.build import run_build
from arena.match.live import LiveSpec, UserInput, play_live
from arena.match.pool import BotPool
from arena.match.referee import play_match
from arena.match.spec import MatchSpec
from arena.runner.jobs import Job, JobError, JobResult, decode_input, decode_job, pack_event, pack_result
from arena.system.suspension import notice_suspensions


def serve() -> None:
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # an engine that prints must not corrupt the outcomes
    notice_suspensions()
    pool, sandboxes = BotPool(), FailureWatch()
    for line in sys.stdin.buffer:
        if not line.endswith(b"\n"):
            return  # the runner died while writing
        job = decode_job(line)
        try:
            outcomes.write(pack_result(_do(job, pool, _Runner(job.id, outcomes, sandboxes), sandboxes)))
            outcomes.flush()
        except BrokenPipeError:
            return
        if isinstance(job, LiveSpec):
            break  # what is left of its input is no job
    pool.close()


class _Runner:
    """The audience of a live match. It says nothing before `Begun`, so none of it is in stdin's buffer."""

    def __init__(self, job_id: str, outcomes: BinaryIO, sandboxes: FailureWatch) -> None:
        self._job_id, self._outcomes, self._sandboxes = job_id, outcomes, sandboxes
        self._partial = b""

    def tell(self, event: Struct) -> None:
        self._sandboxes.check()
        self._outcomes.write(pack_event(self._job_id, event))
        self._outcomes.flush()

    def hear(self, seconds: float) -> list[UserInput]:
        if not select.select([0], [], [], seconds)[0]:
            return []
        if not (data := os.read(0, 1 << 16)):
            raise BrokenPipeError
        *lines, self._partial = (self._partial + data).split(b"\n")
        return [decode_input(line) for line in lines]


def _work(job: Job, pool: BotPool, runner: _Runner) -> JobResult:
    if isinstance(job, MatchSpec):
        return play_match(job, pool)
    if isinstance(job, LiveSpec):
        return play_live(job, runner)
    if isinstance(job, ShadowSpec):
        return play_shadowed(job, pool)
    if isinstance(job, CheckSpec):
        return examine(job, runner.tell)
    record = run_build(job)
    pool.sweep()
    return record


def _do(job: Job, pool: BotPool, runner: _Runner, sandboxes: FailureWatch) -> JobResult:
    try:
        outcome = _work(job, pool, runner)
        sandboxes.check()
        return outcome
    except (ArenaError, OSError, MemoryError) as error:
        return JobError(job.id, str(error) or "this machine is out of memory.", machine=True)
    except Exception:
        return JobError(job.id, traceback.format_exc(), machine=False)
