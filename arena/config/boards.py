"""A map with the seat count and options to play it under, checked by the game itself."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct, inspect, structs, to_builtins

from arena.config.document import BOOLEANS, NULLS
from arena.errors import InputError, suggest
from arena.games.interface import GameError
from arena.hashing import hash_text
from arena.registry import game_class, read_map

RANDOM_MAP = "random"


class Board(Struct, frozen=True):
    name: str
    map_text: str | None
    """None for a fresh map from each seed."""
    map_hash: str
    seats: int
    options: dict[str, Any]
    """All of them, with the preset's defaults."""
    rules_hash: str
    """Covers the game, its rules version and the options."""
    path: Path | None
    given_options: Mapping[str, Any]


class OptionError(InputError):
    def __init__(self, message: str, option: str | None) -> None:
        super().__init__(message)
        self.option = option


def make_board(game: str, path: Path | None, seats: int | None, options: Mapping[str, Any]) -> Board:
    engine = game_class(game)
    try:
        text, seats = read_map(game, path, seats) if path else (None, engine.resolve_seats(seats, None))
        # Only a started game shows that map, seats and options go together.
        resolved = engine.create(seats=seats, map_text=text, **_as_meant(game, options)).options
    except GameError as error:
        raise OptionError(f"{game}{f' on {path.name}' if path else ''}: {error}", error.option) from None
    # An option at its default is left out of the hash, so that a release can add one and replay nothing.
    rules_hash = hash_text(game, engine.rules_version, to_builtins(resolved))
    name = path.name.encode(errors="replace").decode() if path else RANDOM_MAP
    return Board(name, text, hash_text(text), seats, structs.asdict(resolved), rules_hash, path, options)


def _as_meant(game: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Allow any letter case, and YAML's other words for booleans and null, where the option's type is clear."""
    info = inspect.type_info(game_class(game).options_type)
    assert isinstance(info, inspect.StructType)
    fields = {field.name: getattr(field.type, "types", [field.type]) for field in info.fields}
    meant = {}
    for key, value in options.items():
        if (name := key.lower()) not in fields:
            raise OptionError(f"{game} has no option {key!r}. {suggest(key, fields)}", key)
        if isinstance(value, str):
            kinds, word = {type(kind) for kind in fields[name]}, value.lower()
            if inspect.BoolType in kinds and word in BOOLEANS:
                value = BOOLEANS[word]
            elif inspect.NoneType in kinds and word in NULLS:
                value = None
            elif inspect.LiteralType in kinds or name == "preset":
                value = word
        meant[name] = value
    return meant
