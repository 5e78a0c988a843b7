"""The one loop that plays formats: it takes what the store has, plays the rest, and records both."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.formats.base import DONE, Outcome, Pairing
from arena.match.spec import MatchRecord, MatchSpec
from arena.runner.backend import Executor
from arena.runner.hangs import HangWatch
from arena.runner.jobs import JobError
from arena.runner.listener import Counts, EngineFailure, Listener
from arena.runner.ordering import InOrder
from arena.runner.resume import changed_members, skip_members
from arena.runner.schedule import Schedule
from arena.store.schema import Group, Member, Plan
from arena.store.writer import StoreWriter


class _EventState:
    def __init__(self, number: int, schedule: Schedule) -> None:
        self.number, self.schedule = number, schedule
        self.hangs = HangWatch(schedule.seats.values())
        self.results = InOrder[tuple[Pairing, Outcome]]()
        self.upcoming: _Request | None = None
        """A match that the format has issued, and that waits for a worker."""
        self.done = False


class _Request(NamedTuple):
    event: _EventState
    pairing: Pairing
    match_id: str
    ticket: int

    @property
    def group(self) -> Group:
        return Group(self.event.number, self.pairing.round, self.pairing.map)


class _AllDone(Exception):  # noqa: N818 (It is not an error.)
    """Stops the executor without waiting for matches that no format needs any more."""


class PlayLoop:
    def __init__(
        self,
        name: str,
        schedules: Sequence[Schedule],
        store: StoreWriter,
        listener: Listener,
        *,
        retry_faults: bool,
    ) -> None:
        """Make the schedules the store's plan, and find the matches that they can reuse."""
        self._store, self._listener, self._retry_faults = store, listener, retry_faults
        self._events = [_EventState(number, schedule) for number, schedule in enumerate(schedules)]
        self._requests: dict[str, list[_Request]] = {}
        """For each match that is upcoming or being played, all who wait for it. Events can share a match."""
        self._retried: set[str] = set()
        self.counts = Counts(total=sum(schedule.format.total for schedule in schedules))
        for event in self._events:
            if (members := changed_members(store, event.number, event.schedule)) is not None:
                store.set_members(event.number, members)
            skip_members(store, event.number, event.schedule, faultless=retry_faults)
            self._draw(event)
        store.set_plan(Plan(name, [schedule.describe() for schedule in schedules]))
        self.counts.reused = store.current_count(faultless=retry_faults)

    def play(self, executor: Executor, deadline: float | None = None) -> None:
        """Play until every format is done, or until the deadline."""
        if all(event.done for event in self._events):
            return
        if not self._retry_faults and self._store.has_faults("timeout"):
            for event in self._events:
                for seats in self._store.seats_as_played(event.number):
                    event.hangs.note(seats)
        formats = [event.schedule.format for event in self._events]
        with (
            self._listener.working(self.counts.total, self.counts.reused, "match", formats),
            suppress(_AllDone),
        ):
            for result in executor.run(self._matches(), deadline=deadline):
                assert isinstance(result, MatchRecord | JobError)
                self._finish(result)
        self._store.commit()

    def _matches(self) -> Iterator[MatchSpec | None]:
        """The next match whenever a worker is free, or None if that must wait for a result."""
        while True:
            for event in self._events:
                self._draw(event)
            if all(event.done for event in self._events):
                raise _AllDone
            upcoming = (event.upcoming for event in self._events if event.upcoming)
            ready = [request for request in upcoming if request.event.hangs.may_start(request.pairing.bots)]
            if not ready:
                yield None
                continue
            # The events go round by round together, so that a stopped run is balanced.
            event, pairing, match_id, _ = min(ready, key=lambda request: request.pairing.round)
            event.upcoming = None
            yield event.hangs.start(event.schedule.spec(pairing, match_id))

    def _draw(self, event: _EventState) -> None:
        """Ask the format for pairings until one has to be played, or it has none."""
        while not (event.upcoming or event.done):
            if not isinstance(pairing := event.schedule.format.next(), Pairing):
                event.done = pairing is DONE
                return
            match_id = event.schedule.match_id(pairing)
            request = _Request(event, pairing, match_id, event.results.ticket())
            faultless = self._retry_faults and match_id not in self._retried
            if match_id in self._requests:
                self._requests[match_id].append(request)
            elif stored := self._store.lookup(match_id, faultless=faultless):
                self._reuse(request, stored.row, Outcome.of(stored))
            else:
                self._requests[match_id], event.upcoming = [request], request

    def _finish(self, result: MatchRecord | JobError) -> None:
        first, *sharing = self._requests.pop(result.id)
        event, pairing, settings = first.event, first.pairing, first.event.schedule.settings
        event.hangs.finish(pairing.bots)
        if isinstance(result, JobError):
            self._listener.engine_failed(
                EngineFailure(event.schedule.event, pairing, result.id, result.message)
            )
            for request in (first, *sharing):
                self.counts.failed += 1
                self._record(request, Outcome())
            return
        map_hash = settings.maps[pairing.map].map_hash
        row = self._store.add(first.group, settings.game, map_hash, pairing.seed, result)
        self.counts.played += 1
        event.hangs.note(result.seats)
        if self._retry_faults and result.faults:
            self._retried.add(result.id)
        self._record(first, outcome := Outcome.of(result))
        for request in sharing:
            self._reuse(request, row, outcome)

    def _reuse(self, request: _Request, row: int, outcome: Outcome) -> None:
        self._store.add_member(Member(*request.group, request.match_id, row))
        if request.event.schedule.ids_lack_names:
            self._store.rename_seats(row, request.pairing.bots)
        self.counts.reused += 1
        self._record(request, outcome)

    def _record(self, request: _Request, outcome: Outcome) -> None:
        event = request.event
        for pairing, result in event.results.finish(request.ticket, (request.pairing, outcome)):
            if not event.done:
                event.schedule.format.record(pairing, result)
        self._listener.advance()
