"""Bomberman, by the rules of Coder One's Bomberland season 4, and helpers for its bots.

The names listed here are stable. The modules behind them are not.
"""

from arena.games.bomberman.rules import Bomberman

__all__ = ["Bomberman"]
