"""Every move of a run, as a stream and as a DataFrame."""

import json
import os
import tracemalloc

import pytest
from harness import CORRIDORS, write, write_bot

import arena
from arena.api.turns import write_turns


@pytest.fixture
def results(here):
    write(here / "map.txt", CORRIDORS)
    write_bot(
        here / "bot.py",
        turn=f"reply['metrics'] = dict(depth=turn); note({str(here / 'heard')!r}, line.strip()); assert turn < 4",
    )
    games = [
        {"game": "tron", "maps": "map.txt", "bots": ["bot.py", "random"]},
        {"game": "tetris", "options": {"max_turns": 2}},
    ]
    return arena.run(
        {"games": games, "bots": ["random", "baseline"], "rounds": 1}, out="out", workers=1, progress=False
    )


def test_the_stream_and_the_frame_hold_what_each_bot_heard_and_said(here, results, command):
    lines = [
        json.loads(line) for line in command("turns", "out", "--bot", "bot", "--observations").splitlines()
    ]
    heard = [json.loads(line)["observation"] for line in (here / "heard").read_text().splitlines()]
    assert sorted(json.dumps(line["observation"]) for line in lines) == sorted(map(json.dumps, heard))
    assert [(line["turn"], line["action"], line.get("metric_depth")) for line in lines[:4]] == [
        (1, "E", 1),
        (2, "E", 2),
        (3, "E", 3),
        (4, None, None),
    ]
    frame = results.turns(bot="bot", observations=True)
    assert (
        list(frame)
        == list(lines[0])
        == ["match", "turn", "seat", "bot", "action", "ms", "metric_depth", "observation"]
    )
    assert frame.drop(columns="metric_depth").to_dict("records") == [
        {key: line[key] for key in line if key != "metric_depth"} for line in lines
    ]

    assert len(results.turns()) == len(command("turns", "out").splitlines()) == 16 + 8
    tetris = results.turns("TETRIS")
    assert set(tetris.match) == set(results.matches("tetris").match)
    assert (
        tetris[tetris.match == tetris.match[0]]
        .drop(columns="match")
        .equals(results.match(tetris.match[0][:8]).turns())
    )

    assert "Did you mean 'tron'" in command("turns", "out", "--game", "torn", expect=2)
    assert "no bot here is called 'bot'" in command(
        "turns", "out", "--game", "tetris", "--bot", "bot", expect=2
    )


def test_the_stream_holds_one_match_at_a_time(here):
    def peak(rounds):
        arena.run(
            {"game": "tron", "bots": ["random", "roomy"], "rounds": rounds, "options": {"max_turns": 15}},
            out="out",
            progress=False,
        )
        with open(os.devnull, "wb") as out:
            tracemalloc.start()
            write_turns(here / "out", None, None, observations=True, out=out)
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    few = peak(5)
    assert peak(25) < 1.5 * few
