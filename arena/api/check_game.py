"""`arena check-game` has workers put a game through the contract, and watches that it does not hang them."""

import os
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from arena.diagnose.contract import UNSEEDED_FIX
from arena.diagnose.game_check import PROCESSES, STEPS
from arena.diagnose.game_steps import GameCheckRecord, GameCheckSpec, GameStep, Moment, Running
from arena.engines.outputs import first_difference
from arena.errors import ArenaError, InputError
from arena.match.replay import no_moves
from arena.registry import is_referee_file
from arena.runner.jobs import JobError, JobUpdate, decode_game_check_update
from arena.runner.workers import LONGEST_WAIT, Workers

HASH_SEEDS = 1, 2, 3, 4
"""A set of two strings has one of two orders, so two processes would often agree by luck."""


def check_game(
    game: str, *, seed: int, seats: int | None, map_file: Path | None, options: dict[str, Any], timeout: float
) -> Iterator[GameStep]:
    """Yield all the steps in order, each as soon as it is decided."""
    if is_referee_file(game):
        raise InputError(no_moves(game, "So there is nothing to check. Try a match with `arena play`."))
    spec = GameCheckSpec("the check", game, seed, seats, str(map_file) if map_file else None, options)
    with closing(_steps(spec, timeout)) as steps:
        for name in STEPS:  # A worker that is stuck cannot name its step, nor take the rest.
            yield replace(next(steps, GameStep(name, "not tried")), name=name)


def _steps(spec: GameCheckSpec, timeout: float) -> Generator[GameStep, None, None]:
    with ExitStack() as stack:

        def start(job: GameCheckSpec, hash_seed: int) -> _Job:
            environment = {**os.environ, "PYTHONHASHSEED": str(hash_seed)}
            return _Job(job, stack.enter_context(Workers(1, environment=environment)), timeout)

        first = yield from start(spec, HASH_SEEDS[0]).follow()
        if not first.trace:
            return
        for job in [start(replace(spec, trace_only=True), each) for each in HASH_SEEDS[1:]]:
            other = yield from job.follow()
            if moment := first_difference(first.trace, other.trace):
                member = first_difference(first.trace.get(moment, {}), other.trace.get(moment, {}))
                message = f"one seed gave another game in a new process: `{member}` differs. {UNSEEDED_FIX}"
                yield GameStep(PROCESSES, "FAILED", message, "", moment)
                return
    yield GameStep(PROCESSES, "ok", f"{len(HASH_SEEDS)} processes agreed in {len(first.trace)} positions")


class _Job:
    def __init__(self, spec: GameCheckSpec, workers: Workers, timeout: float) -> None:
        self._game, self._clock, self._timeout = spec.game, workers.clock, timeout
        self._worker = workers.hand_over(spec)

    def follow(self) -> Generator[GameStep, None, GameCheckRecord]:
        moment, place, heard = "", "", self._clock()
        message = f"it was stuck for {self._timeout:g} s. Look for an endless loop, or raise --timeout."
        # Until the first moment, only Arena's own code runs.
        while self._clock() < heard + self._timeout or not moment:
            try:
                results = self._worker.receive(LONGEST_WAIT)
            except ArenaError:
                message = "it ended its process, or used up the memory."
                break
            for result in results:
                if isinstance(result, JobError):
                    raise result.as_exception(self._game)
                if isinstance(result, GameCheckRecord):
                    if result.refusal:
                        raise InputError(result.refusal)
                    return result
                assert isinstance(result, JobUpdate)
                match update := decode_game_check_update(result.json):
                    case Moment():
                        moment, place, heard = update.text, "", self._clock()
                    case Running():
                        place = update.place
                    case GameStep():
                        yield update
                        heard = self._clock()
        yield GameStep("", "FAILED", message, place, moment)
        return GameCheckRecord("")
