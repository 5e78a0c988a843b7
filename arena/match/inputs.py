"""This rebuilds the lines that a bot was sent in a finished match.

The referee plays the match again between recorded players, so the lines cannot differ from the real ones.
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from arena.games.interface import Game, Result
from arena.match import protocol
from arena.match.player import Player, SeatReport
from arena.match.referee import Referee
from arena.match.replay import Move, Replay
from arena.match.spec import Fault


def resend_inputs(
    replay: Replay, faults: Sequence[Fault], seat: int, send: Callable[[bytes], object]
) -> None:
    """Call `send` with each line that the seat's bot was sent."""
    play_again(replay, faults, seat, lambda fault: RecordedPlayer(replay, seat, fault, send))


def play_again(
    replay: Replay, faults: Sequence[Fault], seat: int, make_player: Callable[[Fault | None], Player]
) -> None:
    """Referee a recorded match. The player of one seat is made by the caller, from that seat's fault."""
    deque(replay.positions(), maxlen=0)  # This raises if the rules have changed since the match.
    fault_of = {fault.seat: fault for fault in faults}
    players = [
        make_player(fault_of.get(index))
        if index == seat
        else RecordedPlayer(replay, index, fault_of.get(index))
        for index in range(len(replay.start.seats))
    ]
    Referee(replay.spec(), players).play()


class RecordedPlayer:
    """It moves and fails as a seat's bot did in a replay. `send` is given the lines that the bot was sent."""

    def __init__(
        self, replay: Replay, seat: int, fault: Fault | None, send: Callable[[bytes], object] | None = None
    ) -> None:
        self._spec, self._seat, self._recorded_fault, self._send = replay.spec(), seat, fault, send
        self._moves = (moves[seat] for moves in replay.moves() if seat in moves)
        self._in_game = False
        self.fault = fault if fault and fault.status == "absent" else None

    def start(self, game: Game[Any]) -> None:
        self._in_game = True
        if self._send:
            self._send(protocol.start_line(self._spec, self._seat, game.setup(self._seat)))
        if self._recorded_fault and self._recorded_fault.turn == 0:
            self.fault = self._recorded_fault

    def move(self, game: Game[Any]) -> Move:
        move = next(self._moves)
        if self._send:
            turn_ms = self._spec.seats[self._seat].limits.turn_ms
            self._send(
                protocol.turn_line(game.turn + 1, turn_ms, move.bank_ms, game.observe_json(self._seat))
            )
        if (fault := self._recorded_fault) and fault.turn == game.turn + 1 and fault.status != "illegal":
            self.fault = fault
        return move

    def forfeit(self, turn: int, reason: str) -> None:
        self.fault = self._recorded_fault

    def leave(self, game: Game[Any], result: Result) -> None:
        if self._send and self._in_game and not self.fault:
            self._send(protocol.end_line(result, game.observe_json(self._seat)))
        self._in_game = False

    def report(self) -> SeatReport:
        return SeatReport()
