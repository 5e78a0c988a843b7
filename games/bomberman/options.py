"""The options of Bomberman, which are Bomberland's settings under their original names."""

import math
from typing import Annotated

import msgspec
from msgspec import Meta

from arena.games.interface import GameError, Json, Options

__all__ = ["AGENT_IDS", "MAX_HP", "MAX_TICKS", "UNIT_IDS", "BombermanOptions"]

UNIT_IDS = "cdefghijklmnopqrstuvwxyz"
"""Agent a owns the units at even indexes, and agent b those at odd indexes."""
AGENT_IDS = "ab"

# A game that both agents have left is played to its end in one call. The upper bounds limit how long that takes.
MAX_HP = 100
MAX_TICKS = 10_000
Side = Annotated[int, Meta(ge=2, le=100)]
Ticks = Annotated[int, Meta(ge=1, le=MAX_TICKS)]
Count = Annotated[int, Meta(ge=0, le=10**9)]
Diameter = Annotated[int, Meta(ge=1, le=10**9)]
Share = Annotated[float, Meta(ge=0, le=1)]

_WEIGHTINGS = ("ammo_spawn_weighting", "blast_powerup_spawn_weighting", "freeze_powerup_spawn_weighting")


class BombermanOptions(Options, frozen=True, kw_only=True):
    """The first ten options control the world generator, and have no effect with a map file."""

    map_width: Side = 15
    map_height: Side = 15
    units_per_agent: Annotated[int, Meta(ge=1, le=len(UNIT_IDS) // 2)] = 3
    symmetrical_map_enabled: bool = True
    steel_block_frequency: Share = 0.1222222222222222
    wood_block_frequency: Share = 0.1969135802469136
    ore_block_frequency: Share = 0.3617283950617284
    initial_hp: Annotated[int, Meta(ge=1, le=MAX_HP)] = 3
    initial_ammunition: Count = 9999
    initial_blast_diameter: Diameter = 3
    maximum_concurrent_bombs: Count = 3
    """This limit applies to each agent, not to each unit."""
    bomb_duration_ticks: Ticks = 30
    bomb_armed_ticks: Ticks = 5
    """A bomb can be detonated once it is older than this."""
    blast_duration_ticks: Ticks = 5
    invulnerability_ticks: Annotated[int, Meta(ge=1, le=1000)] = 5
    freeze_debuff_duration_ticks: Ticks = 15
    ammo_duration_ticks: Ticks = 40
    blast_powerup_duration_ticks: Ticks = 40
    """Freeze pickups last this long too."""
    object_destruction_item_drop_probability: Share = 0.5
    entity_spawn_probability_per_tick: Share = 0.0
    ammo_spawn_weighting: Share = 0.0
    blast_powerup_spawn_weighting: Share = 0.5
    freeze_powerup_spawn_weighting: Share = 0.5
    game_duration_ticks: Ticks = 200
    """The tick on which the fire starts."""
    fire_spawn_interval_ticks: Annotated[int, Meta(ge=1, le=100)] = 2
    tick_rate_hz: Annotated[int, Meta(ge=1, le=10**6)] = 10
    """Bots are told this value, but it has no effect: the tournament sets the time limits."""

    def __post_init__(self) -> None:
        total = math.fsum(getattr(self, name) for name in _WEIGHTINGS)
        if not math.isclose(total, 1):
            given = ", ".join(f"{name} ({getattr(self, name):g})" for name in _WEIGHTINGS)
            raise GameError(f"{given} must sum to 1, not {total:.10g}. Set all three.", option=_WEIGHTINGS[0])

    def settings(self) -> dict[str, Json]:
        """The options that are Bomberland's own settings, without `preset` and `max_turns`."""
        everything = msgspec.structs.asdict(self)
        return {name: value for name, value in everything.items() if name not in Options.__struct_fields__}
