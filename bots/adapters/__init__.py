"""Adapters, which let bots of the original contests play unchanged. `arena.registry.Adapter` explains the keys."""

from typing import Any

TRON_2010: dict[str, Any] = {
    "game": "tron",
    "module": "arena.bots.adapters.tron_2010",
    # The contest gave 3 s and then 1 s a move, and its strong bots use all of that and a little more.
    "limits": {"turn_ms": 1100, "bank_ms": 3000},
}
ANTS_2011: dict[str, Any] = {"game": "ants", "module": "arena.bots.adapters.ants_2011"}
BERKELEY: dict[str, Any] = {
    "game": "pacman",
    "module": "arena.bots.adapters.berkeley",
    "limits": {"start_ms": 30_000},
    "loads": ["myTeam.py", "my_team.py"],
    "framework_file": "capture.py",
}
BOMBERLAND: dict[str, Any] = {
    "game": "bomberman",
    "module": "arena.bots.adapters.bomberland",
    # An agent with an idle unit always uses up the contest's whole tick of 100 ms, so a turn must be longer.
    "limits": {"turn_ms": 150},
    "extras": {"websockets": "bomberland"},
}
TBP: dict[str, Any] = {
    "game": "tetris",
    "module": "arena.bots.adapters.tbp",
    "options": {"preset": "guideline"},
}
