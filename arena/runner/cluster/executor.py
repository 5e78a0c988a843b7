"""This executor sends matches to a cluster in batches, and collects their outcomes."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from typing import NamedTuple

from arena.entrants.observing.log import ObservationLog
from arena.errors import ArenaError
from arena.match.spec import MatchRecord, MatchSpec
from arena.runner.cluster import host
from arena.runner.cluster.batches import BATCH_SECONDS, MAX_BATCH, BatchResult, decode_result, encode_batch
from arena.runner.cluster.connection import Connection
from arena.runner.cluster.roster import Roster
from arena.runner.cluster.second_opinion import SecondOpinion
from arena.runner.jobs import JobError, JobResult
from arena.runner.listener import Listener
from arena.runner.workers import LONGEST_WAIT, MAX_TRIES

_BATCHES_PER_THREAD = 2
"""A thread has one batch in play and one waiting, so that it is never idle."""
_DECAY = 0.7
"""Earlier batches have this weight in the estimate of a match's length."""


class _WorkerGoneError(Exception):
    """A worker left while it was repeating a match."""


class _Batch(NamedTuple):
    specs: list[MatchSpec]
    workers: frozenset[str]
    """Dask may give the batch to any of these workers."""


class Cluster:
    def __init__(
        self,
        link: Connection,
        parcels: Sequence[bytes],
        logs: Sequence[ObservationLog | None],
        opinion: SecondOpinion,
        clock: Callable[[], float],
        max_matches: int | None,
        listener: Listener,
    ) -> None:
        """At most `max_matches` are played at a time. What each parcel's bot is seen to use goes into `logs`."""
        self._logs = logs
        self._link, self._opinion, self._clock, self._max_matches = link, opinion, clock, max_matches
        self._news = threading.Event()
        self._roster = Roster(link, parcels, self._news.set, listener)
        self._in_flight: dict[Future[bytes], _Batch] = {}
        self._finished = deque[Future[bytes]]()
        self._checked_against = self._roster.ready
        self._again = deque[MatchSpec]()
        self._tries = Counter[str]()
        self._size = 1
        self._recent_seconds = self._recent_matches = 0.0

    def run(self, jobs: Iterable[MatchSpec | None], *, deadline: float | None = None) -> Iterator[JobResult]:
        """Play the jobs and yield their results, as `Workers.run` does."""
        waiting = iter(jobs)
        while deadline is None or self._clock() < deadline:
            self._news.clear()
            while self._finished:
                yield from self._take_in(self._finished.popleft())
            if not self._in_flight and not self._again:
                if not (job := next(waiting, None)):
                    return
                self._again.append(job)
            self._roster.update()
            self._recall_stranded()
            while len(self._in_flight) < self._room() and (specs := self._draw(waiting)):
                self._send(specs)
            self._news.wait(LONGEST_WAIT)

    def _room(self) -> int:
        room = _BATCHES_PER_THREAD * self._roster.ready_threads
        return min(room, self._max_matches or room)

    def _draw(self, waiting: Iterator[MatchSpec | None]) -> list[MatchSpec]:
        specs: list[MatchSpec] = []
        while len(specs) < self._size and (
            job := self._again.popleft() if self._again else next(waiting, None)
        ):
            specs.append(job)
        return specs

    def _send(self, specs: list[MatchSpec]) -> None:
        roster = self._roster
        future = self._link.call(roster.ready, host.play, roster.run, encode_batch(specs))
        self._in_flight[future] = _Batch(specs, roster.ready)
        future.add_done_callback(self._note_finished)

    def _note_finished(self, future: Future[bytes]) -> None:
        self._finished.append(future)
        self._news.set()

    def _recall_stranded(self) -> None:
        """Dask moves a dead worker's batches, but only to the workers that were ready when they were sent."""
        if self._roster.ready != self._checked_against:
            self._checked_against = ready = self._roster.ready
            for future, batch in list(self._in_flight.items()):
                if batch.workers.isdisjoint(ready) and future.cancel():
                    self._retry(self._in_flight.pop(future).specs, "its workers have gone.")

    def _take_in(self, future: Future[bytes]) -> Iterator[JobResult]:
        if not (batch := self._in_flight.pop(future, None)):
            return
        if future.cancelled() or future.exception():
            self._link.check()
            self._retry(batch.specs, "it was cancelled." if future.cancelled() else str(future.exception()))
            return
        result = decode_result(future.result())
        for number, entries in result.observed.items():
            if log := self._logs[number]:
                log.append(entries)
        self._resize(result)
        if result.failure:
            self._roster.leave_out(result.worker, result.failure)
        if not result.prepared:
            self._roster.rejoin(result.worker)
        unplayed: dict[str, list[MatchSpec]] = {}  # An id can repeat, since events may share a match.
        for spec in batch.specs:
            unplayed.setdefault(spec.id, []).append(spec)
        for outcome in result.outcomes:
            if self._counts(unplayed[outcome.id][-1], outcome, result.worker):
                unplayed[outcome.id].pop()
                yield outcome
        self._again.extendleft(spec for specs in reversed(unplayed.values()) for spec in specs)

    def _counts(self, spec: MatchSpec, outcome: MatchRecord | JobError, worker: str) -> bool:
        """Say whether an outcome stands. A crash that the worker caused does not, and is played again."""
        if not self._opinion.doubts(outcome):
            return True
        if self._roster.is_left_out(worker):
            return False
        try:
            cause = self._opinion.blame(spec, outcome, lambda: self._play_on(worker, spec))
        except _WorkerGoneError:
            self._count_try(spec, "its worker has gone.")
            return False
        if cause:
            self._roster.leave_out(worker, cause)
        return not cause

    def _play_on(self, worker: str, spec: MatchSpec) -> JobResult:
        future = self._link.call([worker], host.play, self._roster.run, encode_batch([spec]))
        while not wait([future], LONGEST_WAIT).done:
            self._roster.update()
            if worker not in self._roster.ready:
                future.cancel()
                break
        failed = future.cancelled() or future.exception()
        if failed or not (outcomes := decode_result(future.result()).outcomes):
            raise _WorkerGoneError
        return outcomes[0]

    def _retry(self, specs: list[MatchSpec], cause: str) -> None:
        for spec in specs:
            self._count_try(spec, cause)
        self._again.extendleft(reversed(specs))

    def _count_try(self, spec: MatchSpec, cause: str) -> None:
        self._tries[spec.id] += 1
        if self._tries[spec.id] >= MAX_TRIES:
            raise ArenaError(
                f"{spec.id} ({' v '.join(seat.bot for seat in spec.seats)}) failed {MAX_TRIES} times on the "
                f"cluster, through no fault of a bot: {cause} See the workers' logs."
            )

    def _resize(self, result: BatchResult) -> None:
        if result.outcomes:
            self._recent_seconds = _DECAY * self._recent_seconds + result.seconds
            self._recent_matches = _DECAY * self._recent_matches + len(result.outcomes)
            fitting = int(BATCH_SECONDS * self._recent_matches / max(self._recent_seconds, 1e-6))
            self._size = max(1, min(fitting, 2 * self._size, MAX_BATCH))
