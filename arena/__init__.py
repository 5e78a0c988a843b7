"""Arena: local tournaments for game-playing bots.

Every bot that uses the SDK imports this package, so its names load only when they are used.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from arena.analysis.tuning import Tuning
    from arena.analysis.verdict import Regression
    from arena.api.match import Match
    from arena.api.play import play
    from arena.api.regress import regress
    from arena.api.results import Results, load
    from arena.api.run import run
    from arena.api.tune import tune
    from arena.errors import ArenaError, InputError
    from arena.match.position import Position
    from arena.registry import game_class, make_game

__all__ = [
    "ArenaError",
    "InputError",
    "Match",
    "Position",
    "Regression",
    "Results",
    "Tuning",
    "game_class",
    "load",
    "make_game",
    "play",
    "regress",
    "run",
    "tune",
]

_HOMES = {
    "ArenaError": "arena.errors",
    "InputError": "arena.errors",
    "Match": "arena.api.match",
    "Position": "arena.match.position",
    "Regression": "arena.analysis.verdict",
    "Results": "arena.api.results",
    "Tuning": "arena.analysis.tuning",
    "game_class": "arena.registry",
    "load": "arena.api.results",
    "make_game": "arena.registry",
    "play": "arena.api.play",
    "regress": "arena.api.regress",
    "run": "arena.api.run",
    "tune": "arena.api.tune",
}


def __getattr__(name: str) -> Any:
    if name == "sdk":
        return import_module("arena.sdk")
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
