"""The one writer of a store."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

import msgspec

from arena.errors import ArenaError, InputError
from arena.match.spec import MatchRecord
from arena.store.database import check_structure, connect, explained, has_tables
from arena.store.files import STORE_FILE, WORK_FOLDER
from arena.store.reader import FAULTLESS, StoreReader, read_store
from arena.store.schema import TABLES, Plan, Slot
from arena.system import files
from arena.system.locks import LockHeldError, file_lock


class StoreWriter(StoreReader):
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        super().__init__(connection)
        self._path = os.path.abspath(path)

    def set_plan(self, plan: Plan, members: Iterable[tuple[Slot, str, int]] | None) -> None:
        """`members` are the plan's stored matches as slot, id and number, or None if they are as before."""
        with self._connection as connection:
            connection.execute("REPLACE INTO plan VALUES (1, ?)", (_json(plan),))
            if members is not None:
                connection.execute("DELETE FROM current_matches")
                rows = ((*slot, match_id, number) for slot, match_id, number in members)
                connection.executemany("INSERT INTO current_matches VALUES (?, ?, ?, ?, ?)", rows)

    def played(self, slot: Slot, *, faultless: bool = False) -> set[str]:
        query = "SELECT id FROM current_matches WHERE event = ? AND round = ? AND board = ?"
        query += f" AND {FAULTLESS}" * faultless
        return {match_id for (match_id,) in self._connection.execute(query, slot)}

    def cut_off(self, slot: Slot) -> None:
        """Take an event's matches from this slot on out of the plan. They stay in the store."""
        with self._connection as connection:
            connection.execute(
                "DELETE FROM current_matches WHERE event = ? AND (round, board) >= (?, ?)", slot
            )

    def add(self, slot: Slot, game: str, map_hash: str, seed: int, record: MatchRecord) -> None:
        """A match and its replay, in one transaction. It replaces a match with the same id."""
        if not os.path.exists(self._path):  # SQLite would go on writing to the deleted file all night
            raise ArenaError(f"{self._path} was removed or moved during the run. Put it back, or start anew.")
        setting = (record.id, game, map_hash, slot.round, seed)
        outcome = (record.turns, record.reason, record.start_hash, record.moves_hash, _json(record.seats))
        with self._connection as connection:
            known = connection.execute("SELECT number FROM matches WHERE id = ?", (record.id,)).fetchone()
            number = connection.execute(
                "REPLACE INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (known and known[0], *setting, *outcome),
            ).lastrowid
            connection.execute("REPLACE INTO replays VALUES (?, ?)", (number, record.replay))
            if record.faults:
                connection.execute("REPLACE INTO faults VALUES (?, ?)", (number, _json(record.faults)))
            elif known:
                connection.execute("DELETE FROM faults WHERE match = ?", known)
            connection.execute(
                "REPLACE INTO current_matches VALUES (?, ?, ?, ?, ?)", (*slot, record.id, number)
            )


@contextmanager
def claim_folder(folder: Path, *, ignored_by_git: bool = False) -> Iterator[Path]:
    """Keep other runs out of a results folder. Yields a place in it for scratch files."""
    work = folder / WORK_FOLDER
    with ExitStack() as held:
        try:
            work.mkdir(parents=True, exist_ok=True)
            if ignored_by_git:
                (folder / ".gitignore").write_text("*\n")
            held.enter_context(file_lock(work / "lock", wait=False))
        except LockHeldError:
            raise InputError(
                "is in use by another run. Wait for it, or choose another --out.", file=folder
            ) from None
        except OSError as error:
            raise InputError(
                f"cannot be written to: {error.strerror}. Choose another with --out.", file=folder
            ) from None
        yield work


def set_aside(folder: Path) -> Path | None:
    """Give the store another name, and return it."""
    if not (folder / STORE_FILE).exists():
        return None
    with suppress(ArenaError), read_store(folder):
        pass  # closing it folds a killed run's log in, so that a kill between the renames cannot part them
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    names = (folder / f"arena-{stamp}{f'-{n}' if n > 1 else ''}.sqlite" for n in count(1))
    kept = next(name for name in names if not name.exists())
    for suffix in ("", "-wal", "-shm", "-journal"):
        try:
            (folder / f"{STORE_FILE}{suffix}").rename(f"{kept}{suffix}")
        except FileNotFoundError:
            pass
        except OSError as error:
            raise ArenaError(
                f"{error.filename}: cannot be renamed: {error.strerror}. Use another --out."
            ) from None
    return kept


@contextmanager
def write_store(folder: Path) -> Iterator[StoreWriter]:
    """Open or create the store of a folder that has been claimed."""
    path = folder / STORE_FILE
    with explained(path, writing=True), closing(connect(path, "mode=rwc")) as connection:
        if has_tables(connection, path):
            check_structure(connection)  # writing to a damaged file spreads the damage
            StoreReader(connection).plan()
        else:
            connection.executescript(TABLES)
        if files.is_on_local_disk(folder):  # WAL needs shared memory, which network disks do not give
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        try:
            yield StoreWriter(connection, path)
        finally:
            with suppress(sqlite3.Error):
                connection.rollback()
                _leave_wal(connection)


def _leave_wal(connection: sqlite3.Connection) -> None:
    """Back to one file, which opens from a read-only folder. A reader that stays open prevents that."""
    connection.execute("PRAGMA busy_timeout = 0")
    for _ in range(40):  # SQLite's own timeout does not cover every lock that this needs
        try:
            connection.executescript("PRAGMA journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY:
                raise
            time.sleep(0.05)
        else:
            return


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
