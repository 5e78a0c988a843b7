"""One match between bots that are named on the command line."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from arena.config.maps import load_map
from arena.config.settings import LimitSettings, overlay
from arena.config.tournament import EventSettings
from arena.entrants.events import Event, find_bots
from arena.entrants.finding import HUMAN, Entrant, default_limits
from arena.errors import ArenaError, InputError
from arena.match.spec import MatchRecord, MatchSpec, Seat
from arena.registry import game_class
from arena.runner.backend import Backend
from arena.runner.jobs import JobError, JobResult
from arena.runner.runner import open_runner
from arena.runner.workers import Workers
from arena.views.progress import TerminalListener


class Table(NamedTuple):
    """A match that is ready to be played."""

    spec: MatchSpec
    workers: Workers
    people: list[int]
    """The seats of `human`."""


def is_person(bot: str) -> bool:
    return bot.lower() == HUMAN


@contextmanager
def prepare_match(
    game: str,
    bots: Sequence[str],
    *,
    seed: int,
    map_file: Path | None,
    options: Mapping[str, Any],
    limits: LimitSettings,
    sandbox: bool = False,
) -> Iterator[Table]:
    """The bots take the seats in order, and repeat if the map or the game has more seats."""
    game, listener = game.lower(), TerminalListener()
    fewest = game_class(game).seat_counts[0]
    # Without reuse each bot exits within the match, so that its log is complete.
    settings = EventSettings(game=game, maps=[], limits=limits, reuse=False, sandbox=sandbox)
    players: list[Entrant | None] = []  # None stands for a person.
    for bot in bots:
        players += [None] if is_person(bot) else find_bots(bot, settings, listener.warn)
    map = load_map(game, map_file, None if map_file else max(fewest, len(players)), options)
    if len(players) > map.seats:
        raise InputError(
            f"has {map.seats} seats, but {len(players)} bots were named. Name fewer.", file=map_file
        )
    # A person gets further seats only if there is no bot to take them.
    players += list(islice(cycle([*filter(None, players)] or players), map.seats - len(players)))
    event = Event(replace(settings, maps=[map]), [*filter(None, players)])
    with open_runner([event], Backend(1), listener) as runner:
        bot_seats = iter(runner.seats(event))
        person = Seat(HUMAN, HUMAN, {}, overlay(default_limits(game), limits), None)
        seats = [next(bot_seats) if player else person for player in players]
        people = [seat for seat, player in enumerate(players) if player is None]
        yield Table(event.match("the match", map, seed, seats), runner.workers, people)


def match_record(game: str, outcome: JobResult) -> MatchRecord:
    if isinstance(outcome, JobError):
        raise ArenaError(
            outcome.message if outcome.machine else f"the {game} engine failed:\n{outcome.message}"
        )
    assert isinstance(outcome, MatchRecord)
    return outcome
