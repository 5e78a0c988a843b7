"""Reads a store as it is at one moment, also while a run writes to it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from arena.errors import ArenaError, InputError
from arena.match.replay import Replay
from arena.match.spec import Fault, SeatResult, Status
from arena.presence import is_file
from arena.store.database import DamageError, check_structure, explained, format_of, has_tables, snapshot
from arena.store.files import STORE_FILE
from arena.store.schema import FactRow, FoundMatch, Group, HistoryLine, Plan, StoredMatch

_FAULTLESS = "match NOT IN (SELECT match FROM faults)"
_SEATS = msgspec.json.Decoder(list[SeatResult])
_FAULTS = msgspec.json.Decoder(list[Fault])
_PLAN = msgspec.json.Decoder(Plan)
_HISTORY = msgspec.json.Decoder(list[HistoryLine])
T = TypeVar("T")


def _decode(decoder: "msgspec.json.Decoder[T]", cell: object) -> T:
    if not isinstance(cell, str):
        raise DamageError("a record is missing")
    return decoder.decode(cell)


class StoreReader:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def plan(self) -> Plan | None:
        check_structure(self._connection, "plan")
        row = self._connection.execute("SELECT plan FROM plan").fetchone()
        return _decode(_PLAN, row[0]) if row else None

    def check_results(self) -> None:
        """Look for damage in all but the replays, which are large and have checksums of their own."""
        check_structure(self._connection, "current_matches", "matches", "faults")
        self.plan()

    def version_facts(self) -> list[FactRow]:
        """The facts about all versions of bots, the oldest first. A later row overrules an earlier one."""
        if format_of(self._connection) < 2:
            return []
        check_structure(self._connection, "version_facts")
        rows = self._connection.execute(
            "SELECT code, kind, CAST(name AS BLOB), state FROM version_facts ORDER BY rowid"
        )
        return [FactRow(code, kind, os.fsdecode(name), state) for code, kind, name, state in rows]

    def history(self) -> dict[int, list[HistoryLine]]:
        """The leaderboards after each run that changed them, by its Unix time, the oldest first."""
        if format_of(self._connection) < 3:
            return {}
        check_structure(self._connection, "history")
        rows = self._connection.execute("SELECT time, lines FROM history ORDER BY time")
        return {time: _decode(_HISTORY, lines) for time, lines in rows}

    def sample_of_matches(self, game: str, version: str, count: int) -> list[tuple[str, int]]:
        """A version's first match and its longest on other seeds or seats. Each is an id and that seat."""
        played = "FROM matches WHERE game = :game AND instr(seats, :version)"
        is_first = "json_extract(seats, '$[0][1]') = :version"
        rows = self._connection.execute(
            f"""SELECT * FROM (SELECT id, seats, 0 {played} ORDER BY number LIMIT 1) UNION ALL
                SELECT * FROM (SELECT id, seats, max(turns) {played}
                               GROUP BY seed, {is_first} ORDER BY 3 DESC LIMIT :more)""",
            {"game": game, "version": version, "more": count - 1},
        )
        seats = {match_id: [seat.version for seat in _decode(_SEATS, cell)] for match_id, cell, _ in rows}
        return [(match_id, each.index(version)) for match_id, each in seats.items() if version in each]

    def current_count(self, event: int | None = None, *, faultless: bool = False) -> int:
        """The number of the plan's matches that are stored, in one event or in all."""
        conditions = [_FAULTLESS if faultless else "true", "true" if event is None else f"event = {event:d}"]
        query = f"SELECT count(*) FROM current_matches WHERE {' AND '.join(conditions)}"
        return int(self._connection.execute(query).fetchone()[0])

    def ids_in(self, group: Group, *, faultless: bool = False) -> set[str]:
        query = "SELECT id FROM current_matches WHERE event = ? AND round = ? AND board = ?"
        rows = self._connection.execute(f"{query} AND {_FAULTLESS}" if faultless else query, group)
        return {match_id for (match_id,) in rows}

    def lookup(self, match_id: str, *, faultless: bool = False) -> FoundMatch | None:
        """A stored match, whether it belongs to the plan or not."""
        query = "SELECT number AS match, seats, start_hash, moves_hash FROM matches WHERE id = ?"
        rows = self._connection.execute(f"{query} AND {_FAULTLESS}" if faultless else query, (match_id,))
        for row, seats, start_hash, moves_hash in rows:
            return FoundMatch(row, _decode(_SEATS, seats), start_hash, moves_hash)
        return None

    def state(self) -> tuple[object, ...]:
        """A value that is cheap to read, and that changes with any write or if the store is replaced."""
        plan = self._connection.execute("SELECT plan FROM plan").fetchone()
        last = self._connection.execute("SELECT * FROM matches ORDER BY number DESC LIMIT 1").fetchone()
        faulty = self._connection.execute("SELECT count(*) FROM faults").fetchone()
        runs = (
            format_of(self._connection) > 2
            and self._connection.execute("SELECT max(time) FROM history").fetchone()
        )
        return plan, last, self.current_count(), faulty, runs

    def has_faults(self, status: Status, message_start: str = "") -> bool:
        query = "SELECT 1 FROM faults WHERE instr(faults, ?) AND instr(faults, ?) LIMIT 1"
        texts = f'"status":"{status}"', f'"message":"{message_start}'
        return bool(self._connection.execute(query, texts).fetchone())

    def current_matches(self, event: int) -> Iterator[StoredMatch]:
        """An event's matches, in an order that does not depend on which finished first."""
        return self._current("event = ?", (event,))

    def matches_in(self, group: Group) -> list[StoredMatch]:
        return list(self._current("event = ? AND c.round = ? AND c.board = ?", group))

    def _current(self, condition: str, values: tuple[int, ...]) -> Iterator[StoredMatch]:
        facts_column = "CAST(facts AS TEXT)" if format_of(self._connection) > 1 else "NULL"
        rows = self._connection.execute(
            f"""SELECT c.id, c.board, seed, turns, reason, start_hash, moves_hash, seats, {facts_column}
                FROM current_matches AS c LEFT JOIN matches AS m ON number = c.match AND m.id = c.id
                WHERE {condition} ORDER BY c.round, c.board, c.id""",
            values,
        )
        for match_id, board, seed, turns, reason, start, moves, seats, facts in rows:
            yield StoredMatch(
                match_id, board, seed, turns, reason, start, moves, _decode(_SEATS, seats), facts
            )

    def all_matches(self, game: str) -> Iterator[tuple[int, str, int, str, list[SeatResult]]]:
        """The number, id, round, map hash and seats of each match of a game, in the plan or not."""
        query = "SELECT number, id, round, map_hash, seats FROM matches WHERE game = ?"
        for number, match_id, round, map_hash, seats in self._connection.execute(query, (game,)):
            yield number, match_id, round, map_hash, _decode(_SEATS, seats)

    def has_round_from(self, game: str, round: int) -> bool:
        """Whether a match of this round or a later one is stored, current or not."""
        query = "SELECT 1 FROM matches WHERE round >= ? AND game = ? LIMIT 1"
        return bool(self._connection.execute(query, (round, game)).fetchone())

    def find_match(self, start_of_id: str) -> tuple[str, int, str, list[SeatResult]]:
        """The id, turns, reason and seats of the one match whose id starts like this."""
        start = start_of_id.strip().lower().encode(errors="replace").decode()
        query = "SELECT id, turns, reason, seats FROM matches WHERE id >= ? AND id < ? LIMIT 2"
        match self._connection.execute(query, (start, start + "~")).fetchall():
            case [(match_id, turns, reason, seats)]:
                return match_id, turns, reason, _decode(_SEATS, seats)
            case []:
                raise _no_match(start_of_id)
        raise InputError(f"several matches have an id that starts with {start_of_id!r}. Give more of it.")

    def faults(self, match_id: str) -> list[Fault]:
        query = "SELECT faults FROM faults JOIN matches ON number = match WHERE id = ?"
        row = self._connection.execute(query, (match_id,)).fetchone()
        return _decode(_FAULTS, row[0]) if row else []

    def replay_data(self, match_id: str) -> bytes:
        query = (
            "SELECT CAST(ifnull(replay, '') AS BLOB) FROM replays JOIN matches ON number = match WHERE id = ?"
        )
        if not (row := self._connection.execute(query, (match_id,)).fetchone()):
            self.find_match(match_id)
            raise DamageError(f"match {match_id} has no replay")
        return bytes(row[0])

    def replay(self, match_id: str) -> Replay:
        data = self.replay_data(match_id)
        try:
            return Replay(data)
        except ArenaError as error:
            raise ArenaError(f"match {match_id}: {error}") from None


def _no_match(match_id: str) -> InputError:
    return InputError(f"there is no match {match_id!r} in this run. Take an id from matches.csv.")


@contextmanager
def read_store(folder: Path, *, before_writing: bool = False) -> Iterator[StoreReader | None]:
    """Open a folder's store, or yield None if it has none. `before_writing` only changes the advice in errors."""
    path = folder / STORE_FILE
    if not is_file(path):
        yield None
        return
    with explained(path, writing=before_writing), snapshot(path) as connection:
        yield StoreReader(connection) if has_tables(connection, path) else None


@contextmanager
def open_results(place: Path) -> Iterator[tuple[StoreReader, Plan]]:
    """Open the store in a folder that a user has named. The user may also name the store's file."""
    with read_store(place.parent if place.name == STORE_FILE else place) as store:
        if store is None or (plan := store.plan()) is None:
            raise InputError(
                f"holds no results ({STORE_FILE}). Name the folder that `arena run` wrote.", file=place
            )
        yield store, plan
