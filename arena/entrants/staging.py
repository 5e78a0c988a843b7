"""Gives each bot a built copy to play from, so that its author can go on editing."""

import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from arena import system
from arena.config.settings import LimitSettings, overlay
from arena.entrants.build_jobs import Builder, OnBuild
from arena.entrants.building import build, build_entry, present_hashes, recorded_inputs
from arena.entrants.finding import Entrant
from arena.entrants.observing.log import ObservationLog
from arena.entrants.observing.packages import package_part
from arena.entrants.programs import program_of
from arena.entrants.recipe import Recipe
from arena.entrants.requirements.environments import Environment, cached_environment, has_failed, install
from arena.entrants.sandbox.command import Sandbox
from arena.entrants.versions import Contents, contents_of, framework_copy, version
from arena.errors import ArenaError, InputError, reading_bot_files
from arena.hashing import hash_text
from arena.match.outside.placeholders import missing_params
from arena.match.spec import Program, Seat
from arena.pathnames import slashed
from arena.registry import adapter
from arena.store.files import WORK_FOLDER


class Staged(NamedTuple):
    """A bot that has been copied and built."""

    contents: Contents
    """The hashes of the files that will play."""
    program: Program | None
    absence: str = ""
    """Why it cannot play, if it has no program."""
    log: ObservationLog | None = None
    """What the bot uses as it plays. A built-in bot has no log, and in the sandbox the log stays empty."""

    @property
    def code(self) -> str:
        return self.contents.code


def make_seat(entrant: Entrant, staged: Staged, code: str, limits: LimitSettings | None, reuse: bool) -> Seat:
    program, absence = staged.program, staged.absence
    recipe = entrant.recipe
    if recipe and recipe.run_as != "bot" and (missing := missing_params(recipe.command, entrant.params)):
        program, absence = (
            None,
            f"its `command` has {{params.{missing[0]}}}, but it has no such param. Set it.",
        )
    if absence and not entrant.found_at:
        raise InputError(f"{entrant.name}: {absence}")
    return Seat(
        entrant.name,
        # An absent bot may be fixed without a change to its files, so its forfeits get a version of their own.
        version(f"absent {code}" if absence else code, entrant.params),
        entrant.params,
        overlay(overlay(entrant.default_limits, limits), entrant.entry.limits),
        program,
        absence,
        reuse if entrant.entry.reuse is None else entrant.entry.reuse,
        params_checked=entrant.entry.is_builtin,
        identity=entrant.identity,
    )


def hash_in_place(
    recipes: Collection[Recipe], may_be_absent: Collection[Recipe | None]
) -> dict[Recipe, Staged]:
    """Hash the bots without copying them, for a dry run. A build that failed last time is expected to fail again."""
    with reading_bot_files():
        return {recipe: _hash_in_place(recipe, recipe in may_be_absent) for recipe in recipes}


def _hash_in_place(recipe: Recipe, may_be_absent: bool) -> Staged:
    contents, failed = contents_of(recipe, recipe.root), False
    if recipe.requirements:
        if environment := cached_environment(recipe):
            contents = _with_packages(contents, environment)
        elif may_be_absent and has_failed(recipe):
            return Staged(contents, None, "unbuilt")
        else:
            contents = contents.with_parts(
                {"the packages that are yet to be installed": hash_text(recipe.requirements)}
            )
    if recipe.build:
        entry = build_entry(recipe, contents.code)
        failed = may_be_absent and (entry / "failed").exists()
        contents = contents.with_parts(present_hashes(recorded_inputs(entry) or {}))
    return Staged(contents, None, "unbuilt" if failed else "")


def _with_packages(contents: Contents, environment: Environment | None) -> Contents:
    states = environment.states if environment else {}
    return contents.with_parts({package_part(name): state for name, state in states.items()})


@contextmanager
def stage(
    recipes: Collection[Recipe],
    folder: Path,
    workers: Builder,
    on_build: OnBuild,
    on_copied: Callable[[Recipe, Path, tuple[str, ...]], None] | None = None,
    *,
    rebuild: bool = False,
) -> Iterator[dict[Recipe, Staged]]:
    """Copy the bots into `folder`, which is temporary, and build them.

    `on_copied` is called before the builds, with a copy and the exact versions of its requirements.
    With `rebuild`, no build or environment is taken from the cache.
    """
    folder = folder.resolve()
    system.files.remove_tree(folder)
    temp_folders = [folder]
    try:
        copies = {recipe: folder / str(number) for number, recipe in enumerate(recipes)}
        try:
            sandbox = _sandbox_for(recipes, folder)
            installed = install(recipes, workers, on_build, rebuild=rebuild)
            environments = {r: each for r, each in installed.items() if isinstance(each, Environment)}
            staged = {r: _copy(r, root, installed.get(r), sandbox) for r, root in copies.items()}
            for recipe, root in copies.items():
                if on_copied and staged[recipe].program:
                    on_copied(recipe, root, environments[recipe].pins if recipe in environments else ())
            if unbuilt := {
                r: build_entry(r, staged[r].code) for r in copies if r.build and not staged[r].absence
            }:
                builds = build(unbuilt, copies, environments, sandbox, workers, on_build, rebuild)
                for recipe, built in builds.items():
                    contents = staged[recipe].contents
                    if isinstance(built, str):
                        staged[recipe] = Staged(contents, None, built)
                    else:
                        staged[recipe] = staged[recipe]._replace(contents=contents.with_parts(built))
            for recipe, each in staged.items():
                if recipe.run_as == "referee" and each.program:
                    owner = hash_text(ascii(folder), len(temp_folders), size=6)
                    temp_folders.append(place := system.launchers.plain_temp_folder(owner))
                    staged[recipe] = each._replace(
                        program=structs.replace(each.program, temp_folder=str(place))
                    )
        except OSError as error:
            raise ArenaError(
                f"cannot copy the bots: {error}. Check the disk's free space and permissions."
            ) from None
        yield staged
    finally:
        workers.close()  # Idle bots still run in these folders.
        for place in temp_folders:
            system.files.remove_tree(place)


def _sandbox_for(recipes: Collection[Recipe], folder: Path) -> Sandbox | None:
    """The sandbox for all bots, or None if none of them asks for one."""
    if not (private := {place for recipe in recipes for place in recipe.sandbox}):
        return None
    # The folder that holds the store is hidden too.
    private.update(each.parent for each in folder.parents if each.name == WORK_FOLDER)
    return Sandbox(folder / "sandbox", private)


def _copy(
    recipe: Recipe, root: Path, environment: Environment | str | None, sandbox: Sandbox | None
) -> Staged:
    """`environment` is text if the bot's requirements could not be installed."""
    (root / recipe.home).mkdir(parents=True)
    for name in recipe.empty_folders:
        (root / recipe.home / name).mkdir()
    for name in recipe.copied_files():
        try:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(recipe.root / name, root / name)  # This keeps the times, which `make` needs.
        except (PermissionError, FileNotFoundError) as error:
            if isinstance(error, FileNotFoundError) and os.path.exists(recipe.root / name):
                return Staged(
                    Contents(), None, f"{recipe.root / name} has too long a path to be copied. Shorten it."
                )
            return Staged(Contents(), None, f"{recipe.root / name} cannot be read. Check its permissions.")
    if recipe.framework:
        for name in recipe.framework.files:
            (copy := framework_copy(recipe.framework, root) / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(recipe.framework.folder / name, copy)
    if recipe.origin and recipe.build:
        for name in recipe.origin.borrowed:  # `make` must see the working tree's products as out of date.
            os.utime(root / name, (0, 0))
    # Mail and zips lose the permission to execute.
    for words in (recipe.command, recipe.build):
        if words and (name := slashed(os.path.normpath(os.path.join(recipe.home, words[0])))) in recipe.files:
            (root / name).chmod(0o755)
    contents = contents_of(recipe, root)
    if isinstance(environment, str):
        return Staged(contents, None, environment)
    contents = _with_packages(contents, environment)
    try:
        program = program_of(recipe, root, environment, sandbox)
    except InputError as error:
        return Staged(contents, None, str(error))
    metric_warnings = adapter(recipe.protocol).metric_warnings if recipe.protocol else {}
    program = structs.replace(program, start_note=recipe.start_note, metric_warnings=metric_warnings)
    log = ObservationLog(root) if recipe.owner else None
    python = str(environment.python) if environment else recipe.python
    return Staged(
        contents,
        log.attach(program, python) if log and recipe.takes_hook and not sandbox else program,
        log=log,
    )
