"""Capture Pacman, the contest of UC Berkeley's CS188 course, and helpers for its bots.

The names in `__all__` are public. The modules that define them may change.
"""

from arena.games.pacman.beliefs import Beliefs
from arena.games.pacman.features import best_moves, weigh
from arena.games.pacman.maze import Maze
from arena.games.pacman.rules import MOVES, Pacman

__all__ = ["MOVES", "Beliefs", "Maze", "Pacman", "best_moves", "weigh"]
