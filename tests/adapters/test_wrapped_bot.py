"""A wrapped bot's faults and time are its own, and nothing of it outlives its match or its adapter."""

import subprocess
import sys
from functools import partial

import pytest
from harness import processes_under, wait_until
from msgspec.structs import replace
from text_bots import play, rival, text_seat

from arena.runner.workers import Workers

seat = partial(text_seat, "tron-2010")
RIVAL = rival("tron-2010")

DETACH = """
if not os.fork():
    os.setsid()
    if not os.fork():
        time.sleep(60)
    os._exit(0)
os.wait()
"""


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as workers:
        play(workers, RIVAL, replace(RIVAL, program=None))  # so the worker starts outside any test's folder
        yield workers


@pytest.mark.parametrize(
    ("bot", "status", "words", "logged"),
    [
        ({"answer": "1 / 0"}, "crash", "code 1: ZeroDivisionError", 'File "'),
        ({"answer": "os.write(2, b'bye'); os.kill(os.getpid(), 11)"}, "crash", "signal 11", "bye"),
        ({"answer": "os.kill(os.getpid(), 9)"}, "crash", "signal 9", ""),
        ({"answer": "os._exit(7)", "top": DETACH}, "crash", "code 7", ""),
        ({"answer": "os.close(1); time.sleep(60)"}, "crash", "closed its stdout", ""),
        ({"answer": "os.kill(os.getppid(), 9); time.sleep(60)", "top": DETACH}, "crash", "signal 9", ""),
        ({"answer": "while True: pass", "top": DETACH, "turn_ms": 100}, "timeout", "100 ms", ""),
        ({"command": ["./missing"]}, "crash", "could not start './missing'", ""),
        (
            {"top": "import json; json.loads(input())"},
            "crash",
            "JSONDecodeError",
            "remove `protocol: tron-2010`",
        ),
    ],
)
def test_a_fault_is_reported_as_the_bots_and_leaves_nothing_behind(here, workers, bot, status, words, logged):
    (fault,) = play(workers, seat("a", **bot), RIVAL).faults
    assert (fault.seat, fault.status) == (0, status)
    assert words in fault.message
    assert logged in fault.stderr
    assert "wrapped_bot.py" not in fault.stderr
    assert processes_under(here) == []


def test_the_bots_time_is_charged_to_its_seat(here, workers):
    record = play(workers, seat("a", "time.sleep(0.1 * count); print(2)"), RIVAL, max_turns=2)
    assert record.seats[0].max_ms >= 100


def test_a_flood_on_both_outputs_cannot_jam_a_board_that_overfills_the_pipe(here, workers):
    rows = ["1" + " " * 298 + "2", *[" " * 300] * 299]
    flood = "os.write(2, b'x' * 300_000); os.write(1, b' ' * 300_000)"
    loud = seat("a", "print(3)", top=flood)
    record = play(workers, loud, RIVAL, map_text="\n".join(["300 300", *rows]), max_turns=1)
    assert (record.faults, record.turns) == ([], 1)


def test_the_adapter_is_reused_but_nothing_of_one_match_reaches_the_next(here, workers):
    answer = """
    if len(open("parents").readlines()) == 2 and count == 2:
        os._exit(5)
    print(2)
    """
    top = DETACH + "print(os.getppid(), file=open('parents', 'a'), flush=True)"
    bottom = "print(4, 4, 4); print('EOFError: old news', file=sys.stderr); time.sleep(60)"
    stubborn = seat("a", answer, top=top, bottom=bottom)
    assert play(workers, stubborn, RIVAL).faults == []
    adapter = int((here / "parents").read_text())
    wait_until(lambda: [process.pid for process in processes_under(here)] == [adapter])

    record = play(workers, stubborn, RIVAL)
    (fault,) = record.faults
    assert (fault.turn, fault.message, fault.stderr) == (3, "exited with code 5, with nothing on stderr.", "")
    assert (record.seats[0].stray, record.seats[0].restart) == ("", "")
    assert (here / "parents").read_text().split() == [str(adapter)] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ties a process to its parent")
def test_the_bot_dies_with_an_adapter_that_is_killed_outside_arena(here):
    command = seat("a", top="open('up', 'w'); time.sleep(60)").program.command
    start = b'{"type":"start","game":"tron","seat":0,"seats":2,"seed":1,"params":{},"setup":{},'
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as adapter:
        adapter.stdin.write(start + b'"limits":{"start_ms":9,"turn_ms":9,"bank_ms":9}}\n')
        wait_until((here / "up").exists)
        adapter.kill()
    wait_until(lambda: not processes_under(here), seconds=20)
