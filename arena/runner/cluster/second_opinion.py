"""A second opinion tells a bot's own crash from one that a cluster's worker caused, by playing the match again.

A bot that crashes as if it lacked a package or program is tried on the client, and twice more on the worker.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from arena.match.spec import MatchRecord, MatchSpec, Program
from arena.runner.cluster.parcels import with_programs
from arena.runner.jobs import JobError, JobResult
from arena.runner.workers import Workers

_MACHINES_DOING = re.compile(
    r"ModuleNotFoundError|ImportError|Cannot find (module|package)|NoClassDefFound|: (command )?not found"
    r"|No such file|SyntaxError|UnsupportedClassVersion|loading shared libraries|could not start"
    r"|killed by signal (1|2|4|9|15)\b"
)
"""These point to a missing package or program, an old interpreter, another processor, or a job queue's kill."""
_REPEATS = 2
"""A crash must recur this often, so that a bot that fails by chance does not get a sound worker left out."""


class _Failure(NamedTuple):
    seat: int | None
    """None stands for an outside referee."""
    name: str
    message: str


class SecondOpinion:
    def __init__(self, workers: Workers, programs: list[Program]) -> None:
        self._workers, self._programs = workers, programs
        self._own: set[tuple[str, str]] = set()
        """These versions, each with its error text, were found to crash through their own fault."""

    def doubts(self, outcome: MatchRecord | JobError) -> dict[tuple[str, str], _Failure]:
        """Return the failures that the machine may have caused, by version and error text."""
        return {key: doubt for key, doubt in _suspicious(outcome) if key not in self._own}

    def blame(
        self, spec: MatchSpec, outcome: MatchRecord | JobError, play_there: Callable[[], JobResult]
    ) -> str | None:
        """Say what is wrong with the worker if a doubtful crash always happens there, but not on this machine."""
        (here,) = self._workers.run([with_programs(spec, self._programs)])
        self._workers.close()
        for key, (seat, name, message) in self.doubts(outcome).items():
            if not _fails(here, seat) and all(_fails(play_there(), seat) for _ in range(_REPEATS)):
                return f"{name} plays on this machine, but there {message}\nInstall what it needs there."
            self._own.add(key)
        return None


def _suspicious(outcome: MatchRecord | JobError) -> Iterator[tuple[tuple[str, str], _Failure]]:
    if isinstance(outcome, JobError):
        if outcome.referee and (found := _MACHINES_DOING.search(outcome.message)):
            yield ("referee", found[0]), _Failure(None, "the referee", f"it fails: {outcome.message}")
        return
    for fault in outcome.faults:
        seat = outcome.seats[fault.seat]
        if fault.status == "error":  # An outside referee does not say what went wrong.
            yield (seat.version, fault.status), _Failure(fault.seat, seat.bot, fault.message)
        elif fault.status == "crash" and (
            found := _MACHINES_DOING.search(f"{fault.message}\n{fault.stderr}")
        ):
            yield (seat.version, found[0]), _Failure(fault.seat, seat.bot, f"it {fault.message}")


def _fails(outcome: JobResult, seat: int | None) -> bool:
    if isinstance(outcome, MatchRecord):
        return any(fault.seat == seat for fault in outcome.faults)
    return seat is None
