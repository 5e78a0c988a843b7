"""Each game as an environment of PettingZoo or Gymnasium, built from the spaces that the game declares."""

from arena.rl.requirements import StandIn, missing_packages

if _error := missing_packages("numpy", "msgspec"):
    raise _error

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, cast

from arena.errors import InputError
from arena.games.interface import Json
from arena.registry import game_class, map_source
from arena.rl.bot import PolicyBot
from arena.rl.scenario import Scenario

if TYPE_CHECKING:
    from arena.rl.environments import SimultaneousEnv, TurnEnv
    from arena.rl.single_agent import GymEnv
    from arena.runner.lineup import BotLike

__all__ = ["PolicyBot", "env", "gym_env", "parallel_env"]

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


def gym_env(
    game: str,
    *,
    opponents: "Sequence[BotLike] | None" = None,
    seat: int | None = None,
    seats: int | None = None,
    map: str | PathLike[str] | None = None,
    render_mode: str | None = None,
    **options: Json,
) -> "GymEnv":
    """Make a Gymnasium environment in which one learner plays bots, by default `baseline`.

    Without `seat`, each episode draws the learner's. The bots are looked for and started by the first `reset`.
    """
    if opponents is not None:
        if not isinstance(opponents, list | tuple):
            raise InputError(
                f"`opponents` must be a list of bots, such as ['baseline'], not {opponents!r:.60}."
            )
        if seats is None and map_source(map) is None:
            seats = min(1 + len(opponents), game_class(game).seat_counts[-1])
    scenario = Scenario(game, seats, map, options)
    if error := missing_packages("gymnasium"):
        return cast("GymEnv", StandIn(scenario, error))
    from arena.rl.single_agent import GymEnv

    return GymEnv(scenario, opponents, seat, render_mode)
