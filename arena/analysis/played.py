"""One finished match, with all that the terminal and the replay page show of it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena.games.interface import Game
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

    @classmethod
    def from_record(cls, record: MatchRecord) -> Self:
        return cls("", record.seats, record.turns, record.reason, record.faults, Replay(record.replay))

    @classmethod
    def from_store(cls, store: StoreReader, match_id: str) -> Self:
        """Read a match by its id or the start of that. It need not belong to the tournament as it now stands."""
        match_id, turns, reason, seats = store.find_match(match_id)
        return cls(match_id, seats, turns, reason, store.faults(match_id), store.replay(match_id))

    @classmethod
    def load(cls, folder: Path, match_id: str) -> Self:
        with open_results(folder) as (store, _):
            return cls.from_store(store, match_id)

    def positions(self) -> Iterator[tuple[Game[Any], dict[int, Move]]]:
        """Yield each position with the moves that the seats chose in it. The last position has no moves.

        Every item holds the same game object, which advances from one item to the next.
        """
        moves = self.replay.moves()
        for game in self.replay.positions():
            yield game, next(moves, {})
