"""A bot that fails costs only itself, and the record says why."""

import os
import sys
from contextlib import closing

import pytest
from harness import SLEEPER, WINDOWS, processes_under

from arena.match.pool import MAX_IDLE
from arena.match.replay import Replay
from arena.match.spec import Limits, MatchSpec, Seat
from arena.system import child

THREE_CORRIDORS = "9 7\n#########\n#1      #\n#########\n#2     ##\n#########\n#3 ######\n#########\n"


@pytest.fixture
def workers(shared_workers):
    return shared_workers


def corridors(width, height):
    rows = ["1".ljust(width), *["#" * width] * (height - 2), "2".ljust(width)]
    return "\n".join([f"{width} {height}", *rows, ""])


POSIX = pytest.mark.posix
SEGFAULT = (
    "import faulthandler; faulthandler._read_null()" if WINDOWS else "os.kill(os.getpid(), signal.SIGSEGV)"
)
SLOW_EXIT = "import atexit; atexit.register(lambda: (os.close(1), time.sleep(%s)))"


@pytest.mark.parametrize(
    ("bot", "status", "turn", "words"),
    [
        ({"top": "assert False"}, "crash", 0, "code 1: AssertionError"),
        ({"top": "open('w')"}, "crash", 0, "list it under `files`"),
        ({"top": r"sys.exit('Error: boom\n    at main\n\nNode.js v20')"}, "crash", 0, "code 1: Error: boom"),
        ({"top": "sys.exit()"}, "crash", 0, "exited with code 0"),
        ({"top": "print('no model', file=sys.stderr); sys.exit()"}, "crash", 0, "after writing 'no model'"),
        ({"top": "os.kill(os.getpid(), 9)"}, "crash", 0, "code 9" if WINDOWS else "not by Arena"),
        ({"top": "sys.exit('fork: Resource temporarily unavailable')"}, "crash", 0, "code 1: fork"),
        (
            {"turn": "held = open(1, 'w'); print(json.dumps(reply), file=held); continue", "turn_ms": 100},
            "timeout",
            1,
            "flush",
        ),
        ({"command": ["./missing"]}, "crash", 0, "could not start './missing'"),
        ({"top": "time.sleep(60)", "start_ms": 300}, "timeout", 0, "300 ms"),
        ({"start": 'reply["ready"] = False'}, "protocol", 0, '{"ready": true}'),
        ({"turn": "1 / (3 - turn)"}, "crash", 3, "ZeroDivisionError"),
        ({"turn": SEGFAULT}, "crash", 1, "0xC0000005 (an access violation)" if WINDOWS else "signal 11"),
        # On Windows, the launcher of a virtual environment's Python keeps stdout open.
        pytest.param({"turn": "os.close(1); time.sleep(60)"}, "crash", 1, "closed its stdout", marks=POSIX),
        ({"top": SLOW_EXIT % 0.5, "turn": "1 / 0"}, "crash", 1, "code 1: ZeroDivisionError"),
        pytest.param(
            {"top": SLOW_EXIT % 60, "turn": "1 / 0"},
            "crash",
            1,
            "slow to exit: ZeroDivisionError",
            marks=POSIX,
        ),
        (
            {
                "top": "threading.Thread(target=time.sleep, args=[60]).start()",
                "turn": "1 / 0",
                "turn_ms": 300,
            },
            "timeout",
            1,
            "log ends with 'ZeroDivisionError",
        ),
        ({"turn": f"subprocess.Popen({SLEEPER}); os._exit(7)"}, "crash", 1, "code 7"),
        ({"turn": "time.sleep(60)", "turn_ms": 100}, "timeout", 1, "flush"),
        ({"turn": "burn(60)", "turn_ms": 100}, "timeout", 1, "100 ms"),
        ({"turn": 'print("go east"); continue', "turn_ms": 200}, "timeout", 1, "printed 'go east'"),
        ({"turn": 'os.write(1, b"{}"); continue', "turn_ms": 200}, "timeout", 1, "no newline"),
        ({"turn": 'while True: os.write(1, b"x" * 9999)', "turn_ms": 100}, "timeout", 1, "100 ms"),
        ({"turn": 'while True: os.write(1, b"\\n" * 9999)', "turn_ms": 100}, "timeout", 1, "100 ms"),
        ({"turn": 'reply["turn"] = 1'}, "protocol", 2, "replied for turn 1"),
        ({"turn": 'reply["action"] = "east"'}, "illegal", 1, "east"),
    ],
)
def test_the_culprit_loses_and_the_fault_says_why(play, seat, bot, status, turn, words):
    record = play(seat(**bot), seat())
    (fault,) = record.faults
    assert (fault.seat, fault.status, fault.turn, record.reason) == (0, status, turn, "fault")
    assert words in fault.message
    assert [(each.rank, each.status) for each in record.seats] == [(2, status), (1, "ok")]
    assert [game.turn for game in Replay(record.replay).positions()][-1] == turn


def test_a_fault_keeps_the_input_the_output_and_the_end_of_stderr(play, seat):
    (fault,) = play(seat(turn='print("hmm", file=sys.stderr); reply["action"] = 5'), seat()).faults
    assert fault.sent.startswith('{"type":"turn","turn":1,')
    assert (fault.output, fault.stderr) == ('{"action": 5}\n', "hmm\n")


def test_a_crash_has_the_time_that_its_turn_took(play, seat):
    assert play(seat(turn="time.sleep(0.05); os._exit(1)"), seat()).seats[0].max_ms >= 50


def test_a_bot_that_never_reads_is_told_so(play, seat):
    deaf = seat(start="say(reply); time.sleep(60)", turn_ms=50)
    (fault,) = play(deaf, seat()).faults
    assert (fault.status, fault.turn) == ("timeout", 1)
    assert "had not read the line" in fault.message


@pytest.mark.posix
def test_unread_input_is_seen_where_only_a_pipes_reading_end_counts_it(monkeypatch):
    """This is so on macOS."""
    import fcntl

    def count_as_macos(pipe, request, answer, ioctl=fcntl.ioctl):
        return answer if fcntl.fcntl(pipe, fcntl.F_GETFL) & os.O_WRONLY else ioctl(pipe, request, answer)

    monkeypatch.setattr(fcntl, "ioctl", count_as_macos)
    with closing(child.Child(["sleep", "60"], ".", {}, interactive=True)) as deaf:
        before = deaf.has_unread_input()
        deaf.send(b"line\n")
        after = deaf.has_unread_input()
        deaf.kill()
    assert (before, after) == (False, True)


def test_answers_without_reading_end_when_the_pipe_is_full(play, seat):
    blind = seat(top="while True: say(dict(ready=True, action='E'))", turn_ms=50)
    (fault,) = play(blind, seat(), map_text=corridors(400, height=400)).faults
    assert (fault.status, fault.turn) == ("timeout", 1)
    assert "had not read the line" in fault.message


def test_huge_actions_cannot_swell_a_replay_without_end(workers, seat):
    padded = """line = json.dumps(dict(action=dict(orders=[], pad="x" * 1_000_000)))"""
    loop = "\nfor _ in sys.stdin: print(line)"
    start = "input(); say(dict(ready=True))\n"
    seats = [seat(top=start + padded + loop), seat(top=start + "line = '{\"action\": []}'" + loop)]
    (record,) = workers.run([MatchSpec("m", "bomberman", {}, None, 1, seats)])
    (fault,) = record.faults
    assert (fault.seat, fault.status, fault.turn) == (0, "protocol", 35)
    assert "oversized actions" in fault.message


def ranks(record):
    return [each.rank for each in record.seats]


def test_on_fault_decides_between_last_place_and_the_rules(play, seat):
    late = seat(turn="assert turn < 4")
    assert ranks(play(late, seat(), seat(), map_text=THREE_CORRIDORS)) == [3, 1, 2]
    assert ranks(play(late, seat(), seat(), map_text=THREE_CORRIDORS, on_fault="rules")) == [2, 1, 3]


def test_by_the_rules_a_fault_draws_with_a_crash_in_the_same_turn(play, seat):
    seats = seat(turn="assert turn < 8"), seat()
    assert ranks(play(*seats, on_fault="rules")) == [1, 1]
    assert ranks(play(*seats)) == [2, 1]


def test_faults_in_one_step_tie_and_a_later_one_ranks_higher(play, seat):
    crash, illegal = seat(turn="assert False"), seat(turn='reply["action"] = None')
    assert ranks(play(crash, illegal, seat(), map_text=THREE_CORRIDORS)) == [2, 2, 1]
    assert ranks(play(seat(top="assert False"), seat(), illegal, map_text=THREE_CORRIDORS)) == [3, 1, 2]


def test_an_absent_bot_forfeits_unplayed(play, seat, here):
    absent = Seat("gone", "v0", {}, Limits(1, 1, 1), None, "it did not build")
    record = play(absent, seat(top='note("started", "")'))
    assert (ranks(record), record.turns, record.faults[0].message) == ([2, 1], 0, "it did not build")
    assert not (here / "started").exists()


def launches(folder):
    return len((folder / "launches").read_text().splitlines())


@pytest.mark.parametrize(
    ("bot", "expected"),
    [
        ({}, 1),
        ({"start": 'del reply["reuse"]'}, 3),
        ({"reuse": False}, 3),
        ({"end": "os._exit(1)"}, 3),
        ({"end": """print('{"action": "W"}')"""}, 1),
        ({"end": """time.sleep(0.05); os.write(1, b'{"action": ')""", "start_ms": 5000}, 1),
    ],
)
def test_a_process_is_reused_only_if_it_offers_and_lives(play, seat, here, bot, expected):
    counted, other = seat(top='note("launches", "")', **bot), seat()
    assert [play(*seats).faults for seats in [(counted, other), (other, counted), (counted, other)]] == [
        [],
        [],
        [],
    ]
    assert launches(here) == expected


def test_a_crash_between_matches_is_no_fault_but_is_told(play, seat):
    seats = seat(end="1 / 0"), seat()
    first, second = play(*seats), play(*seats)
    assert (first.seats[0].restart, second.faults) == ("", [])
    assert "ZeroDivisionError" in second.seats[0].restart


def test_idle_bots_are_capped(play, seat, here):
    for _ in range(MAX_IDLE):
        play(seat(), seat())
    scripts = {process.cmdline()[1] for process in processes_under(here)}
    assert sum(script.startswith("bot") for script in scripts) == MAX_IDLE


DETACHING = f"""
    subprocess.run([sys.executable, "-c", "import subprocess, sys; subprocess.Popen(sys.argv[1:])", *{SLEEPER}])
    for flag in subprocess.DETACHED_PROCESS, subprocess.CREATE_NEW_PROCESS_GROUP:
        subprocess.Popen({SLEEPER}, creationflags=flag)
    """
DAEMONS = """
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    subprocess.run("sleep 999 &", shell=True, start_new_session=True)
    subprocess.Popen(["sleep", "999"], process_group=0)
    subprocess.run("for _ in $(seq 100); do sleep 999 & done", shell=True)
    """


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot keep hold of detached processes")
@pytest.mark.parametrize("ending", ["pass", "os._exit(1)"])
def test_nothing_of_a_stubborn_bot_outlives_its_match(play, seat, here, ending):
    stubborn = seat(
        top=DETACHING if WINDOWS else DAEMONS,
        turn=ending,
        bottom="time.sleep(999)",
        reuse=False,
    )
    play(stubborn, seat(reuse=False))
    assert [
        process.cmdline()
        for process in processes_under(here)
        if "arena.runner.keeper" not in process.cmdline()
    ] == []
