"""What the step interface promises, held against every registered game. Nothing here names a game.

Play is seeded and random. To bound the cost, each variant of a game is played to its natural end once, and
the other tests look at the first `SHORT` steps.

`playthroughs/<game>.txt` pins what a seed gives, from the map to the result. If a game's file is missing,
or the game was changed on purpose (which needs a new `rules_version` once it is released), write it with:

    ARENA_WRITE_PLAYTHROUGHS=1 pytest tests/games/test_contract.py -k "playthrough and GAME"
"""

import gc
import hashlib
import json
import os
from functools import cache
from pathlib import Path
from random import Random
from types import ModuleType
from typing import NamedTuple

import msgspec
import pytest

from arena.games.dice import Dice
from arena.games.interface import IN_PROGRESS, TURN_LIMIT, GameError, ranks_by
from arena.match.facts import checked_facts
from arena.registry import game_class, game_names

SHORT = 12
LONGEST_GAME = 20_000
PLAYTHROUGHS = Path(__file__).parent / "playthroughs"
PLAYTHROUGH_STEPS = 40
PINNED_STARTS = 5

ODD_ACTIONS = [
    *(None, True, False, 0, -1, 2.5, 1e308, 10**30, 10**5000, "", "?", "\ud800\n", "x" * 10_000),
    *([], [None], [[]], [{}], [0, 0], [[0, 0, "?"]], [[-1, 10**30, None]], [["?"] * 3] * 1000),
    *({}, {"": None}, {"?": {"?": []}}, json.loads("[" * 100 + "]" * 100)),
]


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


def random_actions(game, rng):
    return {seat: game.sample_action(seat, rng) for seat in game.to_move()}


def positions(game, steps=SHORT, seed=0):
    """Play at random, and pause at the start and after each step."""
    rng = Random(seed)
    yield game
    for _ in range(steps):
        if not game.to_move():
            return
        game.step(random_actions(game, rng))
        yield game


def advance(game, steps=SHORT, seed=0):
    for _ in positions(game, steps, seed):
        pass
    return game


def outputs(game):
    """All that a game tells anyone."""
    seats = range(game.seats)
    result = game.result()
    return {
        "turn": game.turn,
        "to_move": game.to_move(),
        "playing": game.playing(),
        "setups": [game.setup(seat) for seat in seats],
        "observations": [game.observe(seat) for seat in seats],
        "frame": game.frame(),
        "drawing": game.draw(),
        "state": game.integer_state(),
        "result": [result.ranks, result.scores, result.reason],
    }


def snapshot(game):
    return json.dumps(outputs(game))


def assert_consistent(game):
    to_move, playing, result = game.to_move(), game.playing(), game.result()
    assert to_move == sorted(set(to_move))
    assert set(to_move) <= set(playing) <= set(range(game.seats))
    assert bool(to_move) == bool(playing) == (result.reason == IN_PROGRESS)
    assert result.reason
    assert len(result.ranks) == len(result.scores) == game.seats
    assert all(type(number) is int for number in result.ranks + result.scores)
    assert result.ranks == ranks_by([-rank for rank in result.ranks])


def is_integers(value):
    return all(map(is_integers, value)) if type(value) is list else type(value) is int


def spoiled(action):
    """A well-formed action with one part at a time replaced, which reaches deeper than pure rubbish."""
    parts = range(len(action)) if isinstance(action, list) else action if isinstance(action, dict) else ()
    for key in list(parts)[:3]:
        for part in [None, True, -1, 2.5, 10**30, "?", [], {}, *spoiled(action[key])]:
            copy = action.copy()
            copy[key] = part
            yield copy


@cache
def finished(variant):
    """The variant at its natural end. Callers must leave it as it is."""
    game = variant.start()
    playing = set(game.playing())
    for _ in positions(game, LONGEST_GAME):
        assert_consistent(game)
        assert set(game.playing()) <= playing, "a seat came back"
        playing = set(game.playing())
    return game


def test_random_play_ends(variant):
    game = finished(variant)
    assert game.to_move() == []
    assert game.turn > 0


def test_a_finished_game_is_still_readable_and_stays_as_it_is(variant):
    game = finished(variant).clone()
    before = snapshot(game)
    assert json.loads(before) == outputs(game)
    with pytest.raises(GameError, match="over"):
        game.step({})
    game.drop(range(game.seats))
    assert snapshot(game) == before


def test_facts_are_valid_and_follow_from_the_start(variant):
    game = variant.start()
    before, facts = snapshot(game), game.facts()
    assert checked_facts(facts) == facts == variant.start().facts()
    assert snapshot(game) == before
    assert facts.get("players", variant.seats) == variant.seats


def test_seed_and_actions_determine_the_match(variant):
    first, second = ([snapshot(game) for game in positions(variant.start())] for _ in range(2))
    assert first == second


def test_outputs_are_plain_json_and_never_change_afterwards(variant):
    game = variant.start()
    kept = []
    for _ in positions(game):
        told = outputs(game)
        kept.append((told, json.loads(json.dumps(told, allow_nan=False))))
    game.drop([0])
    for told, as_sent in kept:
        assert told == as_sent  # Tuples and keys that are not text fail here too.
        assert told["setups"] == kept[0][0]["setups"]
        assert is_integers(told["state"])
        assert told["drawing"].strip()


def assert_sent_as_observed(game):
    for seat in range(game.seats):
        assert game.observe_json(seat) == msgspec.json.encode(game.observe(seat))


def test_a_bot_is_sent_what_its_seat_observes(variant):
    game = variant.start()
    for _ in positions(game):
        assert_sent_as_observed(game)
    game.drop([0])
    assert_sent_as_observed(game)
    assert_sent_as_observed(finished(variant))


@pytest.mark.parametrize("name", game_names())
def test_observations_are_right_after_steps_in_which_nobody_looked(name):
    watched, unwatched = (positions(game_class(name).create(seed=1), 4 * SHORT) for _ in range(2))
    for game, twin in zip(watched, unwatched, strict=True):
        sent = [game.observe_json(seat) for seat in range(game.seats)]
        if game.turn % 7 in (0, 2):
            assert [twin.observe_json(seat) for seat in range(game.seats)] == sent


@pytest.mark.parametrize("name", game_names())
def test_a_subclass_that_changes_the_observation_changes_what_is_sent(name):
    class Changed(game_class(name)):
        def observe(self, seat):
            return {**super().observe(seat), "for seat": seat}

    for game in positions(Changed.create(), 2):
        assert json.loads(game.observe_json(0))["for seat"] == 0
        assert_sent_as_observed(game)


def test_looking_changes_nothing(variant):
    watched = variant.start()
    for _ in positions(watched):
        backwards = [watched.observe(seat) for seat in reversed(range(watched.seats))]
        random_actions(watched, Random(99))
        assert outputs(watched)["observations"] == backwards[::-1]
    assert snapshot(watched) == snapshot(advance(variant.start()))


def test_a_clone_plays_on_alike_and_independently(variant):
    game = advance(variant.start(), 2)
    before = snapshot(game)
    twin, wanderer = game.clone(), game.clone()
    advance(wanderer, seed=5).drop([0])
    assert snapshot(game) == before

    advance(game, seed=6)
    assert snapshot(twin) == before
    assert snapshot(advance(twin, seed=6)) == snapshot(game)


def test_sampled_actions_are_json_and_are_neither_forfeited_nor_changed(variant):
    game, rng = variant.start(), Random(0)
    while game.to_move() and game.turn < SHORT:
        actions = random_actions(game, rng)
        as_sent = {seat: json.loads(json.dumps(action)) for seat, action in actions.items()}
        turn = game.turn
        assert game.step(actions) == {}
        assert actions == as_sent
        assert game.turn == turn + 1


def test_any_json_value_is_an_action(variant):
    game = advance(variant.start(), 1)
    sound = random_actions(game, Random(0))
    seat = game.to_move()[0]
    for action in [*ODD_ACTIONS, *list(spoiled(sound[seat]))[:60]]:
        trial = game.clone()
        forfeits = trial.step({**sound, seat: action})
        assert set(forfeits) <= {seat}
        assert not set(forfeits) & set(trial.playing())
        assert all(0 < len(reason.encode()) < 500 for reason in forfeits.values())
        assert_consistent(trial)


def test_a_missing_action_is_none_and_one_out_of_turn_is_ignored(variant):
    game = variant.start()
    twin = game.clone()
    assert game.step({}) == twin.step(dict.fromkeys(twin.to_move()))
    assert snapshot(game) == snapshot(twin)

    game = variant.start()
    game.drop([game.seats - 1] if game.seats > 2 else [])
    twin = game.clone()
    if actions := random_actions(game, Random(0)):
        assert game.step(actions) == twin.step({**dict.fromkeys(range(game.seats), "?"), **actions})
        assert snapshot(game) == snapshot(twin)


def test_seats_can_be_dropped_between_any_two_steps(variant):
    for game in positions(variant.start(), 4):
        for leaving in ([0], [game.seats - 1], list(range(game.seats))):
            trial = game.clone()
            trial.drop(leaving)
            assert trial.turn == game.turn
            once = snapshot(trial)
            trial.drop(leaving)
            assert snapshot(trial) == once
            for _ in positions(trial, 2):
                assert not set(leaving) & set(trial.playing())
                assert_consistent(trial)


def test_seats_can_be_dropped_within_any_step(variant):
    for game in positions(variant.start(), 4):
        asked = game.to_move()
        for silent in (asked[:1], asked) if asked else ():
            actions = random_actions(game, Random(0))
            trial, twin = game.clone(), game.clone()
            assert trial.step({seat: actions[seat] for seat in asked if seat not in silent}, silent) == {}
            twin.step(actions, silent)
            assert snapshot(trial) == snapshot(twin), "a dropped seat's action counted"
            for _ in positions(trial, 2):
                assert not set(silent) & set(trial.playing())
                assert_consistent(trial)


@pytest.mark.parametrize("max_turns", [1, 3])
def test_max_turns_stops_the_game(variant, max_turns):
    game = advance(variant.start(max_turns=max_turns))
    assert_consistent(game)
    assert game.to_move() == []
    if advance(variant.start(), max_turns).to_move():
        assert (game.turn, game.result().reason) == (max_turns, TURN_LIMIT)
    else:
        assert game.turn <= max_turns


def test_a_game_without_chance_uses_the_seed_only_for_its_start(variant):
    """The ratings count matches from one start as one experiment, unless the game says it has chance.

    Two seeds rarely give one start, so this swaps the seed and every `Dice` that the engine keeps.
    """
    game, twin = variant.start(), variant.start()
    assert type(game.has_chance()) is bool
    if not game.has_chance():
        twin.seed += 1
        for dice in kept_dice(twin, set()):
            dice.bits()
        assert snapshot(advance(twin, 4 * SHORT)) == snapshot(advance(game, 4 * SHORT))


def kept_dice(value, seen):
    if isinstance(value, Dice):
        yield value
    elif id(value) not in seen and not isinstance(value, type | ModuleType) and not callable(value):
        seen.add(id(value))
        for part in gc.get_referents(value):
            yield from kept_dice(part, seen)


@pytest.mark.parametrize("name", game_names())
def test_declared_facts_are_enforced(name):
    engine = game_class(name)
    assert engine.summary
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
