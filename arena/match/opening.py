"""A match from a position begins with an opening: the position's steps are played again, and the bots watch."""

from typing import Any

from msgspec.structs import replace

from arena.games.interface import Game, Json, Result
from arena.match.player import Player, SeatReport
from arena.match.replay import Move
from arena.match.spec import Fault


class OpeningPlayer:
    """It makes a seat's moves of the opening, and asks the bot too, so that the bot has its memory afterwards.

    The position is reached whatever the bot does. One that has failed by then leaves in the first turn after it.
    """

    def __init__(self, player: Player, seat: int, steps: list[dict[int, Json]]) -> None:
        self._player, self._seat, self._steps = player, seat, steps
        self._own_move = True

    @property
    def fault(self) -> Fault | None:
        return self._player.fault

    def start(self, game: Game[Any]) -> None:
        if not self.fault:
            self._player.start(game)

    def move(self, game: Game[Any]) -> Move:
        own = move = Move(False, None) if self.fault else self._player.move(game)
        if game.turn < len(self._steps):
            actions = self._steps[game.turn]
            move = replace(own, answered=self._seat in actions, action=actions.get(self._seat))
        self._own_move = move == own
        return move

    def forfeit(self, turn: int, reason: str) -> None:
        if self._own_move:
            self._player.forfeit(turn, reason)

    def leave(self, game: Game[Any], result: Result) -> None:
        self._player.leave(game, result)

    def report(self) -> SeatReport:
        return self._player.report()
