"""`arena play` plays one match between the bots and people that are named on the command line."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from typing import NamedTuple

from arena.analysis.played import PlayedMatch
from arena.config.flags import MatchFlags
from arena.config.settings import overlay
from arena.config.tournament import EventSettings
from arena.entrants.events import Event, find_bots
from arena.entrants.finding import HUMAN, Entrant, default_limits
from arena.errors import InputError
from arena.match.live import LiveSpec, LiveUpdate, UserInput
from arena.match.spec import MatchRecord, MatchSpec, Seat
from arena.registry import game_class
from arena.runner.backend import Backend
from arena.runner.jobs import JobError, JobResult, JobUpdate, decode_live_update
from arena.runner.runner import Runner, open_runner
from arena.runner.workers import Worker
from arena.views.progress import TerminalListener


class PreparedMatch(NamedTuple):
    """The bots of this match are built, and it can be played once."""

    spec: MatchSpec
    people: list[int]
    """`human` holds these seats."""
    runner: Runner

    def play(self) -> PlayedMatch:
        (record,) = self.runner.run(self.spec.game, [self.spec])
        assert isinstance(record, MatchRecord)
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


@contextmanager
def prepare_match(bots: Sequence[str], flags: MatchFlags) -> Iterator[PreparedMatch]:
    """The bots take the seats in order, and repeat if the map or the game has more seats."""
    game, listener = flags.game, TerminalListener()
    fewest = game_class(game).seat_counts[0]
    surroundings = EventSettings(game=game, maps=[], sandbox=flags.sandbox)
    players: list[Entrant | None] = []  # None stands for a person.
    for bot in bots:
        players += [None] if is_person(bot) else find_bots(bot, surroundings, listener.warn)
    settings = replace(flags, seats=None if flags.map_file else max(fewest, len(players))).settings()
    (setup,) = settings.maps
    if len(players) > setup.seats:
        message = f"has {setup.seats} seats, but {len(players)} bots were named. Name fewer."
        raise InputError(message, file=flags.map_file)
    # A person gets further seats only if there is no bot to take them.
    players += list(islice(cycle([*filter(None, players)] or players), setup.seats - len(players)))
    # Without reuse each bot exits within the match, so that its log is complete.
    event = Event(replace(settings, reuse=False), [*filter(None, players)])
    with open_runner([event], Backend(1), listener) as runner:
        bot_seats = iter(runner.seats(event))
        person = Seat(HUMAN, HUMAN, {}, overlay(default_limits(game), settings.limits), None)
        seats = [next(bot_seats) if player else person for player in players]
        people = [seat for seat, player in enumerate(players) if player is None]
        yield PreparedMatch(event.match("the match", setup, flags.seed, seats), people, runner)
