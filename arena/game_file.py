"""Loads a game from one Python file, as in `nim.py:Nim`. The file's text is the game, and travels with each match."""

import ast
import linecache
import os
import re
import sys
import traceback
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec import Struct

from arena.engines.completion import completed
from arena.errors import InputError, suggest
from arena.games.interface import Game
from arena.hashing import hash_number, hash_text
from arena.textfile import read_text

MAX_BYTES = 1 << 20
GAME_PATH = re.compile(r"(?is)(?P<file>.+\.py)(:(?P<class_name>[^:/\\]*))?")
_VERSIONS = 10**15
"""A position's file holds the version, and JavaScript keeps integers below this exactly."""

loaded_engines: dict[int, type[Game[Any]]] = {}
"""Each game that this process has loaded from a file, by its `rules_version`, which is a hash of the file."""


class GameSource(Struct, frozen=True):
    file: str
    """The full path, on the machine where the game was named."""
    class_name: str
    text: str

    @property
    def short(self) -> str:
        """How the game is named from its own folder."""
        return f"{Path(self.file).name}:{self.class_name}"


def read_source(path: Path, class_name: str | None) -> GameSource:
    """This runs the file. The class need not be named if the file defines only one game."""
    text = read_text(path, MAX_BYTES)
    file = os.path.abspath(path).encode(errors="replace").decode()
    _refuse_neighbours(path, text)
    module = _module(file, text)
    games = list(_games_in(module))
    if class_name and class_name not in games and _is_class_of(getattr(module, class_name, None), module):
        completed(getattr(module, class_name))  # This says that it is no Game.
    if not games:
        raise InputError("defines no game. Subclass Game, from arena.games.interface.", file=path)
    if not class_name and len(games) > 1:
        raise InputError(f"defines several games. Name one, as in {path.name}:{games[-1]}.", file=path)
    if class_name and class_name not in games:
        raise InputError(f"defines no game {class_name!r:.60}. {suggest(class_name, games)}", file=path)
    return GameSource(file, class_name or games[0], text)


@cache
def load_engine(source: GameSource) -> type[Game[Any]]:
    written = _games_in(_module(source.file, source.text))[source.class_name]
    version = hash_number(source.class_name, source.text, str(written.rules_version)) % _VERSIONS
    members: dict[str, object] = {"rules_version": version, "_source": source}
    module, _, spaces_class = str(written.spaces).partition(":")
    if spaces_class and module == Path(source.file).stem:  # The file cannot be imported by its own name.
        members["spaces"] = f"{written.__module__}:{spaces_class}"
    engine = loaded_engines[version] = completed(written, members)
    return engine


def source_of(engine: type[Game[Any]]) -> GameSource | None:
    return getattr(engine, "_source", None)


def _games_in(module: ModuleType) -> dict[str, type[Game[Any]]]:
    return {
        name: value
        for name, value in vars(module).items()
        if _is_class_of(value, module) and issubclass(value, Game)
    }


def _is_class_of(value: object, module: ModuleType) -> bool:
    return isinstance(value, type) and value.__module__ == module.__name__


@cache
def _module(file: str, text: str) -> ModuleType:
    module = ModuleType(f"arena_game_{hash_text(file, text)}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # Dataclasses and annotations look their module up there.
    # Tracebacks must quote the text that runs, though the file may be edited by now, or on another machine.
    linecache.cache[file] = len(text), None, [f"{line}\n" for line in text.split("\n")], file
    try:
        exec(compile(text, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == file
        ]
        raise _unloadable(error, file, lines[-1] if lines else None) from None
    return module


def _refuse_neighbours(path: Path, text: str) -> None:
    """A module beside the file would not count for the matches' ids, so a change to it would leave stale results."""
    try:
        statements = ast.parse(text).body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise _unloadable(error, str(path), getattr(error, "lineno", None)) from None
    for node in statements:
        names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        names += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
        for name in {each.partition(".")[0] for each in names} - {"arena", *sys.stdlib_module_names}:
            if any(os.path.isfile(path.parent / each) for each in (f"{name}.py", f"{name}/__init__.py")):
                raise InputError(
                    f"imports {name} from beside it, but such a game is one file. "
                    "Move that code into it, or install the game as a package.",
                    file=path,
                    line=node.lineno,
                )


def _unloadable(error: BaseException, file: str, line: int | None) -> InputError:
    cause = f"{type(error).__name__}: {getattr(error, 'msg', error)}".partition("\n")[0].rstrip(".: ")
    missing = isinstance(error, ModuleNotFoundError)
    fix = f"Install that for {sys.executable}." if missing else "Fix this line."
    return InputError(f"{cause:.300}. {fix}", file=file, line=line)
