"""A version changes with all that decides a bot's play, and with little else."""

import pytest
from harness import ROOT, WINDOWS, write
from portable import SCRIPT, write_script
from repos import init

from arena import sdk
from arena.config.settings import BotFile
from arena.entrants.helpers import helper_files, imports_in
from arena.entrants.mentions import scan
from arena.entrants.recipe_making import make_recipe
from arena.entrants.versions import contents_of, version


def files_of(here, path, **keys):
    return set(make_recipe(here / path, BotFile(**keys), here)[0].files)


def hash_of(here, path, **keys):
    recipe, params = make_recipe(path and here / path, BotFile(**keys), here)
    return version(contents_of(recipe, recipe.root).code, params)


def touch(here, *names):
    for name in names:
        write(here / name, "")


def test_a_python_file_brings_what_it_names_transitively(here):
    write(
        here / "mine.py",
        '''
        """Unlike other.py, this one thinks."""
        import json, helper
        from pack.inner import thing
        import importlib; importlib.import_module("late")
        book = open(f"book_{3}.txt"); print(f"{1}s", ".", "..", "")
        ''',
    )
    write(here / "helper.py", 'from pathlib import Path\nPath(__file__).parent / "data" / "weights.json"')
    write(here / "pack/inner.py", "from . import sibling")
    wanted = {"mine.py", "helper.py", "pack/__init__.py", "pack/inner.py", "pack/sibling.py", "late.py"}
    wanted |= {"book_3.txt", "data/weights.json"}
    touch(
        here,
        *wanted - {"mine.py", "helper.py", "pack/inner.py"},
        "other.py",
        "pack/unused.py",
        "maps/a",
        "extra.bin",
    )
    assert files_of(here, "mine.py") == wanted
    assert files_of(here, "mine.py", files=["*.bin"]) == wanted | {"extra.bin"}


def test_other_languages_and_folders_above_are_followed(here):
    write(here / "js/bot.js", "const a = require('./lib'); const w = require(\"../weights\");")
    run = write_script(here / "run", "exec python3 old.py", "python %~dp0old.py").name
    write(here / "old.py", "import helper\nprint 'Python 2'")
    touch(here, "js/lib.js", "js/unused.js", "weights.json", "helper.py")
    assert files_of(here, "js/bot.js") == {"js/bot.js", "js/lib.js", "weights.json"}
    assert files_of(here, run) == {run, "old.py", "helper.py"}


def test_a_folder_is_all_its_files_but_clutter(here):
    kept = {"bot.py", ".env", "data/w.bin", "settings.yaml"}
    clutter = [
        ".git/HEAD",
        "__pycache__/bot.pyc",
        "env/pyvenv.cfg",
        "env/lib/x.py",
        ".mypy_cache/x",
        "out/arena.sqlite",
    ]
    touch(here / "mine", *kept, *clutter, "out/matches.csv")
    write(here / "mine/cup.yaml", "game: tron\nbots: [.]")
    if not WINDOWS:
        (here / "mine/data/loop").symlink_to("..")
    assert files_of(here, "mine") == kept


def test_settings_that_look_like_a_tournament_stay_with_the_bot_that_names_them(here):
    for name in ("config.yaml", "cup.yaml"):
        write(here / "mine" / name, "game: tron\nbots: [../rival.py]")
    write(here / "mine/bot.py", "open(here + '/config.yaml')")
    write(here / "mine/test.sh", "arena run cup.yaml")
    touch(here, "rival.py")
    assert files_of(here, "mine") == {"bot.py", "config.yaml", "test.sh"}
    assert files_of(here, "mine/bot.py") == {"bot.py", "config.yaml"}


@pytest.mark.parametrize("name", ["bot.py", "bot.js"])
def test_a_key_is_not_a_folder(here, name):
    write(here / name, """message["params"]['depth']; message.get("turn"); load(["data"])""")
    touch(here, "params/a", "depth", "turn/a", "data/a")
    assert files_of(here, name) == {name, "data/a"}


def test_with_a_build_what_git_ignores_is_left_out(here):
    touch(here, "mine/bot.py", "mine/bot.o", "ignored/team/bot.py")
    write(here / ".gitignore", "*.o\nignored/")
    init(here)
    assert files_of(here, "mine") == {"bot.py", "bot.o"}
    assert files_of(here, "mine", build="make") == {"bot.py"}
    assert files_of(here, "ignored/team", build="make") == {"bot.py"}


def test_imported_helpers_of_arena_count_and_the_machine_does_not(here):
    def helpers(text):
        return set(helper_files([write(here / "mine.py", text)]))

    assert helpers("import json") == set()
    assert helpers("from arena import sdk") == {"arena/sdk/__init__.py"}
    assert {"arena/games/dice.py", "arena/bots/tron/roomy.py"} <= helpers("import arena.bots.tron.regions")
    assert "arena/games/tron/__init__.py" in helpers("import arena\narena.make_game('tron')")
    assert "arena/games/tron/rebuilding.py" in helpers("from arena import game_class")


def test_the_quick_search_for_imports_finds_what_the_parser_finds():
    sources = [file.read_bytes() for folder in ("games", "bots") for file in (ROOT / folder).glob("*/*.py")]
    sources += [
        b"import a.b as c, d\nfrom . import e\nfrom ..f.g import (\n    h as i,\n    j,\n)",
        b"if True: import a\nimport b; import c",
        b"from a import (b,  # c)\n    d)\nfrom e import *",
        b"from . \\\n    import a",
        b"import a\r\nimport b\r\n",
        b"import arena\narena.make_game('tron')",
        b"import importlib\nimportlib.import_module('a')",
    ]
    for source in sources:
        assert imports_in(source) == scan(source, python=True, unquoted=True).modules, source[:80]


def test_the_sdk_counts_by_its_revision(here, monkeypatch):
    write(here / "mine.py", "from arena import sdk")
    before = hash_of(here, "mine.py")
    monkeypatch.setattr(sdk, "REVISION", "2")
    assert hash_of(here, "mine.py") != before


@pytest.mark.parametrize(
    "keys", [{"params": {"a": 1}}, {"command": "python mine.py -x"}, {"build": "make"}, {"env": {"A": "1"}}]
)
def test_keys_that_decide_play_change_the_version(here, keys):
    touch(here, "mine.py")
    assert hash_of(here, "mine.py", **keys) != hash_of(here, "mine.py")


def test_the_interpreters_version_counts(here):
    touch(here, "mine.py")
    hashes = set()
    for number in (1, 2):
        write_script(here / f"{number}/python", *[f"echo Python {number}"] * 2)
        hashes.add(hash_of(here, "mine.py", python=f"{number}/python{SCRIPT}"))
    assert len(hashes) == 2


def test_python_s_patch_version_does_not(here, monkeypatch):
    def hash_under(number):
        monkeypatch.setattr("platform.python_version", lambda: number)
        write_script(here / f"{number}/python", *[f"echo Python {number}"] * 2)
        return hash_of(here, "mine.py"), hash_of(here, "mine.py", python=f"{number}/python{SCRIPT}")

    touch(here, "mine.py")
    assert hash_under("3.12.1") == hash_under("3.12.10")
    assert set(hash_under("3.12.1")).isdisjoint(hash_under("3.13.1"))


def test_the_place_of_a_bot_and_the_order_of_params_do_not(here):
    touch(here, "a/mine.py", "b/mine.py")
    assert hash_of(here, "a/mine.py", params={"x": 1, "y": 2}) == hash_of(
        here, "b/mine.py", params={"y": 2, "x": 1}
    )


@pytest.mark.parametrize("script", ["mine.py", "{here}/mine.py"])
def test_a_bare_command_notices_edits_to_what_it_runs(here, script):
    write(here / "mine.py", "import helper")
    touch(here, "helper.py")
    command = ["python", script.format(here=here)]
    before = hash_of(here, None, command=command)
    write(here / "helper.py", "changed = True")
    assert hash_of(here, None, command=command) != before


@pytest.mark.parametrize(
    ("path", "source", "keys", "needed"),
    [
        ("a/bot.py", "", {"params": {"nets": ["w.txt"]}}, "a/w.txt"),
        ("a/bot.py", "", {"command": "python bot.py --book=w.txt"}, "a/w.txt"),
        ("a/bot.py", "Path(__file__).with_suffix('.json')", {}, "a/bot.json"),
        ("a/bot.py", "sys.path.append(Path(__file__).parent.parent / 'lib'); import h", {}, "lib/h.py"),
        ("a/bot.py", "sys.path.append(dirname(dirname(__file__))); import h", {}, "h.py"),
        ("a", "sys.path.append('../lib'); import h", {}, "lib/h.py"),
        ("a/bot.js", "require('dep')", {}, "a/node_modules/dep/index.js"),
        (f"a/bot{SCRIPT}", "#!/bin/sh\nexec python3 -m pack.main", {}, "a/pack/main.py"),
        (
            *(("a/bot.exe", "MZ\0w.txt\0") if WINDOWS else ("a/bot", "\x7fELF\0\1r\0w.txt\0")),
            {"command": "./bot"},
            "a/w.txt",
        ),
    ],
)
def test_common_layouts_bring_their_files(here, path, source, keys, needed):
    write(here / ("a/bot.py" if path == "a" else path), source)
    touch(here, needed, "a/unrelated.txt" if path != "a" else "unrelated.txt")
    recipe, _ = make_recipe(here / path, BotFile(**keys), here)
    assert {recipe.root / name for name in recipe.files} == {
        here / needed,
        here / ("a/bot.py" if path == "a" else path),
    }


@pytest.mark.parametrize(
    ("source", "edited", "counts"),
    [
        ("sys.path.append('{here}/far'); import h", "far/h.py", True),
        ("import shelved", "shelf/shelved.py", True),
        ("load('{here}/far/net.ckpt')", "far/net.ckpt", True),
        ("open('{here}/far/moves.log', 'a')", "far/moves.log", False),
    ],
)
def test_code_and_data_at_a_full_path_count_but_a_log_does_not(here, monkeypatch, source, edited, counts):
    monkeypatch.setenv("PYTHONPATH", str(here / "shelf"))
    write(here / "a/bot.py", source.format(here=here.as_posix()))
    touch(here, edited)
    before = hash_of(here, "a/bot.py")
    write(here / edited, "changed = True")
    assert (hash_of(here, "a/bot.py") != before) == counts
    assert files_of(here, "a/bot.py") == {"bot.py"}
