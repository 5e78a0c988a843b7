"""Paths and patterns as users write them in settings."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from arena.limits import MAX_DEPTH
from arena.pathnames import matching, slashed
from arena.presence import exists


def is_pattern(text: str, base: Path) -> bool:
    return bool(re.search(r"[*?[]", text)) and not os.path.lexists(base / text)


def expand(text: str, base: Path) -> list[Path]:
    """The existing files and folders that a path or pattern names, sorted."""
    text = os.path.expanduser(text)
    names = (
        sorted({name.rstrip("/") or name for name in _matches(text, base)})
        if is_pattern(text, base)
        else [text]
    )
    if not names:
        exists(base / text)  # This raises if the reason is a folder that may not be entered.
    return [Path(os.path.abspath(base / name)) for name in names if exists(base / name)]


def unreadable_folders(pattern: str, base: Path) -> Iterator[Path]:
    """The folders on a pattern's way that may not be searched, which `glob` passes over in silence."""
    starts = [str(each) for each in Path(os.path.expanduser(pattern)).parents if is_pattern(str(each), base)]
    for folder in sorted({base / name for start in starts for name in _matches(start, base)}):
        try:
            os.scandir(os.path.join(folder, os.curdir)).close()
        except OSError as error:
            if isinstance(error, PermissionError):
                yield folder


def _matches(pattern: str, base: Path) -> Iterator[str]:
    """Do as a recursive `glob` does. That has no limit, so one deep folder would make it fail for all."""
    if not (found := re.search(r"(?<![^/])\*\*(/+|$)", pattern := slashed(pattern))):
        yield from matching(pattern, base)
        return
    head, tail = pattern[: found.start()], pattern[found.end() :]
    folders = matching(head, base) if head else [""]
    for _ in range(MAX_DEPTH + 1):
        starts = list(map(glob.escape, folders))
        for start in starts:
            yield from _matches(start + tail, base)
            yield from () if found[1] else matching(f"{start}*", base)
        folders = [folder for start in starts for folder in matching(f"{start}*/", base)]
