"""The present state of what bots use. It is compared with the state that a store keeps."""

import os
import stat
import sys
import time
from collections.abc import Container, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from arena import system
from arena.entrants.observing.log import ASKED_FOR, Fact, Kind
from arena.entrants.observing.packages import Packages, package_part
from arena.entrants.recipe import Recipe
from arena.entrants.sources import is_clutter
from arena.hashing import file_hash, hash_text
from arena.pathnames import as_on_disk, slashed


class States:
    """Each state is looked up once, since bots share models and packages."""

    def __init__(self) -> None:
        self._began = time.time()
        self._of_file = cache(state_of_file)
        self._listdir = cache(os.listdir)
        self._packages = cache(Packages.of_interpreter)

    def of(self, fact: Fact, recipe: Recipe, parts: Mapping[str, str], facts: Container[Fact]) -> str:
        """`parts` has the hashes of the bot's copied files. A fact that has no state gives empty text."""
        kind, name = fact
        if kind == Kind.PACKAGE:
            if required := parts.get(package_part(name)):  # It hides any that the interpreter has.
                return required
            own = {} if recipe.sandbox else dict(recipe.environment)
            python_path = own.get("PYTHONPATH", os.environ.get("PYTHONPATH", "")).split(os.pathsep)
            name, _, python = name.partition(" in ")
            return self._packages(python or recipe.python or sys.executable, tuple(python_path)).state(name)
        is_outside = os.path.isabs(name)
        if kind in ASKED_FOR and not (is_outside or name in parts):
            name = as_on_disk(name, recipe.root / recipe.home, self._listdir) or name
        if kind in (Kind.READ, Kind.UPDATABLE, Kind.LEFT):
            return self._of_file(name) if is_outside else parts.get(name, "")
        if kind == Kind.SOUGHT:
            found = _holds_something(name) if is_outside else name in parts or _entries_in_copy(name, parts)
            return "exists" if found else ""
        if kind == Kind.LINK and is_outside:
            return ascii(os.path.realpath(name))
        if kind == Kind.LISTED:
            entries = _entries(name) if is_outside else _entries_in_copy(name, parts)
            paths = (os.path.normpath(os.path.join(name, each)) for each in entries)
            paths = (path if is_outside else slashed(path) for path in paths)
            return hash_text(sorted(ascii(path) for path in paths if Fact(Kind.WROTE, path) not in facts))
        return ""

    def changed_in_this_run(self, name: str) -> bool:
        if not os.path.isabs(name):
            return False
        try:
            status, moved = os.stat(name), system.files.status_time(Path(os.path.realpath(name)))
        except OSError:
            return False
        if not stat.S_ISREG(status.st_mode):
            return False
        # A file that is moved into place keeps its time of change, but not its status time.
        return any(self._began <= moment <= time.time() for moment in (status.st_mtime, moved))


def state_of_file(name: str) -> str:
    with suppress(OSError):
        return file_hash(Path(name)) if os.path.isfile(name) else ""
    return ""


def _holds_something(name: str) -> bool:
    """An empty file is a signal between programs, such as a lock, and holds nothing to play by."""
    with suppress(OSError):
        return os.path.isdir(name) or os.path.getsize(name) > 0
    return False


def _entries(folder: str) -> set[str]:
    with suppress(OSError):
        return {name for name in os.listdir(folder) if not is_clutter(name)}
    return set()


def _entries_in_copy(folder: str, parts: Mapping[str, str]) -> set[str]:
    prefix = "" if folder == os.curdir else f"{folder}/"
    return {name[len(prefix) :].partition("/")[0] for name in parts if name.startswith(prefix)}
