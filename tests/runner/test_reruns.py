"""A rerun plays again exactly the bots whose real inputs have changed, and says what changed."""

import math
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import CORRIDORS, WINDOWS, read_csv, write, write_bot
from portable import SCRIPT, VENV_PYTHON, site_packages, write_script
from repos import init
from toolbox import need

from arena.entrants.mentions import mentions
from arena.entrants.observing.states import States
from arena.entrants.references import Reference, references
from arena.pathnames import slashed
from arena.runner.loop import PlayLoop
from arena.system import commands

SHELL_BOT = f"shell{SCRIPT}"


@pytest.fixture
def cup(here, command):
    """Runs these bots against `random`, and returns what is said to have changed in each."""
    write(here / "lanes.txt", CORRIDORS)

    def run(*bots, flags=(), expect=0):
        entries = "".join(f"- {{challenger: true, path: {bot}}}\n" for bot in bots)
        settings = "game: tron\nrounds: 1\nformat: gauntlet\nmaps: lanes.txt\n"
        write(here / "cup.yaml", f"{settings}bots:\n- random\n{entries}")
        run.output = command("run", "cup.yaml", "--workers", 1, *flags, expect=expect)
        run.played = sum(map(int, re.findall(r"(?:Played|Would play) (\d+)", run.output)))
        changes = re.findall(r"(\w+) has changed since the last run: (.*)\.\n", run.output)
        return {bot: slashed(what).replace(f"{here.as_posix()}/", "") for bot, what in changes}

    return run


def wrap_script(here, line):
    """Write SHELL_BOT, which runs this line and then script.py."""
    write_script(here / "shell", f"{line}\nexec python script.py", f"{line}\npython script.py")


def statuses():
    return {row["status"] for row in read_csv("results/cup/matches.csv")}


def test_what_a_python_bot_uses_counts_however_it_is_reached(here, cup):
    far = f"far = os.path.join({str(here)!r}, 'f' + 'ar', '')\n"
    uses = {
        "opens": ("open(far + 'net' + '.ckpt').read()", "far/net.ckpt"),
        "unzips": ("sys.path.append(far + 'lib.zip'); open(far + 'lib.zip')", "far/lib.zip"),
        "imports": ("sys.path.append(far); __import__('hel' + 'per')", "far/helper.py"),
        "lists": ("os.listdir(far + 'nets')", "far/nets/new.pt"),
        "seeks": ("os.path.exists(far + 'best')", "far/best"),
        "tries": ("try: open(far + 'book')\nexcept OSError: pass", "far/book"),
        "queries": ("import sqlite3; sqlite3.connect(far + 'empty.db')", "far/empty.db"),
        "raw": ("import io; io.FileIO(far + 'raw')", "far/raw"),
        "maps": ("os.open(far + 'mapped', os.O_RDWR)", "far/mapped"),
        "globs": ("import glob; glob.glob(far + 'runs/*/best.pt')", "far/runs/1/best.pt"),
        "may_import": ("sys.path.append(far)\ntry: import tuned\nexcept ImportError: pass", "far/tuned.py"),
        "beside": ("open('w.json').read()", "w.json"),
        "optional": ("os.path.exists('later.json')", "later.json"),
    }
    for name in ("net.ckpt", "lib.zip", "helper.py", "nets/old.pt", "empty.db", "raw", "mapped", "../w.json"):
        write(here / "far" / name, "")
    (here / "far/runs/1").mkdir(parents=True)
    bots = [write_bot(here / f"{name}.py", top=far + code).name for name, (code, _) in uses.items()]
    assert (cup(*bots), statuses()) == ({}, {"ok"})
    for _, changed in uses.values():
        write(here / changed, "# changed")
    expected = {name: changed.removesuffix("/new.pt") for name, (_, changed) in uses.items()}
    assert (cup(*bots, flags=["--dry-run"]), cup.played) == (expected, 2 * len(bots))
    assert (cup(*bots), cup.played) == (expected, 2 * len(bots))
    write(here / "far/net.ckpt", "")
    assert (cup(*bots), cup.played) == ({"opens": "far/net.ckpt"}, 0)  # Its first matches count again.


def test_what_a_bot_only_seems_to_use_or_writes_itself_does_not_count(here, cup):
    write(here / "params/notes.txt", "a")
    write(here / "state.pkl", "0")
    write(here / "listed.pkl", "0")
    write_bot(here / "key.py", top="open('/proc/uptime').read() if sys.platform == 'linux' else 0")
    write_bot(here / "logs/bot.py", start=f"note({str(here / 'logs')!r} + f'/{{os.getpid()}}.json', 1)")
    save = "open(path).read(); note(path + '~', random.random()); os.replace(path + '~', path)"
    write_bot(here / "learns.py", top=f"path = {str(here / 'state.pkl')!r}; open(path)", bottom=save)
    write_bot(here / "listed.py", top=f"path = {str(here / 'listed.pkl')!r}", bottom=save)
    write_bot(here / "script.py")
    wrap_script(here, f'echo 1 >> "{here}/shell.log"')
    bots = ["key.py", "logs", "learns.py", SHELL_BOT, f"listed.py, files: {here / 'listed.pkl'}"]
    cup(*bots)
    write(here / "params/notes.txt", "b")
    assert (cup(*bots), cup.played, statuses()) == ({"listed": "listed.pkl"}, 2, {"ok"})


def test_a_user_s_change_to_what_the_bot_has_written_counts(here, cup):
    top = f"""
        os.makedirs(nets := {str(here)!r} + "/ne" + "ts", exist_ok=True)
        if not os.listdir(nets): note(nets + "/default", 1)
        open(nets + "/default")
    """
    write_bot(here / "mine.py", top=top)
    assert [cup("mine.py"), cup("mine.py")] == [{}, {}]
    write(here / "nets/default", "2")
    assert cup("mine.py") == {"mine": "nets/default"}
    write(here / "nets/better", "3")
    assert cup("mine.py") == {"mine": "nets"}


@pytest.mark.posix
def test_a_link_counts_for_where_it_leads(here, cup):
    write(here / "a.pt", "1")
    (link := here / "latest").symlink_to("a.pt")
    write_bot(here / "mine.py", top=f"open(os.path.realpath({str(here)!r} + '/lat' + 'est'))")
    cup("mine.py")
    link.unlink()
    link.symlink_to(write(here / "b.pt", "2"))
    assert cup("mine.py") == {"mine": "latest"}


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_file_that_a_bot_updates_counts_when_it_is_replaced(here, cup, monkeypatch, interrupted):
    def play_and_interrupt(*arguments, play=PlayLoop.play):
        play(*arguments)
        raise KeyboardInterrupt

    updates = {
        "in_place": "with open(path, 'r+') as file: file.write(str(random.random()))",
        "touches": "os.utime(path); open(path)",
        "saves": "open(path); import atexit; atexit.register(note, path, 1)",
    }
    for name, code in updates.items():
        write_bot(here / f"{name}.py", top=f"path = {str(write(here / f'{name}.bin', '0'))!r}\n{code}")
    bots = [f"{name}.py" for name in updates]
    with monkeypatch.context() as patch:
        if interrupted:
            patch.setattr(PlayLoop, "play", play_and_interrupt)
        cup(*bots, expect=130 if interrupted else 0)
    assert cup(*bots, flags=["--dry-run"]) == {}
    for name in updates:
        write(here / f"{name}.bin", "retrained")
    assert cup(*bots, flags=["--dry-run"]) == {name: f"{name}.bin" for name in updates}


def test_a_named_file_is_not_looked_at_after_every_match(here, cup, monkeypatch):
    looks = []
    monkeypatch.setattr("arena.entrants.observing.recording._SECONDS_BETWEEN_CHECKS", math.inf)
    monkeypatch.setattr(States, "changed_in_this_run", lambda _, name: looks.append(name))
    write_bot(here / "script.py")
    wrap_script(here, f': "{write(here / "net.bin", "1")}"')
    cup(SHELL_BOT, f"{SHELL_BOT}, name: twin")
    assert looks.count(str(here / "net.bin")) == 4  # For each bot, after the run's first match and its last.


def test_guesses_count_for_a_bot_that_is_not_wholly_observed(here, cup):
    for name in ("near.bin", "far/net.ckpt", "far/book.txt"):
        write(here / name, "1")
    write_bot(
        here / "spawns.py",
        top="subprocess.run([sys.executable, '-S', '-c', '', 'near.bin'], capture_output=True)",
    )
    write_bot(here / "script.py")
    wrap_script(here, f'echo "{here}/far/net.ckpt" "{here}/far/book.txt" >&2')
    cup("spawns.py", SHELL_BOT)
    for name in ("near.bin", "far/net.ckpt", "far/book.txt"):
        write(here / name, "2")
    assert cup("spawns.py", SHELL_BOT) == {"spawns": "near.bin", "shell": "far/net.ckpt, far/book.txt"}


def test_node_may_require_a_full_path_without_its_suffix(here):
    library = write(here / "far/lib.js", "")
    bot = write(here / "mine/bot.js", f"require('{here.as_posix()}/far/lib')")
    assert Reference(library, in_place=True) in references(mentions(bot), bot, bot.parent, [])


def test_a_model_that_changes_during_the_run_leaves_no_match_to_reuse(here, cup):
    write(here / "net.pt", "1")
    retrain = f"subprocess.run(r'echo 2 > {here / 'net.pt'}', shell=True)"
    write_bot(here / "mine.py", top=f"if open({str(here / 'net.pt')!r}).read() == '1': {retrain}")
    cup("mine.py")
    assert (cup("mine.py"), cup.played) == ({"mine": "net.pt"}, 2)


def test_packages_count_by_what_is_installed(here, cup):
    def install(environment, name, number, code=""):
        site = site_packages(here / environment)
        for old in site.glob(f"{name}_dist-*"):
            shutil.rmtree(old)
        write(site / name / "__init__.py", code)
        write(site / f"{name}_dist-{number}.dist-info/METADATA", f"Name: {name}_dist\nVersion: {number}\n")
        write(site / f"{name}_dist-{number}.dist-info/RECORD", f"{name}/__init__.py,sha256={len(code)},1\n")

    for environment in ("a", "b"):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
        for name in ("upgraded", "reinstalled", "unused"):
            install(environment, name, 1)
    names = ("upgraded", "reinstalled", "added", "json")
    for name in names:
        write_bot(here / f"uses_{name}.py", top=f"try: import {name}\nexcept ImportError: pass")
    bots = [f"uses_{name}.py, python: a/{VENV_PYTHON}" for name in names]
    bots.append(f"uses_upgraded.py, name: other, python: b/{VENV_PYTHON}")
    bots.append(f"uses_upgraded.py, name: direct, command: {here}/a/{VENV_PYTHON} uses_upgraded.py")
    hookless = (
        "[cmd, /c, set PYTHONPATH=&& python uses_upgraded.py]"
        if WINDOWS
        else "env -u PYTHONPATH python uses_upgraded.py"
    )
    bots.append(f"uses_upgraded.py, name: hookless, python: a/{VENV_PYTHON}, command: {hookless}")
    bots.append(
        f"uses_upgraded.py, name: isolated, python: a/{VENV_PYTHON}, command: python -I uses_upgraded.py"
    )
    write_bot(here / "lists.py", top="import importlib.metadata as m; list(m.distributions())")
    bots.append(f"lists.py, python: a/{VENV_PYTHON}")
    cup(*bots)
    for name, number, code in [
        ("upgraded", 2, ""),
        ("reinstalled", 1, "#"),
        ("added", 1, ""),
        ("unused", 2, ""),
    ]:
        install("a", name, number, code)
    expected = {f"uses_{name}": f"the package {name}" for name in names[:3]}
    expected |= {"direct": f"the package upgraded in a/{slashed(VENV_PYTHON)}"}
    expected |= dict.fromkeys(["hookless", "isolated"], "the package upgraded")
    assert (cup(*bots), cup.played) == (expected, 12)


def test_the_hook_leaves_a_bot_s_python_as_it_was(here, cup, monkeypatch):
    write(here / "own/sitecustomize.py", "MARK = 1")
    monkeypatch.setenv("PYTHONPATH", str(here / "own"))
    checks = """
        import shutil, sitecustomize, pathlib
        assert sitecustomize.MARK and not any("observing" in each for each in sys.path)
        assert shutil.rmtree.avoids_symlink_attacks == (os.name == "posix")
        assert not pathlib.Path("no\\0such").exists()
        shutil.copystat(__file__, __file__, follow_symlinks=False)
        assert os.stat(0) and os.stat(path=b".")
        import io, pickle, traceback
        assert isinstance(open(__file__).buffer.raw, io.FileIO) and isinstance(io.FileIO(__file__), io.RawIOBase)
        assert pickle.loads(pickle.dumps(open)) is open
        try: open("missing")
        except OSError: assert "sitecustomize" not in traceback.format_exc()
    """
    cup(write_bot(here / "mine.py", top=checks).name)
    assert statuses() == {"ok"}


@pytest.mark.parametrize("flags", ["", "-MD"])
def test_a_header_at_a_full_path_means_a_new_build_and_version(here, cup, flags):
    need("g++"), need("sh")
    write(here / "in clude/deep/mood.inc", '"exit(0)"')
    write_bot(here / "mine/source.py")
    write(here / "mine/mood.cpp", '#include "deep/mood.inc"')
    write(
        here / "mine/make.sh",
        f'g++ -E -P {flags} -I"{here}/in clude" mood.cpp -o mood.txt && cp source.py bot.py',
    )
    write(here / "mine/bot.yaml", "build: sh make.sh\ncommand: python bot.py")
    cup("mine")
    write(here / "in clude/deep/mood.inc", '"pass"')
    assert (cup("mine", flags=["--dry-run"]), cup.played) == ({"mine": "in clude/deep/mood.inc"}, 2)
    assert (cup("mine"), cup.played, "Building" in cup.output) == (
        {"mine": "in clude/deep/mood.inc"},
        2,
        True,
    )
    assert (cup("mine"), cup.played, "Building" in cup.output) == ({}, 0, False)
    cup("mine", flags=["--fresh"])
    assert "Building" in cup.output


def test_env_reaches_the_bot_and_its_build_and_counts(here, cup):
    write_bot(here / "mine/bot.py", top="assert os.environ['DEPTH'] == open('built').read().strip() != '4'")
    make = write_script(here / "mine/make", "echo $DEPTH > built", "echo %DEPTH% > built")
    write(here / "mine/bot.yaml", f"build: ./{make.name}\nenv: {{DEPTH: 007, OTHER: true}}")
    assert (cup("mine"), statuses()) == ({}, {"ok"})
    assert (cup("mine, env: {DEPTH: 4}"), statuses()) == ({"mine": "its env"}, {"ok", "crash"})


def test_verify_plays_again_a_deterministic_bot_that_answers_differently(here, cup, monkeypatch):
    moody = "if turn > 2 and os.environ['MOOD'] == 'bad': reply['action'] = 'N'"
    write_bot(here / "moody.py", turn=moody)
    write_bot(here / "steady.py")
    write_bot(here / "fixed.py", top="assert os.environ['MOOD'] == 'bad'")
    write_bot(here / "dicey.py", turn="reply['action'] = [random.random()]")
    write_bot(here / "counts.py", top="n = 0", start="n += 1", turn="if n == 1: reply['action'] = 'N'")
    bots = ["moody.py", "steady.py", "fixed.py", "dicey.py", "counts.py"]
    monkeypatch.setenv("MOOD", "good")
    cup(*bots)
    monkeypatch.setenv("MOOD", "bad")
    cup(*bots, flags=["--verify"])
    assert cup.played == 4
    assert "same answers as before: steady." in cup.output
    assert "playing again: moody, fixed." in cup.output
    assert "does not repeat its own answers: dicey, counts." in cup.output
    assert (cup(*bots), cup.played) == ({}, 0)


def test_each_entrant_has_a_folder_of_its_own(here, cup):
    write_bot(here / "mine.py", start=f"note({str(here / 'folders.log')!r}, os.getcwd())")
    cup("mine.py, name: a", "mine.py, name: b", "mine.py, name: c, params: {risk: 1}")
    assert len(set(Path("folders.log").read_text().splitlines())) == 3


def test_a_file_that_is_wanted_but_was_not_copied_is_named(here, cup):
    write_bot(here / "built/bot.py", top="os.path.exists('net.bin'); open('made.bin'); note('run.log', 1)")
    build = f"build: [{', '.join(commands.SHELL)}, echo > made.bin]"
    write(here / "built/bot.yaml", build)
    write_script(here / "native/bot", *["echo net.bin made.bin >&2"] * 2)
    write(here / "native/bot.yaml", f"{build}\ncommand: ./bot{SCRIPT}")
    write_bot(here / "joined.py", top="os.path.exists('ne' + 't')")
    for name in (
        "net",
        *(f"{bot}/{file}" for bot in ("built", "native") for file in ("net.bin", "made.bin")),
    ):
        write(here / name, "1")
    write(here / ".gitignore", "*.bin")
    init(here)
    cup("built", "native", "joined.py")
    assert re.findall(r"Warning: (.*), which was not copied for it, since (\w+)", cup.output) == [
        ("built opens net.bin", "git"),
        ("native names net.bin", "git"),
        ("joined opens net", "Arena"),
    ]
