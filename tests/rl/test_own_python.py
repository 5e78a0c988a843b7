"""Bots in real virtual environments that lack Arena, and borrow it."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from harness import ROOT, WINDOWS, read_csv, venv_python, write
from toolbox import need

import arena
from arena import rl
from arena.entrants.helpers import helper_files
from arena.errors import suggest

POLICY = re.findall(r"```python\n(.*?)```", (ROOT / "docs/rl.md").read_text("utf-8"), re.DOTALL)[-1]
PLUGIN = "from arena.games.tron import Tron\nclass Variant(Tron): pass\n"


def environment(folder, *packages):
    """The interpreter of a new virtual environment that has only these packages."""
    venv.create(folder, symlinks=not WINDOWS)
    site = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    for name in packages:
        for path in Path(sysconfig.get_path("platlib")).glob(f"{name}*"):
            shutil.copytree(path, site / path.name) if WINDOWS else (site / path.name).symlink_to(path)
    return venv_python(folder)


def play(*bots, **keys):
    settings = {"game": "tron", "rounds": 1, "limits": {"turn_ms": 60_000}, "bots": bots, **keys}
    arena.run(settings, out="out", workers=1, progress=False)
    return read_csv("out/matches.csv")


@pytest.mark.parametrize("sandbox", [False, True])
def test_the_manuals_policy_needs_only_numpy_and_msgspec(here, sandbox):
    if sandbox:
        need("bwrap")
    write(here / "in/policy.py", POLICY)
    python = environment(here / "env", "numpy", "msgspec")
    rows = play({"path": "in/policy.py", "python": python}, "random", sandbox=sandbox)
    assert [row["status"] for row in rows] == ["ok"] * 4
    assert all(int(row["turns"]) > 5 for row in rows)


def test_a_missing_package_is_named(here, command):
    write(here / "policy.py", POLICY)
    write(here / "search.py", "from arena import make_game")
    bots = [f"{{path: {name}.py, python: {environment(here / 'env')}}}" for name in ("policy", "search")]
    write(here / "cup.yaml", f"game: tron\nrounds: 1\nbots: [{', '.join(bots)}]")
    said = " ".join(command("run", "cup.yaml", "--workers", 1).split())
    assert "needs numpy and msgspec" in said
    assert "No module named 'msgspec' (List a package under `requirements`" in said


def test_the_manuals_first_example_names_gymnasium_if_it_is_missing(monkeypatch):
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ModuleNotFoundError, match="needs gymnasium"), rl.gym_env("tron"):
        pass


def test_plugins_of_every_layout_are_lent_and_no_package_beside_them(here):
    modules = {
        "single": "single",
        "package": "package.rules",
        "namespace": "namespace.rules",
        "needy": "needy",
    }
    for module in modules.values():
        write(here / "site" / f"{module.replace('.', '/')}.py", PLUGIN)
    write(here / "site/package/__init__.py", "")
    write(here / "site/package/data.txt", "its data")
    write(here / "site/needy.py", "import beside")
    write(here / "site/beside.py", "")
    points = "".join(f"{name} = {module}:Variant\n" for name, module in modules.items())
    write(here / "site/variants-1.dist-info/entry_points.txt", f"[arena.games]\n{points}")
    lend = "from pathlib import Path; from arena.entrants.installed import *; lend_arena(Path('lent'))"
    subprocess.run(
        [sys.executable, "-c", lend], env=os.environ | {"PYTHONPATH": str(here / "site")}, check=True
    )
    code = """if True:
        import importlib.resources, package, arena.rl
        print(importlib.resources.files(package).joinpath("data.txt").read_text("utf-8"))
        for name in ("single", "package", "namespace"):
            assert type(arena.make_game(name)) is arena.game_class(name)
            print(arena.game_class(name).__module__, arena.rl.env(name).scenario.shape)
        arena.make_game("needy")
    """
    python = environment(here / "env", "numpy", "msgspec")
    done = subprocess.run([python, "-c", code], env={"PYTHONPATH": "lent"}, capture_output=True, text=True)
    games = [f"{module} (3, 21, 21)" for module in ("single", "package.rules", "namespace.rules")]
    assert done.stdout.splitlines() == ["its data", *games]
    assert f"needy needs the package beside. Install it for {python}." in done.stderr


def test_the_runner_is_no_part_of_a_policys_version(here):
    files = helper_files([write(here / "policy.py", POLICY)])
    assert "arena/rl/scenario.py" in files
    assert not {"arena/runner/runner.py", "arena/match/referee.py"} & files.keys()
    assert "arena/games/tron/rules.py" in helper_files([write(here / "a.py", "from arena import game_class")])


def test_no_message_offers_an_empty_list(monkeypatch):
    assert suggest("tron", []) == "There is none to choose from."
    monkeypatch.setattr("arena.registry.game_names", list)
    with pytest.raises(arena.InputError, match="finds no games, since Arena is not installed"):
        arena.make_game("chess")
