"""What real bots are sent, and how their replies are read."""

import itertools
import json
import math
import subprocess
import sys

import numpy
import pytest
from harness import write

from arena import sdk
from arena.match.output import LOG_BYTES, BotOutput
from arena.match.protocol import ANSWER, MAX_LINE_BYTES, READY
from arena.match.replay import Replay
from arena.views.text.faults import stray_advice

LISTEN = 'note("heard", line.strip())'


@pytest.fixture
def workers(shared_workers):
    return shared_workers


def heard(folder):
    return [json.loads(line) for line in (folder / "heard").read_text().splitlines()]


def test_a_whole_conversation(play, seat, here):
    listener = seat(
        start=LISTEN,
        turn=LISTEN + '; reply["action"] = "E"',
        end=LISTEN,
        turn_ms=9000,
        bank_ms=2000,
        params={"Risk": 3},
        reuse=False,
    )
    play(listener, seat(turn='reply["action"] = "W"'), map_text="5 4\n#####\n#1  #\n## 2#\n#####\n")
    start, first, _, end = heard(here)
    assert 0 <= start.pop("seed") < 2**31
    assert start == {
        "type": "start",
        "protocol": 1,
        "game": "tron",
        "seat": 0,
        "seats": 2,
        "params": {"Risk": 3},
        "limits": {"start_ms": 20_000, "turn_ms": 9000, "bank_ms": 2000},
        "setup": {"width": 5, "height": 4},
    }
    observation = {"board": ["#####", "##  #", "## ##", "#####"], "heads": [[1, 1], [3, 2]]}
    assert first == {"type": "turn", "turn": 1, "turn_ms": 9000, "bank_ms": 2000, "observation": observation}
    assert end["type"] == "end"
    assert end["result"] == {"ranks": [1, 2], "scores": [2, 1], "reason": "crash"}
    assert end["observation"]["heads"] == [[3, 1], None]


def test_each_seat_and_match_has_a_seed_of_its_own(play, seat, here):
    bot = seat(start=LISTEN)
    for seed in (1, 2, 1):
        play(bot, bot, seed=seed)
    seeds = [message["seed"] for message in heard(here)]
    assert len(set(seeds[:4])) == 4
    assert seeds[4:] == seeds[:2]


def test_end_comes_when_the_seat_leaves(play, seat, here):
    rows = "8 7\n########\n#1     #\n########\n#2 #####\n########\n#3    ##\n########\n"
    record = play(seat(), seat(end=LISTEN, reuse=False), seat(), map_text=rows)
    assert heard(here)[0]["result"]["ranks"] == [1, 3, 1]
    assert [each.rank for each in record.seats] == [1, 3, 2]


@pytest.mark.parametrize(
    ("snippet", "stray"),
    [
        ('print("thinking...")', "thinking..."),
        ("""print('{"note": 1}'); print("[1]")""", '{"note": 1}'),
        ("""print('{"action": NaN}')""", '{"action": NaN}'),
        ("""sys.stdout.buffer.write(b'\\xff{"action": "\\xfe"}\\n')""", '\ufffd{"action": "\ufffd"}'),
        ("""print('{"action":' + "[" * 100_000 + "]" * 100_000 + "}")""", '{"action":' + "[" * 190),
        ("""print('{"action":' + "[" * 70 + "]" * 70 + "}")""", '{"action":' + "[" * 70 + "]" * 70 + "}"),
        ("""os.write(1, json.dumps(reply).encode() + b'\\n{"action":"W"}\\n'); continue""", '{"action":"W"}'),
        ("""os.write(1, json.dumps(reply).encode() + b'\\r\\n'); continue""", ""),
        ("""os.write(1, b'\\xef\\xbb\\xbf' + json.dumps(reply).encode() + b'\\n'); continue""", ""),
        ("""os.write(1, b'{"action"'); time.sleep(0.01); os.write(1, b':"E"}\\n'); continue""", ""),
        ('reply.update(turn=turn, unknown="key", debug=17)', ""),
        ('sys.stderr.write("x" * 200_000)', ""),
    ],
)
def test_untidy_output_is_no_fault(play, seat, snippet, stray):
    record = play(seat(turn=snippet), seat())
    assert (record.faults, record.turns, record.seats[0].rank) == ([], 8, 1)
    assert record.seats[0].stray == stray
    assert len(Replay(record.replay).ending.logs[0]) <= LOG_BYTES


def test_a_question_larger_than_a_pipe_arrives_whole(play, seat):
    wide = (
        "400 400\n" + "1 #".ljust(400, "#") + "\n" + ("#" * 400 + "\n") * 398 + "2  ".ljust(400, "#") + "\n"
    )
    record = play(seat(), seat(), map_text=wide)
    assert (record.faults, [each.rank for each in record.seats]) == ([], [2, 1])


def test_half_an_answer_that_follows_an_answer_never_counts():
    output = BotOutput()
    assert output.find_reply(b'{"action": 1}\n{"act', ANSWER).action == 1
    assert output.find_reply(b'ion": 2}\n', ANSWER) is None
    assert output.find_reply(b'{"action": 3}\n', ANSWER).action == 3


def test_an_overlong_line_is_stray_up_to_its_end():
    output = BotOutput()
    assert output.find_reply(b" " * (MAX_LINE_BYTES + 1), ANSWER) is None
    assert output.find_reply(b'{"action": 1}\n{"action": 2}\n', ANSWER).action == 2


def test_a_replay_holds_actions_clocks_and_thoughts_and_plays_again(play, seat):
    thinker = seat(turn='reply["debug"] = dict(note="x" * 20_000, cells=[[1, turn, 0.5]])', bank_ms=70)
    record = play(thinker, seat())
    replay = Replay(record.replay)
    chunks = list(replay.chunks())
    assert len(chunks) > 1
    assert [actions[0] for chunk in chunks for actions in chunk.actions] == ["E"] * 8
    assert [(turn, bank) for c in chunks for turn, who, _, bank in c.clocks if who == 0] == [
        (t, 70) for t in range(1, 9)
    ]
    assert [debug.cells for chunk in chunks for _, _, debug in chunk.debug] == [
        [(1, t, 0.5)] for t in range(1, 9)
    ]
    assert [game.turn for game in replay.positions()] == list(range(9))
    assert record.moves_hash == play(seat(), seat()).moves_hash


def test_the_sdk_bot_may_print_and_gets_a_new_instance_for_each_match(play, seat, here):
    write(
        here / "sdk_bot.py",
        """
        import os
        from arena import sdk

        class East(sdk.Bot):
            moves = 0

            def act(self, observation):
                self.moves += 1
                print(self.params["word"], self.params["times"], self.moves, self.turn, os.getpid())
                self.debug("onward", paths=[((x, 1) for x in (1, 2))])
                if self.turn == 8:
                    self.debug(cells=[(1, 1, float("inf"))])
                assert 0 < self.time_left_ms() <= 5000
                return "E"

        sdk.run(East, params={"word": "default", "times": 1})
        """,
    )
    bot = seat(command=[sys.executable, "-u", "sdk_bot.py"], params={"word": "given"})
    first, second = (Replay(play(bot, seat()).replay) for _ in range(2))
    assert first.ending.logs[0].startswith("given 1 1 1 ")
    assert first.ending.logs[0].splitlines()[0] in second.ending.logs[0].splitlines()
    assert [len(actions) for actions in next(first.chunks()).actions] == [2] * 8
    assert next(first.chunks()).debug[0][2].paths == [[(1, 1), (2, 1)]]


def test_the_sdk_reads_and_writes_the_same_with_and_without_msgspec(here):
    script = """
        import dataclasses, enum, sys
        if sys.argv[1] == "with":
            import msgspec
        from arena import sdk

        ODD = [b"ab", (1, 2), {1: 2}, {3}, iter([4]), range(2), enum.IntEnum("E", "A").A, "\\ud800"]
        BAD = [float("nan"), enum.Enum("E", "A").A, dataclasses.make_dataclass("D", [])()]

        class Echo(sdk.Bot):
            def act(self, observation):
                self.debug(cells=BAD.pop() if BAD else None)
                return [ascii(observation), observation == observation and observation, ODD.pop() if ODD else 0]

        sdk.run(Echo)
        assert ("msgspec" in sys.modules) == (sys.argv[1] == "with")
        """
    start = {"type": "start", "game": "", "seat": 0, "seats": 1, "seed": 0, "params": {}, "setup": 0}
    values = [
        0,
        0,
        0,
        10**30 + 1,
        math.nan,
        "\udc00",
        0.1,
        1e22,
        10**30 + 1,
        5e-324,
        "é\u2028",
        {"a": [None]},
    ]
    turns = [{"type": "turn", "turn": 1, "turn_ms": 9, "observation": value} for value in values]
    lines = "".join(
        json.dumps(each) + "\n" for each in [{**start, "limits": {"start_ms": 9}}, *turns]
    ).encode()
    command = [sys.executable, write(here / "echo.py", script)]
    plain, fast = (subprocess.check_output([*command, way], input=lines) for way in ("without", "with"))
    assert plain != fast  # Only json escapes the é.
    assert [*map(json.loads, plain.splitlines())] == [*map(json.loads, fast.splitlines())]
    assert [json.loads(line)["action"][0] for line in fast.splitlines()[1:]] == [*map(ascii, values)]


@pytest.mark.parametrize(
    ("line", "flaw"),
    [
        (b'{"action": "N", "debug": {"cells": [[1, 2, -Infinity]]}}', "NaN and Infinity"),
        (b"{'action': 'N'}", "json.dumps"),
        (b'{"action": ' + b"[" * 70 + b"]" * 70 + b"}", "64 deep"),
        (b'{\n  "action": "N"\n}', "several lines"),
        (b'{"action": "\\udcff"}', "surrogate"),
        (b'{"move": "\\ud83d\\ude00"}', '{"action": ...}.'),
    ],
)
def test_a_failed_reply_is_told_its_flaw(line, flaw):
    output = BotOutput()
    assert output.find_reply(line + b"\n", ANSWER) is None
    assert flaw in output.explain_silence(ANSWER.example)[-50:]


@pytest.mark.parametrize(("before", "stray"), [("", ""), ('print("hello")', "hello")])
def test_the_line_that_cost_a_match_is_not_called_harmless(play, seat, before, stray):
    bot = seat(start=before, turn="print(reply); continue", turn_ms=100, bank_ms=0)
    first = play(bot, seat()).seats[0]
    assert (first.status, first.stray) == ("timeout", stray)


def test_a_second_answer_is_not_called_harmless():
    assert "next turn's" in stray_advice('{"action": "N"}')
    assert "no fault" in stray_advice("thinking...")


@pytest.mark.parametrize("note_bytes", [0, 3_000, 20_000, 100_000])
def test_a_replay_of_any_size_reads_back(play, seat, note_bytes):
    thinker = seat(turn=f'reply["debug"] = {{"note": os.urandom({note_bytes // 2}).hex() + "!"}}')
    record = play(thinker, seat())
    notes = [debug.note for chunk in Replay(record.replay).chunks() for _, _, debug in chunk.debug]
    assert [len(note) for note in notes] == [note_bytes + 1] * record.turns


def test_the_sdk_declares_its_params_whatever_their_defaults():
    defaults = {"risk": 1.5, "weights": [1, 2], "depth": numpy.int64(3), "most": math.inf, "rule": len}
    defaults |= {"table": [0] * 10**6, "ids": itertools.count(), "odd": "\ud800"}
    line = json.dumps({"ready": True, **sdk._declaration(defaults)}).encode()
    wanted = dict.fromkeys(defaults) | {"risk": 1.5, "weights": [1, 2], "depth": 3}
    assert READY.parse(line).declared_params() == wanted


@pytest.mark.parametrize(
    ("declared", "words"),
    [({"risk": 1}, "Did you mean 'risk'?"), ({}, "declares none"), ({"rsik": 0}, None), (["risk"], None)],
)
def test_a_param_that_the_bot_does_not_declare_gets_a_warning(play, seat, declared, words):
    result = play(
        seat(start=f"reply['params'] = {declared}", params={"rsik": 3}), seat(params={"x": 1})
    ).seats
    assert words in result[0].warnings["params"] if words else result[0].warnings is None
    assert (result[0].status, result[1].warnings) == ("ok", None)
