"""Finds the files that a bot's file names or imports.

These guesses decide what is copied for a bot before it plays, so when in doubt, a file is taken. They count for
the version only as far as the bot is then seen to use them, or cannot be observed.
"""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import NamedTuple

from arena import system
from arena.entrants.mentions import JAVASCRIPT, Mentions
from arena.pathnames import as_on_disk, matching, slashed

INTERPRETERS = re.compile(
    r"(py|python|pypy|node|nodejs|deno|bun|java|ruby|perl|php|julia|dotnet)[0-9.]*(?i:\.exe)?"
)


class Reference(NamedTuple):
    path: Path
    in_place: bool = False
    """Whether the bot reaches it by its full path, so that a copy would not be used."""


def python_path() -> list[Path]:
    """The folders on PYTHONPATH that are the same wherever a bot runs."""
    return [Path(each) for each in os.environ.get("PYTHONPATH", "").split(os.pathsep) if os.path.isabs(each)]


def references(mentioned: Mentions, file: Path, home: Path, search_path: list[Path]) -> Iterator[Reference]:
    """The files and folders that `file` mentions, for a bot that runs in `home`."""
    bases = list(dict.fromkeys([home, *file.parents[: 3 if mentioned.looks_up else 1]]))
    # To Windows, a text such as //host/share is a place on the network, which it would log in to.
    texts = [slashed(text) for text in mentioned.texts if not _is_on_other_share(text, home)]
    listdir = cache(os.listdir)
    named = [
        path for base in bases for text in texts for path in _named_paths(base, text, file.suffix, listdir)
    ]
    # `.` and `..` are not the bot's data, but like any named folder they may be put on sys.path.
    yield from (Reference(path) for path in named if not home.is_relative_to(path))
    absolute = [
        Path(text) for text in texts if os.path.isabs(text) and text.strip("/") and Path(text).is_absolute()
    ]
    if file.suffix in JAVASCRIPT:  # `require` lets a module's suffix be left out.
        absolute += [module for path in absolute if os.path.isfile(module := Path(f"{path}{file.suffix}"))]
    yield from (Reference(path, in_place=True) for path in absolute if _may_be_users_file(path))
    near, far = (
        [*bases, *filter(os.path.isdir, named)],
        list(filter(os.path.isdir, [*absolute, *search_path])),
    )
    near_search, far_search = ModuleSearch(), ModuleSearch()
    for dots, name in mentioned.modules:
        for root in [file.parents[min(dots, len(file.parents)) - 1]] if dots else near:
            yield from map(Reference, near_search.files(root, name))
        if not dots and name.partition(".")[0] != "arena":
            yield from (
                Reference(path, in_place=True) for root in far for path in far_search.files(root, name)
            )
    if file.suffix in JAVASCRIPT:
        for packages in (folder / "node_modules" for folder in file.parents):
            # The whole folder counts, since packages require each other.
            if any(
                text[0] not in "./" and os.path.isdir(packages / text.partition("/")[0]) for text in texts
            ):
                yield Reference(packages)


def _is_on_other_share(text: str, home: Path) -> bool:
    drive = os.path.normcase(os.path.splitdrive(text)[0])
    return drive.startswith(2 * os.sep) and drive != os.path.normcase(home.drive)


def _may_be_users_file(path: Path) -> bool:
    """Whether a full path names a file, or a place for one, other than the system's own or an interpreter."""
    if system.files.is_in_system_folder(path) or INTERPRETERS.fullmatch(path.name):
        return False
    return os.path.isfile(path) if os.path.lexists(path) else bool(path.suffix) and os.path.isdir(path.parent)


def looks_like_output(path: Path) -> bool:
    """Whether a file is likelier a bot's log than its input. A cluster's workers need not have it."""
    return path.suffix.lower() in ("", ".log", ".txt", ".out", ".err", ".csv", ".jsonl") and not (
        system.files.is_executable(path)
    )


class ModuleSearch:
    """Finds the files that imports would run. It gives each file only once."""

    def __init__(self) -> None:
        self._searched: set[str] = set()
        self._names_in = cache(_names_in)

    def files(self, root: Path, dotted: str) -> Iterator[Path]:
        folder = os.fspath(root)
        for part in filter(None, dotted.split(".")):
            # Python minds the letter case of a module's name even where the disk does not.
            names = self._names_in(folder).get(part, [])
            if (stem := os.path.join(folder, part)) not in self._searched:
                self._searched.add(stem)
                files = [f"{part}/__init__.py" if name == part else name for name in names]
                yield from filter(os.path.isfile, (Path(folder, name) for name in files))
            if part not in names:
                return
            folder = stem


def _names_in(folder: str) -> dict[str, list[str]]:
    """For each module, the names such as `module`, `module.py` and `module.cpython-311-darwin.so`."""
    found = defaultdict(list)
    with suppress(OSError):
        for name in os.listdir(folder):
            module, dot, suffix = name.partition(".")
            if not dot or suffix == "py" or name.endswith(EXTENSION_SUFFIXES[-1]):
                found[module].append(name)
    return found


def _named_paths(base: Path, text: str, suffix: str, listdir: Callable[[str], list[str]]) -> Iterator[Path]:
    text = text if os.path.lexists(text) else text.lstrip("/")  # A bot may write here + "/weights.json".
    if not text.strip("*/") or text.startswith("/") or os.path.splitdrive(text)[0]:
        return
    if "*" in text:
        pattern = "*".join(map(glob.escape, re.split(r"\*+", text.removeprefix("*/"))))
        # A log message such as f"{elapsed}s" must not be taken for a pattern.
        like_a_path = re.search(r"\.[A-Za-z]\w*$|\w/", pattern) and not pattern.startswith("/")
        names = matching(pattern, base) if like_a_path else []
    else:
        names = (
            [text]
            if suffix == ".py"
            else [text, text + suffix, f"{text}.json" if suffix in JAVASCRIPT else text]
        )
    for name in names:
        if spelled := as_on_disk(name, base, listdir):
            yield Path(os.path.normpath(base / spelled))
