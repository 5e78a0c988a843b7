"""Bomberman, by the rules of Coder One's Bomberland season 4, and helpers for its bots.

The names in `__all__` are public, and so are the modules that docs/games/bomberman.md lists.
"""

from arena.games.bomberman.danger import Burn, danger_map
from arena.games.bomberman.parsing import parse_shared
from arena.games.bomberman.rules import Bomberman
from arena.games.bomberman.tiles import empty_tiles, in_bounds, is_occupied, move_to, surrounding_tiles

__all__ = [
    "Bomberman",
    "Burn",
    "danger_map",
    "empty_tiles",
    "in_bounds",
    "is_occupied",
    "move_to",
    "parse_shared",
    "surrounding_tiles",
]
