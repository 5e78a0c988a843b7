"""Ways to write files so that none is left half written, and none of the user's is lost."""

import errno
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from arena.entrants.sources import has_output_mark
from arena.errors import ArenaError, InputError
from arena.system import files

DRAFT_SUFFIX = ".arena.part"
"""A plain `.part` could be the user's, since download tools use it."""


def check_writable(path: Path, suffix: str) -> None:
    """Refuse an unusable path at once, before the work whose result the file is to hold."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if _is_plain(path):
            # In a folder that Windows protects, `tempfile` would try two billion names.
            _draft_of(path).touch()
            _draft_of(path).unlink(missing_ok=True)
        # This protects the bot in `--html mine.py`, where the user forgot to name the page.
        foreign = path.is_file() and not files.is_device_path(path) and path.stat().st_size > 0
        if foreign and path.suffix.lower() != suffix and not has_output_mark(path):
            raise InputError(f"would be overwritten. Name a file that ends in {suffix}.", file=path)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}. Choose another place.", file=path) from None


def forget_output(path: Path) -> None:
    """Remove a file if an earlier command wrote it."""
    if _is_plain(path) and has_output_mark(path):
        with suppress(OSError):  # The attempt to write the file will report the cause.
            path.unlink()


def write_file(path: Path, text: str, *, append: bool = False) -> None:
    try:
        sys.stdout.flush()  # The file may be stdout, so earlier output must go first.
        mode = "a" if append or files.is_device_path(path) else "w"
        with replacing(path) if _is_plain(path) and not append else path.open(mode, encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise ArenaError(f"{path} cannot be written: {error.strerror}. Fix this, and run again.") from None


def _is_plain(path: Path) -> bool:
    """Return False for a link, a pipe or a device such as /dev/stdout, which must not be replaced."""
    return not os.path.lexists(path) or stat.S_ISREG(path.lstat().st_mode)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}{DRAFT_SUFFIX}")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a file so that a reader sees either all of the old one or all of the new."""
    draft = _draft_of(path)
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        if files.is_held_open(path):
            raise OSError(errno.EBUSY, "it is open in another program")
        files.move(draft, path)
    finally:
        draft.unlink(missing_ok=True)
