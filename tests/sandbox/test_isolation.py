"""What a bot and its build can reach. Each attempt is also made without the sandbox, where it succeeds."""

import json
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from harness import ROOT, write, write_bot
from toolbox import need

from arena.entrants.sandbox.command import SCRATCH_MB, SHARED_MEMORY_MB
from arena.entrants.sandbox.init import COPIED_BYTES, COPIED_FILES
from arena.entrants.sandbox.products import MAX_BYTES, MAX_DEPTH

SURVEYOR = """\
import json, os, socket, sys

def succeeds(attempt):
    try:
        return bool(eval(attempt))
    except (OSError, ImportError):
        return False

def environments():
    for pid in filter(str.isdigit, os.listdir("/proc")):
        if int(pid) in (os.getpid(), os.getppid()):
            try:
                yield open(f"/proc/{pid}/environ").read()
            except PermissionError:
                pass

def talks_to_itself():
    with socket.create_server(("localhost", 0)) as server, socket.create_connection(server.getsockname()):
        return True

def room(folder):
    return os.statvfs(folder).f_blocks * os.statvfs(folder).f_frsize >> 20

def is_writable(folder):
    return not os.statvfs(folder).f_flag & os.ST_RDONLY

attempts = ATTEMPTS
sys.exit(json.dumps([name for name, attempt in attempts.items() if succeeds(attempt)]))
"""


def write_surveyor(path, attempts):
    # In hex, so that Arena does not take the paths for files that the bot needs.
    hidden = f"json.loads(bytes.fromhex({json.dumps(attempts).encode().hex()!r}))"
    return write(path, SURVEYOR.replace("ATTEMPTS", hidden))


def reading(path):
    return f"open({str(path)!r}).read()"


def successes(record):
    return set(json.loads(record.faults[0].stderr or record.faults[0].message.splitlines()[-1]))


@pytest.mark.parametrize("sandbox", [False, True])
def test_what_a_bot_and_its_build_can_reach(here, seated, monkeypatch, tmp_path_factory, sandbox):
    monkeypatch.setenv("HOME", str(home := tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("COURSE_TOKEN", "secret")
    with socket.create_server(("127.0.0.1", 0)) as server:
        forbidden = {
            "home": reading(write(home / "marks.txt", "x")),
            "write at home": f"open({str(home / 'new')!r}, 'w')",
            "store": reading(write(here / "out/arena.sqlite", "x")),
            "cache": reading(write(Path(os.environ["XDG_CACHE_HOME"], "arena/zips/a/bot.py"), "x")),
            "other bot": reading(write_bot(here / "in/other/bot.py")),
            "other's copy": reading(here / "out/.arena/bots/1/bot.py"),
            "checkout": reading(ROOT / "pyproject.toml"),
            "server": f"socket.create_connection({server.getsockname()})",
            "process": f"os.path.exists('/proc/{os.getpid()}/cmdline')",
            "variable": "any('COURSE_TOKEN' in each for each in environments())",
            "mounts": "any(map(is_writable, ['/', '/dev', '/proc', '/usr', sys.prefix + '/lib']))",
            "room": f"(room('/tmp'), room('/dev/shm')) != ({SCRATCH_MB}, {SHARED_MEMORY_MB})",
        }
        allowed = {
            "own file": reading("bot.py"),
            "write own": "open('new', 'w')",
            "scratch": "__import__('tempfile').TemporaryFile()",
            "loopback": "talks_to_itself()",
            "engines": "__import__('arena.games.tron')",
            "same Python": "sys.flags.utf8_mode and sys.stdout.write_through and not sys.flags.hash_randomization",
        }
        attempts = forbidden | allowed
        write_surveyor(here / "in/builder/bot.py", attempts)
        write(here / "in/builder/bot.yaml", "build: python bot.py")
        write_surveyor(here / "in/player/bot.py", attempts)
        with seated(["in/*"], sandbox=sandbox) as play:
            assert successes(play("builder")) == {*(allowed if sandbox else attempts)}
            assert successes(play("player")) == {*(allowed if sandbox else attempts)}


def test_what_a_bot_writes_into_its_folder_is_limited_and_thrown_away(here, seated):
    top = f"""
        assert not os.path.exists("log.txt") and open("data/weights.txt").read() == "7"
        note("log.txt", "x"), note("data/weights.txt", "8"), os.mkdir(os.path.dirname(__file__) + "/out")
        assert os.path.getsize("large") > {COPIED_BYTES} and not os.access("large", os.W_OK)
        assert len([open("many/" + name).read() for name in os.listdir("many")]) == {COPIED_FILES}
        """
    write_bot(here / "logger/bot.py", top=top)
    write(here / "logger/data/weights.txt", "7")
    os.truncate(write(here / "logger/large", ""), COPIED_BYTES + 1)
    for number in range(COPIED_FILES):
        write(here / f"logger/many/{number}", "longer")
    write_bot(
        here / "hog.py",
        turn="os.posix_fallocate(os.open('log', os.O_CREAT | os.O_RDWR), 0, 255 << 20); note('more', 'x' * (2 << 20))",
    )
    with seated(["logger", "hog.py", "random"], sandbox=True, reuse=False) as play:
        assert not play("logger").faults + play("logger").faults
        assert f"filled its own folder, which holds {SCRATCH_MB} MB" in play("hog").faults[0].message
        assert not list(here.rglob("log*.txt"))
        assert {file.read_text() for file in here.rglob("weights.txt")} == {"7"}


def test_an_installed_arena_whose_environment_holds_the_users_folders(here):
    need("bwrap")
    venv.create(here, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": here}))
    # As a wheel lays it out: one folder, with no links.
    shutil.copytree(ROOT / "arena", packages / "arena")
    for installed in Path(sysconfig.get_path("purelib")).iterdir():
        if not installed.name.startswith(("_editable", "__editable")) and installed.name != "arena":
            (packages / installed.name).symlink_to(installed)
    home, course = here / "share/home", here / "lib/course"
    forbidden = {
        "home": reading(write(home / "marks.txt", "x")),
        "course": reading(write(course / "marks.txt", "x")),
        "beside": reading(write(here / "last-year/marks.txt", "x")),
        "cache": reading(write(here / "include/arena/zips/bot.py", "x")),
    }
    write_surveyor(
        course / "bot.py", forbidden | {"sdk": f"{str(packages)!r} in __import__('arena.sdk').__file__"}
    )
    command = [here / "bin/python", "-c", "from arena.cli import main; main()", "play", "tron", "bot.py"]
    environment = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(here / "include")}
    for flags, expected in (([], [*forbidden, "sdk"]), (["--sandbox"], ["sdk"])):
        done = subprocess.run([*command, *flags], cwd=course, env=environment, capture_output=True, text=True)
        assert json.dumps(expected) in done.stdout, done.stderr


@pytest.mark.parametrize("sandbox", [False, True])
def test_another_interpreter_in_the_tournaments_own_folder_and_files_that_are_named(here, seated, sandbox):
    venv.create(here, symlinks=True)
    write(Path(sysconfig.get_path("purelib", vars={"base": here}), "extra.py"), "")
    shim = write(here / "shims/python", f'#!/bin/sh\nexec {here}/bin/python "$@"')
    shim.chmod(0o755)
    allowed = {"package": "__import__('extra')", "sdk": "__import__('arena.sdk')"}
    allowed["weights"] = reading(weights := write(here / "data/weights.bin", "x"))
    write_surveyor(here / "in/bot.py", allowed | {"marks": reading(write(here / "lib/marks.txt", "x"))})
    with seated(
        [{"path": "in/bot.py", "python": str(shim), "files": [str(weights)]}], sandbox=sandbox
    ) as play:
        assert successes(play("bot")) == {*allowed, *["marks"] * (not sandbox)}


def test_a_toolchain_in_the_home_folder_comes_alone(here, seated, monkeypatch):
    marks, library = write(here / "marks.txt", "marks"), write(here / "v1/lib/core", "toolchain")
    write(here / "v1/bin/node", f"#!/bin/sh\ncat {library} {marks} >&2 2>/dev/null; exit 1").chmod(0o755)
    monkeypatch.setenv("HOME", str(here))
    monkeypatch.setenv("PATH", f"{here / 'v1/bin'}:{os.environ['PATH']}")
    for sandbox, seen in ((False, "toolchainmarks"), (True, "toolchain")):
        with seated([str(write(here / "in/bot.js", ""))], sandbox=sandbox) as play:
            assert play("bot").faults[0].stderr == seen


def test_a_build_outside_the_sandbox_is_not_reused_in_it_and_its_links_lead_nowhere(here, seated):
    secret = write(here / "marks.txt", "top secret")
    write_surveyor(here / "bot/bot.py", {"copy": reading("copy"), "link": reading("link")})
    script = f"cat {secret} >copy; ln -s {secret} link; ln -s {here} folder; true"
    for sandbox, expected in ((False, {"copy", "link"}), (True, set())):
        with seated([{"path": "bot", "build": ["sh", "-c", script]}], sandbox=sandbox) as play:
            assert successes(play("bot")) == expected
    assert secret.read_text() == "top secret"


def test_what_a_build_leaves_cannot_stop_the_run(here, seated):
    builds = {
        "odd": "os.mkfifo('pipe'); os.mkdir('shut', 0); os.chmod('bot.py', 0o4777); os.symlink('.', 'loop')",
        "deep": f"for _ in range({sys.getrecursionlimit() + 100}): os.mkdir('d'); os.chdir('d')",
        "huge": f"open('hole', 'w').truncate({MAX_BYTES + 1})",
    }
    for name, code in builds.items():
        write_bot(here / "in" / name / "bot.py", top="assert not os.stat('bot.py').st_mode & 0o4000")
        write(here / "in" / name / "bot.yaml", json.dumps({"build": ["python", "-c", f"import os\n{code}"]}))
    with seated(["in/*"], sandbox=True) as play:
        assert not play("odd").faults
        assert f"left folders over {MAX_DEPTH} deep" in play("deep").faults[0].message
        assert "left over 2 GiB" in play("huge").faults[0].message
    assert len(list(Path(os.environ["XDG_CACHE_HOME"]).glob("arena/sandboxed-builds/*/bot"))) == 1
