"""A bot's version: a hash of all that decides its play."""

import hashlib
import os
import platform
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

from arena import sdk
from arena.entrants.helpers import SDK_FILE, helper_files
from arena.entrants.launching import PYTHON_WORDS, installed_program
from arena.entrants.protocols import Framework
from arena.entrants.recipe import Recipe
from arena.entrants.references import INTERPRETERS
from arena.hashing import hash_text
from arena.registry import adapter, script_of


def code_hash(recipe: Recipe, root: Path) -> str:
    """Covers everything but the params. `root` is the recipe's own, or that of a copy."""
    files = {os.path.relpath(name, recipe.home): root / name for name in recipe.files}
    files |= {str(path): path for path in recipe.in_place}
    if recipe.origin:  # under the working tree's paths, so that an unchanged bot is the same version
        files |= {path: root / name for path, name in recipe.origin.redirected}
    adapted = _adapter_files(recipe, root)
    helpers = helper_files([*files.values(), *adapted.values()]) | adapted
    own = {name: file_hash(path) for name, path in files.items()}
    installed = {
        name: sdk.REVISION if name == SDK_FILE else file_hash(path) for name, path in helpers.items()
    }
    hashes = [{os.fsencode(name).hex(): each for name, each in group.items()} for group in (own, installed)]
    words = [os.fsencode(word) for word in recipe.command]
    return hash_text(hashes, words, recipe.build, _interpreter_version(recipe), size=16)


def _adapter_files(recipe: Recipe, root: Path) -> dict[str, Path]:
    files = (
        {f"protocol {recipe.protocol}": script_of(adapter(recipe.protocol).module)} if recipe.protocol else {}
    )
    if framework := recipe.framework:
        folder = framework.folder if root == recipe.root else framework_copy(framework, root)
        files |= {f"framework/{name}": folder / name for name in framework.files}
    return files


def framework_copy(framework: Framework, root: Path) -> Path:
    """Its place beside a bot's copy. It keeps its folder's name, which may be that of a package."""
    return root.with_suffix(".framework") / framework.folder.name


def version(code: str, params: dict[str, Any]) -> str:
    # The letter keeps spreadsheets from reading a hash such as 12e45 as a number.
    return "v" + hash_text(code, params, size=6)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _interpreter_version(recipe: Recipe) -> str:
    program = recipe.python or recipe.command[0]
    if program in PYTHON_WORDS:
        return f"{platform.python_implementation()} {platform.python_version()}"
    if not recipe.python and (
        program.startswith(".") or not INTERPRETERS.fullmatch(os.path.basename(program))
    ):
        return ""
    if not recipe.sandbox:
        return _reported_version(shutil.which(program) or program)
    # A path in its command may lead to a program of its own, and the current folder may be its own too.
    installed = recipe.python or installed_program(program)
    return _reported_version(installed, "/") if installed else ""


@cache
def _reported_version(program: str, folder: str | None = None) -> str:
    try:
        done = subprocess.run(
            [program, "--version"], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""  # its matches will say that it cannot start
    return (done.stdout or done.stderr).decode(errors="replace").strip()
