"""Builds the frames for `view.js`, and puts actions into words for a person who watches."""

from arena.games.bomberman.options import UNIT_IDS, BombermanOptions
from arena.games.bomberman.tables import STEPS, fire_order
from arena.games.bomberman.world import World
from arena.games.interface import Json

_WARNING_TICKS = 10
_IMPLIED = ("x", "y")


def make_frame(world: World, options: BombermanOptions) -> Json:
    """Entities are keyed by cell index, so that one tick differs from the next in few keys."""
    return {
        "tick": world.tick,
        "width": world.width,
        "height": world.height,
        "units": world.units.copy(),
        "entities": {
            str(cell): {key: value for key, value in entity.items() if key not in _IMPLIED}
            for cell, entity in world.entities.items()
        },
        "fire_starts": options.game_duration_ticks,
        "fire_due": _fire_due(world, options),
    }


def _fire_due(world: World, options: BombermanOptions) -> dict[str, int]:
    """The cells that the fire takes in the next few ticks, each with its tick."""
    order, due = fire_order(world.width, world.height), {}
    for tick in range(world.tick + 1, world.tick + 1 + _WARNING_TICKS):
        number, wait = divmod(tick - options.game_duration_ticks, options.fire_spawn_interval_ticks)
        if not wait and 0 <= number < len(order):
            x, y = order[number]
            due[str(x + y * world.width)] = tick
    return due


def describe_packets(packets: list[Json]) -> str:
    words = [text for text in map(_describe_packet, packets) if text]
    if malformed := len(packets) - len(words):
        words.append(f"{malformed} malformed")
    return ", ".join(words) or "wait"


def _describe_packet(packet: Json) -> str | None:
    if not isinstance(packet, dict) or (unit_id := packet.get("unit_id")) not in tuple(UNIT_IDS):
        return None
    match packet:
        case {"type": "move", "move": str(move)} if move in STEPS and len(packet) == 3:
            return f"{unit_id} {move}"
        case {"type": "bomb"} if len(packet) == 2:
            return f"{unit_id} bomb"
        case {"type": "detonate", "coordinates": [int(x) | float(x), int(y) | float(y)]} if len(packet) == 3:
            return None if isinstance(x, bool) or isinstance(y, bool) else f"{unit_id} detonate ({x}, {y})"
    return None
