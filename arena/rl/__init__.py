"""Each game as an environment of PettingZoo or Gymnasium, built from the spaces that the game declares."""

from arena.rl.requirements import StandIn, missing_packages

if _error := missing_packages("numpy", "msgspec"):
    raise _error

from os import PathLike
from typing import TYPE_CHECKING, cast

from arena.games.interface import Json
from arena.rl.bot import PolicyBot
from arena.rl.scenario import Scenario

if TYPE_CHECKING:
    from arena.rl.environments import SimultaneousEnv, TurnEnv

__all__ = ["PolicyBot", "env", "parallel_env"]

_PETTINGZOO = ("gymnasium", "pettingzoo")


def env(
    game: str,
    *,
    seats: int | None = None,
    map: str | PathLike[str] | None = None,
    render_mode: str | None = None,
    **options: Json,
) -> "TurnEnv":
    """Make an AEC environment of any game. Further keywords are the game's options."""
    scenario = Scenario(game, seats, map, options)
    if error := missing_packages(*_PETTINGZOO):
        return cast("TurnEnv", StandIn(scenario, error))
    from arena.rl.environments import TurnEnv

    return TurnEnv(scenario, render_mode)


def parallel_env(
    game: str,
    *,
    seats: int | None = None,
    map: str | PathLike[str] | None = None,
    render_mode: str | None = None,
    **options: Json,
) -> "SimultaneousEnv":
    """Make a parallel environment of a game whose seats all move at once."""
    scenario = Scenario(game, seats, map, options)
    if error := missing_packages(*_PETTINGZOO):
        return cast("SimultaneousEnv", StandIn(scenario, error))
    from arena.rl.environments import SimultaneousEnv

    return SimultaneousEnv(scenario, render_mode)
