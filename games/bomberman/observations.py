"""Builds the observation, which is the whole state in Bomberland's shape."""

from collections.abc import Sequence

from arena.games.bomberman.options import AGENT_IDS, BombermanOptions
from arena.games.bomberman.world import World
from arena.games.interface import Json

_GAME_ID = "arena"
"""Every match has the same id, because an id made from the seed would let bots predict the dice."""


class Observer:
    """The parts of the observation that never change are built once, and all observations share them."""

    def __init__(self, world: World, teams: Sequence[list[str]], options: BombermanOptions) -> None:
        self._template: dict[str, Json] = {
            "game_id": _GAME_ID,
            "agents": {
                agent_id: {"agent_id": agent_id, "unit_ids": team}
                for agent_id, team in zip(AGENT_IDS, teams, strict=True)
            },
            "unit_state": None,
            "entities": None,
            "world": {"width": world.width, "height": world.height},
            "tick": None,
            "config": {
                "tick_rate_hz": options.tick_rate_hz,
                "game_duration_ticks": options.game_duration_ticks,
                "fire_spawn_interval_ticks": options.fire_spawn_interval_ticks,
            },
        }

    def observe(self, world: World) -> Json:
        state = self._template.copy()
        state["unit_state"] = world.units.copy()
        state["entities"] = list(world.entities.values())
        state["tick"] = world.tick
        return state
