"""Gives each bot a copy to play from, so that its author can go on editing, and builds it once."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple, Protocol, TypeAlias

from msgspec import structs

from arena import system
from arena.config.settings import LimitSettings, overlay
from arena.entrants.cache import cache_folder, locked
from arena.entrants.finding import Entrant
from arena.entrants.installed import lend_arena
from arena.entrants.launching import PYTHON_WORDS, is_startable
from arena.entrants.observing.build_inputs import BuildObserver
from arena.entrants.observing.log import ObservationLog
from arena.entrants.recipe import Recipe
from arena.entrants.sandbox.command import OWN_FOLDER, Sandbox
from arena.entrants.sandbox.products import tidy_products
from arena.entrants.scripts import missing_script
from arena.entrants.sources import MAX_PATH_BYTES, is_too_deep
from arena.entrants.versions import Contents, contents_of, framework_copy, version
from arena.errors import ArenaError, InputError, reading_bot_files
from arena.hashing import file_hash, hash_text
from arena.limits import MAX_DEPTH
from arena.match.build import BuildRecord, BuildSpec
from arena.match.spec import Program, Seat
from arena.registry import adapter, script_of
from arena.store.files import WORK_FOLDER

OnBuild: TypeAlias = Callable[[str, Sequence[str]], None]
"""Called with a bot's folder and its build command, just before the build."""
_INPUTS_FILE = "inputs.json"


class Builder(Protocol):
    """The workers that run the builds."""

    def run(self, jobs: Iterable[BuildSpec]) -> Iterator[object]: ...

    def close(self) -> None: ...


class Staged(NamedTuple):
    """A bot that has been copied and built."""

    contents: Contents
    """The hashes of the files that will play."""
    program: Program | None
    absence: str = ""
    """Why it cannot play, if it has no program."""
    log: ObservationLog | None = None
    """What the bot uses as it plays. A built-in bot has none, and nor has one in the sandbox any entries."""

    @property
    def code(self) -> str:
        return self.contents.code


def make_seat(entrant: Entrant, staged: Staged, code: str, limits: LimitSettings | None, reuse: bool) -> Seat:
    program, absence = staged.program, staged.absence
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
        params_checked=not entrant.entry.path and entrant.entry.command is None,
    )


def hash_in_place(
    recipes: Collection[Recipe], may_be_absent: Collection[Recipe | None]
) -> dict[Recipe, Staged]:
    """Hash the bots without copying them, for a dry run. A build that failed last time is expected to fail again."""
    with reading_bot_files():
        staged = {}
        for recipe in recipes:
            contents, failed = contents_of(recipe, recipe.root), False
            if recipe.build:
                entry = _build_entry(recipe, contents.code)
                failed = recipe in may_be_absent and (entry / "failed").exists()
                contents = contents.with_build_inputs(_hashes(_build_inputs(entry) or {}))
            staged[recipe] = Staged(contents, None, "unbuilt" if failed else "")
        return staged


@contextmanager
def stage(
    recipes: Collection[Recipe],
    folder: Path,
    workers: Builder,
    on_build: OnBuild,
    on_copied: Callable[[Recipe, Path], None] | None = None,
    *,
    rebuild: bool = False,
) -> Iterator[dict[Recipe, Staged]]:
    """Copy the bots into `folder`, which is temporary, and build them.

    `on_copied` is called before the builds. With `rebuild`, no build is taken from the cache.
    """
    folder = folder.resolve()
    system.files.remove_tree(folder)
    try:
        copies = {recipe: folder / str(number) for number, recipe in enumerate(recipes)}
        try:
            sandbox = _sandbox_for(recipes, folder)
            staged = {recipe: _copy(recipe, root, sandbox) for recipe, root in copies.items()}
            for recipe, root in copies.items():
                if on_copied and staged[recipe].program:
                    on_copied(recipe, root)
            if unbuilt := {
                r: _build_entry(r, staged[r].code) for r in copies if r.build and not staged[r].absence
            }:
                for recipe, built in _build(unbuilt, copies, sandbox, workers, on_build, rebuild).items():
                    contents = staged[recipe].contents
                    if isinstance(built, str):
                        staged[recipe] = Staged(contents, None, built)
                    else:
                        staged[recipe] = staged[recipe]._replace(contents=contents.with_build_inputs(built))
        except OSError as error:
            raise ArenaError(
                f"cannot copy the bots: {error}. Check the disk's free space and permissions."
            ) from None
        yield staged
    finally:
        workers.close()  # Idle bots still run in these folders.
        system.files.remove_tree(folder)


def _sandbox_for(recipes: Collection[Recipe], folder: Path) -> Sandbox | None:
    """The sandbox for all bots, or None if none of them asks for one."""
    if not (private := {place for recipe in recipes for place in recipe.sandbox}):
        return None
    # The folder that holds the store is hidden too.
    private.update(each.parent for each in folder.parents if each.name == WORK_FOLDER)
    return Sandbox(folder / "sandbox", private)


def _copy(recipe: Recipe, root: Path, sandbox: Sandbox | None) -> Staged:
    (root / recipe.home).mkdir(parents=True)
    for name in recipe.copied_files():
        if len(os.fsencode(name)) > MAX_PATH_BYTES:
            return Staged(Contents(), None, f"has a path of over {MAX_PATH_BYTES:,} bytes. Shorten it.")
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copy2(recipe.root / name, root / name)  # This keeps the times, which `make` needs.
        except (PermissionError, FileNotFoundError):
            return Staged(Contents(), None, f"{recipe.root / name} cannot be read. Check its permissions.")
    if recipe.framework:
        (folder := framework_copy(recipe.framework, root)).mkdir(parents=True)
        for name in recipe.framework.files:
            shutil.copy2(recipe.framework.folder / name, folder)
    if recipe.origin and recipe.build:
        for name in recipe.origin.borrowed:  # `make` must see the working tree's products as out of date.
            os.utime(root / name, (0, 0))
    # Mail and zips lose the permission to execute.
    for words in (recipe.command, recipe.build):
        if words and (name := os.path.normpath(os.path.join(recipe.home, words[0]))) in recipe.files:
            (root / name).chmod(0o755)
    contents = contents_of(recipe, root)
    try:
        program = structs.replace(_program(recipe, root, sandbox), start_note=recipe.start_note)
    except InputError as error:
        return Staged(contents, None, str(error))
    log = ObservationLog(root) if recipe.owner else None
    return Staged(contents, log.attach(program) if log and not sandbox else program, log=log)


def _program(recipe: Recipe, root: Path, sandbox: Sandbox | None, *, building: bool = False) -> Program:
    """The program that starts the bot in `root`, or that builds it."""
    python = sandbox.python(recipe.python).executable if sandbox and recipe.python else recipe.python
    if sdk_folder := root.with_suffix(".sdk") if python else None:
        system.files.remove_tree(sdk_folder)  # One in the cache may be from another install.
        lend_arena(sdk_folder)
    words = recipe.build if building else recipe.command
    program = _plain_program(
        recipe, words, OWN_FOLDER if sandbox else root, python or sys.executable, sdk_folder
    )
    if not building:
        program = _with_adapter(recipe, program, root)
    if not sandbox:
        return program
    framework = framework_copy(recipe.framework, root) if recipe.framework else None
    shown = [*recipe.in_place, *filter(None, [sdk_folder, framework])]
    tools = [*recipe.command, *recipe.build]
    return sandbox.wrap(program, root, python=recipe.python, tools=tools, shown=shown, writable=building)


def _with_adapter(recipe: Recipe, program: Program, root: Path) -> Program:
    if not recipe.protocol:
        return program
    wrapper = adapter(recipe.protocol)
    python, *arguments = program.command if wrapper.loads else [sys.executable, *program.command]
    environment, copied = dict(program.environment), dict(program.copied)
    if recipe.framework:
        environment["ARENA_FRAMEWORK"] = folder = str(framework_copy(recipe.framework, root))
        copied[folder] = str(recipe.framework.folder)
    command = [python, str(script_of(wrapper.module)), *arguments]
    return structs.replace(program, command=command, environment=environment, copied=copied)


def _plain_program(
    recipe: Recipe, words: tuple[str, ...], root: Path, python: str, sdk_folder: Path | None
) -> Program:
    command = [python, *words[1:]] if words[0] in PYTHON_WORDS else list(words)
    environment = dict(recipe.environment)
    inherited = os.environ | environment
    search_path = inherited.get("PYTHONPATH", "")
    if recipe.python_path:
        environment["PYTHONPATH"] = search_path = os.pathsep.join(
            filter(None, [*recipe.python_path, search_path])
        )
    if recipe.origin and recipe.origin.python_path:
        old = {Path(folder): os.path.normpath(root / name) for folder, name in recipe.origin.python_path}
        search_path = os.pathsep.join(old.get(Path(each), each) for each in search_path.split(os.pathsep))
        environment["PYTHONPATH"] = search_path
    if sdk_folder:
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, [str(sdk_folder), search_path]))
    # A script that calls `python` must find the bot's interpreter.
    environment["PATH"] = os.pathsep.join([os.path.dirname(python), inherited.get("PATH", os.defpath)])
    return Program(command, str(root / recipe.home), environment, {f"{root}/": recipe.shown_root()})


def _build_entry(recipe: Recipe, code: str) -> Path:
    """A build's folder in the cache. Bots of one version share it only if their copies are laid out alike."""
    redirected = [name for _, name in recipe.origin.redirected] if recipe.origin else []
    layout = [os.fsencode(name) for name in (recipe.home, *redirected)]
    # The sandbox has its own cache, since a build outside it may have copied any of the user's files.
    cache = cache_folder("sandboxed-builds" if recipe.sandbox else "builds")
    return cache / (code if layout == [b"."] else hash_text(code, layout, size=16))


def _build(
    entries: dict[Recipe, Path],
    copies: dict[Recipe, Path],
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
        jobs, observers = [], {}
        for entry, recipe in sorted(recipes.items()):  # All runs lock in one order, so none deadlock.
            locks.enter_context(locked(entry))
            if rebuild or (inputs := _build_inputs(entry)) is None or inputs != _hashes(inputs):
                on_build(recipe.shown_home(), recipe.build)
                (entry / _INPUTS_FILE).unlink(missing_ok=True)
                system.files.remove_tree(entry / "bot")
                shutil.copytree(copies[recipe], entry / "bot")
                program = _program(recipe, entry / "bot", sandbox, building=True)
                if not sandbox:
                    observers[entry] = BuildObserver(entry / "bot")
                    program = observers[entry].attach(program)
                jobs.append(BuildSpec(entry.name, program))
        by_id = {entry.name: entry for entry in recipes}
        for outcome in workers.run(jobs):
            if not isinstance(outcome, BuildRecord):
                raise ArenaError(f"a build went wrong inside Arena: {outcome}")
            entry = by_id[outcome.id]
            if failure := _build_failure(recipes[entry], outcome, entry / "bot"):
                failures[entry] = failure
                if sandbox or is_too_deep(entry / "bot"):  # It may fill the disk, or trip other programs.
                    system.files.remove_tree(entry / "bot")
                (entry / "failed").touch()
            else:
                (entry / "failed").unlink(missing_ok=True)
                read = observers[entry].inputs() if entry in observers else []
                (entry / _INPUTS_FILE).write_text(json.dumps(_hashes(read)))
        for recipe, entry in entries.items():
            if entry not in failures:
                system.files.remove_tree(copies[recipe])
                shutil.copytree(entry / "bot", copies[recipe], symlinks=True)
        return {
            recipe: failures.get(entry) or _build_inputs(entry) or {} for recipe, entry in entries.items()
        }


def _build_inputs(entry: Path) -> dict[str, str] | None:
    """The hashes that a build's outside files had when it ran, or None if it is not in the cache."""
    try:
        return dict(json.loads((entry / _INPUTS_FILE).read_text()))
    except (FileNotFoundError, ValueError):
        return None


def _hashes(names: Iterable[str]) -> dict[str, str]:
    return {name: file_hash(Path(name)) if os.path.isfile(name) else "missing" for name in names}


def _build_failure(recipe: Recipe, record: BuildRecord, root: Path) -> str | None:
    build, program = shlex.join(recipe.build), recipe.command[0]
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
