"""A quick try of a game from a file, so that its plainest mistakes are found before the first match."""

from collections.abc import Mapping
from contextlib import redirect_stdout
from copy import deepcopy
from io import StringIO
from random import Random
from time import monotonic
from typing import Any

from arena.engines.blame import SEED_FIX, GameCodeError, blaming, place_of_member
from arena.engines.outputs import as_sent, checked_seats, first_difference, snapshot, wrong_return
from arena.games.interface import Game, Json

_SEEDS, _STEPS, _SECONDS = 10, 4, 0.1
"""Two unseeded games may agree by luck, so several pairs are tried, unless the game is slow."""

_passed: set[tuple[type[Game[Any]], int, str | None, str]] = set()


def probe(engine: type[Game[Any]], seats: int, map_text: str | None, options: Mapping[str, Json]) -> None:
    """Play the first steps twice from one seed. Raise `GameCodeError` if they differ, or cannot be shown."""
    if (key := (engine, seats, map_text, repr(options))) in _passed:
        return
    deadline = monotonic() + _SECONDS
    with blaming(engine), redirect_stdout(StringIO()):
        for seed in range(_SEEDS):
            game, twin = (
                engine.create(seats=seats, seed=seed, map_text=map_text, **options) for _ in range(2)
            )
            _play_both(game, twin, Random(seed))
            if monotonic() > deadline:
                break
    _passed.add(key)


def _play_both(game: Game[Any], twin: Game[Any], rng: Random) -> None:
    seen = _checked_snapshot(game)
    while not (member := first_difference(seen, snapshot(twin))):
        if not game.to_move() or game.turn >= _STEPS:
            return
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
            seen = _checked_snapshot(game)  # If the two share a part, the twin's step will change it again.
            twin.step(actions)
        except Exception:
            return
    raise _unseeded(game, member)


def _checked_snapshot(game: Game[Any]) -> dict[str, bytes]:
    checked_seats(game, "to_move", game.to_move())
    for seat in range(game.seats):  # The defaults of the other members would fail on these.
        as_sent(game, "setup", game.setup(seat))
        as_sent(game, "observe", game.observe(seat))
    if not isinstance(drawing := game.draw(), str):
        raise wrong_return(game, "draw", drawing, "Return the position as text, or choose another name.")
    return snapshot(game)


def _unseeded(game: Game[Any], member: str) -> GameCodeError:
    engine = type(game)
    place = place_of_member(engine, "_step" if game.turn else "__init__")
    when = f"after the same moves, in turn {game.turn}" if game.turn else "at the start"
    return GameCodeError(
        f"two games from one seed differ in `{member}` {when}, so no match could be replayed. {SEED_FIX} "
        f"`arena check-game {place.short_file if place else 'FILE'}:{engine.__name__}` looks for the cause.",
        place,
    )
