"""Bomberman's spaces for reinforcement learning: planes of the board and the units, and a choice for each own unit.

The action has a part for each unit: stay, up, down, left, right, place a bomb, and then detonate the unit's oldest
bomb, its second oldest and so on. No action is illegal. The mask offers what works on the board as it stands, and
moves onto a unit, which may make way. A masked move can still succeed if a blast clears its cell in the same tick.

    Planes  Hold
    0-2     Metal, wood, ore (its hp of 3)
    3-6     Ammunition, blast and freeze pickups, and blasts, each as the share of its life that is left
    7       The closing fire
    8-10    Bombs: the share of the fuse left, the reach as a share of the board's longer side, can be detonated
    11      Constant: the share of the time until the fire

Seven planes follow for each unit, own units first. Six hold at its cell: 1, hp, reach, bombs in stock (of 10),
invulnerability left, and stun left. The seventh marks its bombs.

The state is seat 0's observation, and then the share of `max_turns` left.
"""

from collections.abc import Sequence
from typing import Any

from arena.games.bomberman.maps import (
    AMMO,
    BLAST,
    BLAST_PICKUP,
    BOMB,
    FREEZE,
    METAL,
    ORE,
    SOLID,
    WOOD,
    Entity,
    Unit,
)
from arena.games.bomberman.packets import can_act
from arena.games.bomberman.tables import STEPS
from arena.games.interface import Game, Json
from arena.games.spaces import ON, Encoded, Planes, Size, Spaces, level, time_left

_BOARD_PLANES = (
    *("metal", "wood", "ore", "ammo", "blast_pickup", "freeze_pickup", "blast", "fire"),
    *("fuse", "bomb_reach", "armed", "until_fire"),
)
_UNIT_PLANES = ("place", "hp", "reach", "ammunition", "invulnerable", "stunned", "bombs")
_PICKUPS = {
    AMMO: ("ammo", "ammo_duration_ticks"),
    BLAST_PICKUP: ("blast_pickup", "blast_powerup_duration_ticks"),
    FREEZE: ("freeze_pickup", "blast_powerup_duration_ticks"),
}
_BLOCKS = {METAL: "metal", WOOD: "wood", ORE: "ore"}
_ORE_HP = 3
_MAX_BOMBS_SHOWN = 10
_MOVES = ("up", "down", "left", "right")
_PLACE_BOMB = 1 + len(_MOVES)
"""The choice that places a bomb. Lower choices stay or move, and higher ones detonate, oldest bomb first."""


class BombermanSpaces(Spaces):
    def __init__(self, seat: int, seats: int, setup: Json, room: Size | None) -> None:
        super().__init__(seat, seats, setup, room)
        self._settings = settings = setup["settings"]
        self._rows: int = settings["map_height"]
        self._cols: int = settings["map_width"]
        self._team: list[str] = setup["unit_ids"]
        units = [f"{name}_{number}" for number in range(2 * len(self._team)) for name in _UNIT_PLANES]
        self._blank = Planes([*_BOARD_PLANES, *units], (self._rows, self._cols))
        self.shape = self._blank.shape
        # A unit places at most one bomb in a tick, which bounds its bombs where the option is generous.
        self._most_bombs: int = min(settings["maximum_concurrent_bombs"], settings["bomb_duration_ticks"])
        self.choices = (_PLACE_BOMB + 1 + self._most_bombs,) * len(self._team)

    def encode(self) -> bytearray:
        seen, settings, planes = self.observation, self._settings, self._blank.copy()
        tick, units, top = seen["tick"], seen["unit_state"], self._rows - 1
        order = self._team + [unit_id for unit_id in units if unit_id not in self._team]
        for entity in seen["entities"]:
            kind, row, col = entity["type"], top - entity["y"], entity["x"]
            if kind in _BLOCKS:
                planes.mark(_BLOCKS[kind], row, col, level(entity["hp"], _ORE_HP) if kind == ORE else ON)
            elif kind == BOMB:
                planes.mark("fuse", row, col, self._life_left(entity, "bomb_duration_ticks"))
                planes.mark("bomb_reach", row, col, self._reach(entity))
                planes.mark("armed", row, col, ON * self._is_armed(entity))
                planes.mark(f"bombs_{order.index(entity['unit_id'])}", row, col)
            elif kind == BLAST:
                name = "blast" if "expires" in entity else "fire"
                planes.mark(name, row, col, self._life_left(entity, "blast_duration_ticks"))
            else:
                name, duration = _PICKUPS[kind]
                planes.mark(name, row, col, self._life_left(entity, duration))
        planes.fill(
            "until_fire", level(settings["game_duration_ticks"] - tick, settings["game_duration_ticks"])
        )
        for number, unit in enumerate(map(units.get, order)):
            facts = (
                ON,
                level(unit["hp"], settings["initial_hp"]),
                self._reach(unit),
                level(unit["inventory"]["bombs"], _MAX_BOMBS_SHOWN),
                level(unit["invulnerable"] - tick, settings["invulnerability_ticks"]),
                level(unit["stunned"] + 1 - tick, settings["freeze_debuff_duration_ticks"] + 1),
            )
            x, y = unit["coordinates"]
            for name, byte in zip(_UNIT_PLANES[:-1], facts, strict=True):
                planes.mark(f"{name}_{number}", top - y, x, byte)
        return planes.data

    def global_state(self, game: Game[Any]) -> Encoded:
        """A seat sees the whole position, so this only adds a plane for the time."""
        self.see(game.observe(0))
        count, rows, cols = self.shape
        return (count + 1, rows, cols), self.encode() + bytes([time_left(game)]) * (rows * cols)

    def _life_left(self, entity: Entity, duration: str) -> int:
        if "expires" not in entity:
            return ON
        return level(entity["expires"] - self.observation["tick"], self._settings[duration])

    def _reach(self, source: Entity | Unit) -> int:
        return level(source["blast_diameter"] // 2, max(self._rows, self._cols))

    def _is_armed(self, bomb: Entity) -> bool:
        """Whether the bomb can be detonated in the next tick."""
        return bool(self.observation["tick"] + 1 - bomb["created"] > self._settings["bomb_armed_ticks"])

    def _bombs(self, key: str, owner: str) -> list[Entity]:
        return [each for each in self.observation["entities"] if each["type"] == BOMB and each[key] == owner]

    def mask(self) -> bytearray:
        seen, mask = self.observation, bytearray()
        solid = {(entity["x"], entity["y"]) for entity in seen["entities"] if entity["type"] in SOLID}
        bombs = self._bombs("agent_id", self.setup["agent_id"])
        may_bomb = len(bombs) < self._settings["maximum_concurrent_bombs"]
        for unit_id, count in zip(self._team, self.choices, strict=True):
            unit, offers = seen["unit_state"][unit_id], [True]
            if can_act(unit, seen["tick"]):
                x, y = unit["coordinates"]
                targets = [(x + STEPS[move][0], y + STEPS[move][1]) for move in _MOVES]
                offers += [
                    0 <= a < self._cols and 0 <= b < self._rows and (a, b) not in solid for a, b in targets
                ]
                offers.append(may_bomb and unit["inventory"]["bombs"] > 0 and (x, y) not in solid)
                offers += [self._is_armed(bomb) for bomb in bombs if bomb["unit_id"] == unit_id]
            mask += bytes(offers[:count]).ljust(count, b"\0")
        return mask

    def action(self, choice: Sequence[int]) -> Json:
        packets: list[Json] = []
        for unit_id, chosen in zip(self._team, choice, strict=True):
            if chosen == _PLACE_BOMB:
                packets.append({"type": "bomb", "unit_id": unit_id})
            elif chosen > _PLACE_BOMB:
                for bomb in self._bombs("unit_id", unit_id)[chosen - _PLACE_BOMB - 1 :][:1]:
                    packets.append(
                        {"type": "detonate", "coordinates": [bomb["x"], bomb["y"]], "unit_id": unit_id}
                    )
            elif chosen:
                packets.append({"type": "move", "move": _MOVES[chosen - 1], "unit_id": unit_id})
        return packets
