"""A player fills one seat of one match. The referee knows it only through the `Player` protocol."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from arena.games.interface import Game, Json, Result
from arena.match.replay import Move
from arena.match.spec import Fault


class SeatReport(NamedTuple):
    """A player adds these to the match's record. After `log` come the last fields of `SeatResult`."""

    log: str = ""
    mean_ms: float | None = None
    max_ms: float | None = None
    stray: str = ""
    restart: str = ""
    warnings: dict[str, str] | None = None
    metrics: dict[str, float] | None = None


class Player(Protocol):
    """A player only reads the game that it is shown. It reports a failure in `fault`, and does not raise."""

    @property
    def fault(self) -> Fault | None:
        """The fault that put the player out, if any. An absent player has one from the beginning."""

    def start(self, game: Game[Any]) -> None:
        """Get ready for the first step."""

    def move(self, game: Game[Any]) -> Move:
        """Choose an action for the next step. If the move is not `answered`, `fault` says why."""

    def forfeit(self, turn: int, reason: str) -> None:
        """Take the fault for an action that the rules have refused."""

    def leave(self, game: Game[Any], result: Result) -> None:
        """Hear that the game is over for this seat. Only the first call counts."""

    def report(self) -> SeatReport:
        """Give the log and the times, once the match is over."""


class FunctionPlayer:
    """A function of the game and the seat chooses the actions, with no clock. A person plays through one."""

    def __init__(self, seat: int, choose: Callable[[Game[Any], int], Json]) -> None:
        self._seat, self._choose = seat, choose
        self.fault: Fault | None = None

    def start(self, game: Game[Any]) -> None:
        pass

    def move(self, game: Game[Any]) -> Move:
        return Move(True, self._choose(game, self._seat))

    def forfeit(self, turn: int, reason: str) -> None:
        self.fault = Fault(self._seat, "illegal", turn, reason)

    def leave(self, game: Game[Any], result: Result) -> None:
        pass

    def report(self) -> SeatReport:
        return SeatReport()
