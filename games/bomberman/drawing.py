"""Draws a Bomberman state as plain text."""

from arena.games.bomberman.maps import AMMO, BLAST, BLAST_PICKUP, BOMB, FREEZE, METAL, ORE, WOOD, Entity
from arena.games.interface import Colours, Json

_SYMBOLS = {METAL: "#", WOOD: "=", BOMB: "@", BLAST: "*", AMMO: "!", BLAST_PICKUP: "+", FREEZE: "~"}
_FIRE = "^"
_EMPTY = "."
COLOURS: Colours = {
    r"[#.]": "dim",
    r"[@*^]": "bold",
    # Units take the letters from c on, for each seat in turn. A dead unit's is a capital.
    r"(?i)(?<![a-z])[cegikmoqsuwy](?![a-z])": 0,
    r"(?i)(?<![a-z])[dfhjlnprtvxz](?![a-z])": 1,
}


def draw_state(state: Json) -> str:
    """Draw each cell as two characters, its unit and its entity, top row first. A line for each unit follows."""
    tick, units = state["tick"], state["unit_state"].values()
    symbols = {(entity["x"], entity["y"]): _symbol(entity) for entity in state["entities"]}
    letters = {
        tuple(unit["coordinates"]): unit["unit_id"] if unit["hp"] > 0 else unit["unit_id"].upper()
        for unit in units
    }
    columns = range(state["world"]["width"])
    lines = [
        "".join(letters.get((x, y), " ") + symbols.get((x, y), _EMPTY) for x in columns)
        for y in reversed(range(state["world"]["height"]))
    ]
    lines.append(f"tick {tick}")
    for unit in sorted(units, key=lambda unit: unit["agent_id"]):
        facts = [f"hp {unit['hp']}", f"bombs {unit['inventory']['bombs']}", f"blast {unit['blast_diameter']}"]
        facts += [f"{key} {unit[key]}" for key in ("invulnerable", "stunned") if unit[key] >= tick > 0]
        lines.append(
            f"{unit['agent_id']}/{unit['unit_id']}: {', '.join(facts) if unit['hp'] > 0 else 'dead'}"
        )
    return "\n".join(lines)


def _symbol(entity: Entity) -> str:
    if entity["type"] == ORE:
        return str(min(entity["hp"], 9))
    if entity["type"] == BLAST and "expires" not in entity:
        return _FIRE
    return _SYMBOLS[entity["type"]]
