"""Opening arena.sqlite, and saying in plain words what went wrong with it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from arena.errors import ArenaError, InputError
from arena.store.schema import APPLICATION_ID, FORMAT

_BUSY_SECONDS = 60
_DAMAGED = "Restore it from a backup, or run with --fresh, which keeps it under another name."
_MENDS = {
    sqlite3.SQLITE_FULL: "Free some disk space and run again; finished matches are kept.",
    sqlite3.SQLITE_IOERR: "Check the disk and its free space, and run again; finished matches are kept.",
    sqlite3.SQLITE_READONLY: "Make the folder writable, or choose another with --out.",
    sqlite3.SQLITE_CANTOPEN: "Check the permissions of the file and its folder.",
    sqlite3.SQLITE_BUSY: "Close the other program that has it open.",
}


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        if mend := _MENDS.get(getattr(error, "sqlite_errorcode", 0) & 0xFF):
            raise ArenaError(f"{path}: {error}. {mend}") from None
        raise InputError(f"is damaged ({error}). {_DAMAGED}", file=path) from None
    except msgspec.DecodeError as error:
        raise InputError(f"is damaged ({error}). {_DAMAGED}", file=path) from None


def connect(path: Path, *, writable: bool) -> sqlite3.Connection:
    address = f"{path.absolute().as_uri()}?mode={'rwc' if writable else 'rw'}"
    # A reader asks for `rw` too, which falls back on read-only: it can then undo a killed writer's half step.
    connection = sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)
    connection.execute(f"PRAGMA query_only = {not writable}")
    return connection


def has_tables(connection: sqlite3.Connection, path: Path) -> bool:
    """False for a new, empty file. Refuses one that this Arena must not touch."""
    if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        return False
    if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError("is not an Arena store. Move it away, or choose another folder.", file=path)
    if (found := connection.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise InputError(
            f"has format {found}, from a newer Arena (this one reads {FORMAT}). Upgrade Arena.", file=path
        )
    return True
