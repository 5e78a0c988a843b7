"""Masks against the engines, and what observations show and hide."""

from random import Random

import numpy as np
import pytest
from harness import write

from arena import make_game, rl
from arena.games.ants import spaces as ants
from arena.games.ants.generator import generate_map, largest_board
from arena.games.ants.options import AntsOptions
from arena.games.pacman import spaces as pacman
from arena.games.tetris.field import read_rows


def positions(name, steps, seed=0, **keywords):
    """The game, the scenario and an up-to-date view for each seat, along a random match."""
    scenario, rng = rl.env(name, **keywords).scenario, Random(seed)
    game = scenario.start(seed)
    views = [scenario.view(seat, game.setup(seat)) for seat in range(game.seats)]
    while game.to_move() and game.turn < steps:
        for view in views:
            view.see(game.observe(view.seat))
        yield game, scenario, views
        game.step({seat: game.sample_action(seat, rng) for seat in game.to_move()})


def planes(scenario, view, names):
    return dict(zip(names, scenario.arrays(view)["observation"], strict=True))


def cells(plane):
    return set(map(tuple, np.argwhere(plane).tolist()))


def accepted(game, view):
    """For each alternative of the first part, whether the engine plays it."""
    rest = [0] * (len(view.choices) - 1)
    return [
        view.seat not in game.clone().step({view.seat: view.action([choice, *rest])})
        for choice in range(view.choices[0])
    ]


@pytest.mark.parametrize(
    ("name", "steps", "keywords"), [("pacman", 150, {}), ("tetris", 15, {}), ("tetris", 15, {"seats": 1})]
)
def test_the_mask_is_what_the_engine_accepts(name, steps, keywords):
    for game, _, views in positions(name, steps, **keywords):
        view = views[game.to_move()[-1]]
        assert list(view.mask()[: view.choices[0]]) == accepted(game, view)


@pytest.mark.parametrize(("queue", "hold"), [("TI", None), ("SL", "O")])
def test_the_guideline_mask_is_what_the_engine_accepts_with_hold_and_spins(queue, hold):
    game, _, (view,) = next(positions("tetris", 1, seats=1, preset="guideline"))
    player = game._players[0]
    player.queue, player.hold, game._observation = queue + player.queue, hold, None
    player.blocks, _ = read_rows(["####.#####", "###...####", "####......"])
    view.see(game.observe(0))
    assert list(view.mask()) == accepted(game, view)
    offered = [view.action([choice]) for choice in np.flatnonzero(view.mask()).tolist()]
    assert {action["piece"] for action in offered} == {queue[0], hold or queue[1]}
    assert any(action["spin"] == "full" for action in offered) == (queue[0] == "T")


def test_hold_does_not_give_away_a_piece_beyond_the_preview():
    _, _, (view,) = next(positions("tetris", 1, seats=1, preset="guideline", preview=0))
    plain, held = np.reshape(view.mask(), (2, -1))
    assert plain.any()
    assert not held.any()


def test_the_casts_on_offer_are_those_that_are_paid_for():
    game, _, views = next(positions("tetris", 1, seats=3))
    game._players[1].mana = 6
    game.drop([2])
    view = views[1]
    view.see(game.observe(1))
    paid = []
    for cast in range(1, view.choices[1]):
        twin = game.clone()
        twin.step({0: {"rot": 0, "x": 0}, 1: view.action([0, cast])})
        paid.append(twin.observe(1)["players"][1]["mana"] < 6)
    assert list(view.mask()[41:]) == paid
    assert sum(paid) == 5 * 2  # spells that cost at most 6, on the two living seats
    assert view.action([0, 1])["cast"] == {"spell": "switch", "target": 1}


def test_a_tetris_record_is_as_documented_with_the_seat_first():
    *_, (_, scenario, views) = positions("tetris", 6)
    for view in views:
        own = scenario.arrays(view)["observation"]
        player = view.observation["players"][view.seat]
        assert cells(own[:200].reshape(20, 10)) == {
            (y, x) for y, row in enumerate(player["field"]) for x, mark in enumerate(row) if mark != "."
        }
        assert "IOTSZJL"[own[400:407].argmax()] == player["piece"]


def test_tron_offers_the_moves_that_do_not_crash_and_pads_with_wall():
    for game, scenario, views in positions("tron", 60, seats=3):
        view = views[game.to_move()[-1]]
        blocked, head, others = scenario.arrays(view)["observation"]
        ((y, x),) = cells(head)
        assert [x, y] == view.observation["heads"][view.seat]
        assert len(cells(others)) == len(game.to_move()) - 1
        assert (blocked == 0).sum() == "".join(view.observation["board"]).count(" ")
        free = [blocked[y + dy, x + dx] == 0 for dx, dy in ((0, -1), (1, 0), (0, 1), (-1, 0))]
        assert list(view.mask()) == (free if any(free) else [1] * 4)


def test_bomberman_offers_what_takes_effect():
    offered = set()
    for game, _, views in positions("bomberman", 45, seed=2, bomb_armed_ticks=2):
        view, idle = views[game.turn % 2], game.clone()
        idle.step({})
        before, after = game.observe(0), idle.observe(0)
        if before["entities"] != after["entities"]:
            continue  # the board changes before the units act
        # A unit may make way in the same tick, but a bomb under it stays.
        bombs = [[each["x"], each["y"]] for each in before["entities"] if each["type"] == "b"]
        taken = [
            unit["coordinates"] for unit in before["unit_state"].values() if unit["coordinates"] not in bombs
        ]
        for index, offers in enumerate(np.reshape(view.mask(), (3, -1))):
            x, y = before["unit_state"][view.setup["unit_ids"][index]]["coordinates"]
            crowded = [cell in taken for cell in ([x, y + 1], [x, y - 1], [x - 1, y], [x + 1, y])]
            for choice in range(1, len(offers)):
                twin = game.clone()
                twin.step({view.seat: view.action([choice * (unit == index) for unit in range(3)])})
                assert offers[choice] == (twin.observe(0) != after or (choice <= 4 and crowded[choice - 1]))
            offered |= set(np.flatnonzero(offers))
    assert offered >= set(range(7))


def test_bomberman_shows_a_seat_its_own_units_first():
    *_, (_, scenario, views) = positions("bomberman", 20)
    first, second = (scenario.arrays(view)["observation"] for view in views)
    assert np.array_equal(first[:12], second[:12])
    assert np.array_equal(first[12:33], second[33:])
    x, y = views[1].observation["unit_state"]["d"]["coordinates"]
    assert cells(second[12]) == {(14 - y, x)}


def test_ants_offers_each_ant_the_orders_that_are_not_ignored():
    for game, scenario, (_, view) in positions("ants", 40):
        mask = np.reshape(view.mask(), (-1, 5))
        squares = np.flatnonzero(planes(scenario, view, ants.PLANES)["own_ants"])
        assert mask[:, 0].all()
        assert not np.delete(mask, squares, 0)[:, 1:].any()
        for order in range(1, 5):
            twin, action = game.clone(), view.action([order] * len(mask))
            twin.step({1: action})
            assert len(action) == len(squares)
            assert twin.frame()["rejected"][1] == {"ignored": (mask[squares, order] == 0).sum(), "invalid": 0}
    assert len(squares) > 1


def test_ants_remembers_water_and_shows_nothing_under_fog():
    for game, scenario, (view, _) in positions("ants", 40):
        seen, truth = planes(scenario, view, ants.PLANES), game.frame()
        explored, sight = cells(seen["explored"]), cells(seen["in_sight"])
        assert explored == cells([list(map(int, row)) for row in game.sight(0)["explored"]])
        assert cells(seen["water"]) == {
            (row, col) for row, col in explored if truth["terrain"][row][col] == "%"
        }
        assert cells(seen["food"]) == set(map(tuple, truth["food"])) & sight
        assert cells(seen["enemy_ants"]) == {(row, col) for row, col, owner in truth["ants"] if owner} & sight
        assert (
            cells(seen["enemy_hills"])
            == {(row, col) for row, col, owner in truth["hills"] if owner} & explored
        )
    assert cells(seen["water"]) - sight
    assert set(map(tuple, truth["food"])) - sight


def test_ants_remembers_a_hill_that_is_out_of_sight(tmp_path):
    rows = ["." * 20] * 2 + ["0....a..1......b...."] + ["." * 20] * 3
    path = write(tmp_path / "m.map", "rows 6\ncols 20\nplayers 2\n" + "".join(f"m {row}\n" for row in rows))
    env = rl.parallel_env("ants", map=path, scenario=True, food="none", viewradius2=9)
    env.reset(seed=0)
    seen = env.step({"player_0": np.full((6, 20), 4), "player_1": np.zeros(120, int)})[0]["player_0"]
    seen = dict(zip(ants.PLANES, seen["observation"], strict=True))
    assert cells(seen["own_ants"]) == {(2, 4)}
    assert cells(seen["enemy_hills"]) - cells(seen["in_sight"]) == {(2, 8)}


@pytest.mark.parametrize("seats", [2, 3])
def test_the_largest_ants_board_holds_every_map_and_is_no_larger(seats):
    options = AntsOptions(min_area=400, max_area=401)
    boards = [generate_map(seats, options, seed).torus for seed in range(40)]
    assert largest_board(seats, 400, 401) == (
        max(each.rows for each in boards),
        max(each.cols for each in boards),
    )


def test_pacman_hides_a_distant_opponent_inside_its_sonar_ring():
    hidden = set()
    for game, scenario, views in positions("pacman", 300, width=12, height=7):
        view = views[game.to_move()[0]]
        seen, opponent = planes(scenario, view, pacman.PLANES), (view.observation["agent"] + 1) % 4
        x, y = game.frame()["agents"][opponent]["position"]
        place = (y, 11 - x) if view.seat else (6 - y, x)
        hidden.add(is_hidden := view.observation["agents"][opponent]["position"] is None)
        assert cells(seen["next_opponent"]) == (set() if is_hidden else {place})
        assert seen["next_opponent_sonar"][place] == is_hidden
    assert hidden == {False, True}


def test_pacman_looks_and_steers_alike_from_both_sides():
    red, blue = (rl.env("pacman", fog=False, start_agent=agent) for agent in (0, 1))
    red.reset(seed=3)
    blue.reset(seed=3)
    assert make_game("pacman", seed=3).draw() == red.game.draw()
    own = [pacman.PLANES.index(name) for name in ("walls", "home", "food_to_eat", "mover", "mate")]
    space = red.action_space("player_0")
    space.seed(0)
    for _ in range(20):
        one, other = red.last()[0], blue.last()[0]
        assert np.array_equal(one["observation"][own], other["observation"][own])
        assert np.array_equal(one["action_mask"], other["action_mask"])
        for action in (space.sample(one["action_mask"]), 4):
            red.step(action)
            blue.step(action)
