"""What `from_observation` promises, held against every game that has it, the outside example too."""

import json
import sys
from collections import Counter
from functools import cache
from importlib import import_module
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
from harness import ROOT
from samples import open_map

from arena.bots.bomberman.bomber import Bomber
from arena.bots.tetris.quest import PARAMS as QUEST_PARAMS
from arena.bots.tetris.quest import Quest
from arena.games.interface import IN_PROGRESS, Game, GameError
from arena.games.tetris.field import PIECES
from arena.registry import game_class, game_names

STEPS_ON = 6
EXAMPLE = "connect-four"
BOTS = {"bomberman": (Bomber, {}), "tetris": (Quest, QUEST_PARAMS)}
"""These play the games in which random moves reach little."""


class Case(NamedTuple):
    name: str
    keywords: dict
    reaches: str = ""
    """The words of `events` that this game must reach, so that it tests what it is here for."""
    drops: tuple = ()
    """A turn, and a seat that gives no answer in it."""
    hidden: bool = False
    """Whether the seats cannot see the whole position."""
    slips: float = 0.1
    """The share of a bot's actions that are random."""

    def __hash__(self):
        return hash(repr(self))


BOMBERMAN = {"map_width": 7, "map_height": 7, "game_duration_ticks": 40, "ore_block_frequency": 0.1}
PICKUPS = {
    "entity_spawn_probability_per_tick": 0.3,
    "ammo_spawn_weighting": 0.25,
    "blast_powerup_spawn_weighting": 0.25,
    "initial_ammunition": 4,
    "bomb_duration_ticks": 7,
    "maximum_concurrent_bombs": 2,
}
CHEAP_SPELLS = dict.fromkeys(("switch", "nuke", "clear_line", "gravity", "bomb", "erode", "add_line"), 1)
CASES = [
    Case("tron", {}, "crash"),
    Case("tron", {"seats": 3, "max_turns": 9}, "limit", drops=(4, 1)),
    Case("tron", {"seats": 4}, "crash"),
    Case("tron", {"jar_seat_bias": True, "map_text": "5 1\n1 2  \n"}, "crash"),
    Case("bomberman", {"max_turns": 40}, "bomb blast limit"),
    Case("bomberman", BOMBERMAN, "bomb blast fire hit elimination"),
    Case("bomberman", BOMBERMAN | PICKUPS, "bomb blast fire hit stunned elimination", slips=0.4),
    Case("bomberman", BOMBERMAN | {"units_per_agent": 1}, "elimination", drops=(5, 0)),
    Case("bomberman", {"map_text": open_map("bomberman", 101), "max_turns": 2}, "limit"),
    Case("tetris", {"seats": 1, "max_turns": 70}, "lines limit", slips=0),
    Case("tetris", {"seats": 1, "preset": "guideline", "preview": 0}, "top-out", slips=1),
    Case("tetris", {"spells": CHEAP_SPELLS, "max_mana": 3, "max_turns": 60}, "lines mana cast lifted"),
    Case("tetris", {"seats": 3, "height": 8, "randomizer": "seven_bag", "preview": 2}, "lines top-out"),
    Case("tetris", {"seats": 8, "height": 6, "preview": 14}, "top-out", drops=(2, 3), slips=0.3),
    Case("tetris", {"preset": "guideline"}, "lines hold pending lifted top-out"),
    Case("tetris", {"preset": "guideline", "seats": 3, "max_turns": 25}, "hold", drops=(9, 0), slips=0.3),
    Case("tetris", {"preset": "guideline"}, "forfeit", drops=(3, 1)),
    Case("pacman", {"max_turns": 60}, "limit", hidden=True),
    Case("pacman", {"preset": "classic", "fog": False, "max_turns": 60}, "limit"),
    Case("ants", {"max_turns": 20}, "limit", hidden=True),
    Case("ants", {"preset": "contest", "seats": 3, "max_turns": 8}, "limit", hidden=True),
    Case(EXAMPLE, {}, "row"),
    Case(EXAMPLE, {"preset": "small", "max_turns": 5}, "limit"),
]


@cache
def engine(name):
    if name != EXAMPLE:
        return game_class(name)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "examples" / EXAMPLE)
        patch.setattr(sys, "dont_write_bytecode", True)
        return import_module("connect_four.rules").ConnectFour


def as_sent(value):
    return json.loads(json.dumps(value))


def policy(case, game, seat):
    """Return a function from the game to the seat's action."""
    rng, bot = Random(seat), None
    if case.name in BOTS and case.slips < 1:
        kind, params = BOTS[case.name]
        bot = kind()
        start = {"game": case.name, "seat": seat, "seats": game.seats, "seed": seat, "params": {}}
        bot._begin({**start, "limits": {"start_ms": 10**6}, "setup": game.setup(seat)}, params)

    def act(game):
        sampled = game.sample_action(seat, rng)
        if bot is None or rng.random() < case.slips:
            return sampled
        action = bot._answer({"turn": game.turn + 1, "turn_ms": 10**6, "observation": game.observe(seat)})
        return {**action["action"], "cast": sampled["cast"]} if "cast" in sampled else action["action"]

    return act


@cache
def played(case):
    """A clone of each position of a seeded game, the last one too, and the arguments of the steps between them."""
    game = engine(case.name).create(seed=1, **case.keywords)
    policies = [policy(case, game, seat) for seat in range(game.seats)]
    games, steps = [game.clone()], []
    while game.to_move():
        dropped = case.drops[1:] if case.drops[:1] == (game.turn + 1,) else ()
        steps.append(({seat: policies[seat](game) for seat in game.to_move()}, dropped))
        game.step(*steps[-1])
        games.append(game.clone())
    return games, steps


def rebuild(game, seat, **keywords):
    keywords = {"turn": game.turn + 1, **keywords}
    return type(game).from_observation(
        *as_sent([game.setup(seat), game.observe(seat)]), seat=seat, **keywords
    )


def events(name, game):
    yield from game.result().reason.split()
    if name == "bomberman":
        state = game.observe(0)
        for entity in state["entities"]:
            yield {"b": "bomb", "x": "blast" if "expires" in entity else "fire"}.get(entity["type"])
        for unit in state["unit_state"].values():
            yield from (word for word, key in (("hit", "invulnerable"), ("stunned", "stunned")) if unit[key])
    if name == "tetris":
        words = "lines", "mana", "hold", "pending", "cast", "lifted"
        yield from (word for word in words for player in game._players if getattr(player, word))


def give_same_luck(name, rebuilt, game):
    """Replace what the rebuilt game has drawn from its seed. Tetris's other dice depend on seed and turn alone."""
    if name == "bomberman":
        rebuilt._world._dice = game._world._dice.copy()
    if name == "tetris":
        for mine, true in zip(rebuilt._players, game._players, strict=True):
            mine.queue, mine.batches = true.queue, true.batches


@pytest.fixture(params=CASES, ids=[f"{case.name}-{number}" for number, case in enumerate(CASES)])
def case(request):
    return request.param


def test_every_game_that_can_be_rebuilt_has_a_case():
    able = {name for name in game_names() if game_class(name)._rebuild.__func__ is not Game._rebuild.__func__}
    assert able | {EXAMPLE} == {case.name for case in CASES}


def test_the_games_reach_what_they_are_here_for(case):
    reached = {word for game in played(case)[0] for word in events(case.name, game)}
    assert set(case.reaches.split()) - reached == set()


def test_each_seat_gets_its_setup_and_observation_again_in_every_turn(case):
    for game in played(case)[0]:
        for seat in range(game.seats):
            rebuilt = rebuild(game, seat, seed=game.turn)
            assert rebuilt.setup(seat) == game.setup(seat)
            assert rebuilt.observe_json(seat) == game.observe_json(seat)
            assert rebuilt.turn == game.turn
            assert bool(rebuilt.to_move()) == bool(game.to_move())


def test_they_do_so_without_the_turn_too(case):
    for game in played(case)[0]:
        rebuilt = rebuild(game, 0, turn=None)
        assert (rebuilt.setup(0), rebuilt.observe(0)) == (game.setup(0), game.observe(0))


def standing(game, seats):
    """The result as far as it concerns these seats. An observation does not tell when the others left."""
    result = game.result()
    return [(result.ranks[seat], result.scores[seat]) for seat in seats], result.reason == IN_PROGRESS


@pytest.mark.parametrize("case", [case for case in CASES if not case.hidden], ids=lambda case: case.name)
def test_the_same_actions_lead_to_the_same_state(case):
    games, steps = played(case)
    for turn, start in enumerate(games):
        rebuilt = rebuild(start, turn % start.seats, seed=start.seed)
        give_same_luck(case.name, rebuilt, start)
        nobody_left = start.playing() == games[0].playing()
        # Some of the rebuilt games play on to the end, so that the longest timers run out too.
        for later in range(turn, len(games) if turn % 16 == 0 else min(turn + STEPS_ON, len(games))):
            if later > turn:
                rebuilt.step(*steps[later - 1])
            game = games[later]
            assert rebuilt.observe(0) == game.observe(0)
            assert standing(rebuilt, start.playing()) == standing(game, start.playing())
            if nobody_left:
                assert rebuilt.integer_state() == game.integer_state()
                assert (rebuilt.to_move(), rebuilt.result()) == (game.to_move(), game.result())


@pytest.mark.parametrize("case", [case for case in CASES if not case.hidden], ids=lambda case: case.name)
def test_a_final_observation_gives_the_result(case):
    game = played(case)[0][-1]
    result, rebuilt = game.result(), rebuild(game, 0).result()
    assert rebuilt.reason == result.reason
    assert rebuilt == result or (game.seats > 2 and rebuilt.ranks[result.ranks.index(1)] == 1)


def spoil(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            spoil(part)
        value.clear()


def play_on(game, steps=STEPS_ON):
    rng, states = Random(0), [game.integer_state()]
    while game.to_move() and len(states) <= steps:
        assert game.step({seat: game.sample_action(seat, rng) for seat in game.to_move()}) == {}
        states.append(as_sent([game.integer_state(), game.frame(), game.draw(), game.setup(0), game.facts()]))
    return states


def test_it_plays_on_by_its_seed_and_shares_nothing_with_its_arguments(case):
    games = played(case)[0]
    for game in games[len(games) // 2], games[-2]:
        seat = game.to_move()[0]
        told = [game.setup(seat), game.observe(seat)]
        given, keywords = as_sent(told), {"seat": np.int8(seat), "turn": np.int16(game.turn + 1)}
        first, second = (type(game).from_observation(*given, seed=np.int64(5), **keywords) for _ in range(2))
        states = play_on(first.clone())
        assert play_on(first) == states
        assert given == told
        spoil(given)
        assert play_on(second) == states == play_on(rebuild(game, seat, seed=5))


@pytest.mark.parametrize("name", sorted({case.name for case in CASES}))
def test_bad_arguments_are_explained(name):
    game = engine(name).create()
    setup, observation = game.setup(0), game.observe(0)
    for keywords, words in [
        ({"seat": -1}, "no seat -1"),
        ({"seat": 10}, "no seat 10"),
        ({"seat": "0"}, "seat must be a whole number"),
        ({"seat": 0, "seed": 0.5}, "seed must be a whole number"),
        ({"seat": 0, "turn": 0}, "count from 1"),
    ]:
        with pytest.raises(GameError, match=words):
            game.from_observation(setup, observation, **keywords)
    for told in (observation, setup), (setup, {}), (setup, None):
        with pytest.raises(GameError):
            game.from_observation(*told, seat=0)


def test_a_seat_must_be_in_this_game():
    game = game_class("tron").create(seats=2)
    with pytest.raises(GameError, match="no seat 2"):
        game.from_observation(game.setup(0), game.observe(0), seat=2)


def test_a_game_need_not_offer_it():
    with pytest.raises(GameError, match="Game cannot be rebuilt"):
        type("Game", (Game,), {"seat_counts": range(2, 3)}).from_observation({}, {}, seat=0)


@pytest.mark.parametrize("name", ["tron", "bomberman"])
def test_the_setup_tells_a_turn_limit_only_if_there_is_one(name):
    plain = game_class(name).create().setup(0)
    assert game_class(name).create(max_turns=7).setup(0) == {**plain, "max_turns": 7}
    assert "max_turns" not in plain


def test_tron_keeps_the_seat_bias():
    game = game_class("tron").create(jar_seat_bias=True, map_text="4 1\n1  2\n")
    game.step({0: "E", 1: "W"})
    rebuilt = rebuild(game, 1)
    rebuilt.step({0: "E", 1: "W"})
    assert rebuilt.result().ranks == [1, 2]


def test_bombermans_pickups_come_from_the_seed():
    game = game_class("bomberman").create(**PICKUPS)
    assert len({json.dumps(play_on(rebuild(game, 0, seed=seed))) for seed in range(4)}) == 4


@pytest.mark.parametrize("preview", [0, 2, 5, 14])
@pytest.mark.parametrize("seats", [1, 2])
def test_tetris_deals_on_in_whole_bags(seats, preview):
    case = Case(
        "tetris", {"preset": "guideline", "seats": seats, "preview": preview, "max_turns": 15}, slips=1
    )
    for game in played(case)[0][:-1]:
        true = max((player.queue for player in game._players), key=len)
        used = game.turn + all(player.hold for player in game._players)
        known = preview + len({bool(player.hold) for player in game._players})
        futures = set()
        for seed in range(8):
            rebuilt = rebuild(game, 0, seed=seed)
            queue = max((player.queue for player in rebuilt._players), key=len)
            assert all(queue.endswith(player.queue) for player in rebuilt._players)
            assert queue[:known] == true[:known]
            bags = Counter(((used + place) // 7, piece) for place, piece in enumerate(queue))
            assert set(bags.values()) == {1}
            assert (used + len(queue)) % 7 == 0, "the next batch begins with a new bag"
            futures.add(queue)
        assert len(futures) > 1


def test_tetris_draws_every_piece_after_the_preview():
    game = game_class("tetris").create()
    assert {rebuild(game, 0, seed=seed)._players[0].queue[2] for seed in range(50)} == set(PIECES)


@pytest.mark.parametrize("keywords", [{"seats": 1, "max_turns": 30}, {"max_turns": 290, "height": 40}])
def test_tetris_finds_the_turn_from_the_fields_if_no_spell_was_cast(keywords):
    free = dict.fromkeys([*CHEAP_SPELLS, "wipe_mana", "quake"], 1000)
    games = played(Case("tetris", {**keywords, "spells": free}, slips=0))[0]
    assert len(games) > keywords["max_turns"]
    for game in games[:-1]:
        assert rebuild(game, 0, turn=None).turn == game.turn
