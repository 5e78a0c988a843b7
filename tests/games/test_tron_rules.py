"""What the two-seat traces cannot show: more seats, forfeits, drops and the limits."""

import pytest

from arena.games.interface import GameError, Result
from arena.games.tron import Tron


def start(*rows, **options):
    return Tron.create(map_text=f"{len(rows[0])} {len(rows)}\n" + "\n".join(rows), **options)


def play(game, *turns):
    """Each turn is one letter for each seat."""
    for moves in turns:
        assert game.step(dict(enumerate(moves))) == {}
    return game


def four_lanes(**options):
    return start("1    ", "2    ", "3    ", "4    ", **options)


def test_the_protocols_example():
    game = start("#####", "#1  #", "#  2#", "#####")
    assert game.setup(0) == {"width": 5, "height": 4}
    assert game.observe(1) == {"board": ["#####", "##  #", "#  ##", "#####"], "heads": [[1, 1], [3, 2]]}
    assert play(game, "EW", "ES").result() == Result([1, 2], [2, 1], "crash")
    assert game.observe(1) == {"board": ["#####", "#####", "# ###", "#####"], "heads": [[3, 1], None]}


def test_all_who_aim_at_one_cell_crash_and_it_becomes_wall():
    game = play(start(" 1 4", "2 3 ", "    "), "SEWS")
    assert game.result() == Result([2, 2, 2, 1], [0, 0, 0, 1], "crash")
    assert game.observe(3) == {"board": [" # #", "####", "    "], "heads": [None, None, None, [3, 1]]}


def test_a_cell_that_was_fought_over_stops_those_who_come_later():
    game = play(start("1 2 ", "3   ", "4   "), "EWEE")
    assert game.to_move() == [2, 3]
    assert play(game, "--NE").result().ranks == [3, 3, 2, 1]


def test_later_crashes_rank_higher_and_trails_stay():
    game = play(four_lanes(), "EEEE", "NEEE")
    assert game.result() == Result([4, 1, 1, 1], [1, 2, 2, 2], "in progress")
    assert game.observe(0)["board"][0] == "##   "
    assert play(game, "-EWE", "-E-S").result() == Result([4, 1, 3, 2], [1, 4, 2, 3], "crash")


def test_the_last_seats_may_all_crash_together():
    assert play(four_lanes(), "WEEE", "-WWW").result().ranks == [4, 1, 1, 1]


@pytest.mark.parametrize("moves", ["NE", "WE"])
def test_edges_do_not_wrap(moves):
    assert play(start("1  ", "2  ", "   "), moves).result().ranks == [2, 1]


@pytest.mark.parametrize(
    "action", [None, "n", "North", "NE", "", 1, ["N"], {"N": 1}, "x" * 999, [[0] * 9] * 99]
)
def test_anything_but_a_move_is_forfeited_with_a_short_reason(action):
    game = four_lanes()
    forfeits = game.step({0: action, 1: "E", 2: "E", 3: "E"})
    assert list(forfeits) == [0]
    assert repr(action)[:5] in forfeits[0]
    assert '"N", "E", "S" or "W"' in forfeits[0]
    assert len(forfeits[0]) < 100
    assert game.observe(0)["board"][0] == "#    "
    assert game.result().ranks == [4, 1, 1, 1]


def test_a_seat_dropped_within_a_step_ties_with_one_that_crashes_in_it():
    game = four_lanes()
    assert game.step({0: "E", 1: "W", 2: "E", 3: "E"}, dropped=[0]) == {}
    assert game.result() == Result([3, 3, 1, 1], [0, 0, 1, 1], "in progress")
    assert game.observe(0)["board"][0] == "#    "


def test_a_seat_dropped_between_steps_ranks_between_the_crashes_before_and_after():
    game = play(four_lanes(), "WEEE")
    game.drop([1])
    assert game.observe(2)["heads"] == [None, None, [1, 2], [1, 3]]
    assert play(game, "--WE").result() == Result([4, 3, 2, 1], [0, 1, 1, 2], "crash")


def test_seats_dropped_together_tie_and_the_winner_cannot_be_dropped():
    game = four_lanes()
    game.drop([0, 1, 2])
    game.drop([3])
    assert game.result() == Result([2, 2, 2, 1], [0, 0, 0, 0], "crash")


def test_survivors_tie_at_the_turn_limit_unless_the_last_turn_decides():
    assert play(four_lanes(max_turns=1), "WEEE").result() == Result([4, 1, 1, 1], [0, 1, 1, 1], "turn limit")
    assert play(four_lanes(max_turns=1), "WWWE").result().reason == "crash"


@pytest.mark.parametrize(("bias", "ranks"), [(False, [1, 1]), (True, [1, 2])])
def test_a_swap_is_a_draw_but_for_the_jars_bias(bias, ranks):
    assert play(start("1  2", jar_seat_bias=bias), "EW", "EW").result().ranks == ranks


def test_the_jars_bias_is_for_two_seats():
    with pytest.raises(GameError, match="2 seats") as refusal:
        Tron.resolve_options({"jar_seat_bias": True}, 3)
    assert refusal.value.option == "jar_seat_bias"


def test_the_drawing_tells_walls_trails_heads_and_wrecks_apart():
    game = play(start("1  #", "2   ", "3   "), "EEE", "NEE")
    assert game.draw() == "a A . #\nb b 2 .\nc c 3 ."
