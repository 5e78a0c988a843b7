"""Finds the bot in a zip or a folder, as people send them."""

import errno
import hashlib
import os
import re
import shutil
import stat
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Collection
from contextlib import suppress
from lzma import LZMAError
from pathlib import Path

from arena import system
from arena.entrants.cache import cache_folder, locked
from arena.entrants.sources import check_depth, is_bot_material, is_clutter
from arena.errors import ArenaError, InputError
from arena.limits import MAX_DEPTH

MAX_BYTES = 256 << 20
MAX_FILES = 20_000
_MACHINE_ERRORS = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EACCES, errno.EMFILE, errno.ENOMEM)
_UTF8_NAMES = 0x800
_DOCUMENT = re.compile(
    r"(?i)\..*|readme.*|licen[cs]e.*|thumbs\.db|desktop\.ini|.*\.(pdf|docx?|odt|rtf|md|txt|html)"
)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def unwrap(path: Path, words: Collection[str]) -> tuple[Path, dict[Path, str]]:
    """Go down through zips, and folders that only wrap another, to the bot itself.

    This stops above a folder that one of a command's `words` names. It also returns the folders that were
    unpacked, each with the path of its zip, for `as_sent`.
    """
    unpacked: dict[Path, str] = {}
    zips, depth, top = 0, 0, path
    while True:
        check_depth(depth, top)
        if is_zip(path):
            shown = as_sent(str(path), unpacked)
            if (zips := zips + 1) > 2:
                raise InputError("is a zip in a zip in a zip. Zip the bot's folder once.", file=shown)
            unpacked[path := _unpack(path, shown)] = shown
        if not path.is_dir():
            return path, unpacked
        inside = [each for each in path.iterdir() if is_bot_material(each) and not _is_document(each)]
        if len(inside) != 1 or inside[0].is_symlink() or not (inside[0].is_dir() or is_zip(inside[0])):
            return path, unpacked
        if any(re.match(rf"(\./)?{re.escape(inside[0].name)}($|[./])", word) for word in words):
            return path, unpacked
        path, depth = inside[0], depth + 1


def as_sent(text: str, unpacked: dict[Path, str]) -> str:
    """Rewrite the paths in a text so that they lead into the user's zips instead of the cache."""
    for folder, shown in unpacked.items():
        text = text.replace(str(folder), shown)
    return text


def _is_document(path: Path) -> bool:
    return bool(_DOCUMENT.fullmatch(path.name)) and (path.is_file() or path.name.startswith("."))


def _unpack(path: Path, shown: str) -> Path:
    with path.open("rb") as file:
        entry = cache_folder("zips") / hashlib.file_digest(file, "sha256").hexdigest()[:32]
        try:
            with locked(entry):
                if not (entry / "files").exists():
                    system.files.remove_tree(entry / "draft")
                    try:
                        with zipfile.ZipFile(file) as archive:
                            _extract(archive, entry / "draft")
                        (entry / "draft").rename(entry / "files")
                    finally:
                        system.files.remove_tree(entry / "draft")
        except InputError as error:
            raise InputError(str(error), file=shown) from None
        except (
            zipfile.BadZipFile,
            zlib.error,
            LZMAError,
            EOFError,
            ValueError,
            NotImplementedError,
        ) as error:
            cause = str(error) or "it ends too early"
            raise InputError(f"cannot be unpacked ({cause}). Zip the bot again.", file=shown) from None
        except OSError as error:
            if error.errno in _MACHINE_ERRORS:
                raise ArenaError(
                    f"cannot unpack {shown}: {error.strerror}. Check the free space and permissions of {entry.parent}."
                ) from None
            raise InputError(
                f"cannot be unpacked ({error.strerror or error}). Zip the bot again.", file=shown
            ) from None
    return entry / "files"


def _extract(archive: zipfile.ZipFile, folder: Path) -> None:
    members = {member: _parts(member) for member in archive.infolist()}
    environments = {parts[:-1] for parts in members.values() if parts[1:] and parts[-1] == "pyvenv.cfg"}
    wanted = {
        member: parts
        for member, parts in members.items()
        if parts
        and not member.filename.endswith(("/", "\\"))
        and not any(map(is_clutter, parts))
        and not any(parts[:depth] in environments for depth in range(1, len(parts)))
        and not stat.S_ISLNK(member.external_attr >> 16)  # A link could lead anywhere.
    }
    # zipfile never reads more of a member than the size that it declares.
    if len(wanted) > MAX_FILES or sum(member.file_size for member in wanted) > MAX_BYTES:
        raise InputError(
            f"unpacks to over {MAX_BYTES >> 20} MiB or {MAX_FILES:,} files. Leave out what the bot does not need."
        )
    folder.mkdir()
    for member, parts in wanted.items():
        if member.flag_bits & 1:
            raise InputError("has a password. Zip the bot again without one.")
        (target := folder.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        if member.external_attr >> 16 & stat.S_IXUSR:
            target.chmod(0o755)
        with suppress(OverflowError, ValueError):  # `make` needs the times to see what is out of date.
            os.utime(target, (packed := min(time.time(), time.mktime((*member.date_time, 0, 0, -1))), packed))


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    name = member.filename
    if not member.flag_bits & _UTF8_NAMES:
        with suppress(UnicodeError):  # macOS writes UTF-8 names without setting the flag.
            name = name.encode("cp437").decode()
    parts = tuple(
        part for part in re.split(r"[/\\]", unicodedata.normalize("NFC", name)) if part not in ("", ".")
    )
    if ".." in parts or re.match(r"[/\\]+[^/\\]|[A-Za-z]:[/\\]", name):
        raise InputError(f"holds {name!r:.80}, which leads out of its folder. Zip the bot's folder again.")
    if len(parts) > MAX_DEPTH:
        raise InputError(f"has folders over {MAX_DEPTH} deep. Flatten them.")
    return parts
