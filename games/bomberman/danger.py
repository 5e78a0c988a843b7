"""Predicts when each tile will burn, if no unit acts and no new pickup appears."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import inf
from operator import itemgetter
from typing import NamedTuple

from arena.games.bomberman.tables import fire_order, rays
from arena.games.bomberman.tiles import Tile
from arena.games.interface import Json

__all__ = ["Burn", "blast_burns", "danger_map", "fire_ticks"]

_PICKUPS = ("a", "bp", "fp")
_FIRE = {"type": "x"}
_tile_of = itemgetter("x", "y")


class Burn(NamedTuple):
    """The ticks in which a unit on a tile is hit, both included. For the closing fire, `last` is infinite."""

    first: int
    last: float


_burn = lru_cache(maxsize=256)(Burn)
"""The same few burns recur from tile to tile, and looking one up is faster than making it."""


def danger_map(state: Json, settings: Json) -> dict[Tile, list[Burn]]:
    """Every tile's burns after the present tick, earliest first. `settings` is `setup["settings"]`.

    Hits come before moves, so a unit is hit in tick T on the tile where it stood after tick T - 1.
    """
    blasts = blast_burns(state, settings)
    burning = {(e["x"], e["y"]) for e in state["entities"] if e["type"] == "x" and "expires" not in e}
    soonest = state["tick"] + 1
    danger = {}
    for tile, tick in fire_ticks(state).items():
        fire = Burn(soonest if tile in burning else max(tick, soonest), inf)
        danger[tile] = _merged([*blasts.get(tile, ()), fire])
    return danger


def fire_ticks(state: Json) -> dict[Tile, int]:
    """The tick at which the ring of fire takes each tile, earliest first. Do not edit the result: it is cached."""
    return _fire_ticks(*_fire_settings(state))


def _fire_settings(state: Json) -> tuple[int, int, int, int]:
    world, config = state["world"], state["config"]
    return world["width"], world["height"], config["game_duration_ticks"], config["fire_spawn_interval_ticks"]


@lru_cache(maxsize=8)
def _fire_ticks(width: int, height: int, start: int, interval: int) -> dict[Tile, int]:
    return {tile: start + place * interval for place, tile in enumerate(fire_order(width, height))}


@lru_cache(maxsize=8)
def _tiles_by_fire_tick(*settings: int) -> dict[int, Tile]:
    return {tick: tile for tile, tick in _fire_ticks(*settings).items()}


@lru_cache(maxsize=1024)
def _rays_from(centre: Tile, width: int, height: int) -> list[list[Tile]]:
    cell = centre[0] + centre[1] * width
    return [[(each % width, each // width) for each in ray] for ray in rays(width, height)[cell]]


def blast_burns(state: Json, settings: Json) -> dict[Tile, list[Burn]]:
    """The burns from blasts and bombs, which may overlap. The fire's own burns are left out, but not its effects."""
    return _Forecast(state, settings["blast_duration_ticks"]).run()


def _merged(burns: list[Burn]) -> list[Burn]:
    merged: list[Burn] = []
    for burn in sorted(burns):
        if merged and burn.first <= merged[-1].last + 1:
            merged[-1] = Burn(merged[-1].first, max(merged[-1].last, burn.last))
        else:
            merged.append(burn)
    return merged


class _Forecast:
    """Plays the fire and expiry phases until the last bomb has gone, without changing the state."""

    def __init__(self, state: Json, blast_ticks: int) -> None:
        self.state = state
        self.blast_ticks = blast_ticks
        self.tick: int = state["tick"]
        self.size = state["world"]["width"], state["world"]["height"]
        self.entities: dict[Tile, Json] = dict(
            zip(map(_tile_of, state["entities"]), state["entities"], strict=True)
        )
        self.burns: dict[Tile, list[Burn]] = defaultdict(list)
        self.due: dict[int, list[tuple[Tile, Json]]] = defaultdict(list)
        self.last_fuse = self.tick
        for entity in [entity for entity in state["entities"] if "expires" in entity]:
            tile, expires = _tile_of(entity), max(entity["expires"], self.tick + 1)
            self.due[expires].append((tile, entity))
            if entity["type"] == "b":
                self.last_fuse = max(self.last_fuse, expires)
            elif entity["type"] == "x" and expires > self.tick + 1:
                self.burns[tile].append(_burn(self.tick + 1, expires - 1))

    def run(self) -> dict[Tile, list[Burn]]:
        ticks = range(self.tick + 1, self.last_fuse + 1)
        catching = _tiles_by_fire_tick(*_fire_settings(self.state))
        for self.tick in ticks:
            if self.tick in catching:
                self._clear(catching[self.tick])
                self.entities[catching[self.tick]] = _FIRE
            if self.tick in self.due:
                self._expire()
            if self.tick == ticks.start:
                self._collect_pickups()
        return dict(self.burns)

    def _clear(self, tile: Tile) -> None:
        entity = self.entities.pop(tile, None)
        if entity and entity["type"] == "b":
            self._explode(tile, entity)

    def _expire(self) -> None:
        # As in `World._expire`, the list is fixed beforehand: a bomb may explode twice, and a new blast may vanish.
        listed = [due for due in self.due[self.tick] if self.entities.get(due[0]) is due[1]]
        for tile, entity in listed:
            self.entities.pop(tile, None)
            if tile in self.burns:
                self.burns[tile] = [
                    burn if burn.last <= self.tick else _burn(burn.first, self.tick)
                    for burn in self.burns[tile]
                ]
            if entity["type"] == "b":
                self._explode(tile, entity)

    def _collect_pickups(self) -> None:
        for unit in self.state["unit_state"].values():
            x, y = unit["coordinates"]
            if (x, y) in self.entities and self.entities[x, y]["type"] in _PICKUPS:
                del self.entities[x, y]

    def _explode(self, tile: Tile, bomb: Json) -> None:
        # Unfinished explosions wait on a stack, because a chain can be longer than Python's recursion limit.
        unfinished = [self._rays(tile, bomb)]
        while unfinished:
            if set_off := next(unfinished[-1], None):
                unfinished.append(self._rays(*set_off))
            else:
                unfinished.pop()

    def _rays(self, centre: Tile, bomb: Json) -> Iterator[tuple[Tile, Json]]:
        """Strike a bomb's tiles, pausing at each bomb that it sets off."""
        self._strike(centre)
        reach = bomb["blast_diameter"] // 2
        for ray in _rays_from(centre, *self.size):
            for tile in ray[:reach]:
                if obstacle := self._strike(tile):
                    if obstacle["type"] == "b":
                        yield tile, obstacle
                    break

    def _strike(self, tile: Tile) -> Json:
        """Apply a blast to one tile, and return the entity that stops the ray, if there is one."""
        entity = self.entities.get(tile)
        if entity is None or entity["type"] == "x":
            if entity is None or "expires" in entity:
                expires = self.tick + self.blast_ticks
                self.entities[tile] = blast = {"type": "x", "expires": expires}
                self.due[expires].append((tile, blast))
                self.burns[tile].append(_burn(self.tick, expires - 1))
            return None
        if entity["type"] in ("w", "o") and entity["hp"] > 1:
            self.entities[tile] = {**entity, "hp": entity["hp"] - 1}
        elif entity["type"] != "m":
            del self.entities[tile]
            if entity["type"] not in ("w", "o"):
                self.burns[tile].append(_burn(self.tick, self.tick))
        return entity
