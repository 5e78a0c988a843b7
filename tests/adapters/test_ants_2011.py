"""Bots of the 2011 contest get the same text as from its engine, and their lines reach the rules."""

import re
from functools import partial

import pytest
from text_bots import heard, play, read_trace, rival, text_seat

from arena.bots.adapters.ants_2011 import end_text, setup_text
from arena.games.ants import Ants
from arena.match.replay import Replay
from arena.runner.workers import Workers

seat = partial(text_seat, "ants-2011")
DUEL = "rows 12\ncols 12\nplayers 2\nm 0.....1.....\n" + "m ............\n" * 11


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as workers:
        yield workers


def duel(workers, first, **options):
    seats = first, rival("ants-2011")
    return play(workers, *seats, game="ants", map_text=DUEL, **{"food": "none", "max_turns": 2, **options})


def last_frame(record):
    return [game.frame() for game in Replay(record.replay).positions()][-1]


def replay_trace(workers, name):
    """Bots write the trace's lines, and the rules must reject the same ones and reach the same scores."""
    header, *turns, last = read_trace("ants", name)
    options, seats = dict(header["options"]), []
    limits = {"start_ms": options.pop("loadtime"), "turn_ms": options.pop("turntime"), "bank_ms": 9000}
    for key in turns[0]["actions"]:
        script = [[], *(turn["actions"].get(key, []) for turn in turns), []]
        seats.append(seat(key, f"print(*{script}[count], 'go', sep='\\n')", reuse=False, **limits))
    del options["player_seed"], options["attack"]
    record = play(
        workers, *seats, game="ants", map_text=header["map"], max_turns=options.pop("turns"), **options
    )
    assert (record.faults, [each.score for each in record.seats]) == ([], last["result"]["scores"])
    rejected = [game.frame()["rejected"] for game in Replay(record.replay).positions()][1:]
    counted = [
        {str(index): each for index, each in enumerate(turn) if any(each.values())} for turn in rejected
    ]
    assert counted == [turn.get("rejected", {}) for turn in turns]
    return header, turns


def test_a_recorded_game_is_heard_byte_for_byte(here, workers):
    header, turns = replay_trace(workers, "31_end_block_numbering")
    for key in "0123":
        text = re.sub(r"(?<=\nplayer_seed )\d+", str(header["options"]["player_seed"]), heard(key))
        assert text == header["setup"] + "".join(
            turn["views"].get(key, "") for turn in [header["start"], *turns]
        )


def test_recorded_bad_orders_are_judged_as_they_were(here, workers):
    _, turns = replay_trace(workers, "07_bad_orders")
    assert any("rejected" in turn for turn in turns)


def test_a_dropped_seat_has_one_of_the_contests_statuses():
    game = Ants.create(map_text=DUEL, food="none")
    game.drop([1])
    assert "\nstatus survived crashed\n" in end_text(game.observe(0))


def test_a_game_without_a_turn_limit_still_names_a_number():
    setup = Ants.create(map_text=DUEL, food="none", max_turns=None).setup(0)
    assert "\nturns 100000\n" in setup_text(setup, loadtime=1, turntime=1, player_seed=1)


def test_chatter_is_reported_and_even_a_flood_costs_no_order(here, workers):
    answer = r"""
    print("# a remark\n", "hello", sep="\n")
    if count == 1:
        print(*["\u20ac" * 500] * 1000, " O  0 0\tS\r", *["o 9 9 n"] * 9, sep="\n")
    print(" GO\r")
    """
    record = duel(workers, seat("a", answer))
    assert (record.faults, record.seats[0].stray) == ([], "hello")
    assert [1, 0, 0] in last_frame(record)["ants"]


def test_only_an_invalid_line_forfeits_a_strict_game(here, workers):
    answer = r"print(['loading', '# a remark', 'o 0 0 up'][count], 'go', sep='\n')"
    (fault,) = duel(workers, seat("a", answer), strict=True).faults
    assert (fault.status, fault.turn) == ("illegal", 2)
    assert "'o 0 0 up' is not an order" in fault.message


def test_a_bot_that_forgets_go_times_out_and_is_told_the_fix(here, workers):
    (fault,) = duel(workers, seat("a", "print('o 0 0 s' if count else 'go')", turn_ms=300)).faults
    assert (fault.status, fault.turn) == ("timeout", 1)
    assert "to each turn with the line `go`" in fault.stderr
