"""One finished match, with all that the terminal and the replay page show of it."""

import gzip
from collections import deque
from collections.abc import Iterator
from itertools import islice
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, Self

from msgspec.structs import replace

from arena.errors import InputError
from arena.games.interface import Game
from arena.match.position import Position, state_hash
from arena.match.replay import Move, Replay
from arena.match.spec import Fault, MatchRecord, SeatResult
from arena.store.reader import StoreReader, open_results


class PlayedMatch(NamedTuple):
    id: str
    """The id is empty for a match that is in no store."""
    seats: list[SeatResult]
    turns: int
    reason: str
    faults: list[Fault]
    replay: Replay
    folder: Path | None = None
    """The run that holds the match, if that is known."""

    @classmethod
    def from_record(cls, record: MatchRecord) -> Self:
        return cls("", record.seats, record.turns, record.reason, record.faults, Replay(record.replay))

    @classmethod
    def from_store(cls, store: StoreReader, match_id: str, folder: Path | None = None) -> Self:
        """Read a match by its id or the start of that. It need not belong to the tournament as it now stands."""
        match_id, turns, reason, seats = store.find_match(match_id)
        return cls(match_id, seats, turns, reason, store.faults(match_id), store.replay(match_id), folder)

    @classmethod
    def load(cls, folder: Path, match_id: str) -> Self:
        with open_results(folder) as (store, _):
            return cls.from_store(store, match_id, folder)

    def referee_replay(self) -> bytes | None:
        output = self.replay.ending.referee
        return gzip.decompress(output.replay) if output and output.replay else None

    def game_at(self, turn: int) -> Game[Any]:
        """The game before this turn's step. The turn after the last gives the final state."""
        self._check_turn(turn, self.turns + 1)
        games = self.replay.positions()
        game = next(islice(games, turn - 1, None)).clone()
        deque(games, maxlen=0)  # Only the end of the replay shows whether the engine has changed.
        return game

    def position(self, turn: int) -> Position:
        self._check_turn(turn, self.turns)
        return replace(self.replay.position(turn - 1), state_hash=state_hash(self.game_at(turn)))

    def _check_turn(self, turn: int, last: int) -> None:
        if self.replay.obstacle:
            raise InputError(self.replay.obstacle)
        if not isinstance(turn, Integral) or not 1 <= turn <= last:
            choice = f"Choose a turn from 1 to {last}." if last else "It has no position to play on from."
            raise InputError(
                f"there is no turn {turn!r:.20}: the match was over after {self.turns} turns. {choice}"
            )

    def positions(self) -> Iterator[tuple[Game[Any], dict[int, Move]]]:
        """Yield each position with the moves that the seats chose in it. The last position has no moves.

        Every item holds the same game object, which advances from one item to the next.
        """
        moves = self.replay.moves()
        for game in self.replay.positions():
            yield game, next(moves, {})
