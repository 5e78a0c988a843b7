"""A map with the seat count and options to play it under, checked by the game itself."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import Struct, inspect, structs, to_builtins

from arena.config.coercion import coerce
from arena.config.referee import outside_game
from arena.engines.blame import blaming
from arena.engines.probe import probe
from arena.errors import InputError, suggest
from arena.game_file import source_of
from arena.games.interface import GameError, Options
from arena.hashing import hash_text
from arena.match.position import Position
from arena.registry import RANDOM_MAP, MapSource, engine_for, read_map


class MapSetup(Struct, frozen=True):
    name: str
    map_text: str | None
    """None if each seed generates its own map."""
    map_hash: str
    seats: int
    options: dict[str, Any]
    """Every option of the game, including those that the preset decides."""
    rules_hash: str
    """The hash of the game, its rules version and the options."""
    path: Path | None
    given_options: Mapping[str, Any]
    position: Position | None = None
    """If matches start from a position, `name`, `map_hash` and `path` are the position's."""


class OptionError(InputError):
    def __init__(self, message: str, option: str | None) -> None:
        super().__init__(message)
        self.option = option


def load_map(
    game: str,
    source: MapSource | None,
    seats: int | None,
    options: Mapping[str, Any],
    *,
    try_out: bool = True,
) -> MapSetup:
    """Starting a game is the only way to check that the map, seats and options fit together. `try_out` does so."""
    engine, path = engine_for(game), source if isinstance(source, Path) else None
    if outside_game(game) and (source or options):
        message = "an outside referee gets no maps or options. Put them into its `command`."
        raise OptionError(message, next(iter(options), None))
    try:
        text, seats = read_map(game, source, seats) if source else (None, engine.resolve_seats(seats, None))
        coerced = coerce_options(game, options)
        if from_file := source_of(engine) is not None:
            probe(engine, seats, text, coerced)
        with blaming(engine):
            resolved = (
                engine.create(seats=seats, map_text=text, **coerced).options
                if try_out and not (from_file or outside_game(game))
                else engine.resolve_options(coerced, seats)
            )
    except GameError as error:
        raise OptionError(f"{game}{f' on {path.name}' if path else ''}: {error}", error.option) from None
    return setup_of(game, path, text, seats, resolved, options)


def setup_of(
    game: str, path: Path | None, text: str | None, seats: int, resolved: Options, given: Mapping[str, Any]
) -> MapSetup:
    # An option at its default is left out of the hash, so that stored matches survive a new option.
    rules_hash = hash_text(game, engine_for(game).rules_version, to_builtins(resolved))
    name = path.name.encode(errors="replace").decode() if path else RANDOM_MAP
    return MapSetup(name, text, hash_text(text), seats, structs.asdict(resolved), rules_hash, path, given)


@cache
def _option_types(options_type: type[Options]) -> dict[str, inspect.Type]:
    info = inspect.type_info(options_type)
    assert isinstance(info, inspect.StructType)
    return {field.name: field.type for field in info.fields}


def coerce_options(game: str, options: Mapping[str, Any]) -> dict[str, Any]:
    fields = _option_types(engine_for(game).options_type)
    coerced = {}
    for key, value in options.items():
        if (name := key.lower()) not in fields:
            raise OptionError(f"{game} has no option {key!r:.60}. {suggest(key, fields)}", key)
        is_preset = name == "preset" and isinstance(value, str)
        coerced[name] = value.lower() if is_preset else coerce(value, fields[name])
    return coerced
