"""A match as a row of scenes, which are made only when someone looks at them."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from arena.analysis.played import Move, PlayedMatch
from arena.games.interface import Game
from arena.match.spec import Fault
from arena.registry import game_class
from arena.system import keeper
from arena.views.escaping import printable

_MAX_TEXT = 300


class Deed(NamedTuple):
    """A move in words."""

    action: str
    ms: float
    note: str


class Scene(NamedTuple):
    turn: int
    packed_board: bytes
    scores: list[int]
    out: set[int]
    """The seats that have left while the game goes on."""
    deeds: Mapping[int, Deed]
    """Each seat's latest."""

    @property
    def board(self) -> list[str]:
        return zlib.decompress(self.packed_board).decode().split("\n")


def one_line(text: str) -> str:
    return " ".join(printable(text[:_MAX_TEXT]).split())


class Reel(ABC):
    def __init__(self, game: str, seed: int, names: Sequence[str]) -> None:
        self.engine = game_class(game)
        self.title = f"{game}, seed {seed}"
        self.names = [one_line(name) for name in names]
        self.scenes: list[Scene] = []
        self.faults: dict[int, Fault] = {}
        self.people: Sequence[int] = ()
        self.log: Sequence[str] = ()
        """The bots' last lines, if they are to be shown on the screen."""
        self.turns: int | None = None
        """This, `reason` and `ranks` are known once the match is over."""
        self.reason = ""
        self.ranks: list[int] = []
        self._deeds: dict[int, Deed] = {}

    @abstractmethod
    def advance(self) -> bool:
        """Add the next scene, if it has been played."""

    def sources(self) -> list[keeper.KeptProcess]:
        """Return the workers from which more of the match arrives."""
        return []

    def receive(self, seconds: float | None = 0) -> bool:
        """Take in what has arrived, and say whether more than new steps came of it."""
        return False

    def reach(self, turn: int) -> int:
        """The nearest turn that has a scene."""
        while len(self.scenes) <= turn and self.advance():
            pass
        return max(0, min(turn, len(self.scenes) - 1))

    def _conclude(self, match: PlayedMatch) -> None:
        self.turns, self.reason, self.ranks = match.turns, match.reason, [seat.rank for seat in match.seats]
        self.faults = {fault.seat: fault for fault in match.faults}

    def _add_scene(self, game: Game[Any]) -> None:
        board = zlib.compress(printable(game.draw()).rstrip("\n").encode(), 1)
        out = set(range(game.seats)).difference(game.playing()) if game.to_move() else set()
        self.scenes.append(Scene(game.turn, board, game.result().scores, out, dict(self._deeds)))

    def _add_moves(self, game: Game[Any], moves: Iterable[tuple[int, Move]]) -> None:
        """They show from the next scene on."""
        for seat, move in moves:
            action = one_line(game.describe(move.action)) if move.answered else "no answer"
            self._deeds[seat] = Deed(action, move.ms, one_line(move.debug.note or "") if move.debug else "")


class StoredReel(Reel):
    def __init__(self, match: PlayedMatch) -> None:
        start = match.replay.start
        super().__init__(start.game, start.seed, [seat.bot for seat in match.seats])
        self._positions = match.positions()
        self._conclude(match)

    def advance(self) -> bool:
        for game, moves in self._positions:
            self._add_scene(game)
            self._add_moves(game, moves.items())
            return True
        return False
