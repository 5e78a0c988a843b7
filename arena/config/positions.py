"""A saved position takes the place of a map: it brings its own map, seats, options and seed.

A bot that faults in a position's opening leaves in the first turn after it. A seat that a fault took out before the
position stays out, and is ranked as that fault would be, though its new bot is not blamed.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import structs

from arena.config.maps import MapSetup, coerce_options, setup_of
from arena.config.paths import expand
from arena.config.referee import refuse_outside
from arena.errors import ArenaError, InputError
from arena.hashing import hash_text
from arena.match.position import Position, game_at
from arena.registry import engine_for


def position_paths(text: str, folder: Path) -> list[Path]:
    """The files that a path or pattern names. A folder stands for the .json files in it."""
    paths = [
        path
        for found in expand(text, folder)
        for path in (expand("*.json", found) if found.is_dir() else [found])
    ]
    if not paths:
        raise InputError(f"there is no position at {folder / text}. Check the path.")
    return paths


def load_position(
    game: str, source: Path | Position, seats: int | None, options: Mapping[str, Any]
) -> MapSetup:
    """Seats and options need not be given. If they are, they must be the position's own."""
    refuse_outside(game, "So no match can start from one.")
    position, path = (Position.load(source), source) if isinstance(source, Path) else (source, None)
    try:
        if position.game.lower() != game:
            raise ArenaError(f"this is a position of {position.game:.60}, not of {game}.")
        # This process may still know a file's earlier rules, but the match would be played with today's.
        resolved = game_at(position, engine_for(game)).options
    except ArenaError as error:
        raise InputError(str(error), file=path) from None
    own = {"seats": position.seats, **structs.asdict(resolved)}
    for name, value in {"seats": seats or position.seats, **coerce_options(game, options)}.items():
        if own[name] != value:
            message = (
                f"this position has {name} {own[name]!r}, which cannot become {value!r}. Leave {name} out."
            )
            raise InputError(message, file=path)
    # The same position is the same start, whichever match it was saved from.
    steps = [sorted(actions.items()) for actions in position.steps]
    start = position.map_text, position.seats, position.seed, position.early_drops, steps
    setup = setup_of(game, path, position.map_text, position.seats, resolved, {})
    return structs.replace(setup, map_hash=hash_text(setup.rules_hash, *start), position=position)
