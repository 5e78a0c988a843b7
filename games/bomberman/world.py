"""The rules of Bomberman: the board, and the seven phases of a tick, which `World.advance` plays in order.

Units and entities are kept as the dicts that the bots are sent. One that changes is replaced and never
edited, so an observation or a clone copies only the containers.
"""

from collections.abc import Iterator
from copy import copy
from typing import Self

from arena.games.bomberman import tables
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
    Map,
)
from arena.games.bomberman.options import AGENT_IDS, BombermanOptions
from arena.games.bomberman.packets import Orders
from arena.games.dice import Dice
from arena.games.interface import Json

__all__ = ["World"]


class World:
    def __init__(self, start: Map, options: BombermanOptions, dice: Dice) -> None:
        self.width, self.height = width, height = start.width, start.height
        self.tick = 0
        self.units = {unit["unit_id"]: unit for unit in start.units}
        self.entities: dict[int, Entity] = {}
        """Maps a cell index to the entity on it. The dict's order is that of their age, oldest first."""
        self.cell_of: dict[str, int] = {
            unit_id: unit["coordinates"][0] + unit["coordinates"][1] * width
            for unit_id, unit in self.units.items()
        }
        self.unit_at = {cell: unit_id for unit_id, cell in self.cell_of.items()}
        self._living = dict.fromkeys(AGENT_IDS, 0)
        self._bombs_placed = dict.fromkeys(AGENT_IDS, 0)
        self._expiring: dict[int, list[tuple[int, Entity]]] = {}
        """Maps a tick to the cells and entities that expire in it, oldest first. Some may have been removed since."""
        self._options = options
        self._dice = dice
        self._rays = tables.rays(width, height)
        self._neighbours = tables.neighbours(width, height)
        self._fire_order = tables.fire_order(width, height)
        self._offsets = {move: dx + dy * width for move, (dx, dy) in tables.STEPS.items()}
        for unit in start.units:
            self._living[unit["agent_id"]] += unit["hp"] > 0
        self.decided = 0 in self._living.values()
        """Whether an agent has lost its last unit."""
        for entity in start.entities:
            self._put(entity["x"] + entity["y"] * width, entity)

    def clone(self) -> Self:
        twin = copy(self)
        twin.units = self.units.copy()
        twin.entities = self.entities.copy()
        twin.cell_of = self.cell_of.copy()
        twin.unit_at = self.unit_at.copy()
        twin._living = self._living.copy()
        twin._bombs_placed = self._bombs_placed.copy()
        twin._expiring = {tick: listed[:] for tick, listed in self._expiring.items()}
        twin._dice = self._dice.copy()
        return twin

    def is_open(self, cell: int) -> bool:
        """Whether a unit could step here now."""
        entity = self.entities.get(cell)
        return cell not in self.unit_at and (entity is None or entity["type"] not in SOLID)

    def advance(self, orders: Orders) -> None:
        """Play one tick."""
        bombs, detonations, moves = orders
        self.tick = tick = self.tick + 1
        if tick >= self._options.game_duration_ticks:
            self._spread_fire()
        if tick in self._expiring:
            self._expire()
        if not self.entities.keys().isdisjoint(self.unit_at):
            self._resolve_contacts()
        if self._options.entity_spawn_probability_per_tick:
            self._spawn()
        for unit_id in bombs:
            self._place_bomb(unit_id)
        for unit_id, index in detonations:
            self._detonate(unit_id, index)
        if moves:
            self._move(moves)

    def _spread_fire(self) -> None:
        options = self._options
        number, wait = divmod(self.tick - options.game_duration_ticks, options.fire_spawn_interval_ticks)
        if wait or number >= len(self._fire_order):
            return
        x, y = self._fire_order[number]
        cell = x + y * self.width
        burnt = self._remove(cell)
        if burnt and burnt["type"] == BOMB:
            self._explode(cell, burnt)
        self._create(cell, BLAST)

    def _expire(self) -> None:
        # As in Bomberland, the list is fixed before anything explodes. So a bomb that an earlier one has set off
        # explodes again, and if a new entity has replaced a listed one, the new one is removed.
        entities = self.entities
        due = [(cell, old) for cell, old in self._expiring.pop(self.tick) if entities.get(cell) is old]
        for cell, entity in due:
            self._remove(cell)
            if entity["type"] == BOMB:
                self._explode(cell, entity)

    def _resolve_contacts(self) -> None:
        """Each unit is hit by the blast or fire on its cell, or collects the pickup there."""
        entities = self.entities
        cells = [cell for cell in self.unit_at if cell in entities]
        # The oldest entity acts first. That order matters only for a freeze, which picks among the living enemies.
        if len(cells) > 1 and any(entities[cell]["type"] == FREEZE for cell in cells):
            cells = [cell for cell in entities if cell in self.unit_at]
        for cell in cells:
            kind, unit_id = entities[cell]["type"], self.unit_at[cell]
            if kind == BLAST:
                self._hit(unit_id)
            elif kind != BOMB:
                self._remove(cell)
                self._collect(unit_id, kind)

    def _collect(self, unit_id: str, kind: str) -> None:
        units, unit = self.units, self.units[unit_id]
        if kind == AMMO:
            units[unit_id] = {**unit, "inventory": {"bombs": unit["inventory"]["bombs"] + 1}}
        elif kind == BLAST_PICKUP:
            units[unit_id] = {**unit, "blast_diameter": unit["blast_diameter"] + 2}
        elif foes := [it for it in units.values() if it["agent_id"] != unit["agent_id"] and it["hp"] > 0]:
            victim = self._dice.choice(foes)
            until = self.tick + self._options.freeze_debuff_duration_ticks
            units[victim["unit_id"]] = {**victim, "stunned": until}

    def _spawn(self) -> None:
        if self._dice.fraction() < self._options.entity_spawn_probability_per_tick:
            cells = range(self.width * self.height)
            if empty := [cell for cell in cells if cell not in self.entities and cell not in self.unit_at]:
                self._create_pickup(self._dice.choice(empty))

    def _place_bomb(self, unit_id: str) -> None:
        options, unit, cell = self._options, self.units[unit_id], self.cell_of[unit_id]
        under, stock = self.entities.get(cell), unit["inventory"]["bombs"]
        if stock <= 0 or self._bombs_placed[unit["agent_id"]] >= options.maximum_concurrent_bombs:
            return
        if under and under["type"] != BLAST:
            return
        self.units[unit_id] = {**unit, "inventory": {"bombs": stock - 1}}
        if under is None:
            expires, diameter = self.tick + options.bomb_duration_ticks, unit["blast_diameter"]
            self._create(cell, BOMB, **_owner(unit), expires=expires, hp=1, blast_diameter=diameter)
            return
        # A bomb that is placed on a blast or on fire explodes at once.
        self._remove(cell)
        self._explode(cell, unit)
        if "expires" in under:
            self._create(cell, BLAST, **_owner(under), expires=self.tick + options.blast_duration_ticks)
        else:
            self._create(cell, BLAST)

    def _detonate(self, unit_id: str, index: float) -> None:
        if not index.is_integer():
            return
        bomb = self.entities.get(cell := int(index))
        if bomb is None or bomb["type"] != BOMB or bomb["unit_id"] != unit_id:
            return
        if self.tick - bomb["created"] > self._options.bomb_armed_ticks:
            self._remove(cell)
            self._explode(cell, bomb)

    def _move(self, moves: list[tuple[str, str]]) -> None:
        units, cell_of, unit_at, width = self.units, self.cell_of, self.unit_at, self.width
        # Moves to the same cell cancel each other. As in Bomberland, a move off the side of the board counts as
        # a move to the cell whose index it would have.
        claims: dict[int, tuple[str, str] | None] = {}
        for order in moves:
            target = cell_of[order[0]] + self._offsets[order[1]]
            claims[target] = None if target in claims else order
        for target, claim in claims.items():
            if claim is None or not self.is_open(target):
                continue
            unit_id, move = claim
            if move in self._neighbours[start := cell_of[unit_id]]:
                del unit_at[start]
                unit_at[target], cell_of[unit_id] = unit_id, target
                units[unit_id] = moved = units[unit_id].copy()
                moved["coordinates"] = [target % width, target // width]

    def _explode(self, cell: int, bomb: Entity) -> None:
        """Explode a bomb that has been removed from its cell, and the chain that it sets off.

        Unfinished explosions wait on a stack, because a chain can be longer than Python's recursion limit.
        """
        unfinished = [self._strike_cells(cell, bomb)]
        while unfinished:
            if struck := next(unfinished[-1], None):
                unfinished.append(self._strike_cells(*struck))
            else:
                unfinished.pop()

    def _strike_cells(self, centre: int, bomb: Entity) -> Iterator[tuple[int, Entity]]:
        """Strike a bomb's cell and rays. Yield each other bomb that is struck, so that it explodes first."""
        entities, options, reach = self.entities, self._options, bomb["blast_diameter"] // 2
        owner, expires = _owner(bomb), self.tick + options.blast_duration_ticks
        for ray in ((centre,), *(ray[:reach] for ray in self._rays[centre])):
            for cell in ray:
                if cell in self.unit_at:
                    self._hit(self.unit_at[cell])
                entity = entities.get(cell)
                if entity is None or entity["type"] == BLAST:
                    if entity is None or "expires" in entity:
                        self._create(cell, BLAST, **owner, expires=expires)
                    else:
                        self._create(cell, BLAST, **owner)
                    continue
                if entity["type"] in (WOOD, ORE):
                    self._damage_block(cell, entity)
                elif entity["type"] != METAL:
                    self._remove(cell)
                    if entity["type"] == BOMB:
                        yield cell, entity
                break

    def _damage_block(self, cell: int, block: Entity) -> None:
        if block["hp"] > 1:
            self.entities[cell] = {**block, "hp": block["hp"] - 1}  # It keeps its place in the age order.
            return
        self._remove(cell)
        if self._dice.fraction() < self._options.object_destruction_item_drop_probability:
            self._create_pickup(cell)

    def _hit(self, unit_id: str) -> None:
        unit = self.units[unit_id]
        if unit["invulnerable"] < self.tick:
            until = self.tick + self._options.invulnerability_ticks
            self.units[unit_id] = {**unit, "hp": unit["hp"] - 1, "invulnerable": until}
            if unit["hp"] == 1:
                self._living[unit["agent_id"]] -= 1
                self.decided = 0 in self._living.values()

    def _create_pickup(self, cell: int) -> None:
        options = self._options
        ammo = options.ammo_spawn_weighting
        ammo_or_blast = ammo + options.blast_powerup_spawn_weighting
        draw = self._dice.fraction() * (ammo_or_blast + options.freeze_powerup_spawn_weighting)
        kind = AMMO if draw < ammo else BLAST_PICKUP if draw < ammo_or_blast else FREEZE
        lifetime = options.ammo_duration_ticks if kind == AMMO else options.blast_powerup_duration_ticks
        self._create(cell, kind, expires=self.tick + lifetime, hp=1)

    def _create(self, cell: int, kind: str, **fields: Json) -> None:
        width = self.width
        self._put(cell, {"created": self.tick, "x": cell % width, "y": cell // width, "type": kind, **fields})

    def _put(self, cell: int, entity: Entity) -> None:
        """Put the entity on the cell, replacing what is there. It becomes the youngest entity."""
        if cell in self.entities:
            self._remove(cell)
        self.entities[cell] = entity
        if "expires" in entity:
            self._expiring.setdefault(entity["expires"], []).append((cell, entity))
        if entity["type"] == BOMB:
            self._bombs_placed[entity["agent_id"]] += 1

    def _remove(self, cell: int) -> Entity | None:
        entity = self.entities.pop(cell, None)
        if entity and entity["type"] == BOMB:
            self._bombs_placed[entity["agent_id"]] -= 1
        return entity


def _owner(source: dict[str, Json]) -> dict[str, Json]:
    return {"unit_id": source["unit_id"], "agent_id": source["agent_id"]}
