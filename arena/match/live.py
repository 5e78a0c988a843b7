"""A live match reports each step as it is played, and people may hold seats in it."""

from contextlib import closing
from typing import Any, Protocol, TypeAlias

from msgspec import Struct

from arena.games.interface import Game, Json
from arena.match.player import FunctionPlayer, Player
from arena.match.pool import BotPool
from arena.match.process import LOG_GAP
from arena.match.process_player import ProcessPlayer
from arena.match.referee import Referee, StopMatch
from arena.match.replay import Move
from arena.match.spec import Fault, MatchRecord, MatchSpec


class LiveSpec(Struct, frozen=True, tag=True):
    id: str
    match: MatchSpec
    people: list[int]
    """The actions of these seats come as `Chosen`."""
    clock: bool


class Started(Struct, frozen=True, tag=True):
    """The first step is next. A `UserInput` may be sent only after this."""

    early_drops: list[list[int]]


class Moved(Struct, frozen=True, tag=True):
    """These are the moves of the next step, by seat."""

    moves: dict[int, Move]


class Faulted(Struct, frozen=True, tag=True):
    fault: Fault


class Logged(Struct, frozen=True, tag=True):
    """A bot has written to its log. Only a match without a clock reports this."""

    seat: int
    data: bytes


class Chosen(Struct, frozen=True, tag=True):
    """A person has chosen an action."""

    seat: int
    action: Any


class Stop(Struct, frozen=True, tag=True):
    """The user wants the match to end as it stands."""


LiveUpdate: TypeAlias = Started | Moved | Faulted | Logged
UserInput: TypeAlias = Chosen | Stop


class UserChannel(Protocol):
    """The worker that plays a live match reaches the user through this."""

    def send(self, update: LiveUpdate) -> None: ...

    def receive(self, seconds: float) -> list[UserInput]:
        """Take the input that arrives within the time."""


def play_live(spec: LiveSpec, channel: UserChannel) -> MatchRecord:
    pool = BotPool(clock=spec.clock)
    user = _User(channel, None if spec.clock else pool, spec.match.opening_turns)

    def player(seat: int) -> Player:
        if seat in spec.people:
            return FunctionPlayer(seat, user.choose)
        on_log = None if spec.clock else lambda data: channel.send(Logged(seat, data))
        return ProcessPlayer(spec.match, seat, pool, clock=spec.clock, on_log=on_log)

    def before_moves(game: Game[Any]) -> None:
        if not game.turn:
            channel.send(Started(referee.early_drops))
        for each in players:
            if each.fault and each.fault.turn == game.turn:
                channel.send(Faulted(each.fault))
        user.stop_if_asked()

    with closing(pool):
        players = [player(seat) for seat in range(len(spec.match.seats))]
        # The bots are asked first, so that they think while the people do.
        referee = Referee(spec.match, players, ask_last=spec.people)
        return referee.play(before_moves, lambda _game, moves: channel.send(Moved(moves)))


class _User:
    """This holds the user's input until it is needed. It reads the logs of `logging_pool` while it waits."""

    def __init__(self, channel: UserChannel, logging_pool: BotPool | None, opening_turns: int) -> None:
        self._channel, self._logging_pool, self._opening_turns = channel, logging_pool, opening_turns
        self._chosen: dict[int, Json] = {}
        self._wants_to_stop = False

    def choose(self, game: Game[Any], seat: int) -> Json:
        if game.turn < self._opening_turns:
            return None  # The position has the move, so nobody is asked.
        while seat not in self._chosen:
            if self._wants_to_stop:
                raise StopMatch
            self._receive(LOG_GAP)
            if self._logging_pool:
                self._logging_pool.read_logs()
        return self._chosen.pop(seat)

    def stop_if_asked(self) -> None:
        """A step for which a person has already chosen is still played."""
        self._receive(0)
        if self._wants_to_stop and not self._chosen:
            raise StopMatch

    def _receive(self, seconds: float) -> None:
        for user_input in self._channel.receive(seconds):
            if isinstance(user_input, Stop):
                self._wants_to_stop = True
            else:
                self._chosen[user_input.seat] = user_input.action
