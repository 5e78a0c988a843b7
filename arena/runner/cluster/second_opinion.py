"""A second opinion tells a bot's own crash from one that a cluster's worker caused, by playing the match again."""

import re
from collections.abc import Callable

from arena.match.spec import Fault, MatchRecord, MatchSpec, Program
from arena.runner.cluster.parcels import with_programs
from arena.runner.jobs import JobResult
from arena.runner.workers import Workers

_MACHINES_DOING = re.compile(
    r"ModuleNotFoundError|ImportError|Cannot find (module|package)|NoClassDefFound|: (command )?not found"
    r"|No such file|SyntaxError|UnsupportedClassVersion|loading shared libraries|could not start"
    r"|killed by signal (1|2|4|9|15)\b"
)
"""These point to a missing package or program, an old interpreter, another processor, or a job queue's kill."""
_REPEATS = 2
"""A crash must recur this often, so that a bot that fails by chance does not get a sound worker left out."""


class SecondOpinion:
    def __init__(self, workers: Workers, programs: list[Program]) -> None:
        self._workers, self._programs = workers, programs
        self._own: set[tuple[str, str]] = set()
        """These versions, each with its error text, were found to crash through their own fault."""

    def doubts(self, record: MatchRecord) -> dict[tuple[str, str], Fault]:
        """Return the crashes that the machine may have caused, by version and error text."""
        return {
            key: fault
            for fault in record.faults
            if fault.status == "crash"
            and (found := _MACHINES_DOING.search(f"{fault.message}\n{fault.stderr}"))
            and (key := (record.seats[fault.seat].version, found[0])) not in self._own
        }

    def blame(self, spec: MatchSpec, record: MatchRecord, play_there: Callable[[], JobResult]) -> str | None:
        """Say what is wrong with the worker if a doubtful crash always happens there, but not on this machine."""
        (here,) = self._workers.run([with_programs(spec, self._programs)])
        self._workers.close()
        for key, fault in self.doubts(record).items():
            if not _fails(here, fault.seat) and all(
                _fails(play_there(), fault.seat) for _ in range(_REPEATS)
            ):
                return (
                    f"{record.seats[fault.seat].bot} plays on this machine, but there it {fault.message}\n"
                    "Install what it needs there."
                )
            self._own.add(key)
        return None


def _fails(outcome: JobResult, seat: int) -> bool:
    return isinstance(outcome, MatchRecord) and any(fault.seat == seat for fault in outcome.faults)
