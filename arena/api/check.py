"""Takes one bot through the steps of `arena check`: it builds it, and a worker does the rest."""

import math
import os
import shlex
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from arena.config.maps import MapSetup, load_map
from arena.config.settings import BotEntry, LimitSettings
from arena.diagnose.probe import CheckSpec
from arena.diagnose.shadow import Trial
from arena.entrants.bot_text import split_bot
from arena.entrants.building import make_seat, stage
from arena.entrants.finding import Entrant, check_options, default_limits, find_entrants, parse_bot
from arena.errors import ArenaError, InputError
from arena.match.spec import MatchSpec, Seat
from arena.registry import adapter, builtin_bots
from arena.runner.jobs import JobError, JobUpdate
from arena.runner.workers import Workers
from arena.views.progress import is_watched, say, warn
from arena.views.text.checklist import BUILD, STEPS, Step, count, quote

_MOST_TURNS, _MOST_SOLO_TURNS = 2000, 500
"""Unless the user sets `max_turns`. Without an opponent, a good bot could play for ever."""

_OPPONENTS = ("baseline", "random")
"""In order of preference: random moves soon end most games."""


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
    load_map(game, map_file, seats, options)  # bad input comes before any finding
    entrant = _find(bot, game, sandbox)
    if entrant.recipe and entrant.recipe.protocol:
        options = {**adapter(entrant.recipe.protocol).options, **options}
    board = load_map(game, map_file, seats, options)
    most = _MOST_TURNS if board.seats > 1 else _MOST_SOLO_TURNS
    if (board.options["max_turns"] or math.inf) > most and "max_turns" not in map(str.lower, options):
        board = load_map(game, map_file, seats, {**options, "max_turns": most})
    to_come = list(STEPS)
    for step in _steps(game, check_options(entrant, game, board.options), board, seed, limits):
        if step.name in to_come:  # a worker that died is replaced, and begins again
            to_come.remove(step.name)
            yield step
    yield from (Step(name, "not tried") for name in to_come)


def _find(text: str, game: str, sandbox: bool) -> Entrant:
    """A bot that is there but cannot be understood is a finding, so it comes back as absent."""
    here = Path.cwd()
    entry = parse_bot(text, game, here, warn)
    try:
        entrant, *others = find_entrants(entry, game, here, warn, sandbox=sandbox)
    except InputError as error:
        target, revision, _ = split_bot(text, here)
        if revision or not os.path.exists(os.path.expanduser(target)):
            raise
        return Entrant(text, None, {}, entry, absence=str(error))
    if others:
        raise InputError(f"{text} matches {len(others) + 1} bots. Name one.")
    return entrant


def _steps(game: str, entrant: Entrant, board: MapSetup, seed: int, limits: LimitSettings) -> Iterator[Step]:
    if not (recipe := entrant.recipe):
        yield Step(BUILD, "FAILED", "it cannot be made ready to run", [entrant.absence])
        return
    names = [name for name in _OPPONENTS if board.seats > 1 and name in builtin_bots(game)]
    rival = find_entrants(BotEntry(builtin=names[0]), game, Path.cwd(), warn)[0] if names else None
    recipes = dict.fromkeys(filter(None, [recipe, rival.recipe if rival else None]))
    with (
        tempfile.TemporaryDirectory(prefix="arena-") as scratch,
        Workers(1) as workers,
        stage(recipes, Path(scratch, "bots"), workers, _say_if_watched) as staged,
    ):
        if absence := staged[recipe].absence:
            cause, _, output = absence.partition("\n")
            mend = "Mend: make that command succeed in the bot's folder, or correct `build` in bot.yaml."
            yield Step(BUILD, "FAILED", cause, [quote(output, len(output)), mend] if output else [])
            return
        built = f"`{shlex.join(recipe.build)}`" if recipe.build else "nothing to build"
        yield Step(BUILD, "ok", f"{built}, {count(len(recipe.files), 'file')}")
        # Tight limits are meant for the bot under test.
        opponent = (
            make_seat(rival, staged, None, reuse=True)
            if rival
            else Seat("random moves", "", {}, default_limits(game), None)
        )
        trials = _trials(game, board, seed, make_seat(entrant, staged, limits, reuse=True), opponent)
        for outcome in workers.run([CheckSpec("the check", trials, adapted=bool(recipe.protocol))]):
            if isinstance(outcome, JobError):
                raise ArenaError(f"the {game} engine failed:\n{outcome.message}")
            if isinstance(outcome, JobUpdate):
                yield msgspec.json.decode(outcome.event, type=Step)


def _say_if_watched(message: str) -> None:
    """Someone at a terminal should know why nothing happens. A log has the build's own step."""
    if is_watched():
        say(message)


def _trials(game: str, board: MapSetup, seed: int, bot: Seat, opponent: Seat) -> list[Trial]:
    """The first, second and last seat, each with its own seed. A solo game is played twice."""
    trials = []
    for number, seat in enumerate(sorted({0, 1, board.seats - 1}) if board.seats > 1 else [0, 0]):
        seats = [bot if index == seat else opponent for index in range(board.seats)]
        match = MatchSpec(f"match {number}", game, board.options, board.map_text, seed + number, seats)
        trials.append(Trial(match, seat))
    return trials
