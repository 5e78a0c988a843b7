"""The one loop that plays formats: it takes what the store has, plays the rest, and records both."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from arena.formats.base import DONE, Outcome, Pairing
from arena.formats.fixed import FixedFormat
from arena.match.spec import MatchRecord, MatchSpec, SeatResult
from arena.runner.backend import Executor
from arena.runner.bots import Bots
from arena.runner.jobs import JobError
from arena.runner.listener import Counts, EngineFailure, Listener
from arena.runner.ordering import InOrder
from arena.runner.referee_failures import RefereeFailures
from arena.runner.resume import (
    changed_members,
    follow_renames,
    has_forfeits,
    recall_hangs,
    recall_meetings,
    skip_members,
)
from arena.runner.schedule import Schedule
from arena.store.schema import Group, Member, Plan
from arena.store.writer import StoreWriter


class _EventState:
    def __init__(self, number: int, schedule: Schedule, listener: Listener) -> None:
        self.number, self.schedule = number, schedule
        self.recipes = {entrant.name: entrant.recipe for entrant in schedule.event.entrants}
        self.hangs = schedule.hangs
        self.results = InOrder[tuple[Pairing, Outcome]]()
        self.upcoming: _Request | None = None
        """A match that the format has issued, and that waits for a worker."""
        self.done = False
        self.referee_failures = RefereeFailures(
            schedule.referee.seat.bot if schedule.referee else "", listener
        )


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
        bots: Bots,
        store: StoreWriter,
        listener: Listener,
        *,
        retry_faults: bool,
    ) -> None:
        """Make the schedules the store's plan, and find the matches that they can reuse."""
        self._store, self._listener, self._retry_faults = store, listener, retry_faults
        self._name, self._bots = name, bots
        self._events = [_EventState(number, schedule, listener) for number, schedule in enumerate(schedules)]
        self._requests: dict[str, list[_Request]] = {}
        """For each match that is upcoming or being played, all who wait for it. Events can share a match."""
        self._again = deque[MatchSpec]()
        """The matches for which an outside referee gets another try."""
        self._retried: set[str] = set()
        self._forfeits_played: set[str] = set()
        """The matches with an absent bot that count as played in this run."""
        self._recalled = has_forfeits(store)
        self.counts = Counts()
        for event in self._events:
            follow_renames(store, event.schedule)
            recall_meetings(store, event.schedule)
            if (members := changed_members(store, event.number, event.schedule)) is not None:
                store.set_members(event.number, members)
            if self._recalled:
                recall_hangs(store, event.schedule, faultless=retry_faults)
                self._withdraw_overturned(event)
            skip_members(store, event.number, event.schedule, faultless=retry_faults)
            self._draw(event)
        store.add_facts(bots.facts_before_play())
        self._store_plan()
        self.counts.reused = store.current_count(faultless=retry_faults)

    def _store_plan(self) -> None:
        events = [event.schedule.describe() for event in self._events]
        self._store.set_plan(Plan(self._name, events))
        self.counts.total = sum(event.total for event in events)
        self._listener.expect(self.counts.total)
        self._planned_progress = self._progress()

    def _progress(self) -> list[int]:
        return [event.schedule.progress for event in self._events]

    def play(self, executor: Executor, deadline: float | None = None) -> None:
        """Play until every format is done, or until the deadline."""
        if all(event.done for event in self._events):
            return
        if not self._recalled and self._store.has_faults("timeout"):
            for event in self._events:
                recall_hangs(self._store, event.schedule, faultless=self._retry_faults)
        formats = [event.schedule.format for event in self._events]
        with (
            self._listener.working(self.counts.total, self.counts.reused, "match", formats),
            suppress(_AllDone),
        ):
            for result in executor.run(self._matches(), deadline=deadline):
                assert isinstance(result, MatchRecord | JobError)
                self._finish(result)
        self._store.commit()
        for event in self._events:
            event.referee_failures.report()

    def _matches(self) -> Iterator[MatchSpec | None]:
        """The next match whenever a worker is free, or None if that must wait for a result."""
        while True:
            for event in self._events:
                self._draw(event)
            if self._progress() != self._planned_progress:
                self._store_plan()
            if all(event.done for event in self._events):
                raise _AllDone
            if self._again:
                yield self._again.popleft()
                continue
            upcoming = (event.upcoming for event in self._events if event.upcoming)
            ready = [request for request in upcoming if request.event.hangs.may_start(request.pairing)]
            if not ready:
                yield None
                continue
            # The events go round by round together, so that a stopped run is balanced.
            event, pairing, match_id, _ = min(ready, key=lambda request: request.pairing.round)
            event.upcoming = None
            yield event.hangs.start(pairing, event.schedule.spec(pairing, match_id))

    def _draw(self, event: _EventState) -> None:
        """Ask the format for pairings until one has to be played, or it has none."""
        while not (event.upcoming or event.done):
            if not isinstance(pairing := event.schedule.format.next(), Pairing):
                if pairing is DONE and self._reopen(event):
                    continue
                event.done = pairing is DONE
                return
            match_id = event.schedule.match_id(pairing)
            request = _Request(event, pairing, match_id, event.results.ticket())
            faultless = self._retry_faults and match_id not in self._retried
            if match_id in self._requests:
                self._requests[match_id].append(request)
                continue
            stored = self._store.lookup(match_id, faultless=faultless)
            if stored and event.hangs.stands(pairing, stored.seats):
                self._reuse(request, stored.row, stored.seats, Outcome.of(stored))
            else:
                self._requests[match_id], event.upcoming = [request], request

    def _withdraw_overturned(self, event: _EventState) -> dict[str, Pairing]:
        """Take the presumed forfeits that the evidence does not support out of the plan, and return them."""
        overturned = event.hangs.take_overturned()
        for match_id, pairing in overturned.items():
            self._store.remove_member(Group(event.number, pairing.round, pairing.map), match_id)
        return overturned

    def _reopen(self, event: _EventState) -> bool:
        """Make a finished format issue the forfeits that later matches have overturned. Say if there are any."""
        if not isinstance(format := event.schedule.format, FixedFormat):
            # This format has made its choices from those forfeits, so it must begin again to do without them.
            if bots := {bot for each in event.hangs.take_overturned().values() for bot in each.bots}:
                self._listener.warn(
                    f"some matches of {', '.join(sorted(bots))} were forfeited unplayed after many timeouts, "
                    "but later ones were finished. Run again to play them."
                )
            return False
        if not (overturned := self._withdraw_overturned(event)):
            return False
        played = self._forfeits_played.intersection(overturned)
        self._forfeits_played -= played
        self.counts.played -= len(played)
        self.counts.reused -= len(overturned) - len(played)
        self._listener.advance(-len(overturned))
        format.play_only(overturned.values())
        return True

    def _finish(self, result: MatchRecord | JobError) -> None:
        first, *sharing = self._requests[result.id]
        event, pairing, settings = first.event, first.pairing, first.event.schedule.settings
        if (
            isinstance(result, JobError)
            and result.referee
            and event.referee_failures.may_try_again(result, pairing.bots)
        ):
            self._again.append(event.schedule.spec(pairing, result.id))
            return
        del self._requests[result.id]
        event.hangs.finish(pairing)
        if isinstance(result, JobError):
            self._listener.engine_failed(
                EngineFailure(event.schedule.event, pairing, result.id, result.message)
            )
            for request in (first, *sharing):
                self.counts.failed += 1
                self._record(request, Outcome())
            return
        map_hash = settings.maps[pairing.map].map_hash
        self._store.add_facts(self._bots.facts_after_match(event.recipes[bot] for bot in pairing.bots))
        row = self._store.add(first.group, settings.game, map_hash, pairing.seed, result)
        self.counts.played += 1
        self._note(first, result.seats)
        self._listener.warn_about(settings.game, result.warnings)
        if any(fault.status == "absent" for fault in result.faults):
            self._forfeits_played.add(result.id)
        else:
            event.referee_failures.note_result()
        if self._retry_faults and result.faults:
            self._retried.add(result.id)
        self._record(first, outcome := Outcome.of(result))
        for request in sharing:
            self._reuse(request, row, result.seats, outcome)

    def _reuse(self, request: _Request, row: int, seats: list[SeatResult], outcome: Outcome) -> None:
        self._note(request, seats)
        self._store.add_member(Member(*request.group, request.match_id, row))
        if request.event.schedule.ids_lack_names:
            self._store.rename_seats(row, request.pairing.bots)
        self.counts.reused += 1
        self._record(request, outcome)

    def _note(self, request: _Request, seats: list[SeatResult]) -> None:
        request.event.hangs.note(request.match_id, request.pairing, seats)
        for bot, seat in zip(request.pairing.bots, seats, strict=True):
            if seat.warnings:
                self._listener.warn_about(bot, seat.warnings)

    def _record(self, request: _Request, outcome: Outcome) -> None:
        event = request.event
        for pairing, result in event.results.finish(request.ticket, (request.pairing, outcome)):
            if not event.done:
                event.schedule.format.record(pairing, result)
        self._listener.advance()
