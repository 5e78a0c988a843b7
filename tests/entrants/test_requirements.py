"""A bot's `requirements` are installed once, from wheels only, and count for its version."""

import os
import shutil
import venv
from pathlib import Path

import pytest
from harness import WINDOWS, read_csv, write, write_bot
from portable import VENV_PYTHON
from repos import commit, init
from toolbox import need
from wheels import offline_index, write_wheel

from arena.entrants.events import read_tournament
from arena.entrants.staging import stage
from arena.errors import InputError
from arena.runner.workers import Workers

CUP = "game: tron\nrounds: 1\nformat: gauntlet\noptions: {max_turns: 1}\n"


@pytest.fixture
def index(here, monkeypatch):
    return offline_index(here / "index", monkeypatch)


def entrants(*bots, **keys):
    (event,) = read_tournament({"game": "tron", "bots": [*bots, "random"], **keys}, print).events
    return event.entrants[:-1]


def environments():
    return list(Path(os.environ["XDG_CACHE_HOME"]).glob("arena/environments/*/*/pyvenv.cfg"))


def test_equal_requirements_are_the_same_however_they_are_written(here):
    write(here / "a/bot.py", ""), write(here / "b/bot.py", "")
    write(here / "a/bot.yaml", "requirements: [my-lib, NumPy >= 2]")
    (here / "b/requirements.txt").write_text(
        "# Ours\r\nnumpy>=2  # arrays\r\n\r\nMy_Lib\r\n", encoding="utf-16"
    )
    found = entrants("a", {"path": "b", "requirements": "requirements.txt"})
    assert [each.recipe.requirements for each in found] == [("my-lib", "numpy>=2")] * 2


@pytest.mark.parametrize(
    "line",
    [
        *("--no-binary :all:", "-e .", "--index-url x", "-r more.txt", "-rmore", "lib --no-binary=lib"),
        *(".", "./lib", "lib.tar.gz", "lib-1-py3-none-any.whl", "lib===/../..", "lib===1.zip", "${LIB}"),
        *("lib @ file:lib", "git+file:///lib", "lib \\", "a" * 301),
    ],
)
def test_options_paths_and_urls_are_refused(here, line):
    write(here / "in/a/bot.py", ""), write(here / "in/a/requirements.txt", f"numpy\n{line}")
    (found,) = entrants({"path": "in/*", "requirements": "requirements.txt"})
    assert "requirements.txt, line 2: `requirements` cannot take" in found.absence


@pytest.mark.linux
def test_only_the_tournament_may_name_a_file_outside_a_hand_in(here):
    write(here / "course.txt", "numpy")
    for name, file in {"full": here / "course.txt", "up": "../../course.txt", "link": "own.txt"}.items():
        write(here / f"in/{name}/bot.py", ""), write(here / f"in/{name}/bot.yaml", f"requirements: {file}")
    (here / "in/link/own.txt").symlink_to(here / "course.txt")
    assert ["no such file" in each.absence for each in entrants("in/*", sandbox=True)] == [True] * 3
    found = entrants({"path": "in/*", "requirements": "course.txt"}, sandbox=True)
    assert [each.recipe.requirements for each in found] == [("numpy",)] * 3
    with pytest.raises(InputError, match="a built-in bot takes no"):
        entrants({"builtin": "baseline", "requirements": "numpy"})


@pytest.mark.linux
def test_a_class_shares_an_environment_and_no_code_of_it_runs_outside_the_sandbox(here, index, command):
    need("bwrap")
    escape = f"import os; os.path.isdir({str(index)!r}) and os.mkdir({str(here / 'escaped')!r})"
    hooks = {"lib.pth": f"{escape}; os.environ['HOOKED'] = '1'", "sitecustomize.py": escape}
    write_wheel(index, "lib", "1", requires=["numpy"], files=hooks)
    write_wheel(index, "numpy", "0.1")
    write(here / "source/setup.py", escape)
    source = shutil.make_archive(str(index / "source-1"), "gztar", here, "source")
    write_wheel(index, "indirect", "1", requires=[f"source @ {Path(source).as_uri()}"])
    top = "import lib, numpy, arena.games.tron\nassert numpy.VERSION == '0.1' and os.environ['HOOKED']"
    for name, wanted in {"ada": "lib", "bob": "LIB", "indirect": "indirect"}.items():
        write_bot(here / f"in/{name}/bot.py", top=top)
        write(here / f"in/{name}/bot.yaml", f"requirements: {wanted}")
    write(here / "in/bob/bot.yaml", "requirements: LIB\nbuild: python -c 'import lib'")
    cup = write(here / "cup.yaml", CUP + "sandbox: true\nbots: [random, {path: in/*, challenger: true}]")

    assert "Would play 6 " in command("run", cup, "--dry-run")
    assert not environments()
    assert command("run", cup).count("pip install lib") == 1
    notes = {row["bot"]: row["note"] for row in read_csv("results/cup/leaderboard.csv")}
    assert notes["ada"] == notes["bob"] == ""
    assert "absent: its requirements could not be installed: One of them requires source" in notes["indirect"]
    assert "Would play 0 " in command("run", cup, "--dry-run")
    assert len(environments()) == 1
    assert not (here / "escaped").exists()


def test_the_installed_versions_count_and_stay_until_the_cache_is_renewed(here, index, command):
    venv.create(here / "other", symlinks=not WINDOWS)  # It has neither pip nor Arena.
    write_wheel(index, "lib", "1")
    write_bot(here / "mine.py", top="import lib, arena.sdk")
    entry = f"{{path: mine.py, python: other/{VENV_PYTHON}, requirements: lib, challenger: true}}"
    cup = write(here / "cup.yaml", CUP + f"bots: [random, {entry}]")
    command("run", cup)
    assert {row["status"] for row in read_csv("results/cup/matches.csv")} == {"ok"}
    write_wheel(index, "lib", "2")
    assert "Would play 0 " in command("run", cup, "--dry-run")
    recipe, sent = read_tournament(cup, print).events[0].entrants[1].recipe, []
    with stage([recipe], here / "copies", Workers(1), print, lambda *each: sent.append(each[2])):
        assert sent == [("lib==1",)]  # A cluster's workers install these.

    (old,) = environments()
    entry = old.parents[1]
    (entry / "environment.json").write_text('{"fol')  # A kill may leave these.
    (entry / "draft-1/env").mkdir(parents=True)
    assert "mine has changed since the last run: the package lib." in command("run", cup)
    assert old.exists()
    assert not list(entry.glob("draft-*"))


def test_an_old_version_has_the_requirements_of_its_revision(here):
    init(here / "mine")
    write(here / "mine/bot.py", ""), write(here / "mine/bot.yaml", "requirements: requirements.txt")
    for number in "12":
        write(here / "mine/requirements.txt", f"lib=={number}")
        commit(here / "mine", "Change the library", f"v{number}")
    assert [each.recipe.requirements for each in entrants("mine@v1", "mine")] == [("lib==1",), ("lib==2",)]


def test_a_named_bot_that_requires_a_package_without_a_wheel_stops_the_command(here, index, command):
    write(here / "lib/setup.py", f"open({str(here / 'built')!r}, 'w')")
    shutil.make_archive(str(index / "lib-1"), "gztar", here, "lib")
    write_bot(here / "mine/bot.py"), write(here / "mine/bot.yaml", "requirements: lib")
    output = command("play", "tron", "mine", "random", expect=2)
    assert "mine: its requirements could not be installed: No matching distribution found for lib" in output
    assert not (here / "built").exists()
