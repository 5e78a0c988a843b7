"""Loads a game from one Python file, as in `nim.py:Nim`. The file's text is the game, and travels with each match."""

import ast
import linecache
import os
import re
import sys
import traceback
from functools import cache
from inspect import getmembers, isclass
from pathlib import Path
from types import ModuleType
from typing import Any

from msgspec import Struct

from arena.engines.blame import GameCodeError, in_one_line, place, place_of_error, telling_if_stuck
from arena.engines.completion import derived
from arena.engines.members import check_required
from arena.errors import InputError, suggest
from arena.games.interface import Game
from arena.hashing import hash_number, hash_text
from arena.textfile import read_text

MAX_BYTES = 1 << 20
GAME_PATH = re.compile(r"(?is)(?P<file>.+\.py)(:(?P<class_name>[^:/\\]*))?")
_MODULE_PREFIX = "arena_game_"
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
    classes = _classes_in(file, text)
    games = [name for name, kind in classes.items() if issubclass(kind, Game)]
    if class_name in classes:
        check_required(classes[class_name])
    if not games:
        raise InputError("defines no game. Subclass Game, from arena.games.interface.", file=path)
    if not class_name and len(games) > 1:
        raise InputError(f"defines several games. Name one, as in {path.name}:{games[-1]}.", file=path)
    if class_name and class_name not in games:
        raise InputError(f"defines no game {class_name!r:.60}. {suggest(class_name, games)}", file=path)
    return GameSource(file, class_name or games[0], text)


@cache
def load_engine(source: GameSource) -> type[Game[Any]]:
    check_required(written := _classes_in(source.file, source.text)[source.class_name])
    version = hash_number(source.class_name, source.text, str(written.rules_version)) % _VERSIONS
    engine = derived(written, rules_version=version, _source=source, _made_by=(load_engine, (source,)))
    module, _, spaces_class = str(written.spaces).partition(":")
    if spaces_class and module == Path(source.file).stem:  # The file cannot be imported by its own name.
        engine.spaces = f"{written.__module__}:{spaces_class}"
    loaded_engines[version] = engine
    return engine


def source_of(engine: type[Game[Any]]) -> GameSource | None:
    return getattr(engine, "_source", None)


def format_traceback(error: Exception) -> str:
    """If a game's file raised the error, the calls in Arena that led there are left out."""
    calls = error.__traceback__
    while calls and not calls.tb_frame.f_globals.get("__name__", "").startswith(_MODULE_PREFIX):
        calls = calls.tb_next
    return "".join(traceback.format_exception(type(error), error, calls or error.__traceback__))


@cache
def _classes_in(file: str, text: str) -> dict[str, Any]:
    """Run a file's text as a module, and give the classes that it defines."""
    module = ModuleType(name := _MODULE_PREFIX + hash_text(file, text))
    module.__file__ = file
    sys.modules[name] = module  # Dataclasses, annotations and pickles look their module up there.
    # Tracebacks must quote the text that runs, though the file may be edited by now, or on another machine.
    linecache.cache[file] = len(text), None, [f"{line}\n" for line in text.split("\n")], file
    try:
        _refuse_neighbours(file, tree := ast.parse(text, file))
        with telling_if_stuck((file,)):
            exec(compile(tree, file, "exec"), vars(module))
    except GameCodeError:
        raise
    except (Exception, SystemExit) as error:
        line = place_of_error((file,), error) or place(file, getattr(error, "lineno", None) or 1)
        missing = isinstance(error, ModuleNotFoundError)
        fix = f"Install that for {sys.executable}" if missing else "Fix this line"
        raise GameCodeError(f"{in_one_line(error)}. {fix}.", line) from None
    return {key: kind for key, kind in getmembers(module, isclass) if kind.__module__ == name}


def _refuse_neighbours(file: str, tree: ast.Module) -> None:
    """A module beside the file would not count for the matches' ids, so a change to it would leave stale results."""
    fix = "Move that code into it, or install the game as a package."
    for node in ast.walk(tree):
        names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
        names += [node.module] if isinstance(node, ast.ImportFrom) and node.module else []
        for name in {each.partition(".")[0] for each in names} - {"arena", *sys.stdlib_module_names}:
            beside = os.path.join(os.path.dirname(file), name)
            if os.path.isfile(f"{beside}.py") or os.path.isfile(f"{beside}/__init__.py"):
                message = f"imports {name} from beside it, but such a game is one file. {fix}"
                raise GameCodeError(message, place(file, getattr(node, "lineno", None)))
