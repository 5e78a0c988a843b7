"""One match outside a tournament: `arena.play` referees it in this process, and `arena play` in a worker."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import cycle, islice
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from arena.analysis.played import PlayedMatch
from arena.api.match import Match
from arena.config.flags import MatchFlags
from arena.config.games import open_game
from arena.config.referee import outside_game
from arena.config.settings import overlay
from arena.config.tournament import EventSettings
from arena.entrants.events import Event, find_bots
from arena.entrants.finding import HUMAN, Entrant, default_limits
from arena.errors import InputError
from arena.games.interface import GameError
from arena.match.live import LiveSpec, LiveUpdate, UserInput
from arena.match.local_player import as_json
from arena.match.position import Position
from arena.match.referee import Referee
from arena.match.spec import MatchRecord, MatchSpec, Seat
from arena.registry import engine_for, map_source
from arena.runner.backend import Backend
from arena.runner.jobs import JobError, JobResult, JobUpdate, decode_live_update
from arena.runner.lineup import BotLike, Lineup, find_lineup
from arena.runner.listener import Listener
from arena.runner.runner import Runner, open_runner
from arena.runner.workers import Worker
from arena.views.progress import TerminalListener


class PreparedMatch(NamedTuple):
    """The bots of this match are built, and it can be played once."""

    spec: MatchSpec
    people: list[int]
    """`human` holds these seats."""
    runner: Runner
    listener: Listener

    def play(self) -> PlayedMatch:
        (record,) = self.runner.run(self.spec.game, [self.spec])
        assert isinstance(record, MatchRecord)
        self.listener.warn_about(self.spec.game, record.warnings)
        return PlayedMatch.from_record(record)

    def start_live(self, *, clock: bool) -> "RunningMatch":
        spec = LiveSpec(self.spec.id, self.spec, self.people, clock)
        return RunningMatch(spec, self.runner.workers.hand_over(spec))


class RunningMatch:
    """This is the `LiveMatch` that the screen shows. It cannot be tried again, since a person may have played."""

    def __init__(self, spec: LiveSpec, worker: Worker) -> None:
        self.spec, self.source, self._worker = spec, worker.process, worker

    def receive(self, seconds: float | None) -> list[LiveUpdate | MatchRecord]:
        return [self._unpack(result) for result in self._worker.receive(seconds)]

    def send(self, user_input: UserInput) -> None:
        self._worker.send(user_input)

    def _unpack(self, result: JobResult) -> LiveUpdate | MatchRecord:
        if isinstance(result, JobError):
            raise result.as_exception(self.spec.match.game)
        if isinstance(result, JobUpdate):
            return decode_live_update(result.json)
        assert isinstance(result, MatchRecord)
        return result


def is_person(bot: str) -> bool:
    return bot.lower() == HUMAN


def play(
    game: str | PathLike[str],
    bots: Sequence[BotLike],
    *,
    seed: int | None = None,
    map: str | PathLike[str] | None = None,
    options: Mapping[str, Any] | None = None,
    start: Position | str | PathLike[str] | None = None,
) -> Match:
    """Play one match. The bots take the seats in order, and `start` is a position to play on from, or its file.

    A bot is text as on the command line, a subclass of `sdk.Bot`, or a function of observation and seat. Classes,
    functions and built-in bots play in this process, with no clock, and their exceptions reach the caller.
    """
    game = open_game(game)
    if not isinstance(start, Position | str | PathLike | None):
        raise InputError(
            f"`start` must be a position or its file, such as match.position(40), not {start!r:.60}."
        )
    if not isinstance(bots, list | tuple) or not bots:
        raise InputError(f"`bots` must be a list such as [MyBot, 'baseline'], not {bots!r:.60}.")
    if not isinstance(seed, Integral | int | None):
        raise InputError(f"the seed must be a whole number, not {seed!r:.60}.")
    flags = MatchFlags(
        game=game,
        seed=None if seed is None else int(seed),
        map_file=map_source(map),
        options=as_json(options or {}, "the options"),
        start=start if start is None or isinstance(start, Position) else Path(start),
    )
    if outside_game(game):
        texts = [os.fspath(bot) for bot in bots if isinstance(bot, str | PathLike)]
        if len(texts) < len(bots):
            raise InputError("an outside referee starts the bots itself. Give each as a path.")
        with prepare_match(texts, flags) as prepared:
            return Match(prepared.play())
    listener = TerminalListener()
    found = find_lineup(bots, EventSettings(game=flags.game, maps=[]), listener.warn)
    settings = _settings_for(len(found), flags, try_out=False)
    (setup,) = settings.maps
    with closing(Lineup(found, settings, listener)) as lineup:
        order = [seat % len(found) for seat in range(setup.seats)]
        spec = Event(settings, []).match(
            "the match", setup, settings.seed, [lineup.seats[bot] for bot in order]
        )
        try:
            referee = Referee(spec, [lineup.player(bot, spec, seat) for seat, bot in enumerate(order)])
        except GameError as error:
            raise InputError(f"{flags.game}: {error}") from None
        record = referee.play()
    for seat in record.seats:
        listener.warn_about(seat.bot, seat.warnings or {})
    return Match(PlayedMatch.from_record(record))


def _settings_for(players: int, flags: MatchFlags, *, try_out: bool = True) -> EventSettings:
    """A map or a position decides the number of seats, and otherwise the players do."""
    fixed = flags.start or flags.map_file
    seats = None if fixed else max(engine_for(flags.game).seat_counts[0], players)
    settings = replace(flags, seats=seats).settings(try_out=try_out)
    (setup,) = settings.maps
    if players > setup.seats:
        message = f"has {setup.seats} seats, but {players} bots were named. Name fewer."
        raise InputError(message if setup.path else f"this game {message}", file=setup.path)
    # Without reuse each bot exits within the match, so that its log is complete.
    return replace(settings, reuse=False)


@contextmanager
def prepare_match(bots: Sequence[str], flags: MatchFlags) -> Iterator[PreparedMatch]:
    """The bots take the seats in order, and repeat if the map or the game has more seats."""
    game, listener = flags.game, TerminalListener()
    surroundings = EventSettings(
        game=game, maps=[], sandbox=flags.sandbox, protocol=flags.protocol, framework=flags.framework
    )
    players: list[Entrant | None] = []  # None stands for a person.
    for bot in bots:
        players += [None] if is_person(bot) else find_bots(bot, surroundings, listener.warn)
    settings = _settings_for(len(players), flags)
    (setup,) = settings.maps
    # A person gets further seats only if there is no bot to take them.
    players += list(islice(cycle([*filter(None, players)] or players), setup.seats - len(players)))
    event = Event(settings, [*filter(None, players)])
    with open_runner([event], Backend(1), listener) as runner:
        bot_seats = iter(runner.seats(event))
        person = Seat(HUMAN, HUMAN, {}, overlay(default_limits(game), settings.limits), None)
        seats = [next(bot_seats) if player else person for player in players]
        people = [seat for seat, player in enumerate(players) if player is None]
        spec = event.match("the match", setup, settings.seed, seats, runner.bots.referee(event))
        yield PreparedMatch(spec, people, runner, listener)
