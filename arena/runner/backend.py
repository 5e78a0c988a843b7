"""Where a run's matches are played: on this machine, or on a Dask cluster."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

from arena.entrants.building import Staged, stage
from arena.entrants.recipe import Recipe
from arena.errors import InputError
from arena.match.spec import MatchSpec
from arena.runner.jobs import JobResult
from arena.runner.workers import Workers, check_count
from arena.views.progress import say, warn


class Executor(Protocol):
    def run(self, jobs: Iterable[MatchSpec | None], *, deadline: float | None = None) -> Iterator[JobResult]:
        """As `Workers.run`."""


class Backend:
    def __init__(self, workers: int | None, scheduler: str | None) -> None:
        check_count(workers)
        if scheduler is not None and not (isinstance(scheduler, str) and scheduler.strip()):
            # Dask would take an empty address for the wish to start a cluster here.
            raise InputError(f"the scheduler's address is {scheduler!r}. Give one like tcp://lab1:8786.")
        if scheduler and not find_spec("distributed"):
            raise InputError(
                "a scheduler needs Dask. Run `pip install distributed`, or install Arena with its extra [cluster]."
            )
        self._workers, self._scheduler = workers, scheduler

    @contextmanager
    def open(
        self, recipes: Collection[Recipe], folder: Path
    ) -> Iterator[tuple[dict[Recipe, Staged], Executor]]:
        """Stage the bots in `folder`. What is staged serves only for the matches of this performer."""
        if self._scheduler:
            from arena.runner.cluster.opening import open_cluster

            with open_cluster(self._scheduler.strip(), self._workers, recipes, folder) as opened:
                yield opened
        else:
            with Workers(self._workers, warn) as pool, stage(recipes, folder, pool, say) as staged:
                yield staged, pool
