"""Helpers with which bots inspect the tiles of an observation. A tile is (x, y), with (0, 0) at the bottom left."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

from arena.games.interface import Json

Tile: TypeAlias = tuple[int, int]

_MOVE_BY_STEP = {(0, 1): "up", (0, -1): "down", (-1, 0): "left", (1, 0): "right"}


def in_bounds(state: Json, tile: Sequence[int]) -> bool:
    x, y = tile
    return bool(0 <= x < state["world"]["width"] and 0 <= y < state["world"]["height"])


def surrounding_tiles(state: Json, tile: Sequence[int]) -> list[Tile]:
    """The neighbours that are on the board, in the order up, down, left, right."""
    x, y = tile
    return [(x + dx, y + dy) for dx, dy in _MOVE_BY_STEP if in_bounds(state, (x + dx, y + dy))]


def is_occupied(state: Json, tile: Sequence[int]) -> bool:
    """Whether the tile holds any entity, even one that can be entered, or any unit, even a dead one."""
    return tuple(tile) in _occupied_tiles(state)


def empty_tiles(state: Json, tiles: Iterable[Sequence[int]] | None = None) -> list[Tile]:
    """The tiles that are in bounds and not occupied, out of `tiles` or by default the whole board."""
    if tiles is None:
        tiles = ((x, y) for y in range(state["world"]["height"]) for x in range(state["world"]["width"]))
    occupied = _occupied_tiles(state)
    return [(x, y) for x, y in tiles if (x, y) not in occupied and in_bounds(state, (x, y))]


def move_to(tile: Sequence[int], neighbour: Sequence[int]) -> str | None:
    """The move from `tile` to `neighbour`, or None if they are not one step apart."""
    return _MOVE_BY_STEP.get((neighbour[0] - tile[0], neighbour[1] - tile[1]))


def _occupied_tiles(state: Json) -> set[Tile]:
    tiles = {(entity["x"], entity["y"]) for entity in state["entities"]}
    return tiles.union(tuple(unit["coordinates"]) for unit in state["unit_state"].values())
