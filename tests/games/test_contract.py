"""What the step interface promises, held against every registered game. Nothing here names a game.

The checks are those of `arena check-game`, in `arena.diagnose.contract`. Arena's own games keep to a little more.

`playthroughs/<game>.txt` pins what a seed gives, from the map to the result. If a game's file is missing,
or the game was changed on purpose (which needs a new `rules_version` once it is released), write it with:

    ARENA_WRITE_PLAYTHROUGHS=1 pytest tests/games/test_contract.py -k "playthrough and GAME"
"""

import hashlib
import json
import os
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
import pytest

from arena.diagnose.contract import CHECKS, ODD_ACTIONS, Contract, random_actions
from arena.games.dice import Dice
from arena.games.interface import GameError
from arena.registry import game_class, game_names

PLAYTHROUGHS = Path(__file__).parent / "playthroughs"
PLAYTHROUGH_STEPS = 40
PINNED_STARTS = 5

BEYOND_THE_PROTOCOL = [10**5000, "\ud800\n", json.loads("[" * 100 + "]" * 100)]
"""No bot can send these, but a caller of `step` can."""


class StrictContract(Contract):
    def require_consistent(self, game):
        super().require_consistent(game)
        result = game.result()
        assert type(result.ranks) is type(result.scores) is list
        assert all(type(number) is int for number in result.ranks + result.scores)
        if not game.to_move():
            with pytest.raises(GameError, match="over"):
                game.step({})
            game.drop(range(game.seats))
            assert game.result() == result


class Variant(NamedTuple):
    name: str
    preset: str
    seats: int

    def start(self, seed=1, **options):
        return game_class(self.name).create(seats=self.seats, seed=seed, preset=self.preset, **options)


def all_variants():
    for name in game_names():
        engine = game_class(name)
        counts = engine.seat_counts
        for preset in engine.presets:
            for seats in sorted({*counts[:3], counts[-1]}):
                yield Variant(name, preset, seats)


@pytest.fixture(params=list(all_variants()), ids=lambda variant: "-".join(map(str, variant)))
def variant(request):
    return request.param


def test_the_contract_is_kept(variant):
    engine, options = game_class(variant.name), {"preset": variant.preset}
    contract = StrictContract(engine, variant.seats, options, odd_actions=ODD_ACTIONS + BEYOND_THE_PROTOCOL)
    for check in chain(*CHECKS.values()):
        check(contract)
    game = variant.start()
    assert game.facts().get("players", variant.seats) == variant.seats
    assert type(game.has_chance()) is bool
    assert game.draw().strip()


@pytest.mark.parametrize("name", game_names())
def test_observations_are_right_after_steps_in_which_nobody_looked(name):
    contract = Contract(game_class(name), 2, {})
    watched, unwatched = (contract.positions(contract.start(), 48) for _ in range(2))
    for game, twin in zip(watched, unwatched, strict=True):
        sent = [game.observe_json(seat) for seat in range(2)]
        assert game.turn % 7 not in (0, 2) or [twin.observe_json(seat) for seat in range(2)] == sent


@pytest.mark.parametrize("name", game_names())
def test_a_subclass_that_changes_the_observation_changes_what_is_sent(name):
    class Changed(game_class(name)):
        def observe(self, seat):
            return {**super().observe(seat), "for seat": seat}

    for game in Contract(Changed, 2, {}).positions(Changed.create(), 2):
        assert json.loads(game.observe_json(0))["for seat"] == 0
        for seat in range(game.seats):
            assert game.observe_json(seat) == msgspec.json.encode(game.observe(seat))


@pytest.mark.parametrize("name", game_names())
def test_declared_facts_are_enforced(name):
    engine = game_class(name)
    assert "summary" in vars(engine)
    assert engine.rules_version >= 1
    assert engine.create().options.preset == next(iter(engine.presets))
    for option, value in [("preset", "?"), ("max_turns", 0), ("max_turns", "9"), ("no_such_option", 1)]:
        with pytest.raises(GameError) as refusal:
            engine.create(**{option: value})
        assert refusal.value.option == option
    for seats in (engine.seat_counts[0] - 1, engine.seat_counts[-1] + 1):
        with pytest.raises(GameError, match="seats"):
            engine.create(seats=seats)
    with pytest.raises(GameError):
        engine.create(map_text="not a map\n")


def test_a_batch_of_dice_equals_single_draws():
    dice, twin = Dice(7, 2), Dice(7, 2)
    assert [*dice.batch(), *dice.batch(), dice.bits()] == [twin.bits() for _ in range(129)]
    stream, after = dice.stream(70), dice.bits()
    assert [*stream, after] == [twin.bits() for _ in range(71)]


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def playthrough(name):
    """The lines that record one seeded game of each variant. Digests stand for what is too long to read."""
    yield f"{name}, rules version {game_class(name).rules_version}"
    for variant in (variant for variant in all_variants() if variant.name == name):
        game, rng = variant.start(seed=7), Random(7)
        seats = range(game.seats)
        yield f"\n== preset {variant.preset}, {variant.seats} seats, seed 7"
        yield f"setups {digest([game.setup(seat) for seat in seats])}"
        yield game.draw()
        while game.to_move() and game.turn < PLAYTHROUGH_STEPS:
            seen = digest([game.observe(seat) for seat in seats])
            actions = random_actions(game, rng)
            game.step(actions)
            yield f"{game.turn}: seen {seen} state {digest(game.integer_state())} {json.dumps(actions)[:100]}"
        yield game.draw()
        yield f"{game.result()}"
        # One seed rarely reaches every branch of a map generator.
        starts = [variant.start(seed=seed).integer_state() for seed in [*range(PINNED_STARTS), 10**15 - 1]]
        yield f"starts from other seeds {digest(starts)}"


@pytest.mark.parametrize("name", game_names())
def test_playthrough_is_as_committed(name):
    path = PLAYTHROUGHS / f"{name}.txt"
    lines = [line.rstrip() for line in "\n".join(playthrough(name)).splitlines()]
    if os.environ.get("ARENA_WRITE_PLAYTHROUGHS"):
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    assert path.exists(), (
        f"{name} has no playthrough. The top of {Path(__file__).name} says how to write one."
    )
    assert lines == path.read_text(encoding="utf-8").splitlines()
