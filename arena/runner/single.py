"""One match between bots that are named on the command line."""

import tempfile
from collections.abc import Mapping, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from arena.config.boards import make_board
from arena.config.entrants import find_entrants, parse_bot
from arena.config.settings import LimitSettings
from arena.config.tournament import game_limits
from arena.errors import ArenaError, InputError
from arena.match.spec import MatchRecord, MatchSpec
from arena.registry import game_class
from arena.runner.jobs import Trouble
from arena.runner.messages import say, warn
from arena.runner.staging import make_seat, stage
from arena.runner.workers import Workers


def play_one(
    game: str,
    bots: Sequence[str],
    *,
    seed: int,
    map_file: Path | None,
    options: Mapping[str, Any],
    limits: LimitSettings,
) -> MatchRecord:
    """The bots take the seats in order, and repeat if the map or the game has more seats."""
    game, here = game.lower(), Path.cwd()
    fewest = game_class(game).seat_counts[0]
    entrants = [
        found for bot in bots for found in find_entrants(parse_bot(bot, game, here, warn), game, here, warn)
    ]
    board = make_board(game, map_file, None if map_file else max(fewest, len(entrants)), options)
    if len(entrants) > board.seats:
        raise InputError(
            f"has {board.seats} seats, but {len(entrants)} bots were named. Name fewer.", file=map_file
        )
    recipes = dict.fromkeys(entrant.recipe for entrant in entrants if entrant.recipe)
    with (
        tempfile.TemporaryDirectory(prefix="arena-") as scratch,
        Workers(1) as workers,
        stage(recipes, Path(scratch, "bots"), workers, say) as staged,
    ):
        # Without reuse each bot exits within the match, so that its log is complete.
        seats = [make_seat(entrant, staged, game_limits(game, limits), reuse=False) for entrant in entrants]
        seats = list(islice(cycle(seats), board.seats))
        (outcome,) = workers.perform(
            [MatchSpec("the match", game, board.options, board.map_text, seed, seats)]
        )
    if isinstance(outcome, Trouble):
        raise ArenaError(f"the {game} engine failed:\n{outcome.message}")
    assert isinstance(outcome, MatchRecord)
    return outcome
