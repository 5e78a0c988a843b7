"""Arena is built and installed for real, offline, from copies with and without symbolic links."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import msgspec
import pytest
from harness import ROOT, read_csv, write, write_bot
from toolbox import need
from uv import find_uv_bin

from arena.entrants.helpers import helper_files
from arena.entrants.installed import code_paths
from arena.registry import builtin_bots, game_names, script_of

pytestmark = pytest.mark.posix  # The tests compare a clone that has links with one that has none.

LINKED = ("games", "bots")
DESCRIBE = """\
import importlib.util, json, pathlib
from arena.entrants.recipe import Recipe
from arena.entrants.versions import contents_of
from arena.registry import adapter, builtin_bots, game_names, protocols, script_of
from arena.runner.cluster.identity import identity

modules = [module for game in game_names() for module in builtin_bots(game).values()]
modules += [adapter(protocol).module for protocol in protocols()]
files = {module: script_of(module) for module in modules} | {"mine": pathlib.Path("mine.py")}
versions = {
    name: contents_of(Recipe(file.parent, (file.name,), ".", ("python", file.name)), file.parent).code
    for name, file in files.items()
}
bare = [name for name in ("games", "bots") if importlib.util.find_spec(name)]
print(json.dumps({"versions": versions, "identity": identity(), "bare": bare}))
"""


def run(*command, **keywords):
    # Compiled files spare each later process from compiling Arena again.
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    done = subprocess.run(command, capture_output=True, text=True, env=environment, **keywords)
    assert done.returncode == 0, done.stderr
    return done.stdout


def uv(*arguments, python=sys.executable):
    flags = ("--offline", "--no-cache", "--no-config", "--no-build-isolation", "--python", python)
    run(find_uv_bin(), *arguments, *flags)


def copy_of_project(folder, *, links):
    """Where git cannot make a link, it writes a file that holds the link's target."""
    for name in ("arena", *LINKED):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__", *LINKED))
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, folder)
    for name in LINKED:
        if links:
            (folder / "arena" / name).symlink_to(f"../{name}")
        else:
            write(folder / "arena" / name, f"../{name}")
    return folder


def add_a_users_files(project):
    for name in ("mine.py", "mine.js", "my team/bot.py", "package/__init__.py"):
        write(project / "bots" / name, "not ours")
    (project / "bots/gone.py").symlink_to("nowhere")
    (project / "bots/my team/up").symlink_to("..")
    return project


def contents(project):
    (wheel,) = project.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name}


def environment(folder, *, with_dependencies):
    """The sandbox shows only the environment's own folders, so the one package that bots need is copied."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    shutil.copytree(Path(msgspec.__file__).parent, packages / "msgspec")
    if with_dependencies:
        write(packages / "borrowed.pth", sysconfig.get_path("purelib"))
    return folder / "bin/python"


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    """A copy with links, and its wheel."""
    project = copy_of_project(tmp_path_factory.mktemp("linked"), links=True)
    uv("build", "--wheel", project)
    return project


@pytest.fixture(scope="module")
def editable(tmp_path_factory):
    """The interpreter of an editable install from a copy without links."""
    project = add_a_users_files(copy_of_project(tmp_path_factory.mktemp("editable"), links=False))
    python = environment(project / ".venv", with_dependencies=True)
    uv("pip", "install", "--no-deps", "--editable", project, python=python)
    return python


def test_every_built_in_bot_is_in_the_code_that_a_sandbox_shows_and_a_cluster_compares():
    paths = [path for _, path in code_paths()]
    scripts = {script_of(module) for game in game_names() for module in builtin_bots(game).values()}
    scripts.update(helper_files(list(scripts)).values())
    assert [script for script in scripts if not any(map(script.is_relative_to, paths))] == []


def test_a_wheel_holds_every_file(linked):
    tops = {"arena": "arena", "games": "arena/games", "bots": "arena/bots"}
    files = {
        f"{name}/{file.relative_to(linked / top)}": file.read_bytes()
        for top, name in tops.items()
        for file in (linked / top).rglob("*")
        if file.is_file() and file.name != "ruff.toml"
    }
    assert "arena/games/tron/view.js" in files
    assert contents(linked) == files


@pytest.mark.parametrize("flags", [["--wheel"], []], ids=["directly", "through a source distribution"])
def test_a_used_copy_without_links_gives_the_same_wheel(linked, tmp_path, flags):
    project = add_a_users_files(copy_of_project(tmp_path, links=False))
    write(project / "build/lib/arena/left_by_an_earlier_build.py", "")
    uv("build", *flags, project)
    assert contents(project) == contents(linked)


def test_every_install_gives_the_same_versions_and_only_the_name_arena(here, linked, editable):
    from_wheel = environment(here / "env", with_dependencies=True)
    uv("pip", "install", "--no-deps", *linked.glob("dist/*.whl"), python=from_wheel)
    write(here / "mine.py", "import arena\narena.make_game('tron')")
    ours, *others = (
        json.loads(run(python, "-c", DESCRIBE)) for python in (sys.executable, from_wheel, editable)
    )
    assert others == [ours, ours]
    assert ours["bare"] == []


@pytest.mark.parametrize("sandbox", [False, True])
def test_an_editable_install_without_links_plays_under_any_interpreter(here, editable, sandbox):
    if sandbox:
        need("bwrap")
    project = editable.parents[2]
    checks = f"""
        import arena.bots.tron.roomy, arena.games.tron, arena.sdk
        assert arena.games.__file__ == {str(project)!r} + "/games/__init__.py" and arena.InputError
        assert os.path.exists({str(project)!r} + "/bots/package") != {sandbox}
        """
    write_bot(here / "in/mine.py", top=checks)
    other = {
        "name": "other",
        "path": "in/mine.py",
        "python": str(environment(here / "env", with_dependencies=False)),
    }
    keys = {"game": "tron", "rounds": 1, "options": {"max_turns": 2}, "limits": {"turn_ms": 60_000}}
    write(
        here / "cup.yaml", json.dumps(keys | {"sandbox": sandbox, "bots": ["baseline", "in/mine.py", other]})
    )
    run(editable.with_name("arena"), "run", "cup.yaml", "--out", "out", "--workers", "1")
    assert [(row["matches"], row["faults"]) for row in read_csv("out/leaderboard.csv")] == [("4", "0")] * 3
