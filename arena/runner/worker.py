"""The worker's loop: one job at a time, until its input ends."""

import os
import sys
import traceback

from arena.errors import ArenaError
from arena.match.build import run_build
from arena.match.pool import BotPool
from arena.match.referee import play_match
from arena.match.shadow import ShadowSpec, play_shadowed
from arena.match.spec import MatchSpec
from arena.runner.jobs import Job, Outcome, Trouble, decode_job, pack_outcome


def serve() -> None:
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # an engine that prints must not corrupt the outcomes
    pool = BotPool()
    for line in sys.stdin.buffer:
        if not line.endswith(b"\n"):
            return  # the runner died while writing
        try:
            outcomes.write(pack_outcome(_do(decode_job(line), pool)))
            outcomes.flush()
        except BrokenPipeError:
            return
    pool.close()


def _do(job: Job, pool: BotPool) -> Outcome:
    try:
        if isinstance(job, MatchSpec):
            return play_match(job, pool)
        if isinstance(job, ShadowSpec):
            return play_shadowed(job, pool)
        record = run_build(job)
        pool.sweep()
        return record
    except (ArenaError, OSError, MemoryError) as error:
        return Trouble(job.id, str(error) or "this machine is out of memory.", machine=True)
    except Exception:
        return Trouble(job.id, traceback.format_exc(), machine=False)
