"""Screening: which of the packets that the agents sent count for a tick."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from arena.games.bomberman.maps import Unit
from arena.games.bomberman.tables import STEPS
from arena.games.interface import Json

_NO_CELL = -1.0


class Orders(NamedTuple):
    """The accepted actions by kind, each in the order in which they are carried out."""

    bombs: list[str]
    detonations: list[tuple[str, float]]
    """Each with the index that it names, which may be no cell."""
    moves: list[tuple[str, str]]


def screen(actions: Iterable[tuple[str, Json]], units: Mapping[str, Unit], tick: int, width: int) -> Orders:
    """Accept the first sound packet for each unit that can act. `tick` is the last one played."""
    orders = Orders([], [], [])
    busy = set()
    for agent_id, packets in actions:
        if not isinstance(packets, list):
            continue
        for packet in packets:
            if not isinstance(packet, dict) or not isinstance(unit_id := packet.get("unit_id"), str):
                continue
            unit = units.get(unit_id)
            if unit is None or unit_id in busy or unit["agent_id"] != agent_id or not can_act(unit, tick):
                continue
            kind, keys = packet.get("type"), len(packet)
            if kind == "move" and keys == 3 and isinstance(move := packet.get("move"), str) and move in STEPS:
                orders.moves.append((unit_id, move))
            elif kind == "bomb" and keys == 2:
                orders.bombs.append(unit_id)
            elif kind == "detonate" and keys == 3 and _is_two_numbers(packet.get("coordinates")):
                orders.detonations.append((unit_id, _index(packet["coordinates"], width)))
            else:
                continue
            busy.add(unit_id)
    return orders


def can_act(unit: Unit, tick: int) -> bool:
    """Whether a packet sent on seeing `tick` is heard. At tick 0 none is, as `stunned` starts at 0."""
    return bool(unit["hp"] > 0 and unit["stunned"] < tick)


def _is_two_numbers(value: Json) -> bool:
    return (
        isinstance(value, list)
        and len(value) == 2
        and all(isinstance(part, int | float) and not isinstance(part, bool) for part in value)
    )


def _index(coordinates: list[float], width: int) -> float:
    """Unchecked and in floating point, as in the original: [x + width, y - 1] also names (x, y)."""
    try:
        return float(coordinates[0]) + float(coordinates[1]) * width
    except OverflowError:
        return _NO_CELL
