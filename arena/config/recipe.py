"""From a bot's path and keys to a recipe: its files, and how to build and start it."""

import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from arena.config.document import Document
from arena.config.settings import BotFile, Command, overlay
from arena.config.sources import BOT_FILE, expand, folder_files, named_files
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
_SHELL_OPERATORS = re.compile(r"&&|\|\||[|;&<]|\d?>>?")


class Recipe(Struct, frozen=True):
    root: Path
    """A folder that holds all of `files`."""
    files: tuple[str, ...]
    home: str
    """The folder that the bot runs in, relative to `root`."""
    command: tuple[str, ...]
    build: tuple[str, ...] = ()
    python: str | None = None
    """The interpreter's path, if it is not Arena's."""


def make_recipe(path: Path | None, keys: BotFile, base: Path) -> tuple[Recipe, dict[str, Any]]:
    """The recipe and params for a file, a folder, or (with no path) a command run in `base`."""
    try:
        return _make_recipe(path, keys, base)
    except OSError as error:
        raise InputError(
            f"cannot be read: {error.strerror}. Check its permissions.", file=error.filename
        ) from None


def _make_recipe(path: Path | None, keys: BotFile, base: Path) -> tuple[Recipe, dict[str, Any]]:
    if path and path.name == BOT_FILE:
        path = path.parent
    is_folder = path is not None and path.is_dir()
    home = base if path is None else path if is_folder else path.parent
    if keys.python:
        keys = structs.replace(keys, python=_find_python(keys.python, base))
    if is_folder and (home / BOT_FILE).exists():
        keys = overlay(Document.from_file(home / BOT_FILE).read(BotFile), keys)
    build = _words(keys.build, "build") if keys.build else ()
    files = folder_files(home, built=bool(build)) if is_folder else set()
    if keys.command is not None:
        command = _words(keys.command, "command")
    else:
        assert path is not None
        command = _command_for(_main_file(home, files) if is_folder else path)
    named = [path] if path and not is_folder else []
    named += [found for word in (*command, *build) for found in _local_file(word, home, is_folder)]
    for pattern in keys.files or ():
        if not (found := expand(pattern, home) or expand(pattern, base)):
            raise InputError(
                f"`files` names {pattern!r}, but there is no such file in {home}. Check the path."
            )
        named += found
    files |= named_files(named, home)
    if not build:
        _check_startable(command[0], home)
    root = Path(os.path.commonpath([home, *(file.parent for file in files)]))
    recipe = Recipe(
        root,
        tuple(sorted(str(file.relative_to(root)) for file in files)),
        str(home.relative_to(root)),
        command,
        build,
        _find_python(keys.python, home) if keys.python else None,
    )
    return recipe, keys.params or {}


def _words(command: Command, key: str) -> tuple[str, ...]:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise InputError(f"`{key}` cannot be split into words: {error}. Check its quotes.") from None
    if not words or not words[0]:
        raise InputError(f"`{key}` is empty. Name a program, or leave the key out.")
    if isinstance(command, str) and any(map(_SHELL_OPERATORS.fullmatch, shlex.split(command, posix=False))):
        raise InputError(f"`{key}` runs without a shell. For one, write {key}: [sh, -c, {command!r}].")
    return tuple(words)


def _local_file(word: str, home: Path, is_folder: bool) -> list[Path]:
    """What a word of a command brings along. A folder has its own files already."""
    if os.path.isabs(word) or (is_folder and not word.startswith("..")):
        return []
    names = [word, word.replace(".", "/") + ".py", *word.split()]  # also `-m module` and `sh -c "..."`
    paths = [Path(os.path.normpath(home / name)) for name in names if not os.path.isabs(name)]
    return [path for path in paths if os.path.exists(path) and not home.is_relative_to(path)]


def _main_file(folder: Path, files: set[Path]) -> Path:
    scripts = [file for file in files if file.parent == folder and file.suffix.lower() in _LAUNCHERS]
    for stem in (*_MAIN_STEMS, folder.name.lower()):
        if len(named := [script for script in scripts if script.stem.lower() == stem]) == 1:
            return named[0]
    if len(scripts) == 1:
        return scripts[0]
    raise InputError(f"does not say how to start the bot. Add a {BOT_FILE} with `command: ...`.", file=folder)


def _command_for(file: Path) -> tuple[str, ...]:
    if launcher := _LAUNCHERS.get(file.suffix.lower()):
        return (*launcher, f"./{file.name}" if file.name.startswith("-") else file.name)
    if file.is_file():
        with file.open("rb") as content:
            if os.access(file, os.X_OK) or content.read(2) == b"#!":
                return (f"./{file.name}",)
    raise InputError(
        "is not a .py or .js file or an executable. Say how to start it with `command`.", file=file
    )


def is_startable(program: str, home: Path) -> bool:
    if "/" in program:
        return os.path.isfile(home / program)
    return program in PYTHON_WORDS or shutil.which(program) is not None


def _check_startable(program: str, home: Path) -> None:
    if is_startable(program, home):
        return
    mend = f"Write ./{program}" if os.path.isfile(home / program) else "Install it, or check `command`"
    raise InputError(f"the program {program!r} was not found. {mend}.")


def _find_python(name: str, base: Path) -> str:
    # Not resolved: a virtual environment's python is a link, and is known by the link's own path.
    if found := shutil.which(os.path.abspath(base / os.path.expanduser(name)) if "/" in name else name):
        return os.path.abspath(found)
    raise InputError(f"the interpreter {name!r} was not found. Install it, or check `python`.")
