"""A referee in the user's process reaches a bot's process through a worker, which alone may own such processes.

Each call of a `RemotePlayer` is one job, and the worker's `SeatHost` passes it to a `ProcessPlayer`.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import msgspec
from msgspec import Raw, Struct

from arena.games.interface import Game, Json, Result
from arena.match.player import SeatReport
from arena.match.pool import BotPool
from arena.match.process_player import ProcessPlayer
from arena.match.replay import Move
from arena.match.spec import Fault, MatchSpec


class Begin(Struct, frozen=True, tag=True):
    match: MatchSpec
    setup: Json


class Ask(Struct, frozen=True, tag=True):
    turn: int
    observation: Raw


class Forfeit(Struct, frozen=True, tag=True):
    turn: int
    reason: str


class Leave(Struct, frozen=True, tag=True):
    result: Result
    observation: Raw


Request: TypeAlias = Begin | Ask | Forfeit | Leave


class SeatCall(Struct, frozen=True, tag=True):
    id: str
    seat: int
    request: Request


class SeatReply(Struct, frozen=True, tag=True):
    id: str
    fault: Fault | None
    move: bytes
    """After `Ask`, this is a `Move` as JSON, since an action may hold integers too large for MessagePack."""
    report: SeatReport | None
    """This comes after `Leave`."""


class RemotePlayer:
    """`call` has a worker do one job, and waits for its reply. All calls of a match must reach the same worker."""

    def __init__(self, spec: MatchSpec, seat: int, call: Callable[[SeatCall], SeatReply]) -> None:
        self._spec, self._seat, self._call = spec, seat, call
        self._in_game, self._report = False, SeatReport()
        self.fault = None if spec.seats[seat].program else Fault(seat, "absent", 0, spec.seats[seat].absence)

    def start(self, game: Game[Any]) -> None:
        self._in_game = True
        self._send(Begin(self._spec, game.setup(self._seat)))

    def move(self, game: Game[Any]) -> Move:
        reply = self._send(Ask(game.turn + 1, Raw(game.observe_json(self._seat))))
        return msgspec.json.decode(reply.move, type=Move)

    def forfeit(self, turn: int, reason: str) -> None:
        self._send(Forfeit(turn, reason))

    def leave(self, game: Game[Any], result: Result) -> None:
        if self._in_game:
            self._in_game = False
            self._report = (
                self._send(Leave(result, Raw(game.observe_json(self._seat)))).report or self._report
            )

    def report(self) -> SeatReport:
        return self._report

    def _send(self, request: Request) -> SeatReply:
        reply = self._call(SeatCall(self._spec.id, self._seat, request))
        self.fault = reply.fault
        return reply


class SeatHost:
    """This is the worker's side. It holds the players of the match that is being refereed."""

    def __init__(self, pool: BotPool) -> None:
        self._pool = pool
        self._players: dict[int, ProcessPlayer] = {}

    def answer(self, call: SeatCall) -> SeatReply:
        request, move, report = call.request, b"", None
        if isinstance(request, Begin):
            if call.seat in self._players:  # The last match broke off.
                self._pool.kill_busy()
                self._players.clear()
            self._players[call.seat] = ProcessPlayer(request.match, call.seat, self._pool)
        player = self._players[call.seat]
        match request:
            case Begin(setup=setup):
                player.begin(setup)
            case Ask(turn, observation):
                move = msgspec.json.encode(player.ask(turn, bytes(observation)))
            case Forfeit(turn, reason):
                player.forfeit(turn, reason)
            case Leave(result, observation):
                player.end(result, bytes(observation))
                report = self._players.pop(call.seat).report()
        return SeatReply(call.id, player.fault, move, report)
