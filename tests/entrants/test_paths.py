"""Paths, programs and names mean the same on every system, as far as it can hold them."""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from harness import ARENA, CORRIDORS, ROOT, WINDOWS, read_csv, write, write_bot
from made_up_class import tarred, zipped
from portable import VENV_PYTHON, site_packages, write_script

import arena
from arena.config.paths import expand
from arena.entrants.events import read_tournament
from arena.entrants.helpers import helper_files
from arena.entrants.versions import contents_of
from arena.errors import InputError

pytestmark = pytest.mark.usefixtures("here")


def entrants(*bots):
    (event,) = read_tournament({"game": "tron", "bots": [*bots, "random"]}, print).events
    return {each.name: each for each in event.entrants[:-1]}


def recipe_of(bot):
    (entrant,) = entrants(bot).values()
    return entrant.recipe


def code(bot):
    return contents_of(recipe := recipe_of(bot), recipe.root).code


def notes_of(*bots):
    settings = {"game": "tron", "rounds": 1, "options": {"max_turns": 1}, "format": "gauntlet"}
    bots = [*({"challenger": True, **each} for each in bots), "random"]
    table = arena.run(settings | {"bots": bots}, workers=1, progress=False).leaderboard()
    return dict(zip(table.bot, table.note.fillna(""), strict=True))


def test_a_bot_has_the_version_that_it_has_on_linux(here, monkeypatch):
    monkeypatch.setattr("platform.python_version", lambda: "3.12.0")
    write(
        here / "a/bot.py",
        "import Lib.search, queue\nfrom arena import sdk\n' ', '...', 'nul', 'c:', '../Up.txt'",
    )
    for name in ("a/Lib/search.py", "a/Queue.py", "a/data/é.bin", "a/B.txt", "Up.txt"):
        write(here / name, "#")
    assert recipe_of("a/bot.py").files == ("Up.txt", "a/Lib/search.py", "a/bot.py")
    assert (code("a"), code("a/bot.py")) == (
        "3cc76a1803ee82087ca58c5721fe4fec",
        "5989cffa3891bbb60a387a8419a51ed9",
    )
    given = {"path": "a", "command": f"python Lib{os.sep}search.py"}
    assert (
        code(given)
        == code(given | {"command": "python.exe Lib/search.py"})
        == "7315e34b69fe32bda7393b67ff5a1647"
    )


def test_a_class_is_not_taken_for_a_module_of_arena(here):
    assert "arena/games/Dice.py" not in helper_files([write(here / "a.py", "from arena.games import Dice")])


def test_patterns_mind_letter_case_and_keep_one_order(here, monkeypatch):
    for name in ("a.map", "B.map", "c.MAP", "a/z.map", "a0/z.map"):
        write(here / "My maps" / name, "")
    monkeypatch.setenv("USERPROFILE" if WINDOWS else "HOME", str(here))
    expected = [here / "My maps" / name for name in ("B.map", "a.map", "a/z.map", "a0/z.map")]
    for start in ("", "~", here):
        assert expand(os.path.join(start, "My maps", "**", "*.map"), here) == expected


def test_a_full_path_may_have_spaces_equals_signs_and_params(here):
    bot = write(here / "My Bots/lr=3/a.py", "")
    (found,) = entrants(f"{bot}:depth=3,book={bot}").values()
    assert (found.path, found.params) == (bot.resolve(), {"depth": 3, "book": str(bot)})


def test_a_backslash_in_double_quotes_is_explained(here):
    with pytest.raises(InputError, match=r"line 2: .*single quotes"):
        read_tournament(write(here / "cup.yaml", 'game: tron\nbots: ["C:\\Users\\ada"]'), print)


def test_a_path_with_spaces_needs_quotes(here):
    program = write_script(here / "My tools/run", "", "")
    assert recipe_of({"name": "a", "command": f'"{program}" x'}).command == (str(program), "x")
    with pytest.raises(InputError, match="into quotes"):
        recipe_of({"name": "a", "command": f"{program} x"})


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_name_that_the_disk_cannot_hold_costs_only_its_hand_in(here, pack):
    names = ["CON", "aux.py", "lib/Nul .txt", "a:b", "c:x.py", "dot./a", "space ", ".. /a", "a?", "BOT.py"]
    (here / "in").mkdir()
    for number, name in enumerate([*names, "console.py"]):
        (here / f"in/{number}.{'zip' if pack is zipped else 'tgz'}").write_bytes(
            pack({"bot.py": "", name: ""})
        )
    *odd, twins, plain = (
        each.absence for _, each in sorted(entrants("in/*").items(), key=lambda pair: int(pair[0]))
    )
    assert {"not a name that Windows allows" in each for each in odd} == {WINDOWS}
    assert ("takes 'BOT.py' for 'bot.py'" in twins, plain) == (os.path.exists("IN"), "")


@pytest.mark.windows
def test_programs_start_by_their_windows_names(here):
    launcher = Path(ARENA[0]).with_suffix(".exe").read_bytes()
    # pip's launcher runs the zip at its end.
    source = write_bot(here / "source.py").read_text()
    program = launcher[: launcher.index(b"PK\3\4", launcher.rindex(b"#!"))] + zipped({"__main__.py": source})
    for name in ("My bots/lone.exe", "My bots/folder/engine.exe", "built/made.bin", "named/bot.exe"):
        write(here / name, "").write_bytes(program)
    write_script(here / "My bots/batch", "", r'python "%~dp0..\source.py"')
    write(here / "built/bot.yaml", r"{build: .\make, command: ./bot}")
    write_script(here / "built/make", "", "copy made.bin bot.exe")
    write(here / "My bots/script.sh", "#!/bin/sh")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", ".venv"], check=True)
    write(site_packages(here / ".venv") / "own.py", ""), write_bot(here / "mine.py", top="import own")
    bare = {"name": "CON", "command": r"named\bot"}
    notes = notes_of(
        {"path": r"My bots\*"},
        {"path": "built"},
        bare,
        {"name": "key", "path": "mine.py", "python": rf".venv\{VENV_PYTHON}"},
        {"name": "word", "command": rf".venv\{VENV_PYTHON} mine.py"},
    )
    assert "Windows runs only .exe and .bat" in notes.pop("script")
    assert notes == dict.fromkeys(["lone", "folder", "batch", "built", "CON", "key", "word", "random"], "")
    before = code(bare)
    write(here / "named/bot.exe", "MZ")
    assert code(bare) != before


@pytest.mark.windows
def test_a_file_counts_in_whatever_case_it_is_opened(here, capsys):
    write(here / "net.bin", "1")
    write_bot(here / "mine.py", top="open('net.bin'.upper())")
    assert code("MINE.PY") == code("mine.py")
    notes_of({"path": "mine.py"})
    write(here / "net.bin", "2")
    notes_of({"path": "mine.py"})
    assert "mine has changed since the last run" in capsys.readouterr().err


@pytest.fixture
def other_drive(here):
    place = Path("Z:/tmp") if "WINEPREFIX" in os.environ else ROOT
    if place.drive == here.drive:
        pytest.skip("the clone is on the drive of the temporary files")
    with TemporaryDirectory(dir=place) as folder:
        yield Path(folder)


@pytest.mark.windows
def test_bots_maps_and_results_may_be_on_other_drives(here, other_drive, command):
    far = other_drive / "My files"
    write_bot(far / "bots/a.py", turn="assert seat"), write(far / "net.bin", "")
    write(far / "lanes.txt", CORRIDORS), write(here / "lanes.txt", CORRIDORS.replace("1 ", " 1"))
    write_bot(here / "near.py")
    bots = rf"['{far}\bots\*', {{path: near.py, files: '{far}\net.bin'}}]"
    write(here / "cup.yaml", f"game: tron\nrounds: 1\nmaps: [lanes.txt, '{far}\\*.txt']\nbots: {bots}")
    command("run", "cup.yaml", "--out", far / "out")
    assert {row["map"] for row in read_csv(far / "out/matches.csv")} == {
        "lanes.txt",
        f"{far.as_posix()}/lanes.txt",
    }
    arguments = [far / "bots/a.py", "--against", "near.py", "--map", far / "lanes.txt", "--max-pairs", 1]
    assert f'--map "{far.as_posix()}/lanes.txt"' in command("regress", "tron", *arguments, expect=3)


@pytest.mark.windows
def test_the_sandbox_is_refused_first(here, command):
    assert "needs Linux" in command("check", "tron", write(here / "a.py", ""), "--sandbox", expect=2)
    with pytest.raises(InputError, match="needs Linux"):
        read_tournament({"game": "tron", "sandbox": True, "bots": ["missing.py"]}, print)
