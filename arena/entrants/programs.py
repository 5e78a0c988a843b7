"""Turns a recipe into the program that starts or builds a copy of the bot."""

import os
import sys
from pathlib import Path

from msgspec import structs

from arena import system
from arena.entrants.installed import lend_arena
from arena.entrants.launching import PYTHON_WORDS
from arena.entrants.recipe import Recipe
from arena.entrants.requirements.environments import Environment
from arena.entrants.sandbox.command import OWN_FOLDER, Sandbox
from arena.entrants.versions import framework_copy
from arena.match.spec import Program
from arena.registry import adapter, script_of


def program_of(
    recipe: Recipe,
    root: Path,
    environment: Environment | None,
    sandbox: Sandbox | None,
    *,
    building: bool = False,
) -> Program:
    """The program that starts the bot in `root`, or that builds it."""
    python = sandbox.python(recipe.python).executable if sandbox and recipe.python else recipe.python
    if sdk_folder := root.with_suffix(".sdk") if python else None:
        system.files.remove_tree(sdk_folder)  # One in the cache may be from another install.
        lend_arena(sdk_folder)
    if environment:
        python = str(environment.python)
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
    if environment:
        shown += [Path(environment.folder), environment.python]
    tools = [*recipe.command, *recipe.build]
    return sandbox.wrap(program, root, python=recipe.python, tools=tools, shown=shown, keep_writes=building)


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
    return Program(
        command, str(root / recipe.home), environment, {os.path.join(root, ""): recipe.shown_root()}
    )
