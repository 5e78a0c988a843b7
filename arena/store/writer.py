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
from arena.presence import exists, is_file
from arena.store.database import NotAStoreError, check_structure, connect, explained, format_of, has_tables
from arena.store.files import STORE_FILE, WORK_FOLDER
from arena.store.reader import StoreReader, read_store
from arena.store.schema import MIGRATIONS, FactRow, Group, HistoryLine, Member, Plan
from arena.system import files
from arena.system.locks import LockHeldError, file_lock, is_locked

_RUNNING_LOCK = "running"
_ADD_MEMBER = "REPLACE INTO current_matches VALUES (?, ?, ?, ?, ?)"


class StoreWriter(StoreReader):
    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        super().__init__(connection)
        self._path = os.path.abspath(path)

    def set_members(self, event: int, members: Iterable[Member]) -> None:
        """Replace the list of an event's stored matches. Readers see it after the next commit."""
        self._connection.execute("DELETE FROM current_matches WHERE event = ?", (event,))
        self._connection.executemany(_ADD_MEMBER, members)

    def add_member(self, member: Member) -> None:
        """Take a stored match into the plan. Readers see it after the next commit."""
        self._connection.execute(_ADD_MEMBER, member)

    def remove_member(self, group: Group, match_id: str) -> None:
        """Take a match out of the plan. It stays in the store."""
        query = "DELETE FROM current_matches WHERE (event, round, board, id) = (?, ?, ?, ?)"
        self._connection.execute(query, (*group, match_id))

    def add_facts(self, rows: Iterable[FactRow]) -> None:
        """They are kept with the next commit, so no match is stored without what it has used."""
        self._connection.executemany(
            "INSERT INTO version_facts VALUES (?, ?, ?, ?)",
            ((code, kind, os.fsencode(name), state) for code, kind, name, state in rows),
        )

    def commit(self) -> None:
        self._connection.commit()

    def rollback(self) -> None:
        self._connection.rollback()

    def rename_seats(self, row: int, bots: Iterable[str]) -> None:
        """Give a stored match the present names of its bots. Readers see them after the next commit."""
        for seat, bot in enumerate(bots):
            query = "UPDATE matches SET seats = json_set(seats, ?1, ?2) WHERE number = ?3"
            self._connection.execute(
                f"{query} AND json_extract(seats, ?1) != ?2", (f"$[{seat}][0]", bot, row)
            )

    def set_plan(self, plan: Plan) -> None:
        """Commit a plan, together with any changes to its members."""
        with self._connection as connection:
            connection.execute("REPLACE INTO plan VALUES (1, ?)", (_json(plan),))
            connection.execute("DELETE FROM current_matches WHERE event >= ?", (len(plan.events),))

    def add_history(self, time: int, lines: list[HistoryLine]) -> None:
        with self._connection as connection:
            connection.execute("INSERT INTO history VALUES (?, ?)", (time, _json(lines)))

    def cut_off(self, first: Group) -> None:
        """Take an event's matches from this group on out of the plan. They stay in the store."""
        self._connection.execute(
            "DELETE FROM current_matches WHERE event = ? AND (round, board) >= (?, ?)", first
        )

    def add(self, group: Group, game: str, map_hash: str, seed: int, record: MatchRecord) -> int:
        """Commit a match with its replay, and return its row. It replaces any match with the same id."""
        if not os.path.exists(self._path):  # SQLite would go on writing to the deleted file all night.
            raise ArenaError(f"{self._path} was removed or moved during the run. Put it back, or start anew.")
        setting = (record.id, game, map_hash, group.round, seed)
        outcome = (record.turns, record.reason, record.start_hash, record.moves_hash, _json(record.seats))
        with self._connection as connection:
            known = connection.execute("SELECT number FROM matches WHERE id = ?", (record.id,)).fetchone()
            number = connection.execute(
                "REPLACE INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (known and known[0], *setting, *outcome, _json(record.facts)),
            ).lastrowid
            assert number
            connection.execute("REPLACE INTO replays VALUES (?, ?)", (number, record.replay))
            if record.faults:
                connection.execute("REPLACE INTO faults VALUES (?, ?)", (number, _json(record.faults)))
            elif known:
                connection.execute("DELETE FROM faults WHERE match = ?", known)
            connection.execute(_ADD_MEMBER, (*group, record.id, number))
        return number


@contextmanager
def claim_folder(folder: Path) -> Iterator[Path]:
    """Keep other runs out of a results folder. Yields a place in it for scratch files."""
    work = folder / WORK_FOLDER
    with ExitStack() as held:
        try:
            work.mkdir(parents=True, exist_ok=True)
            if os.listdir(work) and not exists(work / "lock"):  # A run clears this folder.
                raise InputError(
                    "is not Arena's own folder. Move it away, or choose another --out.", file=work
                )
            held.enter_context(file_lock(work / "lock", wait=False))
            if not files.has_record_locks(work):
                raise InputError(
                    "is on a disk without file locks, where SQLite cannot keep results safe. "
                    "Choose an --out on another disk, and copy the folder here afterwards.",
                    file=folder,
                )
            # A viewer tests this second lock. Testing the first could turn a starting run away.
            held.enter_context(file_lock(work / _RUNNING_LOCK))
        except LockHeldError:
            raise InputError(
                "is in use by another run. Wait for it, or choose another --out.", file=folder
            ) from None
        except OSError as error:
            raise InputError(
                f"cannot be written to: {error.strerror}. Choose another with --out.", file=folder
            ) from None
        yield work


def is_running(folder: Path) -> bool:
    return is_locked(folder / WORK_FOLDER / _RUNNING_LOCK)


def set_aside(folder: Path) -> Path | None:
    """Give the store another name, and return it."""
    if not exists(folder / STORE_FILE):
        return None
    if not is_file(folder / STORE_FILE):
        raise NotAStoreError(folder / STORE_FILE)
    try:
        with read_store(folder):
            pass  # Closing the store merges a killed run's log into it, so that the renames cannot part the two.
    except NotAStoreError:
        raise
    except ArenaError:
        pass  # A store that is damaged or too new is set aside as it is.
    stamp = f"{datetime.now():%Y%m%d-%H%M%S}"
    names = (folder / f"arena-{stamp}{f'-{n}' if n > 1 else ''}.sqlite" for n in count(1))
    kept = next(name for name in names if not os.path.lexists(name))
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
        if is_store := has_tables(connection, path):
            check_structure(connection)  # Writing to a damaged file would spread the damage.
            StoreReader(connection).plan()
        for script in MIGRATIONS[format_of(connection) if is_store else 0 :]:
            connection.executescript(script)
        if files.is_on_local_disk(folder):  # WAL needs shared memory, which network disks do not give.
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        try:
            yield StoreWriter(connection, path)
        finally:
            with suppress(sqlite3.Error):
                connection.rollback()
                _leave_wal(connection)


def _leave_wal(connection: sqlite3.Connection) -> None:
    """Make the store one file again, so that it opens from a read-only folder. An open reader prevents that."""
    connection.execute("PRAGMA busy_timeout = 0")
    for _ in range(40):  # SQLite's own timeout does not cover every lock that this needs.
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
