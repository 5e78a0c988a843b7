"""Which files are an outside referee's, and so count for the matches' ids."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from harness import write
from outside_referees import HEAD, SH, contest, write_referee

import arena
from arena.entrants.events import read_tournament
from arena.pathnames import relative
from arena.system import launchers

pytestmark = pytest.mark.usefixtures("here")


def recipe_of(game, *files):
    for name in (f"bots/a{SH}", f"bots/b{SH}", *files):
        if not Path(name).exists():
            write(Path(name), f"{HEAD}echo 1")
    return (
        read_tournament(contest(f"bots/a{SH}", f"bots/b{SH}", game=str(game)), print).events[0].referee.recipe
    )


def counted(recipe):
    return {relative(path) for path in [*map(recipe.root.joinpath, recipe.files), *recipe.in_place]}


@pytest.mark.parametrize("folder", [".", "referee"])
def test_the_files_in_a_wrappers_command_lines_count(here, monkeypatch, folder):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(here / "home"))
    up = os.path.relpath(".", folder)
    game = write_referee(
        folder, top=f"A = r'java -cp {here / 'a.jar'}{os.pathsep}~/b.jar Main'; B = 'python {up}/next.py'"
    )
    write(Path("next.py"), f"LINE = 'engine --rules={up}/rules.bin'")
    wanted = {"a.jar", "home/b.jar", "next.py", "rules.bin"}
    assert counted(recipe_of(game, *wanted, "other.jar")) == {*wanted, Path(folder, "play.py").as_posix()}


def test_nothing_of_the_bots_counts():
    write(Path(f"bots/a{SH}"), f"{HEAD}cat weights.bin")
    game = write_referee(top=f"BOTS = 'bots'; HOUSE = 'bots/a{SH}'; open('bots/rules.bin')")
    recipe = recipe_of(game, f"bots/retired{SH}", "weights.bin", "bots/rules.bin")
    assert counted(recipe) == {"play.py", "bots/rules.bin"}


def test_logs_count_only_under_files_and_their_folders_exist():
    game = write_referee("own", top="open('logs/new', 'w'); open('games/new', 'w')", keys="files: [kept.log]")
    Path("own/games").mkdir()
    recipe = recipe_of(game, "own/logs/old.json", "own/last.log", "own/kept.log")
    assert counted(recipe) == {"own/play.py", "own/kept.log"}
    assert arena.play(game, [f"bots/a{SH}", f"bots/b{SH}"]).result.ranks == [1, 1]


@pytest.mark.parametrize("is_listed", [False, True])
def test_a_folder_at_a_full_path_counts_or_is_warned_of(here, is_listed):
    top = f"MAPS = r'{here}/maps/'; LOGS = r'{here}/logs'; ALL = r'{here}'"
    game = write_referee(top=top, keys=f"files: ['{here}/maps']" if is_listed else "")
    recipe = recipe_of(game, "maps/1.bin", "logs/1.bin")
    assert ("maps/1.bin" in counted(recipe)) == is_listed
    assert [f"{here / 'maps'}," in warning for warning in recipe.warnings] == ([] if is_listed else [True])


def test_the_next_run_removes_the_temporary_folder_of_a_killed_one(here, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(here))
    left, others, new = map(launchers.plain_temp_folder, ["mine", "other", "mine"])
    assert (left.exists(), others.exists(), new.exists()) == (False, True, True)


def test_a_bot_gets_a_variable_that_a_shell_cannot_name(here):
    command = [sys.executable, "-S", "-c", "import os; print(os.environ['a.b'])"]
    script = launchers.write(here / "bot", command, "/", {"a.b": "x y", "c.d": None})
    assert subprocess.check_output([script], text=True) == "x y\n"


def test_a_referee_that_kills_a_launcher_kills_the_bot(here):
    command = [sys.executable, "-Suc", "import sys, time; print(sys.argv[1:]); time.sleep(60)"]
    with subprocess.Popen(
        [launchers.write(here / "bot", command, "/", {}), 'a "b'], stdout=subprocess.PIPE
    ) as bot:
        assert bot.stdout.readline().strip() == b"""['a "b']"""
        bot.kill()
        bot.communicate(timeout=20)
