"""A map with the seat count and options to play it under, checked by the game itself."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct, inspect, structs, to_builtins

from arena.config.document import BOOLEANS, NULLS
from arena.errors import InputError, suggest
from arena.games.interface import GameError
from arena.hashing import hash_text
from arena.registry import game_class, read_map

RANDOM_MAP = "random"


class MapSetup(Struct, frozen=True):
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


def load_map(game: str, path: Path | None, seats: int | None, options: Mapping[str, Any]) -> MapSetup:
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
    return MapSetup(name, text, hash_text(text), seats, structs.asdict(resolved), rules_hash, path, options)


def _as_meant(game: str, options: Mapping[str, Any]) -> dict[str, Any]:
    info = inspect.type_info(game_class(game).options_type)
    assert isinstance(info, inspect.StructType)
    fields = {field.name: field.type for field in info.fields}
    meant = {}
    for key, value in options.items():
        if (name := key.lower()) not in fields:
            raise OptionError(f"{game} has no option {key!r:.60}. {suggest(key, fields)}", key)
        is_word = name == "preset" and isinstance(value, str)
        meant[name] = value.lower() if is_word else _value_as_meant(value, fields[name])
    return meant


def _value_as_meant(value: Any, wanted: inspect.Type) -> Any:
    """Allow any letter case, YAML's other spellings and one value for a list, where the type is clear."""
    kinds = {type(kind): kind for kind in getattr(wanted, "types", [wanted])}
    if isinstance(value, dict) and isinstance(struct := kinds.get(inspect.StructType), inspect.StructType):
        fields = {field.name: field.type for field in struct.fields}
        folded = {
            key.lower(): _value_as_meant(item, fields.get(key.lower(), inspect.AnyType()))
            for key, item in value.items()
        }
        return folded if len(folded) == len(value) else value  # the game refuses the second spelling
    if value is not None and isinstance(listed := kinds.get(inspect.ListType), inspect.ListType):
        return [
            _value_as_meant(item, listed.item_type)
            for item in (value if isinstance(value, list) else [value])
        ]
    if not isinstance(value, str) or inspect.StrType in kinds:
        return value
    word = value.lower()
    if inspect.BoolType in kinds and word in BOOLEANS:
        return BOOLEANS[word]
    if isinstance(literal := kinds.get(inspect.LiteralType), inspect.LiteralType) and word in literal.values:
        return word
    if inspect.NoneType in kinds and word in NULLS:
        return None
    for kind, number in ((inspect.IntType, int), (inspect.FloatType, float)):
        if kind in kinds and any(map(str.isdigit, word)):  # not nan or inf
            with suppress(ValueError):
                return number(word)
    return value
