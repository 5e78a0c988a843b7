"""The worker's loop does one job at a time, until its input ends."""

import gc
import os
import sys
from typing import BinaryIO

from arena.diagnose.difference import DiffSpec, find_difference
from arena.diagnose.examination import CheckSpec, examine
from arena.diagnose.game_steps import GameCheckSpec, GameCheckUpdate
from arena.diagnose.repeating import with_game_warnings
from arena.diagnose.reuse import GreetingSpec, ReuseSpec, check_reuse, greet
from arena.diagnose.steps import Step
from arena.diagnose.verification import VerifySpec, verify
from arena.entrants.sandbox.failures import FailureWatch
from arena.errors import ArenaError
from arena.game_file import format_traceback
from arena.games.interface import RulesError
from arena.match.build import run_build
from arena.match.live import LiveSpec, LiveUpdate, UserInput, play_live
from arena.match.outside import RefereeError
from arena.match.pool import BotPool
from arena.match.referee import play_match
from arena.match.remote_player import SeatCall, SeatHost
from arena.match.spec import MatchSpec
from arena.runner.jobs import Job, JobError, JobResult, decode_input, decode_job, pack_result, pack_update
from arena.system import pipes, signals


def serve() -> None:
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A game that prints must not corrupt the results.
    signals.notice_suspensions()
    # A replay's moves pile up, and would otherwise be searched for garbage again and again.
    gc.set_threshold(20_000)
    pool, sandboxes = BotPool(), FailureWatch()
    seats = SeatHost(pool)
    for line in sys.stdin.buffer:
        if not line.endswith(b"\n"):
            return  # The runner died while it wrote this line.
        job = decode_job(line)
        try:
            result = _work(job, pool, seats, _RunnerLink(job.id, results, sandboxes))
            sandboxes.check()
        except RulesError as error:
            result = JobError(job.id, str(error), machine=False)
        except (ArenaError, OSError, MemoryError) as error:
            result = JobError(job.id, str(error) or "this machine is out of memory.", machine=True)
        except RefereeError as error:
            result = JobError(job.id, str(error), machine=False, referee=True)
        except Exception as error:
            result = JobError(job.id, format_traceback(error), machine=False)
        try:
            results.write(pack_result(result))
            results.flush()
        except BrokenPipeError:
            return
        if isinstance(job, LiveSpec):
            break  # The rest of the input was meant for the live match.
    pool.close()


class _RunnerLink:
    """The link sends a job's updates to the runner, and receives what people do in a live match.

    The runner sends no such input until the match has begun, so none of it can be in the buffer of `sys.stdin`.
    """

    def __init__(self, job_id: str, results: BinaryIO, sandboxes: FailureWatch) -> None:
        self._job_id, self._results, self._sandboxes = job_id, results, sandboxes
        self._partial = b""

    def send(self, update: LiveUpdate | Step | GameCheckUpdate) -> None:
        self._sandboxes.check()
        self._results.write(pack_update(self._job_id, update))
        self._results.flush()

    def receive(self, seconds: float) -> list[UserInput]:
        *lines, self._partial = (self._partial + pipes.read_stdin(seconds)).split(b"\n")
        return [decode_input(line) for line in lines]


def _work(job: Job, pool: BotPool, seats: SeatHost, runner: _RunnerLink) -> JobResult:
    if isinstance(job, MatchSpec) and not job.referee:
        return with_game_warnings(job, play_match(job, pool))
    if isinstance(job, SeatCall):
        return seats.answer(job)
    if isinstance(job, LiveSpec):
        return play_live(job, runner)
    if isinstance(job, DiffSpec):
        return find_difference(job, pool)
    if isinstance(job, CheckSpec):
        return examine(job, runner.send)
    if isinstance(job, GameCheckSpec):
        from arena.diagnose.game_check import check_game  # It would slow the start of every worker.

        return check_game(job, runner.send)
    if isinstance(job, VerifySpec):
        return verify(job, pool)
    if isinstance(job, GreetingSpec):
        return greet(job, pool)
    if isinstance(job, ReuseSpec):
        return check_reuse(job, pool)
    try:
        if isinstance(job, MatchSpec):
            from arena.match.outside.play import play_outside  # It would slow the start of every worker.

            return play_outside(job)
        return run_build(job)
    finally:
        pool.sweep()
