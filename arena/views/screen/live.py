"""Follows a match that a worker is playing, on a copy of its game."""

import os
from collections import deque
from collections.abc import Iterator

from arena.analysis.played import Move, PlayedMatch
from arena.api.play import match_record
from arena.errors import ArenaError
from arena.games.interface import Json
from arena.match.live import Begun, Chosen, Event, Faulted, LiveSpec, Stepped, Stop
from arena.match.replay import Chunk
from arena.match.spec import MatchRecord
from arena.runner.jobs import JobUpdate, decode_event
from arena.runner.workers import Workers
from arena.system import keeper
from arena.views.screen.logs import LogRelay
from arena.views.screen.reel import Reel


class LiveReel(Reel):
    def __init__(self, spec: LiveSpec, workers: Workers, *, on_screen: bool, shown: bool) -> None:
        """Start the match. Unless it is `shown`, its steps are not kept."""
        match = spec.match
        super().__init__(match.game, match.seed, [seat.bot for seat in match.seats])
        self.game = self.engine.create(
            seats=len(match.seats), seed=match.seed, map_text=match.map_text, **match.options
        )
        """As of the last scene."""
        self.people = spec.people
        self.relay = LogRelay(match.seats, held=on_screen and os.isatty(2))
        self.log = self.relay.last_lines
        self.record: MatchRecord | None = None
        self._name = match.game
        self._steps = deque[Chunk](maxlen=None if shown else 0)
        self._worker = workers.hand_over(spec)

    def advance(self) -> bool:
        if not self._steps:
            return False
        game, step = self.game, self._steps.popleft()
        (actions,) = step.actions
        self._add_moves(game, _moves(step))
        game.step(actions, [seat for seat in game.to_move() if seat not in actions])
        self._add_scene(game)
        return True

    def sources(self) -> list[keeper.KeptProcess]:
        return [] if self.record else [self._worker.process]

    def receive(self, seconds: float | None = 0) -> bool:
        if self.record or not self._worker.wait(seconds):
            return False
        if (arrived := self._worker.read()) is None:
            raise ArenaError("the match's worker died. Is the machine out of memory?")
        notable = False
        for _, outcome in arrived:
            if isinstance(outcome, JobUpdate):
                self._take_in(event := decode_event(outcome.event))
                notable |= not isinstance(event, Stepped)
            else:
                self.record, notable = match_record(self._name, outcome), True
                self._conclude(PlayedMatch.from_record(self.record))
        return notable

    def _take_in(self, event: Event) -> None:
        if isinstance(event, Stepped):
            self._steps.append(event.step)
        elif isinstance(event, Begun):
            for seats in event.early_drops:
                self.game.drop(seats)
            self._add_scene(self.game)
        elif isinstance(event, Faulted):
            self.faults[event.fault.seat] = event.fault
        else:
            self.relay.add(event.seat, event.data)

    def choose(self, seat: int, action: Json) -> None:
        self._worker.send(Chosen(seat, action))

    def finish(self, *, stop: bool) -> MatchRecord:
        """Wait for the end, which `stop` brings about once the bots have answered."""
        while not self.record:
            if stop and self.scenes:
                self._worker.send(Stop())
                stop = False
            self.receive(None)
        self.relay.end_line()
        return self.record


def _moves(step: Chunk) -> Iterator[tuple[int, Move]]:
    (actions,), thoughts = step.actions, {seat: debug for _, seat, debug in step.debug}
    for _, seat, used, bank_ms in step.clocks:
        yield seat, Move(seat in actions, actions.get(seat), used / 1000, bank_ms, thoughts.get(seat))
