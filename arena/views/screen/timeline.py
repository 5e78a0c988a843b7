"""A timeline holds a match as one scene for each turn. A scene is drawn only when it is needed."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from arena.analysis.played import PlayedMatch
from arena.games.interface import Game
from arena.match.replay import Move
from arena.match.spec import Fault
from arena.system import keeper
from arena.views.escaping import printable
from arena.views.text.ending import describe_ending

_MAX_TEXT = 300


class MoveText(NamedTuple):
    action: str
    ms: float
    note: str
    metrics: str


class Scene(NamedTuple):
    turn: int
    packed_board: bytes
    scores: list[int]
    out: set[int]
    """These seats have left while the game goes on."""
    last_moves: Mapping[int, MoveText]

    @property
    def board(self) -> list[str]:
        return zlib.decompress(self.packed_board).decode().split("\n")


def one_line(text: str) -> str:
    return " ".join(printable(text[:_MAX_TEXT]).split())


class Timeline(ABC):
    def __init__(self, game: str, engine: type[Game[Any]], seed: int, names: Sequence[str]) -> None:
        self.engine = engine
        self.title = f"{game}, seed {seed}"
        self.names = [one_line(name) for name in names]
        self.scenes: list[Scene] = []
        self.faults: dict[int, Fault] = {}
        self.people: Sequence[int] = ()
        self.log: Sequence[str] = ()
        """The screen shows these last lines of the bots' logs."""
        self.turns: int | None = None
        """`turns`, `ending` and `ranks` are known once the match is over."""
        self.ending = ""
        self.ranks: list[int] = []
        self._last_moves: dict[int, MoveText] = {}

    @abstractmethod
    def advance(self) -> bool:
        """Add the next scene if its step has been played, and say whether it has."""

    def sources(self) -> list[keeper.KeptProcess]:
        """Return the workers from which more of the match arrives."""
        return []

    def receive(self, seconds: float | None = 0) -> bool:
        """Take in what has arrived, and say whether it held anything besides new steps."""
        return False

    def reach(self, turn: int) -> int:
        """Add the scenes up to `turn`, and return the nearest turn that has one."""
        while len(self.scenes) <= turn and self.advance():
            pass
        return max(0, min(turn, len(self.scenes) - 1))

    def _conclude(self, match: PlayedMatch) -> None:
        self.turns, self.ranks = match.turns, [seat.rank for seat in match.seats]
        self.ending = describe_ending(match)
        self.faults = {fault.seat: fault for fault in match.faults}

    def _add_scene(self, game: Game[Any]) -> None:
        board = zlib.compress(printable(game.draw()).rstrip("\n").encode(), 1)
        out = set(range(game.seats)).difference(game.playing()) if game.to_move() else set()
        self.scenes.append(Scene(game.turn, board, game.result().scores, out, dict(self._last_moves)))

    def _add_moves(self, game: Game[Any], moves: Mapping[int, Move]) -> None:
        """The moves are shown from the next scene on."""
        for seat, move in moves.items():
            action = one_line(game.describe(move.action)) if move.answered else "no answer"
            note = (move.debug and move.debug.note) or ""
            metrics = ", ".join(f"{name} {value:g}" for name, value in (move.metrics or {}).items())
            self._last_moves[seat] = MoveText(action, move.ms, one_line(note), one_line(metrics))


class StoredTimeline(Timeline):
    def __init__(self, match: PlayedMatch) -> None:
        start = match.replay.start
        super().__init__(start.game, match.replay.engine(), start.seed, [seat.bot for seat in match.seats])
        self._positions = match.positions()
        self._conclude(match)

    def advance(self) -> bool:
        for game, moves in self._positions:
            self._add_scene(game)
            self._add_moves(game, moves)
            return True
        return False
