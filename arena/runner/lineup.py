"""The bots of matches that are refereed in the caller's own process, as by `arena.play`."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

from arena import sdk
from arena.config.settings import overlay
from arena.config.tournament import EventSettings
from arena.entrants.events import Event, find_bots
from arena.entrants.finding import Entrant, default_limits
from arena.errors import InputError
from arena.games.interface import Json
from arena.match.local_player import LocalPlayer, as_json, bot_from_function
from arena.match.player import Player
from arena.match.remote_player import RemotePlayer, SeatCall, SeatReply
from arena.match.spec import MatchSpec, Seat
from arena.registry import builtin_bots
from arena.runner.backend import Backend
from arena.runner.jobs import JobError
from arena.runner.listener import Listener
from arena.runner.runner import open_runner

BotLike: TypeAlias = (
    str
    | os.PathLike[str]
    | type[sdk.Bot]
    | tuple[type[sdk.Bot], Mapping[str, Any]]
    | Callable[[Json, int], Json]
)
"""Text as on the command line, an SDK class with or without params, or a function of observation and seat."""

IN_PROCESS = "in-process"
"""This stands for the version of a bot whose code Arena has not hashed."""
_OWN_BOTS = "arena.bots."


class LocalBot(NamedTuple):
    name: str
    bot_class: type[sdk.Bot]
    params: dict[str, Any]


def find_lineup(
    bots: Sequence[BotLike], settings: EventSettings, warn: Callable[[str], None]
) -> list[LocalBot | Entrant]:
    """Classes, functions and built-in bots play in this process. A pattern gives all the bots that it finds."""
    found: list[LocalBot | Entrant] = []
    for bot in bots:
        if isinstance(bot, str | os.PathLike):
            found += (_if_builtin(each, settings.game) for each in find_bots(os.fspath(bot), settings, warn))
        else:
            found.append(_local_bot(bot))
    return found


def _local_bot(bot: Any) -> LocalBot:
    bot_class, params = bot if isinstance(bot, tuple) and len(bot) == 2 else (bot, {})
    if isinstance(bot_class, type) and issubclass(bot_class, sdk.Bot) and isinstance(params, Mapping):
        return LocalBot(bot_class.__name__, bot_class, as_json(params, f"the params of {bot_class.__name__}"))
    if isinstance(bot, sdk.Bot):
        raise InputError(
            f"each match needs a new bot, so pass the class {type(bot).__name__}, not an instance."
        )
    if isinstance(bot, type) or not callable(bot):
        raise InputError(
            f"{bot!r:.60} is not a bot. Pass a name or path, a subclass of sdk.Bot, a pair of such a class and "
            "its params, or a function of observation and seat."
        )
    return LocalBot(getattr(bot, "__name__", type(bot).__name__), bot_from_function(bot), {})


def _if_builtin(entrant: Entrant, game: str) -> LocalBot | Entrant:
    """A built-in bot is a script. It can play in this process if it defines exactly one SDK class."""
    if not entrant.entry.builtin:
        return entrant
    module = import_module(builtin_bots(game)[entrant.entry.builtin.lower()])
    classes = [
        each
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, sdk.Bot) and each.__module__ == module.__name__
    ]
    return LocalBot(entrant.name, classes[0], entrant.params) if len(classes) == 1 else entrant


class Lineup:
    """It builds the bots that are processes, and holds a worker for them until `close`."""

    def __init__(
        self, bots: Sequence[LocalBot | Entrant], settings: EventSettings, listener: Listener
    ) -> None:
        self._bots, self._game = bots, settings.game
        event = Event(settings, [bot for bot in bots if isinstance(bot, Entrant)])
        limits = overlay(default_limits(settings.game), settings.limits)
        with ExitStack() as stack:
            if event.entrants:
                self._runner = stack.enter_context(open_runner([event], Backend(1), listener))
            process_seats = iter(self._runner.seats(event) if event.entrants else ())
            self.close = stack.pop_all().close
        self.seats = [
            next(process_seats)
            if isinstance(bot, Entrant)
            else Seat(bot.name, IN_PROCESS, bot.params, limits, None)
            for bot in bots
        ]
        """What a `MatchSpec` needs to know of each bot."""

    def player(self, bot: int, spec: MatchSpec, seat: int) -> Player:
        """The player for one match, in which the bot with this index has `seat`."""
        found = self._bots[bot]
        if isinstance(found, Entrant):
            return RemotePlayer(spec, seat, self._call)
        return LocalPlayer(
            spec, seat, found.bot_class, read_only=found.bot_class.__module__.startswith(_OWN_BOTS)
        )

    def _call(self, call: SeatCall) -> SeatReply:
        worker = self._runner.workers.hand_over(call)
        while not (arrived := worker.receive(None)):
            pass
        (result,) = arrived
        if isinstance(result, JobError):
            raise result.as_exception(self._game)
        assert isinstance(result, SeatReply)
        return result
