"""Bots play, fail and are charged in the sandbox as they are outside it."""

import json
import os
import shutil
import sys
import uuid

import psutil
import pytest
from click.testing import CliRunner
from harness import read_csv, write, write_bot
from toolbox import need

import arena
from arena.analysis.commands import match_command
from arena.api.run import TournamentRun
from arena.cli import main
from arena.entrants.events import read_tournament
from arena.entrants.sandbox import command
from arena.formats.base import Pairing
from tests.adapters.test_berkeley import TEAM, write_framework

GUESTS = {
    "tron-2010": """
        import sys
        for line in sys.stdin:
            rows = [input() for _ in range(int(line.split()[1]))]
            print(1, flush=True)
        """,
    "ants-2011": """
        import sys
        for line in sys.stdin:
            if line.strip() in ("ready", "go"):
                print("go", flush=True)
        """,
    "tbp": """
        import json, sys
        print(json.dumps(dict(type="info", name="", version="", author="", features=[])), flush=True)
        sys.exit("heard " + json.loads(input())["type"])
        """,
    "bomberland": """
        import json, os, sys
        from websockets.sync.client import connect
        with connect(os.environ["GAME_CONNECTION_STRING"]) as wire:
            sys.exit("heard " + json.loads(wire.recv())["type"])
        """,
    "berkeley": TEAM.format(top="import util; assert util.whose() == 'staff'", turn="", end="        pass"),
}


@pytest.fixture
def cli(here, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # the test run keeps its own handlers
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False).output


def test_the_kits_and_a_built_in_bot_play(here, seated, cli):
    for tool in ("node", "g++", "javac"):
        need(tool)
    languages = ["python", "javascript", "cpp", "java"]
    for language in languages:
        cli("new", "tron", language, "--lang", language)
    # The kit's own build takes seconds, and needs no more of the sandbox than this one.
    write(
        here / "cpp/quick.cpp",
        '#include <unistd.h>\nint main() { execlp("node", "node", "bot.js", nullptr); }',
    )
    for name in ("bot.js", "arena.js"):
        shutil.copy(here / "javascript" / name, here / "cpp")
    bots = ["python", "javascript", {"path": "cpp", "build": "g++ -o bot quick.cpp"}, "java", "baseline"]
    with seated(bots, sandbox=True) as play:
        for language in languages:
            assert (record := play(language)).turns == 3
            assert not record.faults


def test_env_reaches_only_the_bot_and_its_packages_count(here, cli, monkeypatch):
    need("bwrap")
    # The loader complains of a missing library on stderr, which the first process uses for its reports.
    write_bot(here / "mine/bot.py", top="import msgspec\nassert os.environ['LD_PRELOAD'] == 'none.so'")
    write(here / "mine/bot.yaml", "env: {LD_PRELOAD: none.so}")
    write(here / "cup.yaml", "game: tron\nrounds: 1\nsandbox: true\nbots: [mine, random]")
    cli("run", "cup.yaml", "--workers=1")
    assert {row["status"] for row in read_csv("results/cup/matches.csv")} == {"ok"}
    monkeypatch.setattr("arena.entrants.observing.packages.Packages.state", lambda *_: "upgraded")
    assert "mine has changed since the last run: the package msgspec." in cli("run", "cup.yaml", "--dry-run")


def test_every_adapter_reaches_its_bot(here, seated):
    write_framework()
    games = []
    for protocol, text in GUESTS.items():
        bot = {
            "name": protocol,
            "path": str(write(here / protocol / "myTeam.py", text)),
            "protocol": protocol,
        }
        if protocol == "berkeley":
            bot["framework"] = "course"
        known = arena.registry.adapter(protocol)
        games.append({"game": known.game, "options": known.options, "bots": [bot, "random"]})
    with seated(None, sandbox=True, games=games) as play:
        for protocol in ("tron-2010", "ants-2011", "berkeley"):
            assert not play(protocol).faults
        for protocol, heard in {"tbp": "rules", "bomberland": "game_state"}.items():
            assert f"heard {heard}" in play(protocol).faults[0].stderr


def test_faults_are_the_bots_own_and_nothing_is_left(here, seated):
    mark = uuid.uuid4().hex
    detach = f"subprocess.Popen(['sh', '-c', 'sleep 999; : {mark}'], start_new_session=True)"
    turns = {
        "raises": "1 / 0",
        "exits": "os._exit(139)",
        "signalled": "os.kill(os.getpid(), signal.SIGTERM)",
        "pretends": "sys.exit('bwrap: refused: no namespace')",
        "sleeps": "time.sleep(60)",
        "computes": "subprocess.run(['sh', '-c', 'while :; do :; done'])",
        "grows": "subprocess.run([sys.executable, '-c', 'import time; x = b\"x\" * (80 << 20); time.sleep(60)'])",
        "detaches": f"{detach}; assert sorted(os.listdir('/proc/self/fd')) == list('0123')",
    }
    limits = {"sleeps": {"turn_ms": 50}, "computes": {"turn_ms": 50}, "grows": {"memory_mb": 64}}
    bots = [
        {
            "path": str(write_bot(here / f"{name}.py", turn=code)),
            "limits": {"bank_ms": 0} | limits.get(name, {}),
        }
        for name, code in turns.items()
    ]
    bots.insert(0, {"path": str(write(here / "unstartable", "#!/no/such/shell\n"))})

    def marked():
        return [each for each in psutil.process_iter(["cmdline"]) if mark in str(each.info["cmdline"])]

    with seated(bots, sandbox=True) as play:
        assert not play("detaches").faults
        assert marked()
        faults = {name: play(name).faults[0] for name in ("unstartable", *turns) if name != "detaches"}
    assert not marked()
    assert not (here / "out/.arena/bots").exists()
    assert faults["raises"].message == "exited with code 1: ZeroDivisionError: division by zero"
    assert f'File "{here}/raises.py"' in faults["raises"].stderr
    assert faults["exits"].message.startswith("exited with code 139")
    assert faults["signalled"].message.startswith("was killed by signal 15")
    assert faults["pretends"].status == "crash"
    assert "could not start './unstartable' in the sandbox" in faults["unstartable"].message
    assert [faults[name].status for name in limits] == ["timeout", "timeout", "memory"]


def stand_in(here, monkeypatch, script):
    """A `bwrap` that runs `script` first."""
    write(here / "tools/bwrap", f'#!/bin/sh\n{script}\nexec {need("bwrap")} "$@"').chmod(0o755)
    monkeypatch.setenv("PATH", f"{here / 'tools'}:{os.environ['PATH']}")


def test_a_failure_of_bubblewrap_is_no_fault_of_a_bot(here, seated, monkeypatch):
    mishap, complain = here / "mishap", "echo 'bwrap: No space left' >&2; exit 1"
    stand_in(here, monkeypatch, f"if [ -e {mishap} ]; then . {mishap}; fi")
    with seated([{"builtin": "random", "reuse": False}], sandbox=True) as play:
        for failure in (complain, "kill -KILL $$"):
            write(mishap, f"rm {mishap}; {failure}")
            assert not play("random").faults
            assert not mishap.exists()
        write(mishap, complain)
        with pytest.raises(arena.ArenaError, match="the sandbox failed: bwrap: No space left"):
            play("random")


@pytest.mark.parametrize(
    ("complaint", "restricted", "fix"),
    [
        ("setting up uid map: Permission denied", 1, "apparmor_parser -r"),
        ("loopback: Failed RTM_NEWADDR: Operation not permitted", 1, "apparmor_parser -r"),
        ("No permissions to create new namespace", 0, "user.max_user_namespaces"),
        ("Cannot mount proc on /newroot/proc: Operation not permitted", 1, "masked.*systempaths=unconfined"),
        ("Unknown option --disable-userns", 1, "0.8 or newer"),
    ],
)
def test_a_sandbox_that_cannot_work_is_refused_with_the_fix(here, monkeypatch, complaint, restricted, fix):
    stand_in(here, monkeypatch, f"echo 'bwrap: {complaint}' >&2; exit 1")
    monkeypatch.setattr(command, "_APPARMOR_SWITCH", write(here / "switch", f"{restricted}\n"))
    with pytest.raises(arena.InputError, match=f"(?s){complaint}.*{fix}"):
        arena.run({"game": "tron", "sandbox": True, "bots": ["random", "baseline"]}, out="out")
    assert not (here / "out/arena.sqlite").exists()


@pytest.mark.parametrize("words", ["play", "check", "diff", "regress"])
def test_each_command_refuses_without_bubblewrap(here, cli, monkeypatch, words):
    monkeypatch.setenv("PATH", str(here))
    second = {"diff": ["baseline"], "regress": ["--against", "baseline"]}.get(words, [])
    assert "apt install bubblewrap" in cli(words, "tron", "random", *second, "--sandbox")


def test_it_needs_linux(here, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with pytest.raises(arena.InputError, match="needs Linux"):
        command.Sandbox(here / "sandbox", [])


def test_results_are_kept_apart_and_commands_carry_the_flag(here, cli):
    need("bwrap")
    keys = {"game": "tron", "rounds": 1, "options": {"max_turns": 2}, "bots": ["random", "baseline"]}
    arena.run(keys | {"sandbox": True}, out="out", workers=1, progress=False)
    for sandbox in (False, True):
        settings = write(here / "cup.yaml", json.dumps(keys | {"sandbox": sandbox}))
        assert TournamentRun(settings, "out").dry_run(fresh=False).reused == 2 * sandbox
        (event,) = read_tournament(settings, print).events
        assert ("--sandbox" in match_command(event, Pairing(0, 0, 1, keys["bots"]))) == sandbox
    write(here / "broken.py", "assert False")
    output = cli(
        "regress", "tron", "broken.py", "--against", "random", "--max-pairs=1", "--workers=1", "--sandbox"
    )
    assert next(line for line in output.splitlines() if "arena play" in line).endswith("--sandbox")
