"""Bots of the 2010 contest get the same text as from its referee, and their output is read in the same way."""

from functools import partial

import pytest
from harness import CORRIDORS, write
from text_bots import heard, play, read_trace, rival, text_seat

from arena.bots.adapters.tron_2010 import board_text, is_walled_in
from arena.games.tron import Tron
from arena.match.replay import Replay
from arena.runner.workers import Workers

seat = partial(text_seat, "tron-2010")
RIVAL = rival("tron-2010")


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as workers:
        yield workers


def with_ring(text):
    _, *rows = text.splitlines()
    edge = "#" * (len(rows[0]) + 2)
    return f"{len(edge)} {len(rows) + 2}\n{edge}\n" + "".join(f"#{row}#\n" for row in rows) + f"{edge}\n"


def actions_of(record, index):
    return [step[index] for chunk in Replay(record.replay).chunks() for step in chunk.actions]


@pytest.mark.parametrize(("name", "as_sent"), [("05-wall", str), ("10-open-edge", with_ring)])
def test_a_recorded_game_is_heard_byte_for_byte(here, workers, name, as_sent):
    header, *turns, last = read_trace("tron", name)
    scripts = {key: [" NESW".index(turn["actions"][key]) for turn in turns] for key in "01"}
    seats = [seat(key, f"print({script}[count])") for key, script in scripts.items()]
    record = play(workers, *seats, map_text=header["map"])
    assert (record.faults, record.turns) == ([], last["result"]["turns"])
    for index, key in enumerate(scripts):
        assert heard(key) == "".join(as_sent(turn["wire"][key]) for turn in turns)
        assert actions_of(record, index) == [turn["actions"][key] for turn in turns]
        assert record.seats[index].stray == ""


@pytest.mark.parametrize(
    ("rows", "walled"),
    [
        ("#####|#1 2#|#####", True),
        ("## ##|#1 2#|#####", False),
        ("#####|#1 2 |#####", False),
        ("#####|1  2#|#####", False),
        ("#####|#1  #|###2#", False),
    ],
)
def test_floor_or_a_start_on_the_edge_calls_for_the_extra_ring(rows, walled):
    game = Tron.create(map_text="5 3\n" + rows.replace("|", "\n"))
    assert is_walled_in(game.observe(0)) == walled


def test_the_board_keeps_its_size_when_trails_have_closed_the_edge(here, workers):
    play(workers, seat("a", "print(3)"), RIVAL, map_text="6 4\n#1####\n# 2  #\n# ####\n######\n")
    assert heard("a").splitlines()[::7] == ["8 6"] * 3


@pytest.mark.parametrize(
    ("rows", "crashed", "shown"),
    [
        ("4#1  3    2", [], "##1  2    #"),  # 4 is closer, but behind a wall
        ("4   1 3   2", [2], "2   1 #   #"),
        ("2  #1# 3  4", [], "#  #1# 2  #"),  # cut off from all
    ],
)
def test_of_several_rivals_the_nearest_living_one_is_shown(rows, crashed, shown):
    game = Tron.create(map_text=f"11 1\n{rows}\n")
    game.drop(crashed)
    assert board_text(game.observe(0), 0) == f"11 1\n{shown}\n"


def test_three_seats_play_on_after_a_crash(here, workers):
    rows = "7 7\n#######\n#1    #\n#######\n#2 ####\n#######\n#3   ##\n#######\n"
    record = play(workers, seat("a", "print(2)"), RIVAL, RIVAL, map_text=rows)
    assert [(each.rank, each.status) for each in record.seats] == [(1, "ok"), (3, "ok"), (2, "ok")]
    assert heard("a").endswith("7 7\n#######\n####1 #\n#######\n#######\n#######\n####2##\n#######\n")


def test_the_next_digit_is_the_move_whatever_surrounds_it(here, workers):
    replies = ["x9 2\n", "2", "\r\n22\n", "", '{"action": "W"}\n2\n']
    chatty = seat("a", f"os.write(1, {replies}[count].encode())")
    record = play(workers, chatty, RIVAL, max_turns=5)
    assert (record.faults, actions_of(record, 0)) == ([], ["E"] * 5)
    assert record.seats[0].stray == "x9 2"


def test_a_bot_without_a_digit_times_out_and_is_told_the_fix(here, workers):
    lost = seat("a", "print('east' if count else 2)", turn_ms=250)
    (fault,) = play(workers, lost, RIVAL).faults
    assert (fault.seat, fault.status, fault.turn) == (0, "timeout", 2)
    assert "JSON" not in fault.message
    assert "east\n[arena] turn 2: no answer yet. A tron-2010 bot answers each board with 1," in fault.stderr


def test_the_bank_pays_for_a_slow_start_from_a_bot_yaml(command, here):
    seat("slow", "print(2)", top="time.sleep(0.1)")
    write(here / "bot.yaml", "command: python -S slow.py\nprotocol: tron-2010\n")
    write(here / "map.txt", CORRIDORS)
    output = command("play", "tron", ".", "random", "--map", "map.txt", "--turn-ms", 20)
    assert "timeout" not in output
    assert "8 turns" in output
