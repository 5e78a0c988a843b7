"""Programs written against a release must keep working. Read first/README.md before changing anything here."""

import inspect
import json
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name

import pytest
from toolbox import need

import arena
from arena.cli import main

RELEASES = ("first", "second")
FIXTURES = Path(__file__).with_name("first")
MOVES = json.loads((FIXTURES / "new.json").read_text())


@pytest.mark.parametrize("release", RELEASES)
def test_every_public_name_is_there_and_takes_its_parameters(release):
    broken = []
    for line in (FIXTURES.with_name(release) / "names.txt").read_text().splitlines():
        name, _, parameters = line.removesuffix(")").partition("(")
        value = resolve_name(name)
        if parameters:
            now = [each for each in inspect.signature(value).parameters.values() if each.name != "self"]
            then = parameters.split(", ")
            positional = [each.name for each in now if each.kind is each.POSITIONAL_OR_KEYWORD][: len(then)]
            if positional != then[: len(positional)] or not set(then) <= {each.name for each in now}:
                broken.append(line)
    assert broken == []


@pytest.mark.parametrize("release", RELEASES)
def test_every_command_has_its_options(release):
    for line in (FIXTURES.with_name(release) / "flags.txt").read_text().splitlines():
        command, *options = line.split()
        assert set(options) <= {option for each in main.commands[command].params for option in each.opts}


@pytest.mark.parametrize("game", MOVES)
def test_the_bots_that_arena_new_wrote_make_the_same_moves(here, game, monkeypatch):
    bots = {name for pair in MOVES[game] for name in pair.split(" v ")}
    for program in ("node", "g++", "javac") if "java" in bots else ("node",):
        need(program)
    with tarfile.open(FIXTURES / "new.tar.xz") as archive:
        archive.extractall(here, filter="data")
    # These matches are too short for the optimisers of C++ and Java to pay off.
    for settings in here.glob("*/cpp/bot.yaml"):
        settings.write_text(settings.read_text().replace("-O2", "-O0"))
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
    tournament = {
        "game": game,
        "rounds": 1,
        "format": "gauntlet",
        "options": {"max_turns": 80},
        "limits": {"turn_ms": 10_000},
        "bots": [{"path": f"{game}/{name}", "challenger": name != "python"} for name in sorted(bots)],
    }
    arena.run(tournament, out="out", workers=1, progress=False)
    with closing(sqlite3.connect("out/arena.sqlite")) as store:
        rows = store.execute("SELECT seats, moves_hash FROM matches").fetchall()
    assert {" v ".join(seat[0] for seat in json.loads(seats)): moves for seats, moves in rows} == MOVES[game]
