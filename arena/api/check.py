"""`arena check` builds one bot here, and a worker takes it through the other steps."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from arena.config.flags import MatchFlags
from arena.config.referee import refuse_outside
from arena.config.tournament import EventSettings
from arena.diagnose.examination import CheckSpec
from arena.diagnose.steps import BUILD, STEPS, BuildFailed, Built, Step, Unusable
from arena.entrants.bot_text import split_bot
from arena.entrants.events import Event, find_bot, sparring_partners
from arena.entrants.finding import Entrant, default_limits, parse_bot
from arena.errors import InputError
from arena.match.spec import Seat
from arena.registry import adapter
from arena.runner.backend import Backend
from arena.runner.jobs import JobUpdate, decode_step
from arena.runner.listener import Listener
from arena.runner.runner import open_runner
from arena.views.progress import TerminalListener, is_watched

_MOST_TURNS, _MOST_SOLO_TURNS = 2000, 500
"""These limits hold unless the user sets `max_turns`. Without an opponent, a good bot could play for ever."""


def check_bot(bot: str, flags: MatchFlags) -> Iterator[Step]:
    """Yield all the steps in order, each as soon as it is decided."""
    refuse_outside(flags.game, "So Arena cannot put a bot through its steps. Try a match with `arena play`.")
    listener = _CheckListener()
    entrant, options = _find(bot, flags.settings(), listener), flags.options
    if entrant.recipe and entrant.recipe.protocol:
        options = adapter(entrant.recipe.protocol).options | options
    (setup,) = replace(flags, options=options).settings().maps
    most = _MOST_TURNS if setup.seats > 1 else _MOST_SOLO_TURNS
    if (setup.options["max_turns"] or math.inf) > most and "max_turns" not in map(str.lower, options):
        options = options | {"max_turns": most}
    to_come = list(STEPS)
    for step in _steps(Event(replace(flags, options=options).settings(), [entrant]), listener):
        if step.name in to_come:  # A worker that died is replaced, and begins again.
            to_come.remove(step.name)
            yield step
    yield from (Step(name, "not tried") for name in to_come)


def random_moves(game: str) -> Seat:
    """An opponent that needs no process."""
    return Seat("random moves", "", {}, default_limits(game), None)


class _CheckListener(TerminalListener):
    def building(self, bot: str, command: Sequence[str]) -> None:
        """Someone at a terminal should know why nothing happens yet. In a log, the build step says enough."""
        if is_watched():
            super().building(bot, command)


def _find(text: str, settings: EventSettings, listener: Listener) -> Entrant:
    """A bot that exists but cannot be understood fails the build step, so it is returned as absent."""
    entry = parse_bot(text, settings.game, settings.folder, listener.warn)
    try:
        return find_bot(entry, settings, listener.warn)
    except InputError as error:
        target, revision, _ = split_bot(text, settings.folder)
        if revision or not os.path.exists(os.path.expanduser(target)):
            raise
        return Entrant(text, None, {}, entry, absence=str(error))


def _steps(event: Event, listener: Listener) -> Iterator[Step]:
    settings, (entrant,) = event.settings, event.entrants
    if not (recipe := entrant.recipe):
        yield Step(BUILD, "FAILED", Unusable(entrant.absence))
        return
    sparring = sparring_partners(settings, listener.warn, 1)
    with open_runner([event, sparring], Backend(1), listener) as runner:
        if absence := runner.bots.absence(entrant):
            cause, _, output = absence.partition("\n")
            yield Step(BUILD, "FAILED", BuildFailed(cause, output))
            return
        yield Step(BUILD, "ok", Built(list(recipe.build or ()), len(recipe.files)))
        (setup,) = settings.maps
        opponents = runner.seats(sparring) or [random_moves(settings.game)]
        seats = runner.seats(event) + opponents * (setup.seats - 1)
        spec = CheckSpec(
            "the check", event.match("", setup, settings.seed, seats), adapted=bool(recipe.protocol)
        )
        for result in runner.run(settings.game, [spec]):
            if isinstance(result, JobUpdate):
                yield decode_step(result.json)
