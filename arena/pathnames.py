"""Spells, matches and sorts paths alike on every system, so that versions and matches do not depend on it."""

import glob
import os
import sys
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from os import PathLike
from pathlib import Path
from unicodedata import normalize


def slashed(text: str) -> str:
    return text.replace(os.sep, "/")


def relative(path: str | PathLike[str], start: str | PathLike[str] = os.curdir) -> str:
    """The way from `start` to a path, with `/` between its steps. On another drive, that is the full path."""
    try:
        return slashed(os.path.relpath(path, start))
    except ValueError:
        return slashed(os.path.abspath(path))


def in_order(paths: Iterable[Path]) -> list[Path]:
    """Plain `sorted` would ignore letter case on Windows."""
    return sorted(paths, key=lambda path: path.parts)


def matching(pattern: str, folder: Path) -> list[str]:
    """Do as `glob` does, but let the parts with wildcards mind letter case on Windows too."""
    wild = [(at, part) for at, part in enumerate(Path(pattern).parts) if glob.has_magic(part)]
    names = map(slashed, glob.glob(pattern, root_dir=folder))
    return [name for name in names if all(fnmatchcase(Path(name).parts[at], part) for at, part in wild)]


def as_on_disk(name: str, folder: Path, listdir: Callable[[str], list[str]] = os.listdir) -> str | None:
    """The name that `folder` itself has for the file at a relative path, or None if there is no such file.

    Many disks ignore letter case. Windows also takes `...` and a space for the folder itself, and `con` for a device.
    """
    if not os.path.exists(os.path.normpath(folder / name)):
        return None
    parts: list[str] = []
    for part in Path(os.path.normpath(name)).parts:
        try:
            known = [part] if part == os.pardir else listdir(os.path.normpath(folder.joinpath(*parts)))
        except OSError:  # A folder may be entered though it cannot be listed.
            known = [part]
        alike = [part] if part in known else [each for each in known if _plain(each) == _plain(part)]
        if not alike:
            return None
        parts.append(alike[0])
    return "/".join(parts) or os.curdir


def _plain(name: str) -> str:
    return normalize("NFC", name).casefold()


def decode_names(output: bytes) -> str:
    """Read file names that a program has printed. On Windows, `os.fsdecode` fails if they are not UTF-8."""
    return output.decode(sys.getfilesystemencoding(), "surrogateescape")
