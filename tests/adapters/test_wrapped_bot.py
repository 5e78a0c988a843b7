"""A wrapped bot's faults and time are its own, and nothing of it outlives its match or its adapter."""

import subprocess
import sys
from functools import partial

import pytest
from harness import WINDOWS, processes_under, wait_until, write
from msgspec.structs import replace
from text_bots import play, rival, text_seat

from arena.entrants.helpers import helper_files
from arena.registry import script_of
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
if WINDOWS:
    DETACH = "import subprocess as s; s.Popen([sys.executable, '-c', 'import time; time.sleep(60)'], creationflags=8)\n"
posix = partial(pytest.param, marks=pytest.mark.posix)


def processes_of(folder):
    """The command of each process, but for the consoles that Windows adds."""
    commands = {each.pid: " ".join(each.info["cmdline"] or []) for each in processes_under(folder)}
    return {pid: command for pid, command in commands.items() if "conhost" not in command}


@pytest.fixture(scope="module")
def workers():
    with Workers(1) as workers:
        play(workers, RIVAL, replace(RIVAL, program=None))  # so the worker starts outside any test's folder
        yield workers


@pytest.mark.parametrize(
    ("bot", "status", "words", "logged"),
    [
        ({"answer": "1 / 0"}, "crash", "code 1: ZeroDivisionError", 'File "'),
        posix({"answer": "os.write(2, b'bye'); os.kill(os.getpid(), 11)"}, "crash", "signal 11", "bye"),
        posix({"answer": "os.kill(os.getpid(), 9)"}, "crash", "signal 9", ""),
        pytest.param(
            {"answer": "os._exit(-0x3FFFFFFB)"}, "crash", "access violation", "", marks=pytest.mark.windows
        ),
        ({"answer": "os._exit(7)", "top": DETACH}, "crash", "code 7", ""),
        ({"answer": "os.close(1); time.sleep(60)"}, "crash", "closed its stdout", ""),
        pytest.param(
            *({"answer": "os.kill(os.getppid(), 9); time.sleep(60)", "top": DETACH}, "crash", " 9", ""),
            marks=pytest.mark.not_wine("aborts in os.getppid"),
        ),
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
    if len(open("starts").readlines()) == 3 and count == 2:
        os._exit(5)
    print(2)
    """
    top = DETACH + "print(file=open('starts', 'a'), flush=True)"
    bottom = "print(4, 4, 4); print('EOFError: old news', file=sys.stderr); time.sleep(60)"
    stubborn = seat("a", answer, top=top, bottom=bottom)
    assert play(workers, stubborn, RIVAL).faults == []
    wait_until(lambda: all("tron_2010" in each for each in processes_of(here).values()))
    assert (adapter := processes_of(here))
    assert play(workers, stubborn, RIVAL).faults == []
    assert adapter.keys() <= processes_of(here).keys()

    record = play(workers, stubborn, RIVAL)
    (fault,) = record.faults
    assert (fault.turn, fault.message, fault.stderr) == (3, "exited with code 5, with nothing on stderr.", "")
    assert (record.seats[0].stray, record.seats[0].restart) == ("", "")


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot tie a process to its parent")
def test_the_bot_dies_with_an_adapter_that_is_killed_outside_arena(here):
    command = seat("a", top="open('up', 'w'); time.sleep(60)").program.command
    start = b'{"type":"start","game":"tron","seat":0,"seats":2,"seed":1,"params":{},"setup":{},'
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as adapter:
        adapter.stdin.write(start + b'"limits":{"start_ms":9,"turn_ms":9,"bank_ms":9}}\n')
        wait_until((here / "up").exists)
        adapter.kill()
    wait_until(lambda: not processes_under(here), seconds=20)


WITHOUT_LINUX = """
from arena.system.posix import processes, procfs
procfs.LISTS_CHILDREN, processes.bind_tree = False, lambda **_: None
"""
# The bot's child loses its parent, and has a process group of its own.
ORPHAN = """
if not os.fork():
    os.setpgid(0, 0)
    if not os.fork():
        time.sleep(60)
    os._exit(0)
os.wait()
"""


@pytest.mark.posix
def test_nothing_is_left_behind_where_no_process_adopts_orphans(here, monkeypatch):
    """This is how macOS is. The match ends, the bot exits, Arena kills the adapter, and the adapter crashes."""
    monkeypatch.setenv("PYTHONPATH", str(write(here / "site/sitecustomize.py", WITHOUT_LINUX).parent))
    endings = ["print(2)", "os._exit(7)", "time.sleep(60)", "os.kill(adapter, 9); time.sleep(60)"]
    with Workers(1) as workers:
        for number, answer in enumerate(endings):
            name, top = f"bot{number}", ORPHAN + "adapter = os.getsid(0)"
            command = ["sh", "-c", f'"$0" -S {name}.py; exit', sys.executable]
            bot = seat(name, answer, top=top, command=command, turn_ms=100 if number == 2 else 5000)
            assert len(play(workers, bot, RIVAL).faults) == bool(number)
            # The first match's adapter is kept for another.
            wait_until(
                lambda: sum(" -S " in each for each in processes_of(here).values()) == 1,
                seconds=5,
            )


def test_the_plumbing_of_a_system_is_no_part_of_a_bots_version():
    files = helper_files([script_of("arena.bots.adapters.tbp")])
    assert "arena/bots/adapters/wrapped_bot.py" in files
    assert not [name for name in files if "system" in name]
