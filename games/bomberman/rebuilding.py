"""Reads a position back from an observation, for `Bomberman.from_observation`.

Every timer is a tick number in a unit or an entity, and the entities are listed oldest first, which is the order
in which they expire. So a state at any tick can be read as a map.
"""

from arena.games.bomberman.maps import Map
from arena.games.bomberman.options import BombermanOptions
from arena.games.interface import Json


def read_options(setup: Json) -> BombermanOptions:
    """The options' bounds are not checked, because a map file may be larger than a generated map."""
    return BombermanOptions(preset="season4", max_turns=setup.get("max_turns"), **setup["settings"])


def read_state(observation: Json) -> Map:
    units = [
        {**unit, "coordinates": list(unit["coordinates"]), "inventory": dict(unit["inventory"])}
        for _, unit in sorted(observation["unit_state"].items())
    ]
    size = observation["world"]
    return Map(size["width"], size["height"], units, list(map(dict.copy, observation["entities"])))
