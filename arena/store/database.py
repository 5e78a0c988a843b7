"""Opening arena.sqlite, and saying in plain words what went wrong with it."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import msgspec

from arena.errors import ArenaError, InputError
from arena.presence import exists, is_file
from arena.store.schema import APPLICATION_ID, FORMAT

_BUSY_SECONDS = 60
_READERS_CACHE_KB = 40_000
"""This holds the index of a million matches. The writer does without it, to stay small during play."""
_NO_ROOM = "Check the disk and its free space, and run again; finished matches are kept."
_IN_USE = (
    "Close the other program that has it open. If there is none, copy the folder to a disk with file locks."
)
_WRITERS_FIXES = {
    sqlite3.SQLITE_FULL: "Free some disk space and run again; finished matches are kept.",
    sqlite3.SQLITE_IOERR: _NO_ROOM,
    sqlite3.SQLITE_READONLY: "Make the file and its folder writable, or choose another --out.",
    sqlite3.SQLITE_CANTOPEN: "Check the permissions of the file and its folder, and the disk's free space.",
    sqlite3.SQLITE_BUSY: _IN_USE,
    sqlite3.SQLITE_PROTOCOL: _IN_USE,
}
_READERS_FIXES = _WRITERS_FIXES | {
    sqlite3.SQLITE_READONLY: "A run was killed while it wrote. Read a writable copy of the whole folder.",
}
_CANNOT_WRITE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN)


class DamageError(Exception):
    """SQLite can read the store, but what it holds cannot be right."""


class NotAStoreError(InputError):
    """Something of the user's has the store's name."""

    def __init__(self, path: Path) -> None:
        super().__init__("is not an Arena store. Move it away, or choose another folder.", file=path)


@contextmanager
def explained(path: Path, *, writing: bool) -> Iterator[None]:
    try:
        yield
    except (sqlite3.DatabaseError, msgspec.DecodeError, DamageError) as error:
        if fix := (_WRITERS_FIXES if writing else _READERS_FIXES).get(_code(error)):
            raise ArenaError(f"{path}: {error}. {fix}") from None
        cause = str(error).partition(" with text ")[0]  # The rest would be the damaged bytes.
        remedy = (
            "run with --fresh, which keeps it under another name"
            if writing
            else "move it away and play its matches again"
        )
        raise InputError(f"is damaged ({cause}). Restore it from a backup, or {remedy}.", file=path) from None


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def connect(path: Path, parameters: str) -> sqlite3.Connection:
    # SQLite would refuse the server that `as_uri` makes of a network path on Windows.
    name = quote(bytes(path.absolute()), safe="")
    return sqlite3.connect(f"file:{name}?{parameters}", uri=True, timeout=_BUSY_SECONDS)


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """A connection that cannot change the store, and sees it as it is now."""
    with ExitStack() as stack:

        def begin(file: Path, parameters: str) -> sqlite3.Connection:
            connection = stack.enter_context(closing(connect(file, parameters)))
            connection.executescript("PRAGMA query_only = true; BEGIN; PRAGMA user_version")
            return connection

        try:
            # `rw` falls back on read-only, and where it may write it can undo a killed writer's half step.
            connection = begin(path, "mode=rw")
        except sqlite3.OperationalError as error:
            if _code(error) not in _CANNOT_WRITE or not is_file(path) or exists(Path(f"{path}-journal")):
                raise
            # A killed run leaves the store in WAL mode, for which even a reader must make an index file.
            stack.close()
            if exists(Path(f"{path}-wal")):
                connection = begin(stack.enter_context(_scratch_copy(path)), "mode=rw")
            else:
                connection = begin(path, "mode=ro&immutable=1")
        with suppress(UnicodeDecodeError):  # `has_tables` reports a damaged schema.
            connection.execute(f"PRAGMA cache_size = -{_READERS_CACHE_KB}")
        yield connection


@contextmanager
def _scratch_copy(path: Path) -> Iterator[Path]:
    with ExitStack() as stack:
        try:
            copy = Path(stack.enter_context(TemporaryDirectory(prefix="arena-")), path.name)
            shutil.copyfile(path, copy)
            with suppress(FileNotFoundError):
                shutil.copyfile(f"{path}-wal", f"{copy}-wal")
        except OSError as error:
            raise ArenaError(
                f"{path} is from a run that was cut off, and can be read neither in place nor from a "
                f"temporary copy: {error.strerror}. Check its permissions and the disk's free space."
            ) from None
        yield copy


def format_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def has_tables(connection: sqlite3.Connection, path: Path) -> bool:
    """Whether the file is a store, as opposed to new and empty. Any other file is refused."""
    ours: bool = connection.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID
    if ours and (found := format_of(connection)) > FORMAT:
        raise InputError(
            f"has format {found}, from a newer Arena (this one reads {FORMAT}). Upgrade Arena.", file=path
        )
    try:
        filled = connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
    except UnicodeDecodeError:  # SQLite's complaint quotes the damaged bytes.
        raise DamageError("malformed database schema") from None
    if filled and not ours:
        raise NotAStoreError(path)
    return ours


def check_structure(connection: sqlite3.Connection, *tables: str) -> None:
    """Check these tables, or else the whole file. A query would silently skip some damaged rows."""
    for argument in tables or ["1"]:
        if (finding := connection.execute(f"PRAGMA integrity_check({argument})").fetchone()[0]) != "ok":
            raise DamageError(finding.removeprefix("*** in database main ***\n").partition("\n")[0])
