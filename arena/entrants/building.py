"""Builds each version of a bot once, and keeps the build in the cache."""

import json
import os
import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from arena import system
from arena.entrants.build_jobs import Builder, OnBuild, run_builds
from arena.entrants.cache import cache_folder, locked
from arena.entrants.launching import is_startable
from arena.entrants.observing.build_inputs import BuildObserver
from arena.entrants.programs import program_of
from arena.entrants.recipe import Recipe
from arena.entrants.requirements.environments import Environment
from arena.entrants.sandbox.command import Sandbox
from arena.entrants.sandbox.products import tidy_products
from arena.entrants.scripts import missing_script
from arena.entrants.sources import MAX_PATH_BYTES, is_too_deep
from arena.hashing import file_hash, hash_text
from arena.limits import MAX_DEPTH
from arena.match.build import BuildRecord, BuildSpec
from arena.system import commands

_INPUTS_FILE = "inputs.json"


def build_entry(recipe: Recipe, code: str) -> Path:
    """A build's folder in the cache. Bots of one version share it only if their copies are laid out alike."""
    redirected = [name for _, name in recipe.origin.redirected] if recipe.origin else []
    layout = [os.fsencode(name) for name in (recipe.home, *redirected)]
    # The sandbox has its own cache, since a build outside it may have copied any of the user's files.
    cache = cache_folder("sandboxed-builds" if recipe.sandbox else "builds")
    return cache / (code if layout == [b"."] else hash_text(code, layout, size=16))


def build(
    entries: dict[Recipe, Path],
    copies: dict[Recipe, Path],
    environments: dict[Recipe, Environment],
    sandbox: Sandbox | None,
    workers: Builder,
    on_build: OnBuild,
    rebuild: bool,
) -> dict[Recipe, str | dict[str, str]]:
    """Replace each copy by its built form, from the cache if it is there.

    Returns for each bot why its build failed, or else the hashes of the outside files that the build read.
    """
    recipes = {entry: recipe for recipe, entry in entries.items()}
    failures: dict[Path, str] = {}
    with ExitStack() as locks:
        jobs, observers = {}, {}
        for entry, recipe in sorted(recipes.items()):  # All runs lock in one order, so none deadlock.
            locks.enter_context(locked(entry))
            if rebuild or (inputs := recorded_inputs(entry)) is None or inputs != present_hashes(inputs):
                on_build(recipe.shown_home(), recipe.build)
                (entry / _INPUTS_FILE).unlink(missing_ok=True)
                system.files.remove_tree(entry / "bot")
                shutil.copytree(copies[recipe], entry / "bot")
                program = program_of(recipe, entry / "bot", environments.get(recipe), sandbox, building=True)
                if not sandbox:
                    observers[entry] = BuildObserver(entry / "bot")
                    program = observers[entry].attach(program)
                jobs[entry] = BuildSpec(entry.name, program)
        for entry, outcome in run_builds(jobs, workers):
            if failure := _build_failure(recipes[entry], outcome, entry / "bot"):
                failures[entry] = failure
                if sandbox or is_too_deep(entry / "bot"):  # It may fill the disk, or trip other programs.
                    system.files.remove_tree(entry / "bot")
                (entry / "failed").touch()
            else:
                (entry / "failed").unlink(missing_ok=True)
                read = observers[entry].inputs() if entry in observers else []
                (entry / _INPUTS_FILE).write_text(json.dumps(present_hashes(read)))
        for recipe, entry in entries.items():
            if entry not in failures:
                system.files.remove_tree(copies[recipe])
                shutil.copytree(entry / "bot", copies[recipe], symlinks=True)
        return {
            recipe: failures.get(entry) or recorded_inputs(entry) or {} for recipe, entry in entries.items()
        }


def recorded_inputs(entry: Path) -> dict[str, str] | None:
    """The hashes that a build's outside files had when it ran, or None if it is not in the cache."""
    try:
        return dict(json.loads((entry / _INPUTS_FILE).read_text()))
    except (FileNotFoundError, ValueError):
        return None


def present_hashes(names: Iterable[str]) -> dict[str, str]:
    return {name: file_hash(Path(name)) if os.path.isfile(name) else "missing" for name in names}


def _build_failure(recipe: Recipe, record: BuildRecord, root: Path) -> str | None:
    build, program = commands.join(recipe.build), recipe.command[0]
    if failure := record.failure or (recipe.sandbox and tidy_products(root)):
        cause, newline, log = failure.partition("\n")
        note = recipe.build_note and f" ({recipe.build_note})"
        return f"its build, `{build}`, {cause}{note}{newline}{log}"
    if is_too_deep(root):
        return f"its build, `{build}`, left folders over {MAX_DEPTH} deep, or paths of over {MAX_PATH_BYTES:,} bytes."
    home, fix = root / recipe.home, recipe.start_note or recipe.build_note or "Check `command`."
    # A link is accepted unchecked, since it leads somewhere else inside the sandbox.
    if not (is_startable(program, home) or (recipe.sandbox and os.path.islink(home / program))):
        return f"its build, `{build}`, ran, but there is no program {program!r}. {fix}"
    if script := missing_script(recipe.command, home):
        return f"its build, `{build}`, ran, but there is no script {script!r}. {fix}"
    return None
