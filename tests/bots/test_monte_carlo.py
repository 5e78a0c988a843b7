"""The Monte Carlo bot plays every game, and its search decides. Strength is measured in benchmarks/strength."""

from random import Random

import pytest
from harness import write

import arena
from arena.bots.monte_carlo import PARAMS, MonteCarlo
from arena.registry import builtin_bots, game_names

SEEDS = range(6)


def answer(name, game, seed, **params):
    """The bot's action for the first seat that is to move."""
    bot, seat = MonteCarlo(), game.to_move()[0]
    start = {"game": name, "seat": seat, "seats": game.seats, "seed": seed, "setup": game.setup(seat)}
    bot._begin({**start, "limits": {"start_ms": 0}, "params": params}, PARAMS)
    return bot._answer({"turn": game.turn + 1, "turn_ms": 0, "observation": game.observe(seat)})["action"]


@pytest.mark.parametrize("name", game_names())
def test_it_is_legal_in_every_preset_and_repeats_its_play(name):
    assert builtin_bots(name)["monte_carlo"] == MonteCarlo.__module__
    engine = arena.game_class(name)
    for preset in engine.presets:
        for seats in {engine.seat_counts[0], min(engine.seat_counts[-1], 3)}:
            game, rng = engine.create(preset=preset, seats=seats, max_turns=3), Random(0)
            while game.to_move():
                action = answer(name, game, 1, budget=1, actions=4)
                assert action == answer(name, game, 1, budget=1, actions=4)
                actions = {seat: game.sample_action(seat, rng) for seat in game.to_move()}
                assert game.step(actions | {min(actions): action}) == {}


def test_its_search_avoids_a_dead_end(here):
    game = arena.make_game("tron", map=write(here / "map.txt", "15 1\n  1      #2    \n"))
    assert {answer("tron", game, seed) for seed in SEEDS} == {"E"}
    assert {answer("tron", game, seed, actions=1) for seed in SEEDS} == {"E", "W"}


def ants(*middle):
    rows = ["." * 12] * 3 + [row.ljust(12, ".") for row in middle] + ["." * 12] * 3 + ["0.....b....."]
    text = f"rows {len(rows)}\ncols 12\nplayers 2\n" + "".join(f"m {row}\n" for row in rows)
    return arena.game_class("ants").create(map_text=text, scenario=True, food="none")


def test_it_razes_a_hill_beside_its_ant():
    game = ants("..a1")
    assert [answer("ants", game, seed, actions=30) for seed in SEEDS] == [[[3, 2, "e"]]] * len(SEEDS)


def test_its_ants_do_not_collide():
    game = ants("%%%%%....1", "%a.a%", "%%%%%")
    assert max(len(answer("ants", game, seed, actions=100)) for seed in SEEDS) == 1


def test_novelty_leads_it_through_a_maze_to_score():
    options = {"width": 12, "height": 7, "max_turns": 240}
    match = arena.play("pacman", ["monte_carlo:budget=1", lambda *_: "Stop"], seed=1, options=options)
    assert match.result.scores[0] > 0
