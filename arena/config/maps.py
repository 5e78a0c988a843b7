"""A map with the seat count and options to play it under, checked by the game itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, inspect, structs, to_builtins

from arena.config.coercion import coerce
from arena.errors import InputError, suggest
from arena.games.interface import GameError
from arena.hashing import hash_text
from arena.registry import RANDOM_MAP, game_class, read_map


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


class OptionError(InputError):
    def __init__(self, message: str, option: str | None) -> None:
        super().__init__(message)
        self.option = option


def load_map(game: str, path: Path | None, seats: int | None, options: Mapping[str, Any]) -> MapSetup:
    engine = game_class(game)
    try:
        text, seats = read_map(game, path, seats) if path else (None, engine.resolve_seats(seats, None))
        # Starting a game is the only way to check that the map, seats and options fit together.
        resolved = engine.create(seats=seats, map_text=text, **_coerce_options(game, options)).options
    except GameError as error:
        raise OptionError(f"{game}{f' on {path.name}' if path else ''}: {error}", error.option) from None
    # An option at its default is left out of the hash, so that stored matches survive a new option.
    rules_hash = hash_text(game, engine.rules_version, to_builtins(resolved))
    name = path.name.encode(errors="replace").decode() if path else RANDOM_MAP
    return MapSetup(name, text, hash_text(text), seats, structs.asdict(resolved), rules_hash, path, options)


def _coerce_options(game: str, options: Mapping[str, Any]) -> dict[str, Any]:
    info = inspect.type_info(game_class(game).options_type)
    assert isinstance(info, inspect.StructType)
    fields = {field.name: field.type for field in info.fields}
    coerced = {}
    for key, value in options.items():
        if (name := key.lower()) not in fields:
            raise OptionError(f"{game} has no option {key!r:.60}. {suggest(key, fields)}", key)
        is_preset = name == "preset" and isinstance(value, str)
        coerced[name] = value.lower() if is_preset else coerce(value, fields[name])
    return coerced
