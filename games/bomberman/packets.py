"""Decides which of the packets that the agents sent are accepted for a tick."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from arena.games.bomberman.maps import Unit
from arena.games.bomberman.tables import STEPS
from arena.games.interface import Json

__all__ = ["Orders", "can_act", "screen"]

_NO_CELL = -1.0

Orders: TypeAlias = tuple[list[str], list[tuple[str, float]], list[tuple[str, str]]]
"""The accepted bombs, detonations and moves, each in the order in which they are carried out.

A bomb is a unit's id, a detonation is (unit id, cell index) and a move is (unit id, direction).
A detonation's index has not been checked, and may belong to no cell.
"""


def screen(actions: Iterable[tuple[str, Json]], units: Mapping[str, Unit], tick: int, width: int) -> Orders:
    """Accept the first valid packet for each unit that can act. `tick` is the last one played."""
    bombs, detonations, moves = [], [], []
    busy = set()
    for agent_id, packets in actions:
        if not isinstance(packets, list):
            continue
        for packet in packets:
            try:
                unit_id, kind = packet["unit_id"], packet["type"]
                unit = units[unit_id]
                if unit_id in busy or unit["agent_id"] != agent_id or not can_act(unit, tick):
                    continue
                if kind == "move" and len(packet) == 3 and (move := packet["move"]) in STEPS:
                    moves.append((unit_id, move))
                elif kind == "bomb" and len(packet) == 2:
                    bombs.append(unit_id)
                elif kind == "detonate" and len(packet) == 3 and _is_two_numbers(packet["coordinates"]):
                    detonations.append((unit_id, _index(packet["coordinates"], width)))
                else:
                    continue
            except (LookupError, TypeError):
                # The packet is not an object, lacks a key, names an unknown unit or has a list in place of text.
                continue
            busy.add(unit_id)
    return bombs, detonations, moves


def can_act(unit: Unit, tick: int) -> bool:
    """Whether the unit obeys a packet that answers the state at `tick`. At tick 0 none does: `stunned` starts at 0."""
    able: bool = unit["hp"] > 0 and unit["stunned"] < tick
    return able


def _is_two_numbers(value: Json) -> bool:
    return (
        isinstance(value, list)
        and len(value) == 2
        and all(isinstance(part, int | float) and not isinstance(part, bool) for part in value)
    )


def _index(coordinates: list[float], width: int) -> float:
    """The cell index of these coordinates. As in Bomberland it is not checked, so [x + width, y - 1] names (x, y)."""
    try:
        return float(coordinates[0]) + float(coordinates[1]) * width
    except OverflowError:
        return _NO_CELL
