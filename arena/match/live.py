"""A match that someone attends: it reports each step as it is played, and people may hold seats."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, Protocol, TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from arena.games.interface import Game, Json, Result
from arena.match.player import Player, Position
from arena.match.pool import BotPool
from arena.match.process import LOG_GAP
from arena.match.referee import Referee
from arena.match.replay import Chunk, Recorder
from arena.match.spec import Fault, MatchRecord, MatchSpec
from arena.match.unclocked import UnclockedPlayer

STOPPED = "stopped"


class LiveSpec(Struct, frozen=True, tag=True):
    id: str
    match: MatchSpec
    people: list[int]
    """The seats whose actions come as `Chosen`."""
    clock: bool


class Begun(Struct, frozen=True, tag=True):
    """The first step is next. Only from now on may `UserInput`s be sent."""

    early_drops: list[list[int]]


class Stepped(Struct, frozen=True, tag=True):
    step: Chunk


class Faulted(Struct, frozen=True, tag=True):
    fault: Fault


class Logged(Struct, frozen=True, tag=True):
    """Only in a match without a clock."""

    seat: int
    data: bytes


class Chosen(Struct, frozen=True, tag=True):
    seat: int
    action: Any


class Stop(Struct, frozen=True, tag=True):
    """End the match as it stands."""


Event: TypeAlias = Begun | Stepped | Faulted | Logged
UserInput: TypeAlias = Chosen | Stop


class Audience(Protocol):
    def tell(self, event: Event) -> None: ...

    def hear(self, seconds: float) -> list[UserInput]:
        """What has been said, after waiting for it no longer than this."""


def play_live(spec: LiveSpec, audience: Audience) -> MatchRecord:
    pool = BotPool(clock=spec.clock)
    try:
        return _LiveReferee(spec, pool, audience).play()
    finally:
        pool.kill_busy()
        pool.close()


class _Stopped(Exception):  # noqa: N818 (it is no error)
    """Breaks off the turns."""


class _Person(Player):
    def __init__(self, spec: MatchSpec, index: int, pool: BotPool, ask: Callable[[int], Json]) -> None:
        super().__init__(spec, index, pool)
        self.fault = None  # having no program does not make a person absent
        self._ask = ask

    def start(self, game: Game[Any]) -> None:
        pass

    def move(self, game: Position, actions: dict[int, Any], chunk: Chunk) -> None:
        actions[self.index] = self._ask(self.index)
        chunk.clocks.append((game.turn + 1, self.index, 0, 0))


class _LiveRecorder(Recorder):
    def __init__(self, spec: MatchSpec, game: Game[Any], audience: Audience) -> None:
        super().__init__(spec, game)
        self._audience = audience
        self._told_clocks = self._told_debug = 0

    def add_step(self, actions: dict[int, Json], reply_bytes: int) -> None:
        clocks, debug = self.chunk.clocks[self._told_clocks :], self.chunk.debug[self._told_debug :]
        self._audience.tell(Stepped(Chunk([actions], clocks, debug)))
        super().add_step(actions, reply_bytes)
        self._told_clocks, self._told_debug = len(self.chunk.clocks), len(self.chunk.debug)


class _LiveReferee(Referee):
    def __init__(self, spec: LiveSpec, pool: BotPool, audience: Audience) -> None:
        self._live, self._pool, self._audience = spec, pool, audience
        self._chosen: dict[int, Json] = {}
        self._told_faults: set[int] = set()
        self._stopped = False
        super().__init__(spec.match, [self._player(seat) for seat in range(len(spec.match.seats))])
        self._recorder = _LiveRecorder(spec.match, self._game, audience)

    def _player(self, seat: int) -> Player:
        match = self._live.match
        if seat in self._live.people:
            return _Person(match, seat, self._pool, self._await_choice)
        if self._live.clock:
            return Player(match, seat, self._pool)
        return UnclockedPlayer(match, seat, self._pool, partial(self._relay, seat))

    def _relay(self, seat: int, data: bytes) -> None:
        self._audience.tell(Logged(seat, data))

    def _play_turns(self, to_move: Callable[[], list[int]]) -> None:
        self._audience.tell(Begun(self._recorder.early_drops))
        with suppress(_Stopped):
            super()._play_turns(self._bots_first)

    def _bots_first(self) -> list[int]:
        """So that the bots think while the people do."""
        for player in self._players:
            if player.fault and player.index not in self._told_faults:
                self._told_faults.add(player.index)
                self._audience.tell(Faulted(player.fault))
        if movers := self._game.to_move():
            self._listen(0)
            if self._stopped and not self._chosen:  # a step that a person has chosen for is still played
                raise _Stopped
        return sorted(movers, key=lambda seat: seat in self._live.people)

    def _await_choice(self, seat: int) -> Json:
        while seat not in self._chosen:
            if self._stopped:
                raise _Stopped
            self._listen(LOG_GAP)
            if not self._live.clock:
                self._pool.read_logs()
        return self._chosen.pop(seat)

    def _listen(self, seconds: float) -> None:
        for word in self._audience.hear(seconds):
            if isinstance(word, Stop):
                self._stopped = True
            else:
                self._chosen[word.seat] = word.action

    def _standing(self) -> Result:
        result = super()._standing()
        return replace(result, reason=STOPPED) if self._stopped and self._game.to_move() else result
