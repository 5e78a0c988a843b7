"""The rules of Ants that the recorded games cannot show."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest

from arena.games.ants import MOVES, Ants
from arena.games.ants.food import Deck, FoodSupply, draw_rates
from arena.games.ants.maps import read_map
from arena.games.ants.options import AntsOptions
from arena.games.ants.torus import Torus
from arena.games.dice import Dice
from arena.games.interface import IN_PROGRESS, GameError


def map_with(marks, seats=2, rows=12, cols=30):
    lines = ["m " + "".join(marks.get((row, col), ".") for col in range(cols)) for row in range(rows)]
    return "\n".join([f"rows {rows}", f"cols {cols}", f"players {seats}", *lines])


def scenario(marks, seats=2, **options):
    options = {"scenario": True, "food": "none", "viewradius2": 10, **options}
    return Ants.create(map_text=map_with(marks, seats), **options)


def ants_of(game, seat):
    return [(row, col) for row, col, owner in game.frame()["ants"] if owner == seat]


DUEL = {(2, 2): "A", (2, 17): "B"}
THREE = {(2, 2): "A", (2, 12): "B", (2, 22): "C"}


@pytest.mark.parametrize(("direction", "step"), MOVES.items())
def test_every_spelling_of_an_order_moves_alike(direction, step):
    for order in ([2, 2, direction], [2, 2, direction.upper()], f" O +02\t{'0' * 5000}2 {direction}\n"):
        game = scenario(DUEL, strict=True)
        assert game.step({0: ["", "# why", order]}) == {}
        assert ants_of(game, 0) == [(2 + step[0], 2 + step[1])]


BAD_ORDERS = [
    *([2, 2], [2, 2, "n", 0], [2.0, 2, "n"], ["2", "2", "n"], [2, 2, "north"], [2, 2, ["n"]], None, {}, 7),
    *([-10, 2, "n"], [14, 2, "n"], [1, 32, "n"], [2, 17, "n"], [3, 3, "n"], [True, True, "n"]),
    *("o 0_2 2 n", "o \u0662 2 n", f"o {'9' * 5000} 2 n", "o -2 2 n", "go"),
]


@pytest.mark.parametrize("order", BAD_ORDERS, ids=lambda order: ascii(order)[:20])
def test_a_bad_order_is_counted_and_the_rest_are_played(order):
    game = scenario({**DUEL, (1, 1): "a"})
    assert game.step({0: [order, [2, 2, "s"]]}) == {}
    assert ants_of(game, 0) == [(1, 1), (3, 2)]
    assert game.frame()["rejected"][0] == {"ignored": 0, "invalid": 1}


def test_strict_forfeits_a_seat_but_plays_everyones_accepted_orders():
    game = scenario(DUEL, strict=True)
    forfeits = game.step({0: [[2, 2, "s"], [2, 2, "e"]], 1: [[2, 17, "s"]]})
    assert forfeits == {0: "[2, 2, 'e'] is for an ant that has an order already."}
    assert (ants_of(game, 0), ants_of(game, 1)) == ([(3, 2)], [(3, 17)])
    assert (game.result().scores, game.result().reason) == ([0, 3], "lone survivor")
    assert game.observe(0)["end"]["status"] == ["invalid", None]


def test_strict_forgives_ignored_orders_and_none_but_not_an_action_that_is_no_list():
    game = scenario({**THREE, (1, 2): "%"}, 3, strict=True)
    assert list(game.step({0: [[2, 2, "n"]], 1: None, 2: "o 2 22 n"})) == [2]
    assert game.to_move() == [0, 1]


def test_a_drop_between_steps_plays_no_turn_and_can_end_the_game():
    game = scenario({**THREE, (3, 9): "a"}, 3)
    game.step({0: [[3, 9, "n"]]})
    game.drop([2])
    assert (game.turn, game.to_move(), game.result().scores) == (1, [0, 1], [1, 1, 0])
    assert "end" not in game.observe(0)
    assert game.observe(0)["hills"] == [[2, 2, 0], [2, 12, 1]]
    game.drop([1])
    assert (game.turn, game.result().scores, game.result().reason) == (1, [5, 0, 0], "lone survivor")
    assert game.observe(0)["hills"] == [[2, 2, 0]]
    assert game.observe(0)["end"] == {
        "players": 3,
        "scores": [5, 0, None],
        "status": ["survived", "dropped", None],
        "player_turns": [1, 1, None],
    }


def test_a_scenario_seat_without_ants_never_plays_and_counts_as_a_survivor():
    game = scenario({**THREE, (2, 22): "2"}, 3)
    assert game.to_move() == [0, 1]
    game.step({})
    assert game.frame()["status"] == ["survived"] * 3
    assert game.frame()["player_turns"] == [1, 1, 0]


def test_a_scenario_can_be_over_before_it_starts():
    game = scenario({(2, 2): "A", (2, 17): "1"})
    assert (game.to_move(), game.result().scores, game.result().reason) == ([], [3, 0], "lone survivor")


def test_a_game_without_a_turn_limit_says_so():
    game = scenario(DUEL, max_turns=None)
    game.step({})
    assert (game.setup(0)["max_turns"], game.result().reason) == (None, IN_PROGRESS)


def test_a_spawn_tie_is_drawn_from_the_seed_and_the_other_hill_is_next():
    marks = {(2, 2): "0", (2, 8): "0", (8, 2): "a", (8, 3): "*", (10, 2): "*", (2, 17): "B", (2, 23): "1"}
    firsts = Counter()
    for seed in range(60):
        game = scenario(marks, seed=seed)
        game.step({})
        twin = game.clone()
        for each in (game, twin):
            each.step({0: [[8, 2, "s"]]})
        assert ants_of(game, 0) == ants_of(twin, 0)
        first, _ = ants_of(game, 0)
        firsts[first] += 1
        game.step({0: [[*first, "n"]]})
        assert ants_of(game, 0) == [(1, first[1]), (2, 10 - first[1]), (9, 2)]
    assert min(firsts[2, 2], firsts[2, 8]) >= 20


def test_only_new_food_and_a_choice_of_hills_are_chance():
    assert not scenario(DUEL).has_chance()
    assert scenario(DUEL, food="symmetric").has_chance()
    assert scenario({**DUEL, (8, 2): "0"}).has_chance()


def test_what_a_seat_cannot_know_does_not_reach_it():
    near = {(2, 2): "A", (3, 4): "%", (4, 2): "*"}
    games = [
        scenario({**near, (2, 5): "b", (2, 17): "B"}),
        scenario({**near, (2, 5): "c", (8, 12): "B", (9, 22): "C", (9, 23): "*", (0, 15): "%"}, 3, seed=9),
        scenario({**near, (2, 5): "d", (8, 12): "B", (8, 14): "c", (8, 22): "D", (1, 20): "2"}, 4),
    ]
    for orders in ([], [[2, 2, "s"]], [[3, 2, "w"]]):
        # The `start` message tells every bot the number of seats anyway.
        assert len({repr((game.setup(0) | {"seats": 0}, game.observe(0))) for game in games}) == 1
        for game in games:
            game.step({0: orders}, dropped=[1] if game.seats == 3 else [])
    assert len({repr(game.observe(0)) for game in games}) == 1
    assert all(0 in game.to_move() for game in games)


def test_water_is_new_once():
    game = scenario({**DUEL, (2, 5): "%", (2, 6): "%"})
    told = [game.observe(0)["new_water"]]
    for order in ([2, 2, "e"], [2, 3, "w"], [2, 2, "e"]):
        game.step({0: [order]})
        told.append(game.observe(0)["new_water"])
    assert told == [[[2, 5]], [[2, 6]], [], []]


@pytest.mark.parametrize(("rows", "cols"), [(1, 1), (1, 7), (5, 2), (6, 9), (13, 12), (20, 23)])
def test_discs_are_exact_even_where_they_meet_themselves(rows, cols):
    torus, rng = Torus(rows, cols), Random(rows)
    for radius2 in (0, 1, 2, 5, 30, 77, 10_000):
        centres = [rng.randrange(torus.size) for _ in range(2)]
        discs = [
            [at for at in range(torus.size) if sum(gap**2 for gap in torus.gaps(at, centre)) <= radius2]
            for centre in centres
        ]
        assert sorted(torus.around(centres[0], radius2)) == discs[0]
        assert torus.squares(torus.spread(torus.bits(centres), radius2)) == sorted({*discs[0], *discs[1]})


def test_a_deck_deals_whole_sets_and_keeps_the_one_that_does_not_fit_on_top():
    sets = ((0, 1, 2), (3, 4, 5), (6,), (7, 8))
    deck = Deck(sets, Dice(1))
    order = deck.clone().deal(90)
    passes = [tuple(order[start : start + 9]) for start in range(0, 90, 9)]
    assert all(sorted(one) == list(range(9)) for one in passes)
    assert len(set(passes)) > 3

    dealt = []
    for amount in (0, -3, 1, 2, 2, 1, 4, 2, 7, 1, 3):
        hand = deck.deal(amount)
        dealt += hand
        top = next(squares for squares in sets if squares[0] == order[len(dealt)])
        assert len(hand) <= max(amount, 0)
        assert amount < len(hand) + len(top)
    assert dealt == order[: len(dealt)]
    assert Deck((), Dice(1)).deal(5) == []


def test_the_secret_rates_cover_their_ranges_and_each_can_be_set():
    draws = [draw_rates(AntsOptions(), Dice(seed)) for seed in range(1500)]
    ranges = [range(5, 12), range(19, 38), range(75, 176), range(3, 6)]
    assert [set(column) for column in zip(*draws, strict=True)] == list(map(set, ranges))
    for name in ("rate", "turn", "start", "visible"):
        assert draw_rates(AntsOptions(**{f"food_{name}": 1}), Dice(0)) == draws[0]._replace(**{name: 1})


PERIODIC = {**DUEL, (5, 3): "%", (5, 18): "%"}  # Its one symmetry is the shift by 15 columns.


def supply_on(marks, **rates):
    return FoodSupply(read_map(map_with(marks)), AntsOptions(viewradius2=10, **rates), Dice(3))


def test_the_budget_is_an_exact_fraction_and_sets_on_water_waste_it():
    supply = supply_on(PERIODIC, food_rate=7, food_turn=19)
    food = set()
    for turn in range(1, 1000):
        supply.replenish(food, ())
        sets_dealt = int(Fraction(7 * turn, 19))
        assert Fraction(supply.budget, 19) == Fraction(7 * 2 * turn, 19) - 2 * sets_dealt
        if sets_dealt == 2 * 179:  # Twice through the deck: every set but that of the hills
            assert len(food) + sum(supply.pending.values()) == 2 * (2 * 179 - 2)
            return
    pytest.fail("the deck was not dealt twice")


def test_food_waits_for_its_square_to_be_free():
    supply = supply_on(PERIODIC, food_rate=1, food_turn=3)
    food, everywhere = set(), range(360)
    for _ in range(3):
        supply.replenish(food, everywhere)
    held, free = supply.pending
    assert food == set()
    supply.replenish(food, {held})
    assert food == {free}
    supply.replenish(food, ())
    assert (food, supply.pending) == ({held, free}, {})


@pytest.mark.parametrize(("food_start", "total"), [(1000, 8), (40, 8), (20, 16)])
def test_the_opening_food_is_the_visible_share_and_then_whole_sets_up_to_the_lands(food_start, total):
    supply, food = supply_on(PERIODIC, food_visible=4, food_start=food_start), set()
    supply.start(food, ())
    assert len(food) + sum(supply.pending.values()) == total


@pytest.mark.parametrize("seats", range(2, 11))
def test_every_seat_starts_with_the_same_food_in_sight_and_gathers_alike(seats):
    game = Ants.create(seats=seats, seed=seats, food_visible=4, food_rate=20, food_turn=1)
    assert len(game.observe(0)["food"]) >= 4
    for _ in range(15):
        assert len({len(game.observe(seat)["food"]) for seat in range(seats)}) == 1
        assert len(set(game.frame()["hives"])) == 1
        game.step({})
    assert len(game.frame()["food"]) > 100 * seats


def test_on_one_map_the_seed_changes_the_food():
    foods = {repr(Ants.create(map_text=map_with(PERIODIC), seed=seed).frame()["food"]) for seed in range(5)}
    assert len(foods) == 5


@pytest.mark.parametrize(
    ("option", "value"),
    [("cutoff_percent", 0.5), ("food", "random"), ("food_turn", 0), ("viewradius2", -1), ("min_area", 901)],
)
def test_impossible_options_are_refused(option, value):
    with pytest.raises(GameError) as refusal:
        Ants.create(**{option: value})
    assert refusal.value.option == option


def test_the_drawing_has_a_map_files_characters():
    rows = ["A.%*.....", ".........", "....1.b..", "aa.......", "........."]
    text = "rows 5\ncols 9\nplayers 2\n" + "".join(f"m {row}\n" for row in rows)
    game = Ants.create(map_text=text, scenario=True, food="none")
    assert game.draw().split("\n")[:5] == rows
    game.step({0: [[3, 0, "e"]]})
    assert game.draw().split("\n")[3:] == [
        ".!.......",
        ".........",
        "a: score 1, ants 1, hive 0",
        "b: score 1, ants 1, hive 0",
    ]


@pytest.mark.parametrize("seats", [2, 3, 6, 10])
def test_battles_and_views_in_a_crowd_agree_with_plain_distances(seats):
    rng, torus = Random(seats), Torus(12, 30)

    def near(one, other, radius2):
        return sum(gap**2 for gap in torus.gaps(torus.square(*one), torus.square(*other))) <= radius2

    places = [divmod(square, torus.cols) for square in rng.sample(range(torus.size), 45)]
    ants = {at: index % seats for index, at in enumerate(places)}
    game = scenario({at: "ABCDEFGHIJ"[owner] for at, owner in ants.items()}, seats)
    game.step({})
    foes = {at: [to for to in ants if ants[to] != ants[at] and near(at, to, 5)] for at in ants}
    living = sorted(at for at in ants if all(len(foes[foe]) > len(foes[at]) for foe in foes[at]))
    assert game.frame()["ants"] == [[*at, ants[at]] for at in living]
    assert 0 < len(living) < len(ants)
    for seat, owners in enumerate(game.frame()["owners"]):
        seen = [at for at in living if any(near(at, own, 10) for own in living if ants[own] == seat)]
        assert game.observe(seat)["ants"] == [[*at, owners.index(ants[at])] for at in seen]
