"""`arena check FILE` builds all entrants of a tournament, and lets each play its first turns."""

from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from arena.analysis.vetting import VettedEvent, Vetting
from arena.api.check import random_moves
from arena.config.tournament import Source
from arena.diagnose.examination import CheckSpec
from arena.diagnose.steps import BUILD, Step, Unusable
from arena.entrants.events import Event, read_tournament
from arena.errors import InputError
from arena.match.replay import no_moves
from arena.runner.backend import Backend
from arena.runner.jobs import JobUpdate, decode_step
from arena.runner.listener import Listener
from arena.runner.runner import Runner, open_runner
from arena.views.progress import TerminalListener


def check_tournament(source: Source, workers: int | None) -> Vetting:
    listener, warnings = TerminalListener(), list[str]()
    try:
        _, events = read_tournament(source, warnings.append)
    except InputError:
        for warning in warnings:  # They may be the cause.
            listener.warn(warning)
        raise
    with (
        open_runner(events, Backend(workers), listener) as runner,
        listener.working(sum(len(event.entrants) for event in events), 0, "bot"),
    ):
        vetted = [VettedEvent(event, dict(_failures(event, runner, listener))) for event in events]
    return Vetting(vetted, warnings)


def _failures(event: Event, runner: Runner, listener: Listener) -> Iterator[tuple[str, Step]]:
    settings, map = event.settings, event.settings.maps[0]
    # A failed build would stop a run, unless a pattern found the bot. Here it is only one more line.
    entrants = [structs.replace(entrant, found_at=entrant.name) for entrant in event.entrants]
    if runner.bots.referee(event):
        listener.warn(no_moves(settings.game, "So its bots are only found and built here, and not started."))
    jobs = []
    for seat in runner.seats(replace(event, entrants=entrants)):
        if seat.absence:
            yield seat.bot, Step(BUILD, "FAILED", Unusable(seat.absence))
            listener.advance()
        elif not event.referee:
            seats = [seat] + [random_moves(settings.game)] * (map.seats - 1)
            jobs.append(CheckSpec(seat.bot, event.match("", map, settings.seed, seats), brief=True))
    for result in runner.run(settings.game, jobs):
        if not isinstance(result, JobUpdate):
            listener.advance()
        elif (step := decode_step(result.json)).mark == "FAILED":
            yield result.id, step
