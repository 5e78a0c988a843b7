"""Tron, the game of the Google AI Challenge 2010, and helpers for its bots.

The names in `__all__` are public. The modules that define them may change, except `arena.games.bitboards`.
"""

from arena.games.bitboards import Grid, each_bit
from arena.games.tron.position import Position
from arena.games.tron.rules import MOVES, Tron
from arena.games.tron.territory import best_chain, count_forks, voronoi

__all__ = ["MOVES", "Grid", "Position", "Tron", "best_chain", "count_forks", "each_bit", "voronoi"]
