"""What `Ants.from_observation` makes of fog and of a `World`. test_rebuilding.py has what all games promise."""

import json
import pickle
from collections import Counter
from copy import copy, deepcopy
from functools import cache
from random import Random

import pytest

from arena.bots.ants.forager import PARAMS, Forager
from arena.games.ants import Ants, World
from arena.games.interface import IN_PROGRESS, GameError

SMALL = {"min_area": 400, "max_area": 400, "food_rate": 8, "food_turn": 20, "max_turns": 70}
ALL_IN_SIGHT = {**SMALL, "viewradius2": 10_000, "cutoff_percent": 0.51, "cutoff_turn": 30}
CASES = {
    "duel": (1, {**SMALL, "viewradius2": 40}),
    "three": (1, {**SMALL, "seats": 3, "hills": 2, "viewradius2": 30, "max_turns": 50}),
    "open duel": (1, {**ALL_IN_SIGHT, "hills": 2}),
    "open three": (5, {**ALL_IN_SIGHT, "seats": 3, "max_turns": 50}),
}


def copy_world(world):
    twin = copy(world)
    twin.water, twin.last_seen = set(world.water), world.last_seen[:]
    twin.ledger = deepcopy(world.ledger, {id(world.ledger._torus): world.ledger._torus})
    return twin


@cache
def played(case):
    """Each position of a game, with the worlds of the seats that are told of it, and the actions played in it."""
    seed, options = CASES[case]
    game, turns = Ants.create(seed=seed, **options), []
    bots = [Forager() for _ in range(game.seats)]
    for seat, bot in enumerate(bots):
        start = {"game": "ants", "seat": seat, "seats": game.seats, "seed": seat, "params": {"nodes": 600}}
        bot._begin({**start, "limits": {"start_ms": 10**6}, "setup": game.setup(seat)}, PARAMS)
    told = game.to_move()
    while told:
        turn = {"turn": game.turn + 1, "turn_ms": 10**6}
        actions = {
            seat: bots[seat]._answer({**turn, "observation": game.observe(seat)})["action"] for seat in told
        }
        turns.append((game.clone(), {seat: copy_world(bots[seat].world) for seat in told}, actions))
        if told := game.to_move():
            game.step(actions)
    return turns


def rebuild(game, seat, **keywords):
    told = json.loads(json.dumps([game.setup(seat), game.observe(seat)]))
    return Ants.from_observation(*told, seat=seat, **keywords)


def seat_turns(case):
    return [(game, seat, world) for game, worlds, _ in played(case) for seat, world in worlds.items()]


def scenario(marks, seats=2, **options):
    rows = ["m " + "".join(marks.get((row, col), ".") for col in range(40)) for row in range(12)]
    text = "\n".join(["rows 12", "cols 40", f"players {seats}", *rows])
    return Ants.create(map_text=text, **{"scenario": True, "food": "none", "viewradius2": 10, **options})


def remember(game, seat, *steps):
    world = World(game.setup(seat))
    world.update(game.observe(seat))
    for actions in steps:
        game.step(actions)
        world.update(game.observe(seat))
    return world


@pytest.mark.parametrize("case", CASES)
def test_the_games_reach_what_they_are_here_for(case):
    frames = [game.frame() for game, *_ in played(case)]
    assert any(len({owner for *_, owner in frame["dead"]}) > 1 for frame in frames)
    assert any(max(frame["hives"]) > 1 for frame in frames)
    assert frames[-1 if case == "duel" else -2]["razed"]
    assert "open" not in case or any(frame["cutoff"][1] > 2 for frame in frames)


@pytest.mark.parametrize("case", ["duel", "three"])
@pytest.mark.parametrize("remembers", [False, True])
def test_a_seat_is_told_the_same_again_and_the_unseen_colonies_play_on(case, remembers):
    for game, seat, world in seat_turns(case):
        known = {"memory": world} if remembers else {"turn": game.turn + 1}
        rebuilt = rebuild(game, seat, seed=game.turn, **known)
        assert (rebuilt.setup(seat), rebuilt.observe(seat)) == (game.setup(seat), game.observe(seat))
        assert rebuilt.turn == game.turn
        if seat not in game.to_move():
            assert seat not in rebuilt.to_move()
            assert rebuilt.result().scores[seat] == game.result().scores[seat]
            continue
        assert rebuilt.to_move() == list(range(game.seats))
        rebuilt.step({})
        assert rebuilt.result().reason == (
            "turn limit" if game.turn + 1 == game.options.max_turns else IN_PROGRESS
        )


@pytest.mark.parametrize("case", ["duel", "three"])
def test_what_a_seat_remembers_is_exact(case):
    for game, seat, world in seat_turns(case):
        if seat in game.to_move():
            true, board = game._board, rebuild(game, seat, seed=game.turn, memory=world)._board
            explored = {square for square, turn in enumerate(world.last_seen) if turn}
            assert board.map.water & explored == true.map.water & explored
            assert board.hills.keys() & explored == world.hills | world.enemy_hills.keys()
            assert world.food <= board.food
            assert board.hives[seat] == true.hives[seat]
            assert all(
                board.last_occupied[hill] == true.last_occupied[hill]
                for hill in world.hills & true.hills.keys()
            )
            assert board.map.water.isdisjoint([*board.ants, *board.hills, *board.food])
            assert board.food.isdisjoint([*board.ants, *board.hills])


def renumbered(game, seats):
    """The position, with these seats as owners 0, 1 and so on."""
    header, water, hills, ants, food, by_seat, (holder, turns), _ = game.integer_state()
    return (
        (header, water, food, game.result().reason),
        [[square, seats.index(owner), *rest] for square, owner, *rest in hills + ants],
        [[values[seat] for seat in seats] for values in by_seat],
        (seats.index(holder) if holder in seats else holder, turns),
    )


@pytest.mark.parametrize("case", ["open duel", "open three"])
def test_with_all_in_sight_the_same_actions_lead_to_the_same_state(case):
    turns = played(case)
    for game, worlds, _ in turns[:-1]:
        seat = game.to_move()[game.turn % len(game.to_move())]
        rebuilt = rebuild(game, seat, seed=game.seed, memory=worlds[seat])
        rebuilt._supply = game._supply.clone()
        owners, seats = game.frame()["owners"][seat], [(seat + n) % game.seats for n in range(game.seats)]
        for later, _, actions in turns[game.turn :][:4]:
            assert renumbered(rebuilt, seats) == renumbered(later, owners)
            if later.to_move():
                rebuilt.step({seats[owners.index(true)]: action for true, action in actions.items()})


@pytest.mark.parametrize("remembers", [False, True])
def test_the_seed_draws_the_rest_and_the_memory_stays_as_it_is(remembers):
    game, worlds, _ = played("three")[5]
    before, memory = pickle.dumps(worlds[2]), worlds[2] if remembers else None
    frames = [rebuild(game, 2, seed=seed, memory=memory).frame() for seed in (0, 1, 2, 0)]
    assert frames[0] == frames[3]
    for key in "terrain", "hills", "ants", "food":
        assert len({repr(frame[key]) for frame in frames}) == 3, key
    assert Counter(owner for *_, owner in frames[0]["hills"]) == {0: 2, 1: 2, 2: 2}
    rebuilt, rng = rebuild(game, 2, memory=memory), Random(0)
    for _ in range(20):
        rebuilt.step({seat: rebuilt.sample_action(seat, rng) for seat in rebuilt.to_move()})
    assert pickle.dumps(worlds[2]) == before


@pytest.mark.parametrize("seats", [2, 5, 10])
def test_at_the_start_each_colony_has_an_ant_on_its_hill_and_all_can_meet(seats):
    game = Ants.create(seats=seats, min_area=400, max_area=400)
    board = rebuild(game, seats - 1, turn=1)._board
    assert board.ants == board.hills
    assert sorted(board.hills.values()) == list(range(seats))
    torus, hills = board.map.torus, board.map.torus.bits(board.hills)
    assert torus.flood(hills & -hills, torus.everywhere ^ board.map.water_bits) & hills == hills


def test_new_food_comes_as_the_options_say():
    for food in "symmetric", "none":
        rebuilt = rebuild(Ants.create(food=food), 0)
        before = len(rebuilt.frame()["food"])
        for _ in range(30):
            rebuilt.step({})
        assert (len(rebuilt.frame()["food"]) > before) == (food == "symmetric")


def test_strictness_and_the_cutoff_are_kept():
    game = scenario({(2, 2): "A", (2, 17): "B"}, strict=True, cutoff_turn=3, cutoff_percent=0.6)
    assert list(rebuild(game, 0).step({0: ["nonsense"]})) == [0]
    rebuilt = rebuild(
        scenario(
            {(2, 2): "A", (2, 17): "B"} | dict.fromkeys([(8, col) for col in range(4)], "*"),
            viewradius2=999,
            cutoff_turn=3,
            cutoff_percent=0.6,
        ),
        0,
    )
    while rebuilt.to_move():
        rebuilt.step({})
    assert (rebuilt.turn, rebuilt.result().reason) == (3, "food not being gathered")


def test_a_raze_that_was_seen_counts_and_the_owners_keep_their_numbers():
    marks = {(2, 2): "A", (2, 8): "a", (2, 9): "2", (8, 20): "c", (8, 30): "B"}
    game = scenario(marks, 3)
    world = remember(game, 0, {0: [[2, 8, "e"]]})
    assert game.result().scores == [3, 1, 0]
    assert rebuild(game, 0, memory=world).result().scores == [3, 0, 1], "seat 2 is owner 1"
    assert rebuild(game, 0).result().scores == [1, 1, 1]


@pytest.mark.parametrize("others", [{(8, 20): "B"}, {(8, 20): "B", (8, 30): "C"}])
def test_the_game_goes_on_after_razes_that_would_end_it_on_an_even_map(others):
    raiders = {(row, col): mark for row in (2, 5)[: len(others)] for col, mark in ((8, "a"), (9, "1"))}
    game = scenario({(2, 2): "A", **raiders, **others}, 1 + len(others))
    world = remember(game, 0, {0: [[2, 8, "e"], [5, 8, "e"]]})
    rebuilt = rebuild(game, 0, memory=world)
    assert [hill for hill in rebuilt.frame()["hills"] if hill[2] == 0] == [[2, 2, 0]]
    assert rebuilt.result().scores[0] == game.result().scores[0]
    rebuilt.step({})
    assert rebuilt.to_move() == game.to_move() != []


ENDS = {
    "lone survivor": ({(2, 2): "A", (2, 8): "a", (3, 8): "a", (2, 10): "b", (8, 30): "1"}, 2, {}),
    "rank stabilized": ({(2, 2): "A", (2, 8): "a", (2, 9): "1", (5, 8): "b"}, 2, {0: [[2, 8, "e"]]}),
}


@pytest.mark.parametrize("reason", ENDS)
def test_a_final_observation_gives_the_result(reason):
    marks, seats, actions = ENDS[reason]
    for seat in range(seats):
        game = scenario(marks, seats, viewradius2=20)
        world = remember(game, seat, actions)
        assert game.result().reason == reason
        for memory in world, None:
            rebuilt = rebuild(game, seat, memory=memory)
            assert (rebuilt.result(), rebuilt.observe(seat)) == (game.result(), game.observe(seat))


def test_the_others_play_on_when_the_seat_is_dropped():
    game = scenario({(2, 2): "A", (2, 15): "B", (2, 30): "C"}, 3)
    game.step({}, dropped=[1])
    rebuilt = rebuild(game, 1)
    assert (rebuilt.to_move(), rebuilt.result(), rebuilt.observe(1)) == (
        [0, 2],
        game.result(),
        game.observe(1),
    )


def test_what_does_not_belong_together_is_refused():
    turns = played("duel")
    game, worlds, _ = turns[20]
    for memory in World(game.setup(0)), turns[19][1][0], turns[21][1][0], worlds[1]:
        with pytest.raises(GameError, match="another turn, seat or match"):
            rebuild(game, 0, memory=memory)
    for keywords, words in [
        ({"memory": played("three")[20][1][0]}, "another match"),
        ({"memory": {}}, "a World, not a dict"),
        ({"memory": worlds[0], "turn": 20}, "has had 21 updates"),
        ({"turn": 71}, "only 70 turns"),
    ]:
        with pytest.raises(GameError, match=words):
            rebuild(game, 0, **keywords)
    with pytest.raises(GameError, match="does not fit 12 by 40"):
        Ants.from_observation(
            scenario({(2, 2): "A", (2, 17): "B"}).setup(0), {**game.observe(0), "food": [[12, 0]]}, seat=0
        )
    with pytest.raises(GameError, match="no seat 2"):
        Ants.from_observation(game.setup(0), game.observe(0), seat=2)
