"""Warns when an old version may not play as it did, because it lacks files or takes them from the working tree."""

import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from arena.entrants.git.checkout import Checkout, is_lfs_pointer
from arena.entrants.launching import ask_program, programs
from arena.entrants.mentions import Mentions, mentions
from arena.entrants.recipe import Recipe
from arena.entrants.references import references
from arena.entrants.sources import is_bot_material, is_environment_or_output

_MAX_LISTED = 5
_FIND_MODULES = """
import importlib.util, sys
del sys.path[0]
for spec in filter(None, map(importlib.util.find_spec, sys.argv[1:])):
    for place in spec.submodule_search_locations or [spec.origin]:
        print(place)
"""


def is_source_in(path: Path, root: Path) -> bool:
    """Whether a path lies in a working tree, and not in a virtual environment there."""
    inner = (each for each in (path, *path.parents) if each != root and each.is_relative_to(root))
    return (
        path.is_relative_to(root)
        and "site-packages" not in path.parts
        and not any(map(is_environment_or_output, inner))
    )


def revision_warnings(recipe: Recipe, checkout: Checkout) -> Iterator[str]:
    """The warnings about an old version. Each is a sentence that lacks its subject, the bot's name."""
    root = checkout.repository.root
    files = [recipe.root / name for name in recipe.copied_files()]
    mentioned = {file: mentions(file) for file in files if "node_modules" not in file.parts}

    def listed(paths: Iterable[Path]) -> str:
        names = sorted({os.path.relpath(checkout.current(path), root) for path in paths})
        more = f" and {len(names) - _MAX_LISTED} more" if len(names) > _MAX_LISTED else ""
        return ", ".join(names[:_MAX_LISTED]) + more

    if borrowed := listed(_in_working_tree(files, checkout)):
        yield (
            f"takes {borrowed} from the working tree, since git does not keep it. "
            "If it changes how the bot plays, commit it (`git add -f`)."
        )
    if reached := listed(_in_working_tree(recipe.in_place, checkout)):
        yield (
            f"reaches {reached} by a full path, so it gets the working tree's file, not the old one. "
            "Use a path relative to the bot, or PYTHONPATH."
        )
    if installed := listed(_in_working_tree(_installed_modules(recipe, mentioned), checkout)):
        yield (
            f"imports {installed} from the working tree, through an editable install. "
            "Put the folder that holds it on PYTHONPATH, and each version gets its own."
        )
    if lacking := listed(_named_but_absent(recipe, mentioned, checkout)):
        yield f"names {lacking}, which that revision lacks. If the bot needs it, commit it and use that commit."
    if pointers := listed(filter(is_lfs_pointer, files)):
        yield f"has only Git LFS's pointer for {pointers}. Run `git lfs install` and `git lfs fetch --all`."
    words = {part for each in mentioned.values() for text in each.texts for part in text.split("/")}
    words |= {part for each in mentioned.values() for _, name in each.modules for part in name.split(".")}
    home = recipe.root / recipe.home
    if empty := listed(
        path
        for path in map(checkout.old, checkout.missing_submodules)
        if path.name in words or (recipe.build and path.is_relative_to(home))
    ):
        yield (
            f"lacks the submodule {empty}, whose commit is not here. "
            "Run `git submodule update --init --recursive`, and `git fetch` in it."
        )


def _in_working_tree(paths: Iterable[Path], checkout: Checkout) -> list[Path]:
    real = (Path(os.path.realpath(path)) for path in paths)
    # In CI, the cache is often inside the repository.
    outside_cache = (path for path in real if not path.is_relative_to(checkout.mirror))
    return [path for path in outside_cache if is_source_in(path, checkout.repository.root)]


def _named_but_absent(recipe: Recipe, mentioned: dict[Path, Mentions], checkout: Checkout) -> Iterator[Path]:
    home = checkout.current(recipe.root / recipe.home)
    products = programs(recipe.command, home)
    for file, each in mentioned.items():
        exact = each._replace(texts=frozenset(text for text in each.texts if "*" not in text))
        for path, in_place in references(exact, checkout.current(file), home, []):
            if not (in_place or path in products or checkout.old(path).exists()) and is_bot_material(path):
                yield path


def _installed_modules(recipe: Recipe, mentioned: dict[Path, Mentions]) -> list[Path]:
    """Where the bot's interpreter finds the modules that the bot does not bring."""
    if recipe.sandbox:  # A bot in the sandbox cannot see the working tree.
        return []
    imported = {
        name.partition(".")[0]
        for file, each in mentioned.items()
        for dots, name in each.modules
        if not dots and file.suffix == ".py"
    }
    # A package may be among the bot's files only because a string names it, and be imported from elsewhere.
    beside = {file.parent for file in mentioned if not (file.parent / "__init__.py").exists()}
    beside.add(recipe.root / recipe.home)
    if recipe.origin:
        beside |= {recipe.root / name for _, name in recipe.origin.python_path}
    own = {
        file.relative_to(folder).parts[0].removesuffix(".py")
        for folder in beside
        for file in mentioned
        if file.suffix == ".py" and file.is_relative_to(folder)
    }
    foreign = frozenset(filter(str.isidentifier, imported - own - sys.stdlib_module_names - {"__main__"}))
    return _find_modules(recipe.python or sys.executable, foreign) if foreign else []


@cache
def _find_modules(python: str, names: frozenset[str]) -> list[Path]:
    done = ask_program([python, "-E", "-c", _FIND_MODULES, *names])
    return [Path(line) for line in os.fsdecode(done.stdout).splitlines() if os.path.isabs(line)]
