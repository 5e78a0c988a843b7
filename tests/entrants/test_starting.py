"""How a bot is started, and what is said when that goes wrong."""

import os
import re
import subprocess

import pytest
from harness import write, write_bot
from toolbox import need

import arena
from arena.entrants.events import read_tournament
from arena.errors import InputError
from arena.system import commands

pytestmark = pytest.mark.usefixtures("here")
IN_A_SHELL = ", ".join(commands.SHELL)


def for_sh(*texts):
    return [pytest.param(each, marks=pytest.mark.posix) for each in texts]


def recipe_of(warn=pytest.fail, game="tron", **entry):
    (event,) = read_tournament({"game": game, "bots": [{"path": "bot", **entry}, "random"]}, warn).events
    return event.entrants[0].recipe


def results_of(*bots, game="tron"):
    settings = {"game": game, "rounds": 1, "options": {"max_turns": 1}, "format": "gauntlet"}
    bots = [*({"challenger": True, **each} for each in bots), "random"]
    table = arena.run(settings | {"bots": bots}, workers=1, progress=False).leaderboard()
    return dict(zip(table.bot, table.note.fillna(""), strict=True))


@pytest.mark.parametrize(
    "command",
    [
        "python gone.py",
        "python -u -Xdev gone",
        *for_sh("sh gone.sh", "/bin/sh ./gone.sh x"),
        "python -m gone.main",
    ],
)
def test_a_missing_script_is_refused(here, command):
    write(here / "bot/bot.py", "")
    with pytest.raises(InputError, match=r"there is no (script|module) '(./)?gone"):
        recipe_of(command=command)


@pytest.mark.parametrize(
    "command",
    [
        "python bot.py gone.py",
        "python -X dev bot.py",
        "python -m bot",
        "python -m json.tool",
        "python -c 'import gone.py; x = 1 > 0'",
        f'{" ".join(commands.SHELL)} "X=$Y python bot.py 2>&1 | cat"',
        [*commands.SHELL, "cd . && python bot.py"],
        "python bot.py --mode=A=1 'a|b' \\$5 lib/* Outer$Inner",
        *for_sh("env X=1 python bot.py"),
    ],
)
def test_a_sound_command_gets_no_complaint(here, command):
    write(here / "bot/bot.py", "")
    assert recipe_of(command=command).command[0] in ("python", commands.SHELL[0], "env")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"command": "THREADS=1 python bot.py"}, "under `env:`"),
        ({"command": ["THREADS=1", "python", "bot.py"]}, "under `env:`"),
        ({"command": "export A=1; python bot.py"}, "under `env:`"),
        ({"command": "python bot.py", "build": "CC=gcc make"}, "`build` runs"),
        ({"command": "cd src; python bot.py"}, f'[{IN_A_SHELL}, "cd src; python bot.py"]'),
        ({"command": "python bot.py | tee log"}, IN_A_SHELL),
        ({"command": "python bot.py>log"}, IN_A_SHELL),
        ({"command": "$PYTHON bot.py"}, IN_A_SHELL),
        ({"command": 'python "$HOME/bot.py"'}, IN_A_SHELL),
        ({"command": "python ~/bot.py"}, IN_A_SHELL),
        ({"command": "python *.py"}, IN_A_SHELL),
        ({"command": "(python bot.py)"}, IN_A_SHELL),
    ],
)
def test_shell_syntax_that_cannot_work_is_refused(here, keys, words):
    write(here / "bot/bot.py", "")
    with pytest.raises(InputError, match=f"(?=.*without a shell).*{re.escape(words)}"):
        recipe_of(**keys)


@pytest.mark.parametrize("tail", ["2>/dev/null", "2>&1", "$DEPTH", '"${DEPTH}"', "`nproc`", "a&&b"])
def test_shell_syntax_that_a_bot_may_ignore_gets_a_warning(here, tail):
    write(here / "bot/bot.py", "")
    warnings = []
    assert recipe_of(warnings.append, command=f"python bot.py {tail}").command[:2] == ("python", "bot.py")
    assert ["without a shell" in each for each in warnings] == [True]


def test_an_open_quote_in_a_bots_own_file_is_explained(here):
    write(here / "bot/bot.yaml", "command: python it's.py")
    with pytest.raises(InputError, match="Check its quotes"):
        recipe_of()


def test_a_fault_says_how_the_bot_was_started(here):
    write(here / "in/guessed/helper.py", "")
    write(here / "in/argument/bot.py", "import sys; open(sys.argv[1])")
    write(here / "in/argument/bot.yaml", "command: python bot.py ~/net.pt")
    write(here / "in/pattern/bot.yaml", "build: python *.cpp\ncommand: ./bot")
    write(here / "in/unmade/bot.yaml", "build: python -V\ncommand: python made.py")
    notes = results_of({"path": "in/*"})
    assert "Arena started helper.py" in notes["guessed"]
    assert "without a shell, so '~/net.pt'" in notes["argument"]
    assert "without a shell, so '*.cpp'" in notes["pattern"]
    assert "ran, but there is no script 'made.py'" in notes["unmade"]


@pytest.mark.parametrize(
    ("game", "protocol", "files", "command", "build"),
    [
        ("ants", "ants-2011", "MyBot.py3 ants.py", "python MyBot.py3", ""),
        ("ants", "ants-2011", "mybot.py bot.py", "python mybot.py", ""),
        ("ants", "ants-2011", "MyBot.cc Bot.cc test.py", "./MyBot", "c++ -O2 -o MyBot ./Bot.cc ./MyBot.cc"),
        ("ants", "ants-2011", "MyBot.java Ants.java", "java -cp . MyBot", "javac -cp . MyBot.java"),
        ("ants", "ants-2011", "MyBot.cc MyBot-1.cc", "./MyBot", "c++ -O2 -o MyBot ./MyBot.cc"),
        ("ants", "ants-2011", "MyBot.md hunter.py", "python hunter.py", ""),
        ("tron", "tron-2010", "MyTronBot.py tron.py freebot.py", "python MyTronBot.py", ""),
        ("bomberman", "bomberland", "agent.py agent_fwd.py game_state.py", "python agent.py", ""),
        ("bomberman", "bomberland", "agent.py main.py", "python main.py", ""),
    ],
)
def test_a_contests_main_file_is_started(here, game, protocol, files, command, build):
    for name in files.split():
        write(here / "bot" / name, "")
    recipe = recipe_of(print, game=game, protocol=protocol)
    assert (" ".join(recipe.command), " ".join(recipe.build)) == (command, build)


def test_a_helper_is_not_started_for_a_language_that_arena_cannot_build(here):
    write(here / "bot/MyBot.hs", ""), write(here / "bot/tool.py", "")
    with pytest.raises(InputError, match=r"holds MyBot\.hs"):
        recipe_of(game="ants", protocol="ants-2011")


def test_a_starter_plays_as_a_lone_file_and_as_sources(here):
    need("cc")
    write(here / "Mine.py3", "import wire")
    write(here / "wire.py", "import sys\nfor line in sys.stdin: print(1, flush=True)")
    write(
        here / "c/MyTronBot.c",
        '#include <stdio.h>\nint main() { puts("1"); fflush(0); while (getchar() > 0); }',
    )
    notes = results_of(*({"path": path, "protocol": "tron-2010"} for path in ("Mine.py3", "c")))
    assert list(notes.values()) == [""] * 3


@pytest.mark.posix
def test_a_link_plays_with_its_targets_neighbours(here):
    write_bot(here / "repo/mine.py", top="import util; open('beside_link.txt')")
    write_bot(here / "repo/folder/bot.py", top="sys.path.append('..'); import util")
    write_bot(here / "repo/alone.py", top="import beside_link")
    for name in ("repo/util.py", "beside_link.txt", "beside_link.py"):
        write(here / name, "")
    write(here / "holder/beside_link.txt", "")
    links = {"file.py": "repo/mine.py", "folder": "repo/folder", "alone.py": "repo/alone.py"}
    for name, target in (links | {"holder/bot.py": here / "repo/mine.py"}).items():
        os.symlink(target, name)
    notes = results_of(*({"path": path} for path in (*links, "holder")))
    assert notes == dict.fromkeys(["file", "folder", "alone", "holder", "random"], "")


def nest(folder, depth=1100, name="d"):
    """Python's own functions cannot make a path this long."""
    folder.mkdir(parents=True, exist_ok=True)
    code = f"import os\nfor _ in range({depth}): os.mkdir({name!r}); os.chdir({name!r})\nopen('x.py', 'w')"
    subprocess.run(["python3", "-c", code], cwd=folder, check=True)


@pytest.fixture
def deep(here):
    yield here / "in"
    subprocess.run(["rm", "-rf", here / "in"], check=True)  # pytest could not remove it.


@pytest.mark.posix
def test_deep_hand_ins_are_absent_and_the_class_plays(deep):
    for name in ("sound", "beside", "cached", "long", "builder", "yaml"):
        write_bot(deep / name / "bot.py")
    nest(deep / "wrapped"), nest(deep / "beside"), nest(deep / "cached/__pycache__")
    nest(deep / "long", 16, "d" * 250)
    make = "import os\nfor _ in range(1100): os.mkdir('d'); os.chdir('d')"
    write(deep / "builder/make.py", make), write(deep / "builder/bot.yaml", "build: python make.py")
    write(deep / "yaml/bot.yaml", "params: {a: " + "[\n" * 5000 + "]" * 5000 + "}")
    write_bot(deep / "digger/bot.py", top=f"if not os.path.exists('d'): exec({make!r})")
    notes = results_of({"path": "in/*"})
    assert {name for name, note in notes.items() if "64 deep" in note} == {
        "wrapped",
        "beside",
        "builder",
        "yaml",
    }
    assert "2,000 bytes" in notes["long"]
    assert notes["sound"] == notes["cached"] == notes["digger"] == ""
    (event,) = read_tournament({"game": "tron", "bots": ["in/**/bot.py"]}, print).events
    assert len(event.entrants) == 7
