"""Unpacks zips and gzipped tar files into the cache, within limits.

`__MACOSX`, `.git`, caches, virtual environments and links are left out.
"""

import errno
import gzip
import os
import re
import shutil
import stat
import tarfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import islice
from lzma import LZMAError
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from arena import system
from arena.entrants.cache import cache_folder, locked
from arena.entrants.sources import is_clutter
from arena.errors import ArenaError, InputError, reading_bot_files
from arena.hashing import file_hash
from arena.limits import MAX_DEPTH
from arena.pathnames import as_on_disk

_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EMFILE, errno.ENOMEM)
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, LZMAError),
    *(EOFError, ValueError, NotImplementedError, RecursionError),
)
_UTF8_NAMES = 0x800
_TAR_SUFFIXES = (".tar.gz", ".tgz")
_TAR_ALLOWANCE = 4
"""A tar file has no index, so what is left out of it must be read too. It may exceed a limit by this factor."""


class SizeLimit(NamedTuple):
    mebibytes: int
    files: int
    fix: str

    def check(self, size: int, files: int) -> None:
        if size > self.mebibytes << 20 or files > self.files:
            raise InputError(f"unpacks to over {self.mebibytes:,} MiB or {self.files:,} files. {self.fix}")


BOT_LIMIT = SizeLimit(256, 20_000, "Leave out what the bot does not need.")


class Member(NamedTuple):
    """A plain file in an archive. Links are never members, since one could lead anywhere."""

    name: str
    size: int
    """No more than this many bytes are ever read of it."""
    mode: int
    time: float
    open: Callable[[], IO[bytes]]


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith((".zip", *_TAR_SUFFIXES)) and path.is_file()


def unpack(archive: Path, shown: str) -> Path:
    """Return a folder with the files of a bot's archive, which messages call `shown`."""
    with reading_bot_files():
        key = file_hash(archive)

    def fill(folder: Path) -> None:
        with open_archive(archive, BOT_LIMIT) as members:
            extract(wanted_members(members), folder)

    with unpacking(shown):
        return cached_folder(key, fill)


def cached_folder(key: str, fill: Callable[[Path], None]) -> Path:
    """The cache's folder for a hash. `fill` makes it if it is not there."""
    with locked(entry := cache_folder("zips") / key[:32]):
        if not (entry / "files").exists():
            system.files.remove_tree(entry / "draft")
            try:
                fill(entry / "draft")
                system.files.move(entry / "draft", entry / "files")
            finally:
                system.files.remove_tree(entry / "draft")
    return entry / "files"


@contextmanager
def unpacking(shown: str, fix: str = "Zip the bot again.") -> Iterator[None]:
    """Report what goes wrong as a fault of the archive called `shown`, unless it is one of this machine."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error), file=shown) from None
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.errno in _MACHINE_ERRORS:
            raise ArenaError(
                f"cannot unpack {shown}: {error.strerror}. "
                f"Check the free space and permissions of {cache_folder('zips')}."
            ) from None
        cause = getattr(error, "strerror", "") or str(error) or "it ends too early"
        raise InputError(f"cannot be unpacked ({cause}). {fix}", file=shown) from None


def open_archive(path: Path, limit: SizeLimit) -> AbstractContextManager[list[Member]]:
    return _open_tar(path, limit) if path.name.lower().endswith(_TAR_SUFFIXES) else _open_zip(path)


@contextmanager
def _open_zip(path: Path) -> Iterator[list[Member]]:
    with zipfile.ZipFile(path) as archive:
        yield [
            _zip_member(archive, info)
            for info in archive.infolist()
            if not (info.filename.endswith(("/", "\\")) or stat.S_ISLNK(info.external_attr >> 16))
        ]


def _zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Member:
    def content() -> IO[bytes]:
        if info.flag_bits & 1:
            raise InputError("has a password. Zip the bot again without one.")
        return archive.open(info)

    name, packed = info.filename, time.time()
    if not info.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without setting the flag.
            name = name.encode("cp437").decode()
    with suppress(OverflowError, ValueError):
        packed = time.mktime((*info.date_time, 0, 0, -1))
    return Member(name, info.file_size, info.external_attr >> 16, packed, content)


@contextmanager
def _open_tar(path: Path, limit: SizeLimit) -> Iterator[list[Member]]:
    # A plain copy bounds what tarfile can read, headers included, and lets members be read in any order.
    with gzip.open(path) as packed, TemporaryFile(dir=cache_folder("zips")) as plain:
        while block := packed.read(1 << 20):
            plain.write(block)
            limit.check(plain.tell() // _TAR_ALLOWANCE, 0)
        plain.seek(0)
        with tarfile.TarFile(fileobj=plain) as archive:
            infos = list(islice(archive, _TAR_ALLOWANCE * (limit.files + 1)))
            limit.check(0, len(infos) // _TAR_ALLOWANCE)
            yield [
                Member(
                    info.name, info.size, info.mode, info.mtime, partial(archive.fileobject, archive, info)
                )
                for info in infos
                if info.isfile() and info.size >= 0
            ]


def wanted_members(members: Iterable[Member]) -> list[Member]:
    """The members that belong to a bot, under names that are safe to write. They are within its limit."""
    named = [(parts, member) for member in members if (parts := _safe_parts(member.name))]
    environments = {parts[:-1] for parts, _ in named if parts[1:] and parts[-1] == "pyvenv.cfg"}
    wanted = [
        member._replace(name="/".join(parts))
        for parts, member in named
        if not any(map(is_clutter, parts))
        and not any(parts[:depth] in environments for depth in range(1, len(parts)))
    ]
    BOT_LIMIT.check(sum(member.size for member in wanted), len(wanted))
    for member in wanted:
        if not all(map(system.files.is_valid_name, member.name.split("/"))):
            raise InputError(
                f"holds {member.name!r:.80}, which is not a name that Windows allows. Rename that file."
            )
    return wanted


def extract(wanted: Iterable[Member], folder: Path) -> None:
    folder.mkdir()
    written = set()
    for member in wanted:
        (target := folder / member.name).parent.mkdir(parents=True, exist_ok=True)
        if member.name not in written and target.exists():
            other = as_on_disk(member.name, folder) or member.name
            raise InputError(
                f"cannot be unpacked, since this disk takes {member.name!r:.80} for {other!r:.80}. Rename one."
            )
        written.add(member.name)
        with member.open() as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        if member.mode & stat.S_IXUSR:
            target.chmod(0o755)
        # `make` needs the times to see what is out of date.
        with suppress(OverflowError, ValueError, OSError):
            os.utime(target, (packed := min(time.time(), member.time), packed))


def name_parts(name: str) -> tuple[str, ...]:
    """The steps of a path. Bytes that are not UTF-8 are replaced, since a command must be text."""
    text = name.encode(errors="surrogateescape").decode(errors="replace")
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", text))
    return tuple(part for part in parts if part not in ("", "."))


def _safe_parts(name: str) -> tuple[str, ...]:
    parts = name_parts(name)
    if ".." in parts or re.match(r"[/\\]+[^/\\]|[A-Za-z]:[/\\]", name):
        raise InputError(f"holds {name!r:.80}, which leads out of its folder. Zip the bot's folder again.")
    if len(parts) > MAX_DEPTH:
        raise InputError(f"has folders over {MAX_DEPTH} deep. Flatten them.")
    return parts
