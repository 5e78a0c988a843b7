"""Bomberland sends the state once and then only events. This module derives them from two successive states.

A detonation, or a bomb that explodes as it is placed, has no `unit` event.
"""

from arena.games.bomberman.maps import BOMB
from arena.games.bomberman.tables import STEPS
from arena.games.interface import Json

_MOVES = {step: move for move, step in STEPS.items()}


def events_between(old: Json, new: Json) -> list[Json]:
    before, after = ({(each["x"], each["y"]): each for each in state["entities"]} for state in (old, new))
    events: list[Json] = []
    spawned = []
    for cell, entity in after.items():
        was = before.get(cell)
        if was == entity:
            continue
        if was and {**was, "hp": entity.get("hp")} == entity:
            events.append({"type": "entity_state", "coordinates": list(cell), "updated_entity": entity})
            continue
        if was:
            events.append({"type": "entity_expired", "data": list(cell)})
        spawned.append(entity)
    events += [{"type": "entity_expired", "data": list(cell)} for cell in before if cell not in after]
    for entity in spawned:
        if entity["type"] == BOMB:
            events.append(_action(entity, {"type": "bomb"}))
        events.append({"type": "entity_spawned", "data": entity})

    moves = []
    for unit_id, unit in new["unit_state"].items():
        was = old["unit_state"][unit_id]
        # The agent moves a unit itself when it gets the move event, so `unit_state` has the old coordinates.
        if (unmoved := {**unit, "coordinates": was["coordinates"]}) != was:
            events.append({"type": "unit_state", "data": unmoved})
        (x, y), (old_x, old_y) = unit["coordinates"], was["coordinates"]
        if move := _MOVES.get((x - old_x, y - old_y)):
            moves.append(_action(unit, {"type": "move", "move": move}))
    return events + moves


def _action(owner: Json, packet: Json) -> Json:
    return {"type": "unit", "agent_id": owner["agent_id"], "data": {**packet, "unit_id": owner["unit_id"]}}
