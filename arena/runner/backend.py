"""Where matches are played: on this machine, or on a Dask cluster."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Protocol

from arena.errors import InputError
from arena.match.spec import MatchSpec
from arena.runner.jobs import JobResult
from arena.runner.workers import check_count


class Executor(Protocol):
    def run(self, jobs: Iterable[MatchSpec | None], *, deadline: float | None = None) -> Iterator[JobResult]:
        """See `Workers.run`."""


@dataclass(frozen=True)
class Backend:
    workers: int | None = None
    """The most matches to play at a time. None uses all cores."""
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_count(self.workers)
        if self.scheduler is None:
            return
        if not (isinstance(self.scheduler, str) and self.scheduler.strip()):
            # Dask would take an empty address as a request to start a cluster here.
            raise InputError(f"the scheduler's address is {self.scheduler!r}. Give one like tcp://lab1:8786.")
        if not find_spec("distributed"):
            raise InputError(
                "a scheduler needs Dask. Run `pip install distributed`, or install Arena with its extra [cluster]."
            )
