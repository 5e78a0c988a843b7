"""What a bot was sent in a match that is over. The referee plays it again, so the two cannot differ."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from arena.games.interface import Game, Json, Result
from arena.match import protocol
from arena.match.player import Player, Position
from arena.match.pool import BotPool
from arena.match.referee import Referee
from arena.match.replay import Chunk, Replay
from arena.match.spec import Fault, MatchSpec, Seat


def resend_inputs(
    replay: Replay, faults: Sequence[Fault], seat: int, send: Callable[[bytes], object]
) -> None:
    """Call `send` with each line that the seat's bot was sent."""
    deque(replay.positions(), maxlen=0)  # it raises if the rules have changed since
    start = replay.start
    seats = [Seat(each.bot, each.version, each.params, each.limits, None) for each in start.seats]
    spec = MatchSpec("", start.game, start.options, start.map_text, start.seed, seats, start.on_fault)
    fault_of = {fault.seat: fault for fault in faults}
    players = [
        _StandIn(spec, index, replay, fault_of.get(index), send if index == seat else None)
        for index in range(len(seats))
    ]
    Referee(spec, players).play()


class _StandIn(Player):
    """Answers and fails as the seat's bot did."""

    def __init__(
        self,
        spec: MatchSpec,
        index: int,
        replay: Replay,
        fault: Fault | None,
        send: Callable[[bytes], object] | None,
    ) -> None:
        super().__init__(spec, index, BotPool())
        self.fault = fault if fault and fault.status == "absent" else None
        self._coming_fault, self._send = fault, send
        self._record = _turns_of(replay, index)
        self._listening = False

    def start(self, game: Game[Any]) -> None:
        self._listening = True
        if self._send:
            self._send(self._start_line(game))
        if self._coming_fault and self._coming_fault.turn == 0:
            self.fault = self._coming_fault

    def move(self, game: Position, actions: dict[int, Any], chunk: Chunk) -> None:
        bank_ms, played = next(self._record)
        if self._send:
            self._send(
                protocol.turn_line(game.turn + 1, self._turn_ms, bank_ms, game.observe_json(self.index))
            )
        if self.index in played:
            actions[self.index] = played[self.index]
        else:
            self.fault = self._coming_fault

    def leave(self, game: Game[Any], result: Result) -> None:
        if self._send and self._listening and not self.fault:
            self._send(protocol.end_line(result, game.observe_json(self.index)))
        self._listening = False


def _turns_of(replay: Replay, seat: int) -> Iterator[tuple[int, dict[int, Json]]]:
    """For each step in which the seat was asked: `bank_ms` as sent, and everyone's actions."""
    first_turn = 1
    for chunk in replay.chunks():
        for turn, asked, _, bank_ms in chunk.clocks:
            if asked == seat:
                yield bank_ms, chunk.actions[turn - first_turn]
        first_turn += len(chunk.actions)
