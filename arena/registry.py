"""Finds games and built-in bots through entry points, so that any package can add them.

Group `arena.games` names a `Game` subclass. Group `arena.bots` names, under a game's name, a
mapping from bot names to modules. Such a module plays when it is run as a script, describes
itself in its docstring, and may list its params' defaults in `PARAMS`.
"""

from functools import cache
from importlib.metadata import EntryPoints, entry_points
from os import PathLike
from pathlib import Path
from typing import Any

from arena.errors import InputError, suggest
from arena.games.interface import Game, GameError, Json
from arena.textfile import read_text


@cache
def _entry_points() -> EntryPoints:
    return EntryPoints(
        point for group in ("arena.games", "arena.bots") for point in entry_points(group=group)
    )


def game_names() -> list[str]:
    return sorted(_entry_points().select(group="arena.games").names)


@cache
def game_class(name: str) -> type[Game[Any]]:
    for point in _entry_points().select(group="arena.games", name=name.lower()):
        engine: type[Game[Any]] = point.load()
        return engine
    raise InputError(f"unknown game {name!r}. {suggest(name, game_names())}")


@cache
def builtin_bots(game: str) -> dict[str, str]:
    """The module of each of a game's built-in bots. Aliases share one."""
    game_class(game)  # an unknown game must not pass for one without bots
    points = _entry_points().select(group="arena.bots", name=game.lower())
    return {name: module for point in points for name, module in point.load().items()}


def plugin_packages() -> set[str]:
    """The top-level packages that provide games or bots."""
    return {point.module.partition(".")[0] for point in _entry_points()}


def read_map(game: str, path: Path, seats: int | None) -> tuple[str, int]:
    """A map file's text, the same however the file was saved, and its seat count."""
    text = read_text(path).rstrip("\n") + "\n"
    try:
        return text, game_class(game).resolve_seats(seats, text)
    except GameError as error:
        raise InputError(str(error), file=path, line=error.line) from None


def make_game(
    name: str,
    *,
    seats: int | None = None,
    seed: int = 0,
    map: str | PathLike[str] | None = None,
    **options: Json,
) -> Game[Any]:
    """Start a match to step through in this process. Without a `map` file, the seed generates one."""
    engine = game_class(name)
    map_text = None if map in (None, "random") else read_map(name, Path(map or ""), seats)[0]
    try:
        return engine.create(seats=seats, seed=seed, map_text=map_text, **options)
    except GameError as error:
        raise InputError(f"{name}: {error}") from None
