"""A bot's version: a hash of all that decides its play."""

import hashlib
import os
import platform
import shutil
from functools import cache
from pathlib import Path
from typing import Any

from arena import sdk
from arena.entrants.helpers import SDK_FILE, helper_files
from arena.entrants.launching import PYTHON_WORDS, ask_program, installed_program
from arena.entrants.protocols import Framework
from arena.entrants.recipe import Recipe
from arena.entrants.references import INTERPRETERS
from arena.hashing import hash_text
from arena.registry import adapter, script_of


def code_hash(recipe: Recipe, root: Path) -> str:
    """Hash all of a bot but its params. `root` is the recipe's root, or that of a copy."""
    files = {os.path.relpath(name, recipe.home): root / name for name in recipe.files}
    files |= {str(path): path for path in recipe.in_place}
    if recipe.origin:  # These get the working tree's paths, so that an unchanged bot is the same version.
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
    """Where a framework is copied to, beside the bot. It keeps its folder's name, which a bot may import."""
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
    # This runs outside the sandbox, so it must not start a bot's own program or run in a bot's folder.
    installed = recipe.python or installed_program(program)
    return _reported_version(installed, "/") if installed else ""


@cache
def _reported_version(program: str, folder: str | None = None) -> str:
    done = ask_program([program, "--version"], folder)
    return (done.stdout or done.stderr).decode(errors="replace").strip()
