"""Reads and writes starting positions. A map file is a state at tick 0, as JSON in Bomberland's shape.

The units are `c`, `d`, `e` and so on. Each agent has as many, with at least one alive and none in a block. Entities
have exactly their type's fields; `created` is 0 or less, and `expires` at least 1. `agents` and `tick` are checked if
present, `game_id` and `config` are ignored, and keys may be in any letter case.
"""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

from arena.games.bomberman.options import AGENT_IDS, MAX_HP, MAX_TICKS, UNIT_IDS, Count, Diameter, Ticks
from arena.games.interface import GameError, Json

__all__ = [
    "AMMO",
    "BLAST",
    "BLAST_PICKUP",
    "BLOCKS",
    "BOMB",
    "FREEZE",
    "MAX_SIDE",
    "METAL",
    "ORE",
    "SOLID",
    "WOOD",
    "Entity",
    "Map",
    "Unit",
    "read_map",
    "write_map",
]

Entity: TypeAlias = dict[str, Json]
Unit: TypeAlias = dict[str, Json]
T = TypeVar("T")

METAL, WOOD, ORE, BOMB, BLAST, AMMO, BLAST_PICKUP, FREEZE = "m", "w", "o", "b", "x", "a", "bp", "fp"
"""The entity types. Fire is a `BLAST` without `expires`."""
BLOCKS = frozenset({METAL, WOOD, ORE})
SOLID = BLOCKS | {BOMB}

MAX_SIDE = 500
"""This limit is lower than in the other games, because every block is an object in every observation."""
_Side = Annotated[int, Meta(ge=2, le=MAX_SIDE)]

_OWNER = ("unit_id", "agent_id")
_FURTHER_FIELDS: dict[str, list[tuple[str, ...]]] = {
    METAL: [()],
    WOOD: [("hp",)],
    ORE: [("hp",)],
    BOMB: [(*_OWNER, "expires", "hp", "blast_diameter")],
    BLAST: [(*_OWNER, "expires"), _OWNER, ()],
    AMMO: [("expires", "hp")],
    BLAST_PICKUP: [("expires", "hp")],
    FREEZE: [("expires", "hp")],
}
"""For each type, the sets of fields that it may have beside created, x, y and type."""


class Map(NamedTuple):
    width: int
    height: int
    units: list[Unit]
    """The units, in the order of `UNIT_IDS`."""
    entities: list[Entity]
    """The entities, oldest first."""


class _World(Struct):
    width: _Side
    height: _Side


class _Agent(Struct):
    unit_ids: list[str]


class _State(Struct):
    world: _World
    unit_state: dict[str, Any]
    entities: list[Any]
    agents: dict[str, _Agent] | None = None
    tick: int = 0


class _Inventory(Struct, forbid_unknown_fields=True):
    bombs: Count


class _Unit(Struct, forbid_unknown_fields=True):
    coordinates: Annotated[list[int], Meta(min_length=2, max_length=2)]
    hp: Annotated[int, Meta(ge=-MAX_HP, le=MAX_HP)]
    inventory: _Inventory
    blast_diameter: Diameter
    unit_id: str
    agent_id: str
    invulnerable: Annotated[int, Meta(ge=0, le=MAX_TICKS)]
    stunned: Annotated[int, Meta(ge=0, le=MAX_TICKS)]


class _Entity(Struct, forbid_unknown_fields=True, omit_defaults=True):
    created: Annotated[int, Meta(ge=-MAX_TICKS, le=0)]
    x: int
    y: int
    type: str
    unit_id: str | None = None
    agent_id: str | None = None
    expires: Ticks | None = None
    hp: Annotated[int, Meta(ge=1, le=MAX_HP)] | None = None
    blast_diameter: Diameter | None = None


@lru_cache(maxsize=16)  # A tournament starts many matches from the same few files.
def read_map(text: str) -> Map:
    """Read and check a map file. Its `game_id` and `config` are ignored, because the options control the fire."""
    try:
        parsed = json.loads(text.removeprefix("\ufeff"), object_pairs_hook=_in_lower_case)
    except GameError:
        raise
    except (ValueError, RecursionError) as error:
        raise GameError(
            f"the map is not JSON ({getattr(error, 'msg', error)}). Give a Bomberland state at tick 0.",
            line=getattr(error, "lineno", None),
        ) from None
    state = _convert(parsed, _State, "the map")
    if state.tick != 0:
        raise GameError(f"the map is a state at tick {state.tick}. Give one at tick 0.")
    units = _read_units(state)
    entities = [
        _read_entity(raw, f"entities[{place}]", state.world, units)
        for place, raw in enumerate(state.entities)
    ]
    types: dict[tuple[int, ...], str] = {}
    for entity in entities:
        if (cell := (entity["x"], entity["y"])) in types:
            raise GameError(f"the map has two entities on {cell}. Remove one.")
        types[cell] = entity["type"]
    for unit_id, unit in units.items():
        if types.get(where := tuple(unit["coordinates"])) in BLOCKS:
            raise GameError(f"unit {unit_id} stands in the block on {where}. Move one of them.")
    return Map(state.world.width, state.world.height, list(units.values()), entities)


def write_map(start: Map) -> str:
    """Write a map in a canonical form, which does not depend on its file's spacing or order of keys."""
    state = {
        "world": {"width": start.width, "height": start.height},
        "unit_state": {unit["unit_id"]: unit for unit in start.units},
        "entities": start.entities,
    }
    return msgspec.json.encode(state).decode() + "\n"


def _in_lower_case(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    fields = {}
    for key, value in pairs:
        if key.lower() in fields:
            raise GameError(f"the map has the key {key!r:.60} twice in one object. Keep one.")
        fields[key.lower()] = value
    return fields


def _convert(raw: Json, shape: type[T], what: str) -> T:
    try:
        return msgspec.convert(raw, shape)
    except (msgspec.ValidationError, UnicodeError) as error:
        reason = re.sub(r" - at `\$\.?", " at `", str(error))
        raise GameError(f"{what} is not in Bomberland's shape: {reason:.200}.") from None


def _check_on_board(x: int, y: int, world: _World, what: str) -> None:
    if not (0 <= x < world.width and 0 <= y < world.height):
        raise GameError(
            f"{what} is on ({x}, {y}), off the board. Use (0, 0) to ({world.width - 1}, {world.height - 1})."
        )


def _read_units(state: _State) -> dict[str, Unit]:
    ids = sorted(state.unit_state)
    if not ids or len(ids) % 2 or ids != list(UNIT_IDS[: len(ids)]):
        raise GameError(
            f"the map's units are {ids!r:.200}. Name them c, d, e, f and so on, with as many for each agent."
        )
    teams = {agent_id: ids[seat::2] for seat, agent_id in enumerate(AGENT_IDS)}
    if state.agents is not None and teams != {key: sorted(it.unit_ids) for key, it in state.agents.items()}:
        raise GameError(f"the map's `agents` must give the units as {teams}. Fix it, or leave it out.")
    units: dict[str, Unit] = {}
    for place, unit_id in enumerate(ids):
        what, agent_id = f"unit {unit_id}", AGENT_IDS[place % 2]
        unit = _convert(state.unit_state[unit_id], _Unit, what)
        if (unit.unit_id, unit.agent_id) != (unit_id, agent_id):
            raise GameError(f"{what} must have unit_id {unit_id!r} and agent_id {agent_id!r}.")
        x, y = unit.coordinates
        _check_on_board(x, y, state.world, what)
        if any(other["coordinates"] == [x, y] for other in units.values()):
            raise GameError(f"the map has two units on ({x}, {y}). Move {what}.")
        units[unit_id] = msgspec.to_builtins(unit)
    for agent_id, team in teams.items():
        if all(units[unit_id]["hp"] <= 0 for unit_id in team):
            raise GameError(f"agent {agent_id} has no living unit on the map. Give one an hp above 0.")
    return units


def _read_entity(raw: Json, what: str, world: _World, units: Mapping[str, Unit]) -> Entity:
    entity = _convert(raw, _Entity, what)
    if entity.type not in _FURTHER_FIELDS:
        raise GameError(f"{what} has the unknown type {entity.type!r:.60}. Use {', '.join(_FURTHER_FIELDS)}.")
    _check_on_board(entity.x, entity.y, world, what)
    fields: Entity = msgspec.to_builtins(entity)
    allowed = _FURTHER_FIELDS[entity.type]
    if fields.keys() - {"created", "x", "y", "type"} not in [set(names) for names in allowed]:
        choices = "; or ".join(", ".join(names) or "nothing" for names in allowed)
        raise GameError(f"{what}, of type {entity.type}, must have beside created, x, y and type: {choices}.")
    if entity.type not in BLOCKS and entity.hp not in (None, 1):
        raise GameError(f"{what} has hp {entity.hp}. Bombs and pickups have hp 1.")
    if entity.unit_id is not None and units.get(entity.unit_id, {}).get("agent_id") != entity.agent_id:
        raise GameError(
            f"{what} belongs to unit {entity.unit_id!r:.20} of agent {entity.agent_id!r:.20}. "
            "Name a unit of the map."
        )
    return fields
