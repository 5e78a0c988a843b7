"""A bot's version: a hash of all that decides its play, as far as that is known before it plays."""

import os
import platform
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from arena import sdk, system
from arena.entrants.helpers import SDK_FILE, helper_files
from arena.entrants.launching import PYTHON_WORDS, ask_program, installed_program
from arena.entrants.mentions import mentions, mentions_in_words
from arena.entrants.protocols import Framework
from arena.entrants.recipe import Recipe
from arena.entrants.references import INTERPRETERS
from arena.hashing import file_hash, hash_text
from arena.pathnames import relative, slashed
from arena.registry import adapter, script_of

_PYTHON_PATCH = re.compile(r"^((?:C?Python|PyPy) \d+\.\d+)\.\S+")


class Contents(NamedTuple):
    """All of a bot but its params."""

    code: str = ""
    """One hash of it all."""
    parts: Mapping[str, str] = {}
    """A hash of each file and setting, by the name under which a user is told that it has changed."""
    former_code: str = ""
    """The code by which a store of format 1 knows this bot, which covers Python's patch version too."""
    imports: frozenset[str] = frozenset()
    """What its files import, if the hook may not run to observe that."""

    def with_parts(self, hashes: Mapping[str, str]) -> Self:
        """Add what is known only after a build: the outside files that it read, or the packages it installed."""
        if not hashes:
            return self
        code = hash_text(self.code, list(hashes.values()), size=16)
        return type(self)(code, {**self.parts, **hashes}, "", self.imports)


def contents_of(recipe: Recipe, root: Path) -> Contents:
    """`root` is the recipe's root, or that of a copy."""
    files = {relative(name, recipe.home): root / name for name in recipe.files}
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
    words = [
        os.fsencode(slashed(word) if slashed(word).removeprefix("./") in files else word)
        for word in recipe.command
    ]
    exact = _interpreter_version(recipe)
    interpreter = _PYTHON_PATCH.sub(r"\1", exact)
    settings = {
        "its command": words,
        "its build": recipe.build,
        "its env": recipe.environment,
        "its interpreter's version": interpreter,
        "its framework or the modules of Arena that it uses": hashes[1],
    }
    optional = [recipe.environment] if recipe.environment else []
    sources = [file for file in files.values() if file.suffix == ".py"]
    unobserved = sources if sources and _may_lack_the_hook(recipe, files.values()) else []
    return Contents(
        hash_text(hashes, words, recipe.build, interpreter, *optional, size=16),
        {name: hash_text(value) for name, value in settings.items()} | own,
        hash_text(hashes, words, recipe.build, exact, *optional, size=16),
        frozenset(name for file in unobserved for name in mentions(file).top_level_modules()),
    )


def _may_lack_the_hook(recipe: Recipe, files: Iterable[Path]) -> bool:
    """Python finds the hook on PYTHONPATH, which a flag may ignore, and a script may replace."""
    if not recipe.takes_hook:
        return True
    if recipe.starts_python:
        return not {"-E", "-I"}.isdisjoint(recipe.command)
    scripts = [
        mentions(file)
        for file in files
        if file.suffix in ("", ".sh", ".bash", *system.files.PROGRAM_SUFFIXES)
    ]
    return any("PYTHONPATH" in each.texts for each in [mentions_in_words(recipe.command), *scripts])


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


def _interpreter_version(recipe: Recipe) -> str:
    program = recipe.python or recipe.command[0]
    if program in PYTHON_WORDS:
        return f"{platform.python_implementation()} {platform.python_version()}"
    if not recipe.python and (
        program.startswith(".") or not INTERPRETERS.fullmatch(os.path.basename(program))
    ):
        return ""
    if not recipe.sandbox:
        return reported_version(system.commands.find_program(program, os.curdir) or program)
    # This runs outside the sandbox, so it must not start a bot's own program or run in a bot's folder.
    installed = recipe.python or installed_program(program)
    return reported_version(installed, "/") if installed else ""


@cache
def reported_version(program: str, folder: str | None = None) -> str:
    done = ask_program([program, "--version"], folder)
    return (done.stdout or done.stderr).decode(errors="replace").replace(os.linesep, "\n").strip()
