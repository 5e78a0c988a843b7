"""A game from a separate package, installed with pip and played from the command."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from harness import ROOT, arena, read_csv, write
from msgspec.structs import fields

from arena.registry import Adapter, Kit

EXAMPLE = ROOT / "examples/connect-four"
MANUAL = (ROOT / "docs/adding-a-game.md").read_text("utf-8")


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder into which pip has put the example, offline. Arena's own environment stays as it is."""
    folder = tmp_path_factory.mktemp("site")
    flags = ["--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *flags, "--target", folder, EXAMPLE], check=True)
    return folder


@pytest.fixture
def site(installed, here, tmp_path_factory, monkeypatch):
    folder = shutil.copytree(installed, tmp_path_factory.mktemp("copy") / "site")
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    return folder


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_tournament_and_a_replay_page(site, here):
    arena("run", EXAMPLE / "tournament.yaml", "--out", "out", "--workers", 1)
    board = read_csv("out/leaderboard.csv")
    assert [(row["bot"], row["matches"], row["faults"]) for row in board] == [
        (bot, "40", "0") for bot in ("lookahead", "reckless", "random")
    ]
    arena("replay", "out", read_csv("out/matches.csv")[0]["match"], "--html", "match.html")
    assert (EXAMPLE / "connect_four/view.js").read_text("utf-8") in (here / "match.html").read_text("utf-8")


def test_arenas_monte_carlo_bot_plays_it(site):
    played = python("""if True:
        import arena

        match = arena.play("connect-four", ["monte_carlo", lambda observation, seat: 0], seed=1)
        print(match.result.ranks)
    """)
    assert played == "[1, 2]\n"


def test_a_regression_test(site):
    done = arena("regress", "connect-four", "random", "--against", "lookahead", "--workers", 1, expect=1)
    assert "Verdict: FAIL" in done.stdout


def test_its_environment_and_a_bots_version_follow_its_code(site, here):
    write(here / "search.py", "from arena import make_game")
    write(here / "policy.py", "from arena.rl import PolicyBot")
    python("""if True:
        from pathlib import Path
        from pettingzoo.test import api_test, seed_test
        from arena import rl
        from arena.entrants.helpers import helper_files

        api_test(rl.env("connect-four"))
        seed_test(lambda: rl.env("connect-four", preset="small"))
        env = rl.env("connect-four")  # Its spaces define no state, so the observations stand for it.
        env.reset()
        env.step(0)
        assert env.state() in env.state_space
        first, second = (env.observe(agent)["observation"].tolist() for agent in env.agents)
        assert env.state().tolist() == first + second
        assert "connect_four/rules.py" in helper_files([Path("search.py")])
        assert {"connect_four/spaces.py", "arena/games/tron/spaces.py"} <= {*helper_files([Path("policy.py")])}
    """)


def test_a_name_in_capitals_works_and_a_packages_mistakes_are_explained(site):
    (points,) = site.glob("*.dist-info/entry_points.txt")
    points.write_text(points.read_text("utf-8").replace("connect-four", "Connect-Four"))
    (site / "connect_four/lookahead.py").unlink()
    assert "no module connect_four.lookahead" in arena("list", "connect-four", expect=2).stderr
    points.write_text(points.read_text("utf-8").replace(":ConnectFour", ":Connect4"))
    assert "rules:Connect4 in arena.games cannot be loaded" in arena("list", "connect-four", expect=2).stderr


def test_the_manual_quotes_the_examples_as_they_are():
    quoted = re.findall(r"```(?:python|toml)\n(.*?)```", MANUAL, re.DOTALL)
    sources = [
        path.read_text("utf-8") for path in EXAMPLE.parent.rglob("*") if path.suffix in (".py", ".toml")
    ]
    assert quoted
    assert [code for code in quoted if not any(code in source for source in sources)] == []


def test_the_manual_names_every_group_and_key():
    player = "".join(path.read_text("utf-8") for path in (ROOT / "arena/views/html/assets").glob("*.js"))
    names = {
        *re.findall(r'entry-points\."(.*)"', (ROOT / "pyproject.toml").read_text("utf-8")),
        *(field.name for kind in (Adapter, Kit) for field in fields(kind)),
        *re.findall(r"\bview\.(?!js\b)(\w+)", player),
    }
    assert names <= set(re.findall(r"`([\w.]+)[`(]", MANUAL))
