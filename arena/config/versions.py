"""A bot's version: a hash of all that decides its play."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from arena.config.recipe import PYTHON_WORDS, Recipe
from arena.config.references import helper_files
from arena.config.sources import named_files
from arena.hashing import hash_text

_INTERPRETERS = re.compile(r"(python|pypy|node|nodejs|deno|bun|java|ruby|perl|php|julia|dotnet)[0-9.]*")


def code_hash(recipe: Recipe, root: Path) -> str:
    """Covers everything but the params. `root` is the recipe's own, or that of a copy."""
    files = {os.path.relpath(name, recipe.home): root / name for name in recipe.files}
    # What the command names by its full path is not copied, but a change to it must still be noticed.
    for word in recipe.command:
        if os.path.isabs(word) and _is_script(path := Path(word)):
            files |= {str(file): file for file in named_files([path], path.parent)}
    helpers = helper_files(list(files.values()))
    hashes = [
        {os.fsencode(name).hex(): _file_hash(path) for name, path in group.items()}
        for group in (files, helpers)
    ]
    words = [os.fsencode(word) for word in recipe.command]
    return hash_text(hashes, words, recipe.build, _interpreter_version(recipe), size=16)


def version(code: str, params: dict[str, Any]) -> str:
    # The letter keeps spreadsheets from reading a hash such as 12e45 as a number.
    return "v" + hash_text(code, params, size=6)


def _is_script(path: Path) -> bool:
    """Code, as opposed to an interpreter or to a log that the bot is told to write."""
    if not os.path.isfile(path) or _INTERPRETERS.fullmatch(path.name):
        return False
    return path.suffix in (".py", ".js", ".mjs", ".cjs", ".jar", ".sh") or os.access(path, os.X_OK)


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _interpreter_version(recipe: Recipe) -> str:
    program = recipe.python or recipe.command[0]
    if program in PYTHON_WORDS:
        return f"{platform.python_implementation()} {platform.python_version()}"
    if recipe.python or (_INTERPRETERS.fullmatch(os.path.basename(program)) and not program.startswith(".")):
        return _reported_version(shutil.which(program) or program)
    return ""


@cache
def _reported_version(program: str) -> str:
    try:
        done = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""  # its matches will say that it cannot start
    return (done.stdout or done.stderr).decode(errors="replace").strip()
