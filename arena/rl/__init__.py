"""Each game as an environment of PettingZoo or Gymnasium, built from the spaces that the game declares."""

from arena.rl.requirements import StandIn, missing_packages

if _error := missing_packages("numpy", "msgspec"):
    raise _error

from collections.abc import Sequence
from os import PathLike
from pkgutil import resolve_name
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
    return cast(
        "TurnEnv",
        _make("environments:TurnEnv", _PETTINGZOO, Scenario(game, seats, map, options), render_mode),
    )


def parallel_env(
    game: str,
    *,
    seats: int | None = None,
    map: str | PathLike[str] | None = None,
    render_mode: str | None = None,
    **options: Json,
) -> "SimultaneousEnv":
    """Make a parallel environment of a game whose seats all move at once."""
    return cast(
        "SimultaneousEnv",
        _make("environments:SimultaneousEnv", _PETTINGZOO, Scenario(game, seats, map, options), render_mode),
    )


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
            counts = game_class(game).seat_counts
            seats = min(max(1 + len(opponents), counts[0]), counts[-1])
    scenario = Scenario(game, seats, map, options)
    return cast("GymEnv", _make("single_agent:GymEnv", ["gymnasium"], scenario, opponents, seat, render_mode))


def _make(name: str, packages: Sequence[str], scenario: Scenario, *arguments: object) -> object:
    """The class is imported only now, and only if its packages are there, since a `PolicyBot` needs neither."""
    if error := missing_packages(*packages):
        return StandIn(scenario, error)
    return resolve_name(f"arena.rl.{name}")(scenario, *arguments)
