"""Each built-in bot does what its description says. Strength is measured in benchmarks/strength."""

import json
import random
import subprocess
import sys
from importlib import import_module

import pytest

from arena.bots.ants import BOTS, champion, forager
from arena.bots.ants.assignment import Goal, assign
from arena.bots.ants.battle import Battle, Scenarios
from arena.bots.ants.champion import Champion
from arena.bots.ants.contact import sides_in_contact
from arena.bots.ants.forager import Forager
from arena.bots.ants.random_bot import RandomBot
from arena.games.ants import SEARCHES, Ants, Forecast, World

EVERY_BOT = [RandomBot, Forager, Champion]
DEFAULTS = {RandomBot: {}, Forager: forager.PARAMS, Champion: champion.PARAMS}


def scene(things, side=30, **options):
    """A duel on open land with no new food. `things` has a map character for each (row, col)."""
    rows = "".join(f"m {''.join(things.get((r, c), '.') for c in range(side))}\n" for r in range(side))
    text = f"rows {side}\ncols {side}\nplayers 2\n{rows}"
    return Ants.create(map_text=text, scenario=True, food="none", **options)


def start_message(game, seat, params):
    limits = {"start_ms": 10**6, "turn_ms": 10**6, "bank_ms": 0}
    key = {"seat": seat, "seats": game.seats, "seed": game.seed + seat, "setup": game.setup(seat)}
    return {"type": "start", "game": "ants", "limits": limits, "params": params, **key}


def turn_message(game, seat, turn_ms=10**6):
    return {"type": "turn", "turn": game.turn + 1, "turn_ms": turn_ms, "observation": game.observe(seat)}


def seated(kind, game, seat=0, **params):
    bot = kind()
    bot._begin(start_message(game, seat, params), DEFAULTS[kind])
    return bot


def collisions(world, orders):
    """Count the ants that the orders make collide. Every order must be one that the rules accept."""
    ends = {ant: ant for ant in world.ants}
    for row, col, move in orders:
        ant = world.square(row, col)
        assert ends[ant] == ant
        ends[ant] = world.neighbours(ant)[move]
        assert ends[ant] in world.steps(ant)
    return len(ends) - len(set(ends.values()))


def play(game, *bots, turn_ms=10**6):
    """Play to the end, and return the bots' replies. Seats without a bot stand still."""
    replies = []
    while seats := game.to_move():
        actions = {seat: [] for seat in seats}
        for bot in (bot for bot in bots if bot.seat in seats):
            reply = bot._answer(turn_message(game, bot.seat, turn_ms))
            replies.append({**reply, "collisions": collisions(bot.world, reply["action"])})
            actions[bot.seat] = reply["action"]
        game.step(actions)
    return replies


def own_ants(game, seat):
    return sum(owner == 0 for *_, owner in game.observe(seat)["ants"])


def crowd(**options):
    """Two armies face to face, and a wall with one gap between seat 0's and the enemy hill."""
    things = {(12, col): "%" for col in range(30) if col != 10} | {(25, col): "%" for col in range(30)}
    things |= {(row, col): "a" for row in range(7, 11) for col in range(6, 16)}
    things |= {(16, col): "b" for col in range(7, 14)}
    return scene({**things, (2, 10): "0", (18, 10): "1", (22, 25): "b"}, **options)


@pytest.mark.parametrize("name", BOTS)
def test_each_bot_runs_as_a_script(name):
    game = Ants.create(seed=1)
    lines = "".join(json.dumps(line) + "\n" for line in (start_message(game, 0, {}), turn_message(game, 0)))
    done = subprocess.run([sys.executable, "-m", BOTS[name]], input=lines, capture_output=True, text=True)
    ready, reply = map(json.loads, done.stdout.splitlines())
    assert ready["ready"]
    assert len(reply["action"]) == own_ants(game, 0)
    assert import_module(BOTS[name]).__doc__


@pytest.mark.parametrize("kind", EVERY_BOT)
def test_bots_repeat_their_play_and_never_collide(kind):
    def replies():
        game = Ants.create(seats=3, seed=2, max_turns=25)
        return play(game, *(seated(kind, game, seat) for seat in range(3)))

    first = replies()
    assert first == replies()
    assert not any(reply["collisions"] for reply in first)


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        *((Forager, {"search": search}) for search in SEARCHES),
        (Forager, {"nodes": 1}),
        (Champion, {}),
        (Champion, {"nodes": 1}),
    ],
)
def test_a_crowd_at_a_gap_does_not_collide(kind, params):
    game = crowd(max_turns=20)
    assert not any(reply["collisions"] for reply in play(game, seated(kind, game, **params)))


def test_without_reservations_the_crowd_collides():
    game = crowd(max_turns=20)
    assert any(reply["collisions"] for reply in play(game, seated(Forager, game, reserve=False)))


@pytest.mark.parametrize("kind", [Forager, Champion])
@pytest.mark.parametrize("options", [{"viewradius2": 1}, {"attackradius2": 1}, {"spawnradius2": 5}])
def test_other_radii_are_played(kind, options):
    game = crowd(max_turns=10, **options)
    replies = play(game, seated(kind, game), seated(kind, game, 1))
    assert any(reply["action"] for reply in replies)
    assert not any(reply["collisions"] for reply in replies)


@pytest.mark.parametrize("kind", [Forager, Champion])
def test_bots_gather_around_water_and_show_their_paths(kind):
    wall = {(row, 7): "%" for row in range(3, 8)}
    game = scene({**wall, (5, 5): "A", (5, 9): "*", (1, 3): "*", (20, 20): "B"}, max_turns=22)
    replies = play(game, seated(kind, game))
    assert own_ants(game, 0) == 3
    assert tuple(replies[0]["debug"]["paths"][0][0]) == (5, 5)
    assert max(len(json.dumps(reply["debug"])) for reply in replies) < 1000


@pytest.mark.parametrize("kind", [Forager, Champion])
def test_bots_explore_until_they_find_a_hill_and_raze_it(kind):
    game = scene({(2, 2): "A", (17, 17): "1", (2, 17): "b"}, max_turns=150)
    play(game, seated(kind, game))
    assert game.result().ranks == [1, 2]


def test_the_champion_kills_two_on_one_without_loss():
    game = scene({(10, 9): "a", (10, 11): "a", (14, 10): "b", (16, 10): "1", (25, 25): "0"}, max_turns=12)
    play(game, seated(Champion, game))
    assert (own_ants(game, 0), own_ants(game, 1)) == (2, 0)


def test_the_champion_does_not_take_guarded_food_that_costs_the_forager_its_ant():
    def survivors(kind):
        things = {(10, 10): "a", (15, 10): "*", (16, 9): "b", (16, 11): "b", (0, 25): "0", (25, 25): "1"}
        game = scene(things, max_turns=8)
        play(game, seated(kind, game))
        return own_ants(game, 0)

    assert (survivors(Champion), survivors(Forager)) == (1, 0)


def test_the_champion_leaves_food_to_defend_its_hill():
    things = {(10, 10): "0", (10, 5): "a", (10, 1): "*", (25, 25): "1", (25, 22): "b", (28, 3): "a"}
    calm, raided = scene(things, max_turns=1), scene({**things, (16, 10): "b"}, max_turns=12)
    assert [10, 5, "w"] in play(calm, seated(Champion, calm))[0]["action"]
    bot = seated(Champion, raided)
    for row in range(16, 10, -1):
        raided.step({0: bot._answer(turn_message(raided, 0))["action"], 1: [[row, 10, "n"]]})
    assert raided.result().scores == [1, 1]
    assert own_ants(raided, 1) == 1  # The intruder is dead.


@pytest.mark.parametrize("kind", [Forager, Champion])
def test_bots_fetch_food_from_behind_their_own_hill(kind):
    game = scene({(4, 5): "a", (5, 5): "0", (7, 5): "*", (20, 20): "B"}, max_turns=7)
    play(game, seated(kind, game))
    assert own_ants(game, 0) == 2


def test_each_goal_gets_the_nearest_ant_that_is_left():
    world = World({"rows": 9, "cols": 40, "viewradius2": 5, "attackradius2": 5})

    def won(spent=0, **traits):
        goals = [Goal({square}, value=1, lag=1, **traits) for square in (5, 7)]
        return {ant: min(goal.squares) for ant, goal in assign(world, goals, {3, 16}, lambda _: spent, 1)}

    assert won() == {3: 5, 16: 7}
    assert won(is_food=True) == {3: 5}  # From 5, that ant is at 7 long before the other.
    assert won(reach=8) == {3: 5}
    assert won(spent=2) == {}


def lines_of_battle():
    armies = {(row, col): "a" if row < 12 else "b" for row in (9, 10, 14, 15) for col in range(30)}
    return scene({**armies, (0, 0): "0", (22, 0): "1"})


def test_a_battle_counts_the_deaths_of_each_scenario_exactly():
    game, rng = lines_of_battle(), random.Random(1)
    world = World(game.setup(0))
    world.update(game.observe(0))
    ours, theirs = sides_in_contact(world)

    def drawn(side):
        return sorted({rng.choice(squares) for squares in side.moves.values()})

    plan, replies = drawn(ours), [drawn(theirs) for _ in range(20)]
    worths = dict.fromkeys(ours.targets, 100), dict.fromkeys(theirs.targets, 1)
    battle = Battle(ours, Scenarios.of(theirs, replies), *worths)
    value = sum(map(battle.add, plan)) + sum(map(battle.remove, plan[::3]))
    del plan[::3]
    deaths = [Forecast(world, [(square, 1) for square in reply]).deaths(plan) for reply in replies]
    assert value * 20 == pytest.approx(sum(len(killed) - 100 * len(lost) for lost, killed in deaths))
    assert any(lost and killed for lost, killed in deaths)


def test_the_champion_keeps_to_its_nodes_and_stops_for_the_clock():
    def spent(turn_ms=10**6, **params):
        game = lines_of_battle()
        bot = seated(Champion, game, **params)
        assert not collisions(bot.world, bot._answer(turn_message(game, 0, turn_ms))["action"])
        return bot.nodes

    assert spent(turn_ms=0, think_ms=10**5) < spent(nodes=1) < spent() < spent(think_ms=10**5, nodes=1)


def test_the_champion_learns_whether_an_enemy_stands_its_ground():
    def chance_to_stay(max_turns):
        moat = {(12, col): "%" for col in range(30)} | {(0, col): "%" for col in range(30)}
        game = scene({**moat, (10, 10): "a", (14, 10): "b", (5, 5): "0", (15, 10): "1"}, max_turns=max_turns)
        bot = seated(Champion, game)
        while game.to_move():
            bot._answer(turn_message(game, 0))
            game.step({0: [], 1: []})
        return next(move.chance for move in bot.predictor.choices[0][1] if move.square in bot.world.enemies)

    assert chance_to_stay(1) < 0.3 < 0.8 < chance_to_stay(20)


def test_an_outnumbered_champion_does_not_flee_into_a_dead_end():
    pocket = {(row, col): "%" for row in range(7, 11) for col in range(9, 12) if row == 7 or col != 10}
    hunters = {(15, col): "b" for col in (9, 10, 11)}
    game = scene({**pocket, **hunters, (11, 10): "a", (8, 10): "*", (0, 28): "0", (25, 25): "1"}, max_turns=1)
    assert [11, 10, "n"] not in play(game, seated(Champion, game))[0]["action"]


@pytest.mark.parametrize(
    ("kind", "params"),
    [
        (Forager, {"search": "dfs"}),
        (Forager, {"reserve": "no"}),
        (Forager, {"nodes": 0}),
        (Champion, {"nodes": "many"}),
        (Champion, {"think_ms": 0}),
    ],
)
def test_bad_params_are_explained(kind, params):
    with pytest.raises(ValueError, match=f"the param {next(iter(params))} cannot be"):
        seated(kind, Ants.create(), **params)


def test_the_champion_beats_the_forager_and_learns_not_to_trade_with_it():
    game = Ants.create(seed=0)
    bot = seated(Champion, game)
    play(game, bot, seated(Forager, game, 1))
    assert game.result().ranks == [1, 2]
    enemy = min(bot.world.enemies.keys() - bot.goals.home.keys() - bot.world.hills)
    assert bot.kill_value(enemy, enemy) < bot.loss_cost(enemy)
