"""Finds games and built-in bots through entry points, so that any package can add them.

Group `arena.games` names a `Game` subclass. Group `arena.bots` names, under a game's name, a
mapping from bot names to modules. Such a module plays when it is run as a script, describes
itself in its docstring, and may list its params' defaults in `PARAMS`. Group `arena.adapters`
names, under a protocol's name, a mapping with the keys of `Adapter`. Group `arena.kits` names,
under a game's name, a mapping from languages to mappings with the keys of `Kit`.

A game from a file is known by its name too, but only once the user has given its path. So a name that comes from
a store never runs a file.
"""

import os
import re
import sys
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import msgspec

from arena.engines.completion import completed
from arena.errors import InputError, suggest
from arena.game_file import GAME_PATH, load_engine, loaded_engines, read_source
from arena.games.interface import Game, GameError, Json
from arena.limits import MAX_MAP_BYTES
from arena.pathnames import relative
from arena.textfile import read_text, with_lf

OWN_PROTOCOL = "arena"
RANDOM_MAP = "random"

MapSource: TypeAlias = Path | str
"""A map's file, or its text."""


class EntryFile(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How a contest starts a bot whose main file has a certain name. `{file}` stands for that file."""

    command: list[str] = []
    """Without one, the user is asked for it."""
    build: list[str] = []
    """A word such as `*.c` stands for the files beside it that have that suffix."""


class Adapter(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A process that speaks Arena's protocol for a bot that speaks another."""

    game: str
    module: str
    """The module that Arena's interpreter runs as a script, with the bot's command as its arguments."""
    limits: dict[str, int] = {}
    """Time limits that replace the game's defaults."""
    options: dict[str, Any] = {}
    """The values that the game's options must have."""
    extras: dict[str, str] = {}
    """The packages that the adapter imports, each with the extra of Arena that installs it."""
    loads: list[str] = []
    """The usual names of the bot's file, if the adapter imports it. The bot's interpreter then runs the adapter."""
    entry_files: dict[str, EntryFile] = {}
    """The contest's names for a bot's main file. The first that a folder has is started, unless it has a `command`."""
    framework_file: str = ""
    """The file that marks the contest's `framework` folder, if one is needed. ARENA_FRAMEWORK gives that folder."""
    framework_data: list[str] = []
    """Patterns for the files in that folder, beyond its modules, that a bot gets too."""
    signature: str = ""
    """A regular expression that the source of a bot matches, if it is written for that framework."""
    metric_warnings: dict[str, str] = {}
    """For a metric of 0 or 1, what to say of a bot for which it is often 1. It may have `{count}` and `{total}`."""


class Kit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A game's starter bot in one language."""

    files: list[str]
    """The paths of the text files to copy. The first is the one to edit."""
    command: str
    build: str = ""
    ignore: list[str] = []
    """Lines for its .gitignore."""
    tools: dict[str, list[str]] = {}
    """One program of each list must be installed. `{key}` in `command` and `build` stands for the first that is."""
    toolchain: str = ""
    """What to install if one is missing."""


class _Opened(NamedTuple):
    engine: type[Game[Any]]
    path: str
    """The file's full path, with the class after it if it is Python."""


_opened: dict[str, _Opened] = {}
"""For each name, the game from a file that was last opened under it."""


@cache
def _entry_points() -> EntryPoints:
    """Arena's entry points. Those named after a game are put in lower case, since users may type any case."""
    installed = entry_points()  # This is slow, since it reads every package's metadata.
    return EntryPoints(
        point if group == "arena.adapters" else EntryPoint(point.name.lower(), point.value, group)
        for group in ("arena.games", "arena.bots", "arena.adapters", "arena.kits")
        for point in installed.select(group=group)
    )


def _load(point: EntryPoint) -> Any:
    try:
        return point.load()
    except (ImportError, AttributeError) as error:
        missing = error.name if isinstance(error, ModuleNotFoundError) else None
        if missing and "." not in missing and missing != point.module.partition(".")[0]:
            raise InputError(
                f"{point.name} needs the package {missing}. Install it for {sys.executable}."
            ) from error
        raise InputError(
            f"the entry point {point.name} = {point.value} in {point.group} cannot be loaded: {error}. "
            "Fix the package that declares it and install it again, or uninstall it."
        ) from error


def game_names() -> list[str]:
    return sorted(_entry_points().select(group="arena.games").names)


def game_class(name: str | PathLike[str]) -> type[Game[Any]]:
    """The engine of an installed game, or of one in a file, as in `nim.py:Nim`."""
    return engine_for(open_engine(name))


def open_engine(game: str | PathLike[str], folder: Path = Path()) -> str:
    """Return the name of a game that the user has named. A Python file is read anew, and run if it has changed."""
    if not isinstance(game, str | PathLike):
        raise InputError(f"`game` must be a name, not {game!r:.60}. Choose from {', '.join(game_names())}.")
    if not (found := GAME_PATH.fullmatch(text := os.fspath(game))):
        engine_for(text)
        return text.lower()
    source = read_source(folder / os.path.expanduser(found["file"]), found["class_name"])
    return register(source.class_name, load_engine(source), f"{source.file}:{source.class_name}")


def is_referee_file(game: str) -> bool:
    return game.lower().endswith((".yaml", ".yml"))


def register(name: str, engine: type[Game[Any]], path: str) -> str:
    """Make a game from a file known, and return its name, which never hides an installed game."""
    name = f"my-{name.lower()}" if name.lower() in game_names() else name.lower()
    _opened[name] = _Opened(engine, path)
    return name


def engine_for(name: str) -> type[Game[Any]]:
    """The engine of a game that is installed, or that the user has opened."""
    return _opened[name].engine if name in _opened else _load_game(name)


def recorded_engine(name: str, rules_version: int) -> type[Game[Any]]:
    """The engine for a replay or a position. The caller must check its version."""
    return loaded_engines.get(rules_version) or engine_for(name)


def spelling(name: str) -> str:
    """How a command line names a game."""
    return relative(_opened[name].path) if name in _opened else name


@cache
def _load_game(name: str) -> type[Game[Any]]:
    for point in _entry_points().select(group="arena.games", name=name.lower()):
        return completed(_load(point))
    if not game_names():
        raise InputError(
            "this Python finds no games, since Arena is not installed in it. Install it with pip."
        )
    if is_referee_file(name):
        raise InputError("is no engine that Python can step. Name an installed game, or FILE.py.", file=name)
    fix = "A path must be FILE.py:CLASS or FILE.yaml." if re.search(r"[./:\\]", name) else ""
    raise InputError(f"unknown game {name!r}. {fix or suggest(name, game_names())}")


@cache
def builtin_bots(game: str) -> dict[str, str]:
    """The module of each of a game's built-in bots. Two names for the same bot have the same module."""
    engine_for(game)  # This refuses an unknown game, which would otherwise seem to have no bots.
    points = _entry_points().select(group="arena.bots", name=game.lower())
    return {name: module for point in points for name, module in _load(point).items()}


def kits(game: str) -> dict[str, Kit]:
    """A game's starter kits, by language."""
    engine_for(game)
    points = _entry_points().select(group="arena.kits", name=game.lower())
    return {name: msgspec.convert(keys, Kit) for point in points for name, keys in _load(point).items()}


def protocols() -> list[str]:
    return sorted(name.lower() for name in _entry_points().select(group="arena.adapters").names)


@cache
def adapter(protocol: str) -> Adapter:
    for point in _entry_points().select(group="arena.adapters"):
        if point.name.lower() == protocol:
            return msgspec.convert(_load(point), Adapter)
    raise InputError(f"unknown protocol {protocol!r}. {suggest(protocol, [OWN_PROTOCOL, *protocols()])}")


def script_of(module: str) -> Path:
    """The file of a built-in bot or an adapter."""
    try:
        spec = find_spec(module)
    except ModuleNotFoundError:  # Its package is missing too.
        spec = None
    if spec is None or spec.origin is None:
        raise InputError(f"there is no module {module}. Fix the package that lists it as a bot or adapter.")
    return Path(spec.origin)


def plugin_modules() -> set[str]:
    """The modules that provide games, bots, adapters or kits, Arena's own among them."""
    return {point.module for point in _entry_points()}


def entry_points_text() -> str:
    """Arena's entry points, as a package's `entry_points.txt` would declare them."""
    return "".join(f"[{point.group}]\n{point.name} = {point.value}\n" for point in _entry_points())


def map_source(map: str | PathLike[str] | None) -> MapSource | None:
    """Read a `map` argument. Text with a line break or a JSON object is a map, and other text is a file's name."""
    if isinstance(map, str) and ("\n" in map or re.match(r'\s*\{\s*"', map)):
        return map
    if not isinstance(map, str | PathLike | None):
        raise InputError(f"a map is a file's name or a map's text, not {map!r:.60}.")
    return None if map is None or map == RANDOM_MAP else Path(map)


def read_map(game: str, source: MapSource, seats: int | None) -> tuple[str, int]:
    """A map's text, the same however it was saved, and its seat count."""
    engine, path = engine_for(game), source if isinstance(source, Path) else None
    text = read_text(source, MAX_MAP_BYTES) if isinstance(source, Path) else with_lf(source).lstrip("\n")
    try:
        text = engine.tidy_map(text)
        return text, engine.resolve_seats(seats, text)
    except GameError as error:
        raise InputError(str(error), file=path, line=error.line) from None


def make_game(
    name: str | PathLike[str],
    *,
    seats: int | None = None,
    seed: int = 0,
    map: str | PathLike[str] | None = None,
    map_text: str | None = None,
    **options: Json,
) -> Game[Any]:
    """Start a match to step through in this process. Without a map, the seed generates one."""
    engine, source = engine_for(name := open_engine(name)), map_source(map)
    if map_text is not None and (source or not isinstance(map_text, str)):
        raise InputError("`map_text` must be a map's text, and cannot be combined with `map`.")
    source = source or map_text
    map_text = None if source is None else read_map(name, source, seats)[0]
    try:
        return engine.create(seats=seats, seed=seed, map_text=map_text, **options)
    except GameError as error:
        raise InputError(f"{name}: {error}") from None
