"""Small programs through which another program can start a bot by one plain word."""

import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from distlib.scripts import ScriptMaker

from arena.system.windows.commands import command_line
from arena.system.windows.files import remove_tree

_SCRIPT = """\
import os, subprocess, sys

for name, value in {environment!a}.items():
    os.environ.pop(name, None) if value is None else os.environ.update({{name: value}})
line = {line!a} + " " + subprocess.list2cmdline(sys.argv[1:])
sys.exit(subprocess.call(line, executable={program!a}, cwd={folder!a}))
"""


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
    try:
        program, line = command_line(command or [""], folder, environment.get("PATH") or "")
        script = _SCRIPT.format(environment=dict(environment), line=line, program=program, folder=folder)
    except OSError as error:
        script = f"raise SystemExit({error.strerror!a})"
    maker = ScriptMaker(None, str(stem.parent))
    maker.script_template, maker.variants = script.replace("%", "%%"), {""}
    (made,) = maker.make(f"{stem.name} = unused:unused", {"interpreter_args": ["-I"]})
    return Path(made).as_posix()
