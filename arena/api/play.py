"""One match between bots that are named on the command line."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from arena.config.maps import load_map
from arena.config.settings import LimitSettings, overlay
from arena.entrants.building import make_seat, stage
from arena.entrants.finding import HUMAN, Entrant, check_options, default_limits, find_entrants, parse_bot
from arena.errors import ArenaError, InputError
from arena.match.spec import MatchRecord, MatchSpec, Seat
from arena.registry import game_class
from arena.runner.jobs import JobError, JobResult
from arena.runner.workers import Workers
from arena.views.progress import say, warn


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
    game, here = game.lower(), Path.cwd()
    fewest = game_class(game).seat_counts[0]
    entrants: list[Entrant | None] = []  # None for a person
    for bot in bots:
        if is_person(bot):
            entrants.append(None)
        else:
            entrants += find_entrants(parse_bot(bot, game, here, warn), game, here, warn, sandbox=sandbox)
    board = load_map(game, map_file, None if map_file else max(fewest, len(entrants)), options)
    if len(entrants) > board.seats:
        raise InputError(
            f"has {board.seats} seats, but {len(entrants)} bots were named. Name fewer.", file=map_file
        )
    entrants = [entrant and check_options(entrant, game, board.options) for entrant in entrants]
    # A person gets further seats only if there is no bot to take them.
    entrants += list(islice(cycle([*filter(None, entrants)] or entrants), board.seats - len(entrants)))
    recipes = dict.fromkeys(entrant.recipe for entrant in entrants if entrant and entrant.recipe)
    with (
        tempfile.TemporaryDirectory(prefix="arena-") as scratch,
        Workers(1) as workers,
        stage(recipes, Path(scratch, "bots"), workers, say) as staged,
    ):
        clock = overlay(default_limits(game), limits)
        # Without reuse each bot exits within the match, so that its log is complete.
        seats = [
            make_seat(entrant, staged, limits, reuse=False)
            if entrant
            else Seat(HUMAN, HUMAN, {}, clock, None)
            for entrant in entrants
        ]
        people = [seat for seat, entrant in enumerate(entrants) if entrant is None]
        yield Table(MatchSpec("the match", game, board.options, board.map_text, seed, seats), workers, people)


def match_record(game: str, outcome: JobResult) -> MatchRecord:
    if isinstance(outcome, JobError):
        raise ArenaError(
            outcome.message if outcome.machine else f"the {game} engine failed:\n{outcome.message}"
        )
    assert isinstance(outcome, MatchRecord)
    return outcome
