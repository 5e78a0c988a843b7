"""This follows a match that a worker is playing, on a copy of its game."""

import os
from collections import deque
from typing import Protocol

from arena.analysis.played import PlayedMatch
from arena.games.interface import Json
from arena.match.live import Chosen, Faulted, LiveSpec, LiveUpdate, Logged, Moved, Started, Stop, UserInput
from arena.match.position import step_as_recorded
from arena.match.replay import Move, create_game
from arena.match.spec import MatchRecord
from arena.system import keeper
from arena.views.screen.logs import LogRelay
from arena.views.screen.timeline import Timeline


class LiveMatch(Protocol):
    """The screen needs this much of a match that is being played."""

    spec: LiveSpec
    source: keeper.KeptProcess
    """The screen waits on this process, which has output whenever there is something to `receive`."""

    def receive(self, seconds: float | None) -> list[LiveUpdate | MatchRecord]:
        """Take what arrives within the time, which None leaves unlimited. The record comes last of all."""

    def send(self, user_input: UserInput) -> None: ...


class LiveTimeline(Timeline):
    """The steps of the match are kept only if it is `shown`."""

    def __init__(self, live: LiveMatch, *, on_screen: bool, shown: bool) -> None:
        match = live.spec.match
        self.game = create_game(match)
        """This copy of the game stands at the last scene."""
        super().__init__(match.game, type(self.game), self.game.seed, [seat.bot for seat in match.seats])
        self.people, self.opening_turns = live.spec.people, match.opening_turns
        self.relay = LogRelay(match.seats, held=on_screen and os.isatty(2))
        self.log = self.relay.last_lines
        self.record: MatchRecord | None = None
        self._live = live
        self._steps = deque[dict[int, Move]](maxlen=None if shown else 0)

    def advance(self) -> bool:
        if not self._steps:
            return False
        game, moves = self.game, self._steps.popleft()
        self._add_moves(game, moves)
        step_as_recorded(game, {seat: move.action for seat, move in moves.items() if move.answered})
        self._add_scene(game)
        return True

    def sources(self) -> list[keeper.KeptProcess]:
        return [] if self.record else [self._live.source]

    def receive(self, seconds: float | None = 0) -> bool:
        updates = [] if self.record else self._live.receive(seconds)
        for update in updates:
            match update:
                case Started(early_drops):
                    for seats in early_drops:
                        self.game.drop(seats)
                    self._add_scene(self.game)
                case Moved(moves):
                    self._steps.append(moves)
                case Faulted(fault):
                    self.faults[fault.seat] = fault
                case Logged(seat, data):
                    self.relay.add(seat, data)
                case MatchRecord():
                    self.record = update
                    self._conclude(PlayedMatch.from_record(update))
        return not all(isinstance(update, Moved) for update in updates)

    def await_opening(self) -> None:
        """Wait until the position that the match plays on from has its scene."""
        while self.reach(self.opening_turns) < self.opening_turns and not self.record:
            self.receive(None)

    def choose(self, seat: int, action: Json) -> None:
        self._live.send(Chosen(seat, action))

    def finish(self, *, stop: bool) -> MatchRecord:
        """Wait for the end of the match. With `stop`, it ends as soon as the bots have answered."""
        while not self.record:
            if stop and self.scenes:
                self._live.send(Stop())
                stop = False
            self.receive(None)
        self.relay.end_line()
        return self.record
