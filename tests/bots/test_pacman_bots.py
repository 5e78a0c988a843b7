"""Each Pacman bot below the champion does what its description says. benchmarks/strength measures strength."""

import json
import subprocess
import sys
from importlib import import_module

import pytest

from arena.bots.pacman import BOTS
from arena.bots.pacman.inference import Inference
from arena.bots.pacman.offdef import PARAMS, OffDef
from arena.bots.pacman.random_bot import RandomBot
from arena.bots.pacman.reflex import Reflex
from arena.games.pacman import Pacman

EVERY_BOT = [RandomBot, Reflex, Inference, OffDef]
SMALL = {"width": 20, "height": 10, "dots": 10}


def start(*rows, **options):
    """A maze inside an outer wall, in which agent 0 begins."""
    wall = "%" * (len(rows[0]) + 2)
    text = "\n".join([wall, *(f"%{row}%" for row in rows), wall])
    return Pacman.create(map_text=text, start_agent=0, **options)


def start_message(game, seat, seed=0, params=None):
    limits = {"start_ms": 10**6, "turn_ms": 10**6, "bank_ms": 0}
    facts = {"seat": seat, "seats": 2, "seed": seed, "setup": game.setup(seat)}
    return {"type": "start", "game": "pacman", "limits": limits, "params": params or {}, **facts}


def turn_message(game, seat):
    return {"type": "turn", "turn": game.turn + 1, "turn_ms": 10**6, "observation": game.observe(seat)}


def seated(kind, game, seat=0, seed=0, **params):
    bot = kind()
    bot._begin(start_message(game, seat, seed, params), PARAMS)
    return bot


def play(game, bots):
    actions = []
    while game.to_move():
        (seat,) = game.to_move()
        actions.append(bots[seat]._answer(turn_message(game, seat))["action"])
        assert not game.step({seat: actions[-1]})
    return actions


def duel(game, red, blue):
    return play(game, [seated(red, game, 0), seated(blue, game, 1, seed=1)])


def rounds(bot, game, count, blue=None):
    """The bot plays Red, and Blue's agents repeat their action in `blue` or stop. Returns the four agents."""
    for _ in range(4 * count):
        (seat,) = game.to_move()
        if seat == 0:
            game.step({0: bot._answer(turn_message(game, 0))["action"]})
        else:
            game.step({1: (blue or {}).get(game.observe(1)["agent"], "Stop")})
    return game.frame()["agents"]


@pytest.mark.parametrize("name", ["random", "reflex", "inference", "offdef"])
def test_bots_speak_the_protocol(name):
    game = Pacman.create(start_agent=0, **SMALL)
    lines = "".join(json.dumps(message) + "\n" for message in (start_message(game, 0), turn_message(game, 0)))
    command = [sys.executable, import_module(BOTS[name]).__file__]
    done = subprocess.run(command, input=lines, capture_output=True, text=True, check=True)
    ready, answer = map(json.loads, done.stdout.splitlines())
    assert ready["ready"]
    assert answer["action"] in game.observe(0)["legal"]
    starts = [[*cell, 1.0] for cell in game.setup(0)["starts"][1::2]]
    assert answer.get("debug") == ({"cells": starts} if name in ("inference", "offdef") else None)


def test_baseline_is_reflex():
    assert BOTS["baseline"] == BOTS["reflex"]


@pytest.mark.parametrize("kind", EVERY_BOT)
def test_bots_repeat_their_play_for_a_seed(kind):
    first, second = (duel(Pacman.create(seed=2, max_turns=300, **SMALL), kind, kind) for _ in range(2))
    assert first == second


@pytest.mark.parametrize("kind", EVERY_BOT)
@pytest.mark.parametrize("row", ["1324", "13 o  24", "13.%%.24", "1.3%. .%2.4", "%%%%13  2%4%"])
def test_bots_play_out_odd_maps(kind, row):
    for preset in ("carry", "classic"):
        game = start(row, preset=preset, max_turns=160)
        duel(game, kind, kind)
        assert game.result().reason != "forfeit"


@pytest.mark.parametrize("preset", ["carry", "classic"])
@pytest.mark.parametrize("kind", [Reflex, Inference, OffDef])
def test_bots_beat_random_from_either_seat(kind, preset):
    for seat, kinds in enumerate([(kind, RandomBot), (RandomBot, kind)]):
        game = Pacman.create(seed=seat, preset=preset, max_turns=800, **SMALL)
        duel(game, *kinds)
        assert game.result().scores[seat] > 0


def test_inference_is_reflex_when_nothing_is_hidden():
    first, second = (
        duel(Pacman.create(fog=False, max_turns=600), kind, Reflex) for kind in (Reflex, Inference)
    )
    assert first == second


def test_sight_of_five_is_the_fog():
    foggy, clear = (Pacman.create(fog=fog, max_turns=600) for fog in (True, False))
    assert play(clear, [seated(Reflex, clear, 0, sight=5), seated(Reflex, clear, 1, 1, sight=5)]) == duel(
        foggy, Reflex, Reflex
    )


def test_the_attacker_brings_its_load_home():
    game = start("3.........1 . . . . . %24")
    rounds(seated(Reflex, game, load=3), game, 12)
    assert game.result().scores[0] == 3


def test_the_attacker_is_home_before_the_end():
    game = start("3...................1 " + ". " * 9 + " %24", max_turns=4 * 24)
    rounds(seated(Reflex, game, load=99), game, 24)
    assert game.result().scores[0] >= 4


def test_weights_come_from_params():
    game = start("3  1      .%24")
    assert rounds(seated(Reflex, game, distance=1, stop=-9), game, 1)[0]["position"] == [3, 1]


def test_the_attacker_keeps_clear_of_a_ghost():
    game = start("3      1  2 ...4")
    bot = seated(Reflex, game)
    assert all(rounds(bot, game, 1)[0]["position"][0] < 10 for _ in range(20))


@pytest.mark.parametrize(("lane", "taken"), [("3       1   2...%4", True), ("3       1 .....%24", False)])
def test_the_attacker_takes_a_capsule_only_when_a_ghost_is_near(lane, taken):
    game = start("%%%%%%%%%o%%%%%%%%", lane)
    assert bool(rounds(seated(Reflex, game), game, 2)[1]["scared"]) == taken


def test_the_defender_catches_an_invader():
    game = start("1%.. 3  2      4")
    assert rounds(seated(Reflex, game), game, 1, {1: "West"})[1]["position"] == [8, 1]
    assert game.frame()["agents"][1]["pacman"]
    assert rounds(seated(Reflex, game), game, 1)[1]["position"] == [9, 1]


@pytest.mark.parametrize(("kind", "meets"), [(Reflex, False), (Inference, True)])
def test_only_beliefs_send_the_defender_to_meet_a_hidden_opponent(kind, meets):
    lane = "%" * 11 + " " + "%" * 12
    rows = ["%" * 11 + "     2%%%%%%%", *[lane] * 5, "1%         3 %%%%%%%%%%4", *[lane] * 5]
    game = start(*rows, "%" * 11 + "  " + "%" * 11)
    assert (rounds(seated(kind, game), game, 6)[2]["position"] == [12, 13]) == meets


def test_a_defender_without_patrol_leaves_its_post_but_not_its_half():
    for patrol in (True, False):
        game = start("1%       3        24")
        bot = seated(Reflex, game, patrol=patrol)
        visited = {rounds(bot, game, 1)[2]["position"][0] for _ in range(20)}
        assert visited == ({10} if patrol else set(range(3, 11)))


@pytest.mark.parametrize(("kind", "attacker"), [(Inference, 0), (OffDef, 2)])
def test_offdef_attacks_with_the_nearer_agent(kind, attacker):
    game = start("1           3  .........%24")
    agents = rounds(seated(kind, game), game, 14)
    assert [agent for agent in (0, 2) if agents[agent]["carrying"] or agents[agent]["pacman"]] == [attacker]


@pytest.mark.parametrize(("kind", "action"), [(Inference, "East"), (OffDef, "North")])
def test_offdefs_attacker_turns_on_an_invader(kind, action):
    game = start("%%%    2%%%%%%", "%%% %%%%%%%%%%", "3% 1    ....%4")
    for _ in range(4):
        for move in ("Stop", "West", "Stop", "Stop"):
            game.step({game.to_move()[0]: move})
    assert seated(kind, game)._answer(turn_message(game, 0))["action"] == action


def test_a_long_row_of_dots_does_not_make_the_attacker_late():
    game = start("." * 37 + " 31" + "." * 40, "%" * 80, "%" * 78 + "24", max_turns=120)
    play(game, [seated(Reflex, game), seated(RandomBot, game, seat=1)])
    assert game.result().scores[0] >= 8
