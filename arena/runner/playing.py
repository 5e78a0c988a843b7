"""Plays the matches of a tournament that its store lacks, and stores each as it ends."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.analysis.commands import match_command
from arena.formats.fixed import Fixture, Schedule, fixtures
from arena.match.spec import MatchRecord, MatchSpec
from arena.runner.backend import Executor
from arena.runner.hangs import HangWatch
from arena.runner.jobs import JobError
from arena.store.schema import Slot
from arena.store.writer import StoreWriter
from arena.views.progress import say

_SHOWN_FAILURES = 10


class _InPlay(NamedTuple):
    slot: Slot
    fixture: Fixture
    seating: tuple[str, ...]


class Playing:
    def __init__(
        self, schedules: Sequence[Schedule], store: StoreWriter, *, retry_faults: bool, rerun: str
    ) -> None:
        """`rerun` is the command that runs the tournament again."""
        self._schedules, self._store, self._retry, self._rerun = schedules, store, retry_faults, rerun
        self._in_play: dict[str, list[_InPlay]] = {}  # events may share a match
        self._hangs = [HangWatch(schedule.seats.values()) for schedule in schedules]
        self.played = 0
        self.failed = 0
        """Matches lost to an exception in an engine."""
        if not retry_faults and store.has_faults("timeout"):
            for event, watch in enumerate(self._hangs):
                for seats in store.seats_as_played(event):
                    watch.note(seats)

    def play(self, pool: Executor) -> Iterator[None]:
        """Yields after each match."""
        for outcome in pool.run(self._missing()):
            slot, fixture, seating = self._in_play[outcome.id].pop()
            if not self._in_play[outcome.id]:
                del self._in_play[outcome.id]
            self._hangs[slot.event].finish(seating)
            if isinstance(outcome, MatchRecord):
                self._store.add(
                    slot, fixture.schedule.event.game, fixture.board.map_hash, fixture.seed, outcome
                )
                self._hangs[slot.event].note(outcome.seats)
                self.played += 1
            elif isinstance(outcome, JobError):
                self.failed += 1
                self._report(outcome, fixture, seating)
            yield

    def _missing(self) -> Iterator[MatchSpec | None]:
        for event, fixture in fixtures(self._schedules):
            slot, schedule = Slot(event, fixture.round, fixture.board_number), fixture.schedule
            played, watch = self._store.played(slot, faultless=self._retry), self._hangs[event]
            if len(played) == schedule.matches_on(fixture.board):
                continue
            for seating in schedule.seatings(fixture):
                if (match_id := schedule.match_id(fixture, seating)) not in played:
                    while not watch.may_start(seating):
                        yield None
                    self._in_play.setdefault(match_id, []).append(_InPlay(slot, fixture, seating))
                    yield watch.start(schedule.spec(fixture, seating, match_id))

    def _report(self, trouble: JobError, fixture: Fixture, seating: tuple[str, ...]) -> None:
        if self.failed > _SHOWN_FAILURES:
            return
        event, traceback = fixture.schedule.event, trouble.message.strip()
        command = match_command(event, fixture.board, fixture.seed, seating) or self._rerun
        say(
            f"The {event.game} engine failed in match {trouble.id}, which is not scored:\n"
            + (traceback if self.failed == 1 else traceback.rpartition("\n")[2])
            + f"\nTo repeat it: {command}"
        )
