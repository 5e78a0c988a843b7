"""Ants, the game of the Google AI Challenge 2011, and helpers for its bots.

The names in `__all__` are public. The modules that define them may change.
"""

from arena.games.ants.forecast import Forecast
from arena.games.ants.reservations import Reservations
from arena.games.ants.rules import MOVES, Ants
from arena.games.ants.search import SEARCHES, Route, distances, find_path, first_direction
from arena.games.ants.world import World

__all__ = [
    "MOVES",
    "SEARCHES",
    "Ants",
    "Forecast",
    "Reservations",
    "Route",
    "World",
    "distances",
    "find_path",
    "first_direction",
]
