"""Every command plays through a `Runner`, which copies and builds its bots and owns its workers."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from arena.entrants.events import Event
from arena.entrants.staging import stage
from arena.match.spec import Seat
from arena.runner.backend import Backend, Executor
from arena.runner.bots import Bots, recipes_of
from arena.runner.jobs import Job, JobError, JobResult, JobUpdate
from arena.runner.listener import Listener
from arena.runner.ordering import InOrder
from arena.runner.workers import Workers
from arena.system import files


class Runner:
    def __init__(self, bots: Bots, workers: Workers, executor: Executor) -> None:
        self.bots = bots
        self.workers = workers
        """The workers on this machine."""
        self.executor = executor
        """Plays the matches of a `PlayLoop`, here or on a cluster."""

    def seats(self, event: Event) -> list[Seat]:
        return self.bots.seats(event)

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


@contextmanager
def open_runner(
    events: Sequence[Event],
    backend: Backend,
    listener: Listener,
    scratch: Path | None = None,
    *,
    rebuild: bool = False,
) -> Iterator[Runner]:
    """The bots' copies go into `scratch`, or else into a temporary folder. `rebuild` ignores cached builds."""
    with ExitStack() as stack:
        if not scratch:
            scratch = Path(tempfile.mkdtemp(prefix="arena-"))
            stack.callback(files.remove_tree, scratch)
        shipment = None
        if backend.scheduler:
            from arena.runner.cluster.connection import connect
            from arena.runner.cluster.shipment import Shipment

            shipment = Shipment(stack.enter_context(connect(backend.scheduler.strip())), rebuild=rebuild)
        # The bots are built here even for a cluster, so that this machine alone decides who is absent.
        workers = stack.enter_context(Workers(None if shipment else backend.workers, listener.warn))
        staged = stack.enter_context(
            stage(
                recipes_of(events),
                scratch / "bots",
                workers,
                listener.building,
                shipment.pack if shipment else None,
                rebuild=rebuild,
            )
        )
        bots = Bots(events, staged, listener)
        stack.callback(bots.warn_of_missing_files)
        executor: Executor = workers
        if shipment:
            bots.stand_ins, executor = shipment.send(staged, workers, backend.workers, listener)
        yield Runner(bots, workers, executor)
