"""Small programs through which another program can start a bot by one plain word."""

import os
import re
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from distlib.scripts import ScriptMaker, enquote_executable

from arena.system.windows.files import remove_tree

_SCRIPT = """\
import _winapi, ctypes, os, subprocess, sys

sys.path.append({packages!a})
from arena.system.windows import commands, jobs

jobs.Job().add(_winapi.GetCurrentProcess())
for name, value in {environment!a}.items():
    os.environ.pop(name, None) if value is None else os.environ.update({{name: value}})
try:
    program, line = commands.command_line({command!a} + sys.argv[1:], {folder!a}, os.environ.get("PATH", ""))
    code = subprocess.call(line, executable=program, cwd={folder!a}, close_fds=False)
except OSError as error:
    sys.exit("could not start " + ascii({command!a}[0]) + ": " + error.strerror)
os._exit(ctypes.c_int32(code).value)
"""
"""Windows has no exec, so this stays as the bot's parent. By its job, a referee that kills it kills the bot too."""


def plain_temp_folder(owner: str) -> Path:
    """Make a temporary folder whose path needs no quotes. It replaces any that the same `owner` left."""
    for place in (tempfile.gettempdir(), os.environ.get("PUBLIC", "")):
        if re.fullmatch(r"[\w:.~\\-]+", place, re.ASCII):
            for left in Path(place).glob(f"arena-{owner}-*"):
                remove_tree(left)
            return Path(tempfile.mkdtemp(prefix=f"arena-{owner}-", dir=place))
    raise OSError("no temporary folder has a path without spaces. Set TEMP to one that has")


def write(stem: Path, command: Sequence[str], folder: str, environment: Mapping[str, str | None]) -> str:
    """Write a program that runs `command` in `folder`, with any further arguments. An empty command only fails.

    It is an .exe, since some referees cannot start a batch file. Its path has no backslash for one to misread.
    """
    values = {"command": list(command), "folder": folder, "environment": dict(environment)}
    script = (
        _SCRIPT.format(packages=str(Path(__file__).parents[3]), **values)
        if command
        else "raise SystemExit(1)"
    )
    maker = ScriptMaker(None, str(stem.parent))
    maker.script_template, maker.variants = script.replace("%", "%%"), {""}
    # A venv's Python would be one more process, and the Microsoft Store's cannot be started in `sys.base_prefix`.
    maker.executable = enquote_executable(vars(sys)["_base_executable"])
    (made,) = maker.make(f"{stem.name} = unused:unused", {"interpreter_args": ["-IS"]})
    return Path(made).as_posix()
