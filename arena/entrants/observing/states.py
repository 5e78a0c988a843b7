"""The present state of what bots use. It is compared with the state that a store keeps."""

import os
import stat
import sys
import time
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from arena.entrants.observing.log import Fact, Kind
from arena.entrants.observing.packages import Packages
from arena.entrants.recipe import Recipe
from arena.entrants.sources import is_clutter
from arena.hashing import file_hash, hash_text


class States:
    """Each state is looked up once, since bots share models and packages."""

    def __init__(self) -> None:
        self._began = time.time()
        self._of_path = cache(_state_of_path)
        self._packages = cache(Packages)

    def of(self, fact: Fact, recipe: Recipe, parts: Mapping[str, str]) -> str:
        """`parts` has the hashes of the bot's copied files. A fact that has no state gives empty text."""
        if fact.kind == Kind.PACKAGE:
            own = {} if recipe.sandbox else dict(recipe.environment)
            python_path = own.get("PYTHONPATH", os.environ.get("PYTHONPATH", "")).split(os.pathsep)
            return self._packages(recipe.python or sys.executable, tuple(python_path)).state(fact.name)
        if fact.kind == Kind.UPDATABLE:
            fact = Fact(Kind.READ, fact.name)
        return self._of_path(*fact) if os.path.isabs(fact.name) else _state_in_copy(fact, parts)

    def changed_in_this_run(self, name: str) -> bool:
        try:
            status = os.stat(name)
        except OSError:
            return False
        if not (os.path.isabs(name) and stat.S_ISREG(status.st_mode)):
            return False
        # A file that is moved into place keeps its time of change, but not its status time.
        return any(self._began <= moment <= time.time() for moment in (status.st_mtime, status.st_ctime))


def _state_in_copy(fact: Fact, parts: Mapping[str, str]) -> str:
    kind, name = fact
    if kind not in (Kind.LISTED, Kind.SOUGHT):
        return parts.get(name, "") if kind == Kind.READ else ""
    prefix = "" if name == os.curdir else os.path.join(name, "")
    inside = {each[len(prefix) :].partition(os.sep)[0] for each in parts if each.startswith(prefix)}
    if kind == Kind.LISTED:
        return hash_text(sorted(map(ascii, inside)))
    return "exists" if inside or name in parts else ""


def _state_of_path(kind: str, name: str) -> str:
    try:
        if kind == Kind.READ and os.path.isfile(name):
            return file_hash(Path(name))
        if kind == Kind.LISTED:
            return hash_text(sorted(ascii(each) for each in os.listdir(name) if not is_clutter(each)))
        # An empty file is a signal between programs, such as a lock, and holds nothing to play by.
        if kind == Kind.SOUGHT and (os.path.isdir(name) or os.path.getsize(name)):
            return "exists"
    except OSError:
        pass
    return ""
