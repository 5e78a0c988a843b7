"""Each game as a PettingZoo environment, built from the spaces that the game declares."""

from importlib.util import find_spec
from os import PathLike

if _missing := [name for name in ("gymnasium", "pettingzoo") if find_spec(name) is None]:
    raise ModuleNotFoundError(
        f"arena.rl needs {' and '.join(_missing)}. Install Arena with its `rl` extra: "
        "in Arena's folder, run pip install '.[rl]'",
        name=_missing[0],
    )

from arena.games.interface import Json
from arena.rl.bot import PolicyBot
from arena.rl.environments import SimultaneousEnv, TurnEnv
from arena.rl.scenario import Scenario

__all__ = ["PolicyBot", "env", "parallel_env"]


def env(
    game: str,
    *,
    seats: int | None = None,
    map: str | PathLike[str] | None = None,
    render_mode: str | None = None,
    **options: Json,
) -> TurnEnv:
    """Make an AEC environment of any game. Further keywords are the game's options."""
    return TurnEnv(Scenario(game, seats, map, options), render_mode)


def parallel_env(
    game: str,
    *,
    seats: int | None = None,
    map: str | PathLike[str] | None = None,
    render_mode: str | None = None,
    **options: Json,
) -> SimultaneousEnv:
    """Make a parallel environment of a game whose seats all move at once."""
    return SimultaneousEnv(Scenario(game, seats, map, options), render_mode)
