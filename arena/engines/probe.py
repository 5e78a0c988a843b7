"""A quick try of a game from a file, so that its plainest mistakes are found before the first match."""

from collections.abc import Mapping
from contextlib import redirect_stdout
from copy import deepcopy
from functools import partial
from io import StringIO
from random import Random
from time import perf_counter
from typing import Any

from arena.engines.blame import SEED_FIX, GameCodeError, blaming, code_of, place_of_member, telling_if_stuck
from arena.engines.outputs import first_difference, snapshot
from arena.games.interface import Game, Json

_LENGTHS, _SECONDS = (4, 4, 4, 16, 64, 64, 256), 0.1
"""Two unseeded games may agree by luck, so pairs of all these lengths are tried, unless the time runs out."""

_passed: set[tuple[type[Game[Any]], int, str | None, str]] = set()


def probe(engine: type[Game[Any]], seats: int, map_text: str | None, options: Mapping[str, Json]) -> None:
    """Play twice from one seed. Raise `GameCodeError` if the games differ, or cannot be shown."""
    if (key := (engine, seats, map_text, repr(options))) in _passed:
        return
    start = partial(engine.create, seats=seats, map_text=map_text, **options)
    deadline = perf_counter() + _SECONDS
    with blaming(engine), redirect_stdout(StringIO()), telling_if_stuck(code_of(engine)):
        for seed, steps in enumerate(_LENGTHS):
            first = snapshot(game := start(seed=seed))
            _require_same(first, twin := start(seed=seed))
            _play_both(game, twin, steps)
            _require_same(first, start(seed=seed))  # Those games may have left state in the class.
            if perf_counter() > deadline:
                break
    _passed.add(key)


def _play_both(game: Game[Any], twin: Game[Any], steps: int) -> None:
    rng = Random(game.seed)
    while game.to_move() and game.turn < steps:
        # Bots may never make these moves, so what they cause is no reason to refuse the game. Only a step's own
        # breach of the interface is, since any move would cause it.
        try:
            actions = {seat: game.sample_action(seat, rng) for seat in game.to_move()}
            game.step(deepcopy(actions))
        except GameCodeError:
            raise
        except Exception:
            return
        try:
            seen = snapshot(game)  # If the two share a part, the twin's step will change it again.
            twin.step(actions)
        except Exception:
            return
        _require_same(seen, twin)


def _require_same(seen: dict[str, bytes], game: Game[Any]) -> None:
    if member := first_difference(seen, snapshot(game)):
        when = f"after the same moves, in turn {game.turn}" if game.turn else "at the start"
        raise GameCodeError(
            f"two games from one seed differ in `{member}` {when}, so no match could be replayed. {SEED_FIX} "
            "`arena check-game` looks for the cause.",
            place_of_member(type(game), "_step" if game.turn else "__init__"),
        )
