"""Finds what an old version takes from the working tree, and what it looks for there in vain."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path

from arena.entrants.git.checkout import Checkout
from arena.entrants.helpers import helper_files
from arena.entrants.launching import ask_program, installed_program, programs
from arena.entrants.mentions import Mentions, mentions, mentions_in_words
from arena.entrants.recipe import Recipe
from arena.entrants.sources import folder_files, is_bot_material, is_environment_or_output
from arena.pathnames import decode_names, relative, slashed

_FIND_MODULES = """
import importlib.util, os, sys
sys.path[:1] = filter(os.path.isabs, sys.argv[1].split(os.pathsep))
for spec in filter(None, map(importlib.util.find_spec, sys.argv[2:])):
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


class WorkingTreeUse:
    """All paths that its methods give are in the working tree."""

    def __init__(self, recipe: Recipe, checkout: Checkout) -> None:
        self._recipe, self._checkout = recipe, checkout
        self.files = [recipe.root / name for name in recipe.copied_files()]
        """The old version's own files, in the checkout."""
        self._home = checkout.current(recipe.root / recipe.home)
        self._programs = programs(recipe.command, self._home)
        words = [*recipe.command, *recipe.build, *(value for _, value in recipe.environment)]
        launcher = installed_program(recipe.command[0])  # An editable install may have made it.
        found = [
            mentions_in_words(words),
            *map(_mentions, [*self.files, *map(Path, filter(None, [launcher]))]),
        ]
        self._texts = {text for each in found for text in each.texts}
        self._imports = {name for each in found for name in each.top_level_modules()}
        self._names = {name for text in self._texts for name in re.split(r"[/\\*=]", text)}

    def among(self, paths: Iterable[Path]) -> list[Path]:
        """Those of the paths that lead into the repository's working tree."""
        real = map(self._checkout.real, paths)
        # In CI, the cache is often inside the repository.
        outside_cache = (path for path in real if not path.is_relative_to(self._checkout.mirror))
        return [path for path in outside_cache if is_source_in(path, self._checkout.repository.root)]

    def installed(self) -> set[Path]:
        """The files of the packages that it imports and that were installed from there, with those deleted since."""
        if self._recipe.sandbox:  # A bot in the sandbox cannot see the working tree.
            return set()
        found, wanted = set[Path](), set(self._imports)
        asked = {*self._own_modules(), *sys.stdlib_module_names, "__main__", "arena"}
        python, search_path = self._recipe.python, dict(self._recipe.environment).get("PYTHONPATH", "")
        while names := frozenset(wanted - asked):
            asked |= names
            places = _find_modules(python or sys.executable, search_path, names)
            for place in self.among(map(self._source_of, places)):
                files = folder_files(place, set()) if place.is_dir() else {place}
                if (old := self._checkout.old(place)).is_dir():
                    files.update(map(self._checkout.current, folder_files(old, set())))
                wanted.update(
                    *(_mentions(file).top_level_modules() for file in files if file.suffix == ".py")
                )
                found |= files
        return found - self._programs  # The old version starts its own copy of these.

    def built_in_bots(self) -> list[Path]:
        """The modules of built-in bots that it imports, if Arena itself was installed from there."""
        return self.among(
            path for key, path in helper_files(self.files).items() if key.startswith("arena/bots/")
        )

    def _source_of(self, place: Path) -> Path:
        """Where `pip install .` has copied a module or package from, if the repository has the usual layout."""
        sources = (self._checkout.repository.root / folder / place.name for folder in ("src", "."))
        modules = (each for each in sources if each.is_file() or (each / "__init__.py").is_file())
        return next(modules, place) if place.parent.name == "site-packages" else place

    def at_full_paths(self) -> Iterator[Path]:
        """The files that it may put together from a full path and other words of its source."""
        if self._recipe.sandbox:
            return
        inherited = (value for name, value in os.environ.items() if name in self._texts)
        texts = [*self._texts, *inherited]
        spelled = (
            Path(os.path.expanduser(text)) for text in texts if re.match(r"(~|[A-Za-z]:)?/\w", slashed(text))
        )
        spelled = (path for path in spelled if path.is_absolute())
        pending, seen = [*spelled, *self._recipe.possible_outputs], set()
        while pending:
            if not os.path.exists(path := pending.pop()) or (real := os.path.realpath(path)) in seen:
                continue
            seen.add(real)
            if path.is_file() and path not in self._programs:
                yield path
            elif path.is_dir() and os.access(path, os.R_OK):
                pending += (each for each in path.iterdir() if {each.name, each.stem} & self._names)

    @cached_property
    def not_given(self) -> dict[Path, bool]:
        """The files that it names but does not get, each with whether git has no record of it."""
        checkout, own = self._checkout, {file.name for file in self.files}
        candidates = checkout.repository.working_files()
        if self._recipe.sandbox and not self._recipe.build:  # The sandbox lends no ignored files.
            candidates |= dict.fromkeys(map(checkout.current, checkout.ignored), True)
        return {
            path: untracked
            for path, untracked in candidates.items()
            if path.name not in own
            and self.names(path)
            and path not in self._programs
            and is_bot_material(path)
        }

    def names(self, path: Path) -> bool:
        """Whether its source spells a path's name and folders in quotes, or imports it."""
        if not ({path.name, path.name.removesuffix(".py")} & self._names or path.stem in self._imports):
            return False
        parts = Path(relative(path, self._home)).parts
        return all(
            part == ".." or part in self._names or part.removesuffix(".py") in self._imports for part in parts
        )

    def _own_modules(self) -> set[str]:
        recipe, modules = self._recipe, [file for file in self.files if file.suffix == ".py"]
        # A package may be among the bot's files only because a string names it, and be imported from elsewhere.
        beside = {file.parent for file in modules if not (file.parent / "__init__.py").exists()}
        beside.add(recipe.root / recipe.home)
        if recipe.origin:
            beside |= {recipe.root / name for _, name in recipe.origin.python_path}
        return {
            file.relative_to(folder).parts[0].removesuffix(".py")
            for folder in beside
            for file in modules
            if file.is_relative_to(folder)
        }


def _mentions(file: Path) -> Mentions:
    return mentions(file) if "node_modules" not in file.parts and file.is_file() else Mentions()


@cache
def _find_modules(python: str, search_path: str, names: frozenset[str]) -> list[Path]:
    done = ask_program([python, "-E", "-Xutf8", "-c", _FIND_MODULES, search_path, *names])
    return [Path(line) for line in decode_names(done.stdout).splitlines() if os.path.isabs(line)]
