"""How a bot is started: its command, given or worked out from its files."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from arena import system
from arena.config.settings import Command
from arena.entrants.references import INTERPRETERS
from arena.entrants.sources import BOT_FILE
from arena.errors import InputError

PYTHON_WORDS = ("python", "python3")
"""As a command's first word, these mean the bot's own interpreter."""

_LAUNCHERS = {
    ".py": ["python"],
    ".js": ["node"],
    ".mjs": ["node"],
    ".cjs": ["node"],
    ".jar": ["java", "-jar"],
}
_MAIN_STEMS = ("bot", "main", "mybot", "my_bot", "__main__")
_LIKE_BOT_FILE = re.compile(r"(?i)bot\.ya?ml(\.txt)?")
_SHELL_OPERATORS = re.compile(r"&&|\|\||[|;&<]|\d?>>?")


def command_words(command: Command, key: str) -> tuple[str, ...]:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"`{key}` cannot be split into words: {error}. Check its quotes.") from None
    if not words or not words[0]:
        raise InputError(f"`{key}` is empty. Name a program, or leave the key out.")
    if isinstance(command, str) and any(map(_SHELL_OPERATORS.fullmatch, shlex.split(command, posix=False))):
        raise InputError(f"`{key}` runs without a shell. For one, write {key}: [sh, -c, {command!r}].")
    return tuple(words)


def looks_like_a_bot(folder: Path) -> bool:
    names = [BOT_FILE, *(stem + suffix for stem in _MAIN_STEMS for suffix in _LAUNCHERS)]
    return any(os.path.isfile(folder / name) for name in names)


def main_file(folder: Path, files: set[Path], loads: list[str]) -> Path:
    misnamed = [file for file in files if file.parent == folder and _LIKE_BOT_FILE.fullmatch(file.name)]
    if misnamed and not (folder / BOT_FILE).exists():  # A guess might start the wrong script.
        raise InputError(f"holds {min(misnamed).name}, which is not read. Rename it {BOT_FILE}.", file=folder)
    scripts = [file for file in files if file.parent == folder and file.suffix.lower() in _LAUNCHERS]
    for stem in (*_MAIN_STEMS, folder.name.lower()):
        if len(named := [script for script in scripts if script.stem.lower() == stem]) == 1:
            return named[0]
    if len(scripts) == 1:
        return scripts[0]
    if not files:
        raise InputError("holds no files. Send the bot again.", file=folder)
    if loads:
        raise InputError(f"holds no {' or '.join(loads)}. Give the bot's file that name.", file=folder)
    raise InputError(f"does not say how to start the bot. Add a {BOT_FILE} with `command: ...`.", file=folder)


def command_for(file: Path, home: Path) -> tuple[str, ...]:
    if launcher := _LAUNCHERS.get(file.suffix.lower()):
        name = str(file.relative_to(home))
        return (*launcher, f"./{name}" if name.startswith("-") else name)
    if file.is_file():
        with file.open("rb") as content:
            if system.files.is_executable(file) or content.read(2) == b"#!":
                return (f"./{file.name}",)
    raise InputError(
        "is not a .py, .js or .zip file or an executable. Say how to start it with `command`.", file=file
    )


def programs(command: tuple[str, ...], home: Path) -> set[Path]:
    """The files that a command runs as programs, except interpreters and installed packages."""
    words = [word for word in command if Path(word).suffix.lower() in _LAUNCHERS]
    words += [word for word in command[:1] if "/" in word and not INTERPRETERS.fullmatch(Path(word).name)]
    return {Path(os.path.normpath(home / word)) for word in words if "node_modules/" not in word}


def is_startable(program: str, home: Path) -> bool:
    if "/" in program:
        return os.path.isfile(home / program)
    return program in PYTHON_WORDS or shutil.which(program) is not None


def installed_program(name: str) -> str | None:
    """Look a program up on PATH, skipping relative folders, which could lead to a bot's own files."""
    folders = filter(os.path.isabs, os.environ.get("PATH", os.defpath).split(os.pathsep))
    return None if "/" in name else shutil.which(name, path=os.pathsep.join(folders))


def ask_program(command: list[str], folder: str | None = None) -> subprocess.CompletedProcess[bytes]:
    """Run a program that should answer at once. If it cannot start or does not end, its output is empty."""
    try:
        return subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(command, 1, b"", b"")


def check_startable(program: str, home: Path) -> None:
    if is_startable(program, home):
        return
    fix = f"Write ./{program}" if os.path.isfile(home / program) else "Install it, or check `command`"
    raise InputError(f"the program {program!r} was not found. {fix}.")


def find_python(name: str, base: Path) -> str:
    # Links are not resolved, because a virtual environment's python is a link and works only by that path.
    if found := shutil.which(os.path.abspath(base / os.path.expanduser(name)) if "/" in name else name):
        return os.path.abspath(found)
    raise InputError(f"the interpreter {name!r} was not found. Install it, or check `python`.")
