"""Sorts the files of a class's download into a folder for each student, under the names that they gave them."""

import hashlib
import os
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

from arena.config.settings import Platform
from arena.entrants.archives import (
    Member,
    SizeLimit,
    cached_folder,
    extract,
    is_archive,
    name_parts,
    open_archive,
    unpacking,
    wanted_members,
)
from arena.entrants.course.naming import NAMINGS, Upload
from arena.entrants.sources import is_clutter
from arena.entrants.unpacking import is_only_documents
from arena.errors import InputError, first_few, reading_bot_files
from arena.limits import MAX_DEPTH

DOWNLOAD_LIMIT = SizeLimit(256 << 10, 1_000_000, "Download the class in parts, and give each an entry.")
"""This holds 1,000 hand-ins of the greatest size. One that is past its own limit does not count for it."""
MAX_HAND_INS = 5_000
_SEARCHED_BYTES = 1 << 20

_Uploads: TypeAlias = list[tuple[Upload, Member]]


class HandIn(NamedTuple):
    """All that one student, or one of the platform's groups, has handed in."""

    student: str
    id: str
    place: str
    """What messages call its folder."""
    folder: Path | None = None
    late: bool | None = None
    time: float | None = None
    """A later hand-in has a higher number, if the order is known."""
    note: str = ""
    problem: str = ""
    """Why it could not be unpacked."""
    instead: str = ""
    """What it is, if it is no bot at all."""

    @property
    def label(self) -> str:
        return self.student if self.id in ("", self.student) else f"{self.student} ({self.id})"


def read_download(path: Path, platform: Platform, warn: Callable[[str], None]) -> list[HandIn]:
    """`path` is an archive, or the folder that it was unpacked into."""
    with ExitStack() as stack:
        if path.is_dir():
            members = _folder_members(path, warn)
        elif is_archive(path):
            with reading_bot_files():
                path.open("rb").close()
            with unpacking(str(path), "Download it again."):
                members = stack.enter_context(open_archive(path, DOWNLOAD_LIMIT))
        else:
            raise InputError(
                f"is neither a zip nor a folder. With `from`, name the whole download from {platform.title()}.",
                file=path,
            )
        hand_ins, size = [], 0
        for uploads in _by_student(members, path, platform, warn):
            hand_ins.append(hand_in := _unpack(uploads, path))
            size += sum(member.size for _, member in uploads) if hand_in.folder else 0
            with unpacking(str(path)):
                DOWNLOAD_LIMIT.check(size, len(members))
        return hand_ins


def _folder_members(top: Path, warn: Callable[[str], None]) -> list[Member]:
    def warn_unreadable(error: OSError) -> None:
        warn(f"{error.filename} cannot be read, so no bot in it is entered. Check its permissions.")

    members = []
    for folder, inner, names in os.walk(top, onerror=warn_unreadable):
        if len(Path(folder).parts) > len(top.parts) + 2 * MAX_DEPTH:  # Its hand-in is refused anyway.
            inner.clear()
        for path in (Path(folder, name) for name in names):
            try:
                found = path.lstat()
            except OSError as error:
                warn_unreadable(error)
                continue
            if stat.S_ISREG(found.st_mode):
                name = path.relative_to(top).as_posix()
                members.append(
                    Member(name, found.st_size, found.st_mode, found.st_mtime, partial(_open, path))
                )
        with unpacking(str(top)):
            DOWNLOAD_LIMIT.check(0, len(members))
    return members


def _open(path: Path) -> IO[bytes]:
    with reading_bot_files():
        return path.open("rb")


def _by_student(
    members: list[Member], path: Path, platform: Platform, warn: Callable[[str], None]
) -> list[_Uploads]:
    students, strays = defaultdict[str, _Uploads](list), []
    for member in sorted(members, key=lambda member: member.name):
        if any(map(is_clutter, parts := name_parts(member.name))):
            continue
        # The download may have been packed again inside a folder.
        names = ("/".join(parts[depth:]) for depth in range(3))
        if upload := next(filter(None, map(NAMINGS[platform].read, names)), None):
            students[upload.id or upload.student].append((upload, member))
        else:
            strays.append(member.name)
    expected = f"named like {platform.title()}'s {NAMINGS[platform].example}"
    if not students:
        raise InputError(f"holds no file that is {expected}. Check `path` and `from`.", file=path)
    if len(students) > MAX_HAND_INS:
        raise InputError(f"holds over {MAX_HAND_INS:,} hand-ins. {DOWNLOAD_LIMIT.fix}", file=path)
    if strays:
        warn(f"{path}: not entered, since they are not {expected}: {first_few(strays)}.")
    return list(students.values())


def _unpack(uploads: _Uploads, download: Path) -> HandIn:
    uploads = sorted(uploads, key=lambda pair: pair[0].number or 0)
    last, _ = uploads[-1]
    place = str(download / "_".join(filter(None, dict.fromkeys([last.student, last.id]))))
    hand_in = HandIn(last.student, last.id, place, late=last.late, time=last.number)
    if not (files := [(upload, member) for upload, member in uploads if upload.file]):
        return hand_in._replace(instead="text or a link")
    try:
        with unpacking(place):
            members, note = _restore_names(files)
            wanted = wanted_members(members)
            folder = cached_folder(_content_hash(wanted), partial(extract, wanted))
    except InputError as error:
        return hand_in._replace(problem=str(error))
    instead = first_few([member.name for member in wanted]) if is_only_documents(folder) else ""
    return hand_in._replace(folder=folder, note=note, instead=instead)


def _restore_names(files: _Uploads) -> tuple[list[Member], str]:
    """Of two uploads with one name the later counts, and the note says so."""
    # A number that the bot itself spells out, as in `level-1.txt`, is not the platform's.
    numbered = {upload.file for upload, _ in files if upload.file != upload.original_file}
    meant = {
        name
        for upload, text in (_small_files(files) if numbered and len(files) > 1 else ())
        for name in numbered - {upload.file}
        if os.fsencode(name) in text
    }
    versions = defaultdict[str, _Uploads](list)
    for upload, member in files:
        versions[upload.file if upload.file in meant else upload.original_file].append((upload, member))
    notes = [
        f"{name} was uploaded {len(each)} times, and the last upload, {each[-1][0].file}, counts."
        for name, each in versions.items()
        if len(each) > 1
    ]
    return [each[-1][1]._replace(name=name) for name, each in versions.items()], " ".join(notes)


def _small_files(files: _Uploads) -> Iterator[tuple[Upload, bytes]]:
    for upload, member in files:
        if member.size <= _SEARCHED_BYTES:
            with member.open() as file:
                yield upload, file.read()


def _content_hash(members: list[Member]) -> str:
    """It depends on nothing else in the download, so a new download unpacks only what has changed."""
    digest = hashlib.sha256()
    for member in sorted(members, key=lambda member: member.name):
        digest.update(f"{member.name!a} {member.size} {member.mode & stat.S_IXUSR}\n".encode())
        with member.open() as file:
            while block := file.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()
