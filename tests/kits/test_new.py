"""`arena new`: copies of built-in bots, the printed commands, and refusals."""

import ast
import os
import subprocess
import sys
from importlib import import_module

import pytest
from harness import read_csv, write

from arena.bots.kits import kits_in
from arena.registry import builtin_bots
from arena.starter.copying import standalone_sources
from arena.system import commands

TURNS = {"tron": 6, "pacman": 40, "ants": 12, "bomberman": 15, "tetris": 5}


@pytest.mark.parametrize("game", TURNS)
def test_a_copy_of_each_built_in_bot_makes_the_same_moves(command, staged_bots, here, game):
    names = {module: name for name, module in builtin_bots(game).items()}.values()
    for name in names:
        command("new", game, f"my-{name}", "--from", name)
    assert not [file for file in here.glob("*/*.py") if "arena.bots" in file.read_text(encoding="utf-8")]
    with staged_bots(game, [*names, *(f"my-{name}" for name in names)]) as play:
        hashes = [
            [play(bot, "random", max_turns=TURNS[game]).moves_hash for bot in (name, f"my-{name}")]
            for name in names
        ]
    assert all(original == copy for original, copy in hashes)
    assert len({original for original, _ in hashes}) > 1


@pytest.mark.parametrize("game", TURNS)
def test_a_copy_imports_only_public_names_so_it_outlives_an_upgrade(game):
    texts = {text for module in builtin_bots(game).values() for text in standalone_sources(module).values()}
    imported = {
        (node.module, alias.name)
        for text in texts
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("arena.")
        for alias in node.names
    }
    assert imported
    for module, name in imported:
        assert name in import_module(module).__all__ or import_module(f"{module}.{name}").__all__


def test_editing_a_copied_sibling_has_an_effect(command, here):
    command("new", "tron", "mine", "--from", "Quadrant")
    assert sorted(file.name for file in here.glob("mine/*.py")) == ["quadrant.py", "regions.py", "roomy.py"]
    with open("mine/roomy.py", "a") as file:
        file.write("\nRoomy.end = lambda *_: print('my own roomy')\n")
    assert "my own roomy" in command("play", "tron", "mine", "random", "--option", "max_turns=2")


def test_every_spelling_of_an_import_leads_to_the_copy(here, monkeypatch):
    write(here / "site/theirs/__init__.py", "SHARED = 'installed'")
    write(here / "site/theirs/a.py", "from . import (\n    d,\n    SHARED,\n)\nfrom .e import E")
    write(here / "site/theirs/unused.py", "")
    for name in "bcde":
        write(here / f"site/theirs/{name}.py", f"{name.upper()} = __name__")
    main = """
        import theirs.b
        é = 1; from theirs import a as first, SHARED; import theirs.c as third
        print(theirs.b.B, third.C, first.d.D, first.E, first.SHARED, SHARED)
        """
    write(here / "site/theirs/main.py", main)
    monkeypatch.syspath_prepend(here / "site")
    sources = standalone_sources("theirs.main")
    del sys.modules["theirs"]
    assert sorted(sources) == ["a.py", "b.py", "c.py", "d.py", "e.py", "main.py"]
    for name, text in sources.items():
        write(here / "copy" / name, text)
    said = subprocess.check_output([sys.executable, "copy/main.py"], env=os.environ | {"PYTHONPATH": "site"})
    assert said.split() == [b"b", b"c", b"d", b"e", b"installed", b"installed"]


def test_the_printed_commands_work(command, here, monkeypatch):
    printed = command("new", "Tron", "--", "-Zoë's bot")
    change, *steps = (commands.split(line) for line in printed.splitlines() if line.startswith("  "))
    assert change == ["cd", "./-Zoë's bot"]
    monkeypatch.chdir(change[1])
    assert [step[:2] for step in steps] == [["arena", "check"], ["arena", "play"], ["arena", "run"]]
    tournament = here / change[1] / "tournament.yaml"
    tournament.write_text(tournament.read_text().replace("rounds: 5", "rounds: 1"))
    for step in steps:
        command(*step[1:], *(["--workers", "1"] if step[1] == "run" else ["--option", "max_turns=4"]))
    rows = read_csv("results/tournament/leaderboard.csv")
    assert {row["bot"]: row["faults"] for row in rows} == {"mine": "0", "baseline": "0", "random": "0"}
    assert "/results/" in (here / change[1] / ".gitignore").read_text().split()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("trom new", "Did you mean 'tron'?"),
        ("tron new --lang rust", "no starter kit in 'rust'. Choose from python, javascript, cpp, java."),
        ("tron new --from champ", "no built-in bot 'champ'. Did you mean 'champion'?"),
        ("tron new --from random --lang java", "Leave out --lang or --from."),
        ("tron new --lang c++", "needs c++ or g++ or clang++, which was not found. Install a C++17 compiler"),
        ("tron new --lang java", "needs javac, which was not found. Install a JDK"),
        ("tron new --lang js", "needs node, which was not found. Install Node.js"),
        ("tron taken", "is not empty: it holds 'bot.py'"),
        ("tron taken/bot.py", "is not a folder"),
        ("tron taken/bot.py/below", "cannot be written"),
    ],
)
def test_a_refusal_gives_the_fix_and_writes_nothing(command, here, monkeypatch, arguments, message):
    monkeypatch.setenv("PATH", str(here))
    own = write(here / "taken/bot.py", "mine")
    assert message in command("new", *arguments.split(), expect=2)
    assert sorted(here.rglob("*")) == [own.parent, own]
    assert own.read_text() == "mine"


def test_a_fresh_repository_counts_as_empty(command, here):
    (here / ".git").mkdir()
    assert "cd " not in command("new", "tron", ".")
    assert (here / "bot.py").exists()


def test_another_package_gets_our_loops_for_the_languages_that_it_has(here):
    write(here / "bot.js", "")
    ((language, kit),) = kits_in(here).items()
    assert language == "javascript"
    assert kit["files"][0] == str(here / "bot.js")
    assert [os.path.basename(file) for file in kit["files"] if os.path.isfile(file)][:2] == [
        "bot.js",
        "arena.js",
    ]
