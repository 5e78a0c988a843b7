"""Store format 1 kept no facts. They follow from a match's start, so they are worked out when they are needed.

For a game with over 500 starts, only `--where`, `--by` and Python do so, and the files and pages go without.
"""

import sqlite3
import sys
from array import array
from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from arena.errors import ArenaError
from arena.match.facts import checked_facts
from arena.match.replay import Start, create_game, hash_start
from arena.store.database import DamageError
from arena.store.reader import StoreReader
from arena.store.schema import StoredMatch

_POSTPONED = "so many starts are worked out only on request, as by `arena leaderboard --by`"


class OldFacts:
    """The facts of one event's old matches. Those on one map differ only by seed, so one replay serves them all."""

    def __init__(self) -> None:
        self._setups: dict[int, Start | None] = {}
        self._pending = array("q")
        """The map's number, the seed and the hash of each start, one after the other."""
        self._facts: dict[tuple[int, ...], str] = {}
        self._failure, self._postponed = "", False

    @property
    def problem(self) -> str:
        """Why some facts are not known."""
        return _POSTPONED if self._postponed else self._failure

    def add(self, matches: Iterable[StoredMatch], store: StoreReader) -> None:
        last = tuple(self._pending[-3:])
        for match in matches:
            if match.facts is None and (start := (match.board, match.seed, match.start_hash)) != last:
                self._pending.extend(last := start)
                if match.board not in self._setups:
                    self._setups[match.board] = self._read_setup(store, match.id)

    def work_out(self, most_starts: int | None) -> list[str]:
        """Return the facts that become known, as JSON. Nothing is done if there are too many starts."""
        if most_starts is not None and len(self._pending) // 3 > most_starts:
            self._postponed = True
            return []
        self._postponed = False
        found: dict[tuple[int, ...], str] = {}
        for board, seed, start_hash in zip(*(self._pending[at::3] for at in range(3)), strict=True):
            if setup := self._setups[board]:
                try:
                    game = create_game(replace(setup, seed=seed))
                    if hash_start(game) != start_hash:
                        raise ArenaError(f"{setup.game} has changed since")
                    text = msgspec.json.encode(checked_facts(game.facts())).decode()
                    found[board, seed, start_hash] = sys.intern(text)
                except Exception as error:  # The game may be another package's, and the tables must not fail.
                    self._failure = f"their starts cannot be set up again: {str(error).rstrip('.')}"
        self._pending = array("q")
        self._facts |= found
        return list(found.values())

    def of(self, match: StoredMatch) -> str | None:
        return self._facts.get((match.board, match.seed, match.start_hash))

    def _read_setup(self, store: StoreReader, match_id: str) -> Start | None:
        try:
            return store.replay(match_id).start
        except (ArenaError, DamageError, sqlite3.DatabaseError):
            self._failure = f"the replay of {match_id}, which would give them, is damaged"
            return None
