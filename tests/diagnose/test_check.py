"""`arena check`, on bots with the mistakes that beginners make."""

import re
import zipfile

import pytest
from click.testing import CliRunner
from harness import CORRIDORS, arena, processes_under, write, write_bot

from arena.cli.check import check as check_command
from arena.diagnose.choices import Choice
from arena.diagnose.margin import judge_time
from arena.diagnose.probe import Exchange, ProbeMatch, ProbeRun
from arena.diagnose.steps import STEPS
from arena.match.spec import Limits, MatchSpec, Seat
from arena.views.text.checklist import describe_step

pytestmark = pytest.mark.usefixtures("here")


def check(*arguments, expect):
    """The steps that are not ok, with their marks, and the whole text."""
    done = CliRunner().invoke(check_command, ["tron", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == expect, done.output
    steps = re.findall(rf"^(ok|warning|FAILED|not tried) +({'|'.join(STEPS)})", done.stdout, re.MULTILINE)
    assert tuple(name for _, name in steps) == STEPS
    return {name: mark for mark, name in steps if mark != "ok"}, done.stdout


def stops_at(step):
    return {step: "FAILED", **dict.fromkeys(STEPS[STEPS.index(step) + 1 :], "not tried")}


def test_a_sound_bot_in_a_zip_passes_and_leaves_nothing_running(here):
    with zipfile.ZipFile("team.zip", "w") as archive:
        archive.write(write_bot(here / "bot.py"), "team/bot.py")
    marks, text = check("team.zip", expect=0)
    assert marks == {}
    assert "a used process chose as a fresh one" in text
    assert not processes_under(here)


def test_harmless_mistakes_only_warn(here):
    write_bot(here / "bot.py", start="del reply['reuse']", turn="print('hm\\x1b[2J')", bottom="input()")
    marks, text = check("bot.py", "--map", write(here / "map.txt", CORRIDORS), expect=0)
    assert marks == {"whole match": "warning"}
    for words in ("on stdout: hm?[2J", "EOFError", "not offered", "passed the check, with 1 warning"):
        assert words in text


def test_a_failed_build_is_a_finding(here):
    write(here / "team/make.py", "raise SystemExit('bot.c:3: no such type')")
    write(here / "team/bot.yaml", "build: python make.py\ncommand: ./bot")
    marks, text = check("team", expect=1)
    assert marks == stops_at("build")
    assert "| bot.c:3: no such type" in text


def test_so_is_a_broken_zip(here):
    write(here / "team.zip", "not a zip")
    assert check("team.zip", expect=1)[0] == stops_at("build")


@pytest.mark.parametrize("arguments", [("tron", "nothing.py"), ("chess", "random")])
def test_bad_input_is_no_finding(arguments):
    done = arena("check", *arguments, expect=2)
    assert not done.stdout
    assert done.stderr.startswith("Error: ")


@pytest.mark.parametrize(
    ("code", "step", "words"),
    [
        ({"top": "import nowhere"}, "start", 'bot.py", line'),
        ({"turn": "print('N'); continue"}, "first turn", 'It was sent: {"type":"turn","turn":1,'),
        ({"turn": "assert seat == 0"}, "whole match", "seed 1, seat 1, turn 1"),
        ({"end": "message['turn']"}, "whole match", "crashes on the `end` message"),
    ],
)
def test_a_fault_stops_the_check_at_its_step(here, code, step, words):
    write_bot(here / "bot.py", **code)
    marks, text = check("bot.py", "--turn-ms", 200, "--bank-ms", 0, expect=1)
    assert marks == stops_at(step)
    assert words in text


@pytest.mark.parametrize(
    ("code", "step", "words"),
    [
        ({"end": "break"}, "reuse", "starts no second match"),
        (
            {"top": "kept = random.Random(1)", "start": "dice = kept"},
            "reuse",
            "one match changes how it plays",
        ),
        ({"start": "dice = random.Random(int(time.time()))"}, "determinism", "seed all dice"),
    ],
)
def test_reuse_and_chance_are_told_apart(here, code, step, words):
    write_bot(here / "bot.py", **code)
    marks, text = check("bot.py", expect=1)
    assert marks == {step: "FAILED"}
    assert words in text


def margin(turns, *, start=0.1, bank=2.0, adapted=False):
    """The mark for these seconds, with limits of 10 s to start and 1 s a turn."""
    seat = Seat("bot", "", {}, Limits(10_000, 1000, int(bank * 1000)), None)
    match = ProbeMatch(MatchSpec("", "tron", {}, None, 0, [seat]), 0)
    exchanges = [
        Exchange(turn, Choice(), b"", int(bank * 1000), used) for turn, used in enumerate([start, *turns])
    ]
    step = judge_time([ProbeRun(match, exchanges=exchanges)], adapted=adapted)
    assert ("Fix: " in describe_step(step)) == (step.mark != "ok")
    return step.mark


def test_the_time_margin():
    quick = [0.01] * 20
    assert margin([0.5] * 20) == "ok"
    assert margin([1.4, *quick]) == "warning"
    assert margin([2.1, *quick]) == "FAILED"
    assert margin([0.95, *quick], bank=0) == "FAILED"
    assert margin([0.95] * 20) == "FAILED"
    assert margin([0.95] * 20, adapted=True) == "warning"
    assert margin(quick, start=6) == "warning"
    assert margin(quick, start=9.5) == "FAILED"


def test_living_off_the_bank_fails_only_the_margin(here):
    write_bot(here / "bot.py", turn="burn(0.6 * (turn == 1 and seat == 1))", start="del reply['reuse']")
    corridors = write(here / "map.txt", CORRIDORS)
    marks, text = check("bot.py", "--map", corridors, "--turn-ms", 20, "--bank-ms", 1000, expect=1)
    assert marks == {"time margin": "FAILED"}
    assert "lives off its bank" in text


def test_chance_behind_an_adapter_only_warns(here):
    write(here / "old/bot.yaml", "protocol: tron-2010\ncommand: python old.py")
    write(
        here / "old/old.py",
        """\
        import random, sys
        for line in sys.stdin:
            width, height = map(int, line.split())
            cells = "".join(sys.stdin.readline()[:width] for _ in range(height))
            steps = {1: -width, 2: 1, 3: width, 4: -1}
            print(random.choice([move for move in steps if cells[cells.index("1") + steps[move]] == " "] or [1]))
        """,
    )
    marks, text = check("old", expect=0)
    assert marks == {"determinism": "warning"}
    assert "no seed to use" in text
