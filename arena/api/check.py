"""Takes one bot through the steps of `arena check`: it builds it, and a worker does the rest."""

import math
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from arena.config.maps import MapSetup, load_map
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings
from arena.diagnose.probe import CheckSpec
from arena.diagnose.shadow import Trial
from arena.entrants.bot_text import split_bot
from arena.entrants.events import Event, find_bot, sparring_partners
from arena.entrants.finding import Entrant, default_limits, parse_bot
from arena.errors import InputError
from arena.match.spec import MatchSpec, Seat
from arena.registry import adapter
from arena.runner.backend import Backend
from arena.runner.jobs import JobUpdate
from arena.runner.listener import Listener
from arena.runner.runner import open_runner
from arena.views.progress import TerminalListener, is_watched
from arena.views.text.checklist import BUILD, STEPS, Step, count, quote

_MOST_TURNS, _MOST_SOLO_TURNS = 2000, 500
"""Unless the user sets `max_turns`. Without an opponent, a good bot could play for ever."""


def check_bot(
    game: str,
    bot: str,
    *,
    seed: int,
    map_file: Path | None,
    seats: int | None,
    options: Mapping[str, Any],
    limits: LimitSettings,
    sandbox: bool = False,
) -> Iterator[Step]:
    """Yield all the steps in order, each as soon as it is decided."""
    listener = _CheckListener()
    settings = EventSettings(
        game=game, maps=[load_map(game, map_file, seats, options)], seed=seed, limits=limits, sandbox=sandbox
    )
    entrant = _find(bot, settings, listener)
    if entrant.recipe and entrant.recipe.protocol:
        options = {**adapter(entrant.recipe.protocol).options, **options}
    board = load_map(game, map_file, seats, options)
    most = _MOST_TURNS if board.seats > 1 else _MOST_SOLO_TURNS
    if (board.options["max_turns"] or math.inf) > most and "max_turns" not in map(str.lower, options):
        board = load_map(game, map_file, seats, {**options, "max_turns": most})
    to_come = list(STEPS)
    for step in _steps(Event(replace(settings, maps=[board]), [entrant]), listener):
        if step.name in to_come:  # A worker that died is replaced, and begins again.
            to_come.remove(step.name)
            yield step
    yield from (Step(name, "not tried") for name in to_come)


class _CheckListener(TerminalListener):
    def building(self, bot: str, command: Sequence[str]) -> None:
        """Someone at a terminal should know why nothing happens. A log has the build's own step."""
        if is_watched():
            super().building(bot, command)


def _find(text: str, settings: EventSettings, listener: Listener) -> Entrant:
    """A bot that is there but cannot be understood is a finding, so it comes back as absent."""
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
        yield Step(BUILD, "FAILED", "it cannot be made ready to run", [entrant.absence])
        return
    sparring = sparring_partners(settings, listener.warn, 1)
    with open_runner([event, sparring], Backend(1), listener) as runner:
        if absence := runner.absence(entrant):
            cause, _, output = absence.partition("\n")
            fix = "Fix: make that command succeed in the bot's folder, or correct `build` in bot.yaml."
            yield Step(BUILD, "FAILED", cause, [quote(output, len(output)), fix] if output else [])
            return
        built = f"`{shlex.join(recipe.build)}`" if recipe.build else "nothing to build"
        yield Step(BUILD, "ok", f"{built}, {count(len(recipe.files), 'file')}")
        opponents = runner.seats(sparring) or [
            Seat("random moves", "", {}, default_limits(settings.game), None)
        ]
        trials = _trials(settings.game, settings.maps[0], settings.seed, runner.seats(event)[0], opponents[0])
        for result in runner.run(
            settings.game, [CheckSpec("the check", trials, adapted=bool(recipe.protocol))]
        ):
            if isinstance(result, JobUpdate):
                yield msgspec.json.decode(result.event, type=Step)


def _trials(game: str, board: MapSetup, seed: int, bot: Seat, opponent: Seat) -> list[Trial]:
    """The first, second and last seat, each with its own seed. A solo game is played twice."""
    trials = []
    for number, seat in enumerate(sorted({0, 1, board.seats - 1}) if board.seats > 1 else [0, 0]):
        seats = [bot if index == seat else opponent for index in range(board.seats)]
        match = MatchSpec(f"match {number}", game, board.options, board.map_text, seed + number, seats)
        trials.append(Trial(match, seat))
    return trials
