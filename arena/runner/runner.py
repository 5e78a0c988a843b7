"""Every command plays through a `Runner`, which copies and builds its bots and owns its workers."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arena.entrants.building import Staged, make_seat, stage
from arena.entrants.events import Event
from arena.entrants.finding import Entrant
from arena.entrants.recipe import Recipe
from arena.match.spec import Seat
from arena.runner.backend import Backend, Executor
from arena.runner.jobs import Job, JobError, JobResult, JobUpdate
from arena.runner.listener import Listener
from arena.runner.ordering import InOrder
from arena.runner.workers import Workers


class Runner:
    def __init__(self, staged: dict[Recipe, Staged], workers: Workers, executor: Executor) -> None:
        self._staged = staged
        self.workers = workers
        """The workers on this machine."""
        self.executor = executor
        """Plays the matches of a `PlayLoop`, here or on a cluster."""

    def absence(self, entrant: Entrant) -> str:
        """Why a bot cannot play, or empty text if it can."""
        return self._staged[entrant.recipe].absence if entrant.recipe else entrant.absence

    def seats(self, event: Event) -> list[Seat]:
        """A seat for each entrant. Raises `InputError` for a broken bot, unless a pattern found it."""
        return make_seats(event, self._staged)

    def run(self, game: str, jobs: Iterable[Job]) -> Iterator[JobResult]:
        """Run jobs that are not stored. Their results come in the jobs' order, and their updates at once."""
        results, tickets = InOrder[JobResult](), dict[str, int]()

        def numbered(job: Job) -> Job:
            tickets[job.id] = results.ticket()
            return job

        for result in self.workers.run(map(numbered, jobs)):
            for due in (
                [result] if isinstance(result, JobUpdate) else results.finish(tickets.pop(result.id), result)
            ):
                if isinstance(due, JobError):
                    raise due.as_exception(game)
                yield due


def make_seats(event: Event, staged: dict[Recipe, Staged]) -> list[Seat]:
    return [make_seat(each, staged, event.settings.limits, event.settings.reuse) for each in event.entrants]


def recipes_of(events: Sequence[Event]) -> list[Recipe]:
    return list(dict.fromkeys(each.recipe for event in events for each in event.entrants if each.recipe))


@contextmanager
def open_runner(
    events: Sequence[Event], backend: Backend, listener: Listener, scratch: Path | None = None
) -> Iterator[Runner]:
    """The bots' copies go into `scratch`, or else into a temporary folder."""
    with ExitStack() as stack:
        scratch = scratch or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="arena-")))
        shipment = None
        if backend.scheduler:
            from arena.runner.cluster.connection import connect
            from arena.runner.cluster.shipment import Shipment

            shipment = Shipment(stack.enter_context(connect(backend.scheduler.strip())))
        # The bots are built here even for a cluster, so that this machine alone decides who is absent.
        workers = stack.enter_context(Workers(None if shipment else backend.workers, listener.warn))
        staged = stack.enter_context(
            stage(
                recipes_of(events),
                scratch / "bots",
                workers,
                listener.building,
                shipment.pack if shipment else None,
            )
        )
        if shipment:
            staged, cluster = shipment.send(staged, workers, backend.workers, listener)
            yield Runner(staged, workers, cluster)
        else:
            yield Runner(staged, workers, workers)
