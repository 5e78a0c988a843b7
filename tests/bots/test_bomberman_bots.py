"""Each built-in bot does what its description says. Strength is measured in benchmarks/strength."""

import json
import subprocess
import sys
from importlib import import_module
from itertools import count
from math import inf
from random import Random

import pytest

from arena.bots.bomberman import BOTS, champion
from arena.bots.bomberman.bomber import Bomber
from arena.bots.bomberman.champion import Champion
from arena.bots.bomberman.champion_endgame import HORIZON
from arena.bots.bomberman.position import STEPS_PER_HIT, STEPS_PER_WALL, Board, Position
from arena.bots.bomberman.random_bot import RandomBot
from arena.bots.bomberman.wanderer import Wanderer
from arena.games.bomberman import Bomberman, danger_map, surrounding_tiles

SMALL = {"map_width": 9, "map_height": 9, "game_duration_ticks": 60}
BLOCKS = {"#": {"type": "m"}, "w": {"type": "w", "hp": 1}, "+": {"type": "bp", "hp": 1, "expires": 50}}
BLOCKS["~"] = BLOCKS["+"] | {"type": "fp"}


def start_message(game, seat, seed=0, **params):
    limits = {"start_ms": 10**6, "turn_ms": 10**6, "bank_ms": 0}
    facts = {"seat": seat, "seats": 2, "seed": seed, "setup": game.setup(seat)}
    return {"type": "start", "game": "bomberman", "limits": limits, "params": params, **facts}


def seated(kind, game, seat=0, seed=0, **params):
    bot = kind()
    bot._begin(start_message(game, seat, seed, **params), champion.PARAMS)
    return bot


def on_a_clock(game, ms_a_reading, **params):
    """A champion with one turn of 100 ms, in which time passes only when it reads the clock."""
    bot, start, left = Champion(), start_message(game, 0, **params), count(100, -ms_a_reading)
    bot.time_left_ms = left.__next__
    bot._begin(start | {"limits": start["limits"] | {"turn_ms": 100}}, champion.PARAMS)
    return bot


def play(game, *kinds):
    bots = [seated(kind, game, seat, game.seed + seat, nodes=120) for seat, kind in enumerate(kinds)]
    while game.to_move():
        assert game.step({seat: bot.act(game.observe(seat)) for seat, bot in enumerate(bots)}) == {}
    return game


def bomb(x, y, unit_id, created=0):
    owner = {"unit_id": unit_id, "agent_id": "a" if unit_id == "c" else "b"}
    return {
        "type": "b",
        "x": x,
        "y": y,
        "created": created,
        "expires": created + 30,
        "blast_diameter": 3,
        **owner,
    }


def draw(state, rows):
    for y, row in enumerate(reversed(rows)):
        for x, mark in enumerate(row):
            if mark in BLOCKS:
                state["entities"].append({"x": x, "y": y, "created": 0, **BLOCKS[mark]})
            elif mark != ".":
                state["unit_state"][mark]["coordinates"] = [x, y]


def orders(kind, *rows, bombs=(), stunned=0, tick=10):
    """What unit c does in a drawn position, top row first, over several seeds."""
    game = Bomberman.create(units_per_agent=1)
    state = json.loads(json.dumps(game.observe(0)))
    state |= {"tick": tick, "world": {"width": len(rows[0]), "height": len(rows)}, "entities": list(bombs)}
    state["unit_state"]["d"]["stunned"] = stunned
    draw(state, rows)
    game = Bomberman.from_observation(game.setup(0), state, seat=0)
    actions = [seated(kind, game, seed=seed).act(state) for seed in range(30)]
    return {action[0].get("move", action[0]["type"]) if action else "stay" for action in actions}


@pytest.mark.parametrize("module", sorted(set(BOTS.values())))
def test_each_module_describes_itself_and_plays_as_a_script(module):
    source, game = import_module(module), Bomberman.create()
    game.step({0: [], 1: []})
    turn = {"type": "turn", "turn": 2, "turn_ms": 10**6, "observation": game.observe(1)}
    lines = "".join(json.dumps(line) + "\n" for line in [start_message(game, 1), turn])
    process = subprocess.run([sys.executable, source.__file__], input=lines, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    units = {packet["unit_id"] for packet in json.loads(process.stdout.splitlines()[-1])["action"]}
    assert units
    assert units <= set("dfh")
    assert source.__doc__.splitlines()[0].endswith(".")


def test_baseline_is_bomber():
    assert BOTS["baseline"] == BOTS["bomber"]


@pytest.mark.parametrize("kind", [RandomBot, Wanderer, Bomber, Champion])
def test_bots_repeat_for_a_seed_on_an_oblong_board(kind):
    options = {"map_width": 8, "map_height": 5, "game_duration_ticks": 40, "units_per_agent": 2}
    first, second = (play(Bomberman.create(seed=3, **options), kind, kind) for _ in "12")
    assert first.integer_state() == second.integer_state()


def plain_dig_costs(state, tiles, last):
    clearing = {
        (e["x"], e["y"]): STEPS_PER_HIT * e["hp"] for e in state["entities"] if e["type"] in ("w", "o")
    }
    walls = [(e["x"], e["y"]) for e in state["entities"] if e["type"] == "m"]
    walls += [tuple(unit["coordinates"]) for unit in state["unit_state"].values() if unit["hp"] <= 0]
    clearing |= dict.fromkeys(walls, STEPS_PER_WALL)
    costs, before = dict.fromkeys(tiles, inf) | {last: 0}, None
    while costs != before:
        before = dict(costs)
        for tile in tiles - {last}:
            costs[tile] = 1 + clearing.get(tile, 0) + min(map(costs.get, surrounding_tiles(state, tile)))
    return costs


@pytest.mark.parametrize("seed", range(6))
def test_what_a_position_keeps_from_earlier_ticks_is_still_true(seed):
    options = {"map_width": 7, "map_height": 5, "game_duration_ticks": 20, "bomb_duration_ticks": 12}
    options |= {"initial_hp": 9, "initial_blast_diameter": 5, "entity_spawn_probability_per_tick": 0.1}
    game, rng = Bomberman.create(seed=seed, ore_block_frequency=0.15, **options), Random(seed)
    board = Board(game.observe(0), settings := game.setup(0)["settings"])
    while game.to_move():
        view = Position(board, state := game.observe(0), "a")
        danger = danger_map(state, settings)
        for tick, burning in enumerate(view.hazard.burning, state["tick"] + 1):
            tiles = [tile for tile, burns in danger.items() if any(a <= tick <= b for a, b in burns)]
            assert burning == sum(board.cell(*tile) for tile in tiles)
        if game.turn % 10 == 0:
            costs = {tile: view.dig_cost(board.cell(*tile)) for tile in danger}
            assert costs == plain_dig_costs(state, danger.keys(), board.tile(board.last_cell))
        game.step({seat: game.sample_action(seat, rng) for seat in (0, 1)})


def test_random_tries_every_action():
    assert orders(RandomBot, "c.d", bombs=[bomb(1, 0, "c")]) == {
        "up",
        "down",
        "left",
        "right",
        "bomb",
        "detonate",
    }


def test_wanderer_moves_to_any_empty_neighbour():
    assert orders(Wanderer, ".#.", ".cd", "...") == {"left", "down"}
    assert orders(Wanderer, "cd") == {"stay"}


def test_bomber_bombs_a_block_only_if_it_has_shelter():
    assert orders(Bomber, "..cw#d") == {"bomb"}
    assert "bomb" not in orders(Bomber, ".cw#d")


@pytest.mark.parametrize("kind", [Bomber, Champion])
def test_bots_leave_a_blast_by_the_way_that_is_no_dead_end(kind):
    assert orders(kind, "#.##d", "#c..#", "#.###", bombs=[bomb(1, 1, "d")], tick=27) == {"right"}


def test_bomber_collects_a_pickup():
    assert orders(Bomber, "+..c..#d") == {"left"}


def test_bomber_retreats_from_the_fire():
    assert orders(Bomber, "c....", ".....", ".....", ".....", "....d", tick=190) <= {"right", "down"}


def test_champion_detonates_an_armed_bomb_under_an_enemy_but_not_under_itself():
    assert orders(Champion, "c...d", bombs=[bomb(3, 0, "c", created=5)]) == {"detonate"}
    assert "detonate" not in orders(Champion, "c...d", bombs=[bomb(3, 0, "c", created=6)])
    assert "detonate" not in orders(Champion, "..c.d", bombs=[bomb(3, 0, "c")])


def test_champion_traps_an_enemy_in_a_dead_end_or_frozen():
    assert orders(Champion, "dc.....") == {"bomb"}
    assert orders(Champion, "..dc.......", stunned=25) == {"bomb"}
    assert "bomb" not in orders(Champion, "..dc.......")


def test_champion_prefers_a_freeze_unless_the_enemy_is_nearer_to_it():
    assert orders(Champion, "+.c...~....d") == {"right"}
    assert orders(Champion, "+.c...~.d") == {"left"}


def test_champion_waits_beside_a_block_that_an_enemy_bomb_will_break():
    assert orders(Champion, "c...w...d", bombs=[bomb(5, 0, "d", created=9)], tick=10) == {"right"}
    assert orders(Champion, "...cw...d", bombs=[bomb(5, 0, "d", created=9)], tick=10) == {"stay"}


def test_champion_keeps_out_of_a_dead_end_that_an_enemy_could_close():
    assert orders(Champion, "#+#########", ".c.........", "..........d") == {"up"}
    assert "up" not in orders(Champion, "#+#########", ".cd........", "...........")


def test_champion_fetches_no_pickup_from_behind_its_own_bomb():
    assert orders(Champion, "+c...#d", bombs=[bomb(1, 0, "c", created=10)]) == {"right"}


def duel(*rows, **options):
    """A game from a drawn position, top row first."""
    state = json.loads(json.dumps(Bomberman.create(units_per_agent=1).observe(0)))
    state |= {"world": {"width": len(rows[0]), "height": len(rows)}, "entities": []}
    draw(state, rows)
    return Bomberman.create(map_text=json.dumps(state), **options)


def play_alone(game, bot, ticks):
    while game.to_move() and game.turn < ticks:
        game.step({0: bot.act(game.observe(0))})
    return game.result()


def test_champion_hits_a_frozen_enemy_twice_before_it_thaws():
    game = duel("......", "..d...", "......", "c~....")
    bot = seated(Champion, game)
    assert play_alone(game, bot, 20).scores == [3, 1]


def test_champion_digs_inward_ahead_of_the_fire():
    game = duel(
        "c..w....d", *["#www#####"] * 2, "#wwww####", "####w####", *["#" * 9] * 4, game_duration_ticks=50
    )
    assert play_alone(game, seated(Champion, game), inf).scores == [3, 0]


def last_stand():
    """Unit d holds the last cell of a 3 by 3 board, and outlives c if both wait for the fire."""
    c, d = Bomberman.create(units_per_agent=1).observe(0)["unit_state"].values()
    units = {"c": {**c, "coordinates": [1, 0], "hp": 2}, "d": {**d, "coordinates": [1, 1], "hp": 1}}
    metal = {"created": 0, "x": 0, "y": 1, "type": "m"}
    world = {"world": {"width": 3, "height": 3}, "unit_state": units, "entities": [metal]}
    return Bomberman.create(map_text=json.dumps(world), game_duration_ticks=3, fire_spawn_interval_ticks=2)


@pytest.mark.parametrize(("nodes", "ranks"), [(1, [1, 1]), (300, [1, 2])])
def test_the_endgame_search_finds_a_win_that_the_rollout_policy_misses(nodes, ranks):
    game = last_stand()
    assert play_alone(game, seated(Champion, game, nodes=nodes), inf).ranks == ranks


@pytest.mark.parametrize(
    ("params", "stop_ms"), [({"think_ms": 20}, 20), ({"think_ms": 10**9}, 85), ({"nodes": 10**9}, 85)]
)
def test_the_endgame_search_uses_its_time_and_no_more(params, stop_ms):
    game = last_stand()
    bot = on_a_clock(game, ms_a_reading=0.25, **params)
    bot.act(game.observe(0))
    assert 99 - stop_ms <= bot.time_left_ms() <= 100 - stop_ms


def test_champion_sends_the_orders_that_it_has_when_time_runs_out():
    game = Bomberman.create(units_per_agent=12)
    game.step({0: [], 1: []})
    whole = (unhurried := on_a_clock(game, ms_a_reading=0.001)).act(game.observe(0))
    readings = (100 - unhurried.time_left_ms()) / 0.001
    part = (hurried := on_a_clock(game, ms_a_reading=100 / readings)).act(game.observe(0))
    assert 0 < len(part) < len(whole)
    assert part == whole[: len(part)]
    assert hurried.time_left_ms() > 10


@pytest.mark.parametrize("nodes", [100, 1000])
def test_the_endgame_search_keeps_to_its_nodes(nodes):
    game = last_stand()
    bot = seated(Champion, game, nodes=nodes)
    bot.act(game.observe(0))
    assert nodes <= bot.endgame.spent <= nodes + 2 * HORIZON


@pytest.mark.parametrize("pair", [(Bomber, RandomBot), (Bomber, Wanderer), (Champion, Bomber)])
def test_the_better_bot_wins(pair):
    ranks = [play(Bomberman.create(seed=seed, **SMALL), *pair).result().ranks for seed in range(5)]
    assert ranks.count([1, 2]) >= 4


@pytest.mark.parametrize("nodes", ["many", 0, None, True])
def test_champion_refuses_nodes_that_it_cannot_use(nodes):
    with pytest.raises(ValueError, match="nodes"):
        seated(Champion, Bomberman.create(), nodes=nodes)
