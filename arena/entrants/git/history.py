"""Makes the recipe of a bot as it was at a git revision."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from msgspec import structs

from arena import system
from arena.config.document import Document
from arena.config.paths import expand
from arena.config.settings import BotFile, overlay
from arena.entrants.git.checkout import Checkout
from arena.entrants.git.fidelity import Fidelity
from arena.entrants.git.lending import lend_named_files
from arena.entrants.git.repository import Repository, Revision, names_several
from arena.entrants.git.vetting import vet_repository, vet_submodules
from arena.entrants.git.working_tree import is_source_in
from arena.entrants.launching import find_python, programs
from arena.entrants.recipe import Origin, Recipe
from arena.entrants.recipe_making import RecipeContext, make_recipe
from arena.entrants.references import python_path
from arena.entrants.sandbox.confinement import fixed_part, refuse_links
from arena.entrants.sources import BOT_FILE, is_bot_material
from arena.errors import InputError, reading_bot_files
from arena.pathnames import relative


class NotAtRevisionError(InputError):
    """The revision exists, but the bot is not in it."""


class History:
    """Makes recipes of old versions. It caches git's answers, so make a new one for each entry of `bots:`."""

    def __init__(self, base: Path, warn: Callable[[str], None], *, sandbox: bool = False) -> None:
        self._base, self._warn, self._sandbox = base, warn, sandbox
        self._repository_of = cache(Repository.around)
        self._vet = cache(vet_repository)
        self._resolve = cache(Repository.resolve)
        self._checkout = cache(self._check_out)

    def names(self, path: Path, wanted: list[str]) -> list[str]:
        """The revisions, with each range or tag pattern replaced by those that it stands for."""
        names = []
        for name in wanted:
            names += self._locate(path)[0].expand(name) if names_several(name) else [name]
        return list(dict.fromkeys(names))

    def revision(self, path: Path, name: str) -> Revision:
        return self._resolve(self._locate(path)[0], name)

    def matches(self, pattern: str, wanted: list[str]) -> set[Path]:
        """What a path pattern matched at these revisions, though it may be gone from the working tree."""
        parts = Path(os.path.abspath(self._base / os.path.expanduser(pattern))).parts
        fixed = fixed_part(pattern, self._base)
        rest = parts[len(fixed.parts) :]
        starts = [(fixed, rest)]
        for depth in range(1, len(rest)):  # In `students/*/bot.py`, each student may have a repository.
            starts += (
                (git.parent, rest[depth:]) for git in expand(os.path.join(*rest[:depth], ".git"), fixed)
            )
        found: set[Path] = set()
        for start, tail in starts:
            with suppress(InputError):  # The error is reported later, for each bot that it affects.
                repository, real = self._locate(start)
                for name in self.names(start, wanted):
                    checkout = self._checkout(repository, self._resolve(repository, name).commit)
                    old = checkout.old(real)
                    paths = filter(checkout.has, expand(os.path.join(".", *tail), old))
                    found.update(start / relative(p, old) for p in paths if is_bot_material(p))
        return found

    def recipe(
        self,
        path: Path | None,
        revision: Revision,
        keys: BotFile,
        label: str,
        context: RecipeContext | None = None,
    ) -> tuple[Recipe, dict[str, Any]]:
        """Do as `make_recipe` does, but at a revision. `label` names the bot in warnings."""
        repository, real = self._locate(path or self._base)
        real = real.parent if real.name == BOT_FILE else real
        checkout = self._checkout(repository, revision.commit)
        if not checkout.has(checkout.old(real)):
            raise NotAtRevisionError(_why_missing(checkout, real, revision))
        try:
            if self._sandbox:
                refuse_links(checkout.old(real), checkout.root)
            with reading_bot_files():
                lent = self._lent_bot_file(checkout, real) if path else None
                if not system.files.HAS_LINKS:
                    lend_named_files(checkout, real if path else None, keys, self._base.resolve(), lent)
                keys = self._keys(checkout, real, keys, label, lent)
                recipe, params = self._recipe(checkout, real if path else None, keys, context)
                recipe = _with_origin(recipe, checkout, revision)
                fidelity = Fidelity(recipe, checkout, revision, lent=filter(None, [lent]))
        except InputError as error:
            raise InputError(
                f"at {revision.name}: {str(error).replace(str(checkout.mirror), real.drive)}"
            ) from None
        for message in fidelity.warnings:
            self._warn(f"{label} {message}")
        assert recipe.origin
        origin = structs.replace(recipe.origin, flaws=tuple(fidelity.flaws), unknown=tuple(fidelity.unknown))
        return structs.replace(recipe, origin=origin), params

    def _check_out(self, repository: Repository, commit: str) -> Checkout:
        if self._sandbox:
            vet_submodules(repository, commit, repository.root)
        return Checkout(repository, commit)

    def _locate(self, path: Path) -> tuple[Repository, Path]:
        real = Path(os.path.realpath(path))
        repository = self._repository_of(real)
        if self._sandbox:
            self._vet(repository)
        # A committed link may have led elsewhere in the past.
        link = Path(os.path.realpath(path.parent), path.name)
        committed = link.is_symlink() and link.is_relative_to(repository.root) and repository.tracks(link)
        return repository, link if committed else real

    def _lent_bot_file(self, checkout: Checkout, path: Path) -> Path | None:
        """The working tree's bot.yaml, if the revision has none."""
        old = checkout.old(path)
        lacks = old.is_dir() and not (old / BOT_FILE).exists() and (path / BOT_FILE).exists()
        # In the sandbox, a bot's own keys must not be trusted as if the tournament file gave them.
        return path / BOT_FILE if lacks and not self._sandbox else None

    def _keys(self, checkout: Checkout, path: Path, keys: BotFile, label: str, lent: Path | None) -> BotFile:
        """The bot's keys. The interpreter comes from the working tree."""
        old = checkout.old(path)
        if keys.python:
            keys = structs.replace(keys, python=find_python(keys.python, self._base))
        if lent:
            current = Document.from_file(lent).read(BotFile)
            if current.python and not keys.python:
                current = structs.replace(current, python=find_python(current.python, path))
            keys = overlay(current, keys)
        folders = [path if old.is_dir() else path.parent, self._base.resolve()]
        newer = [
            pattern
            for pattern in keys.files or ()
            if any(expand(pattern, folder) for folder in folders)
            and not any(expand(pattern, checkout.old(folder)) for folder in folders)
        ]
        for pattern in newer:
            self._warn(f"{label} plays without {pattern}, which `files` names but that revision lacks.")
        return structs.replace(keys, files=keys.files and [each for each in keys.files if each not in newer])

    def _recipe(
        self, checkout: Checkout, path: Path | None, keys: BotFile, context: RecipeContext | None
    ) -> tuple[Recipe, dict[str, Any]]:
        old, base = path and checkout.old(path), checkout.old(self._base.resolve())
        search_path = [_redirected(folder, checkout) or folder for folder in python_path()]
        context = context or RecipeContext([])
        context = context._replace(
            search_path=search_path,
            ignored_in=lambda _: checkout.ignored,
            in_working_tree=checkout.current,
            others=frozenset(map(checkout.old, context.others)),
        )
        recipe, params = make_recipe(old, keys, base, context)
        checkout.match_line_ends([*(recipe.root / name for name in recipe.files), *recipe.in_place])
        for program in programs(recipe.command, recipe.root / recipe.home):
            is_ignored = not checkout.ignored.isdisjoint([program, *program.parents])
            if is_ignored and not recipe.build and program.exists():
                raise InputError(
                    f"git ignores the program {program}, so there is no old version of it. "
                    "Say how to make it with `build`, or commit it."
                )
        return recipe, params


def _redirected(folder: Path, checkout: Checkout) -> Path | None:
    """The old form of a folder on PYTHONPATH, or None if the folder is not in the working tree."""
    real = Path(os.path.realpath(folder))
    return checkout.old(real) if is_source_in(real, checkout.repository.root) else None


def _with_origin(recipe: Recipe, checkout: Checkout, revision: Revision) -> Recipe:
    """Record where a recipe came from, and add the old modules on PYTHONPATH to the files that are copied."""
    folders = {folder: old for folder in python_path() if (old := _redirected(folder, checkout))}
    moved = [path for path in recipe.in_place if path.is_relative_to(checkout.mirror)]
    root = Path(os.path.commonpath([recipe.root, *folders.values(), *(path.parent for path in moved)]))

    def as_reached(path: Path) -> Iterator[Path]:
        yield from (
            folder / path.relative_to(old) for folder, old in folders.items() if path.is_relative_to(old)
        )
        yield checkout.current(path)

    files = [recipe.root / name for name in recipe.files]
    borrowed = [path for path in (*files, *moved) if not checkout.has(path)]
    inside = relative(root, checkout.root)
    origin = Origin(
        f"{revision.name}:" + ("" if inside == "." else f"{inside}/"),
        tuple((str(folder), relative(old, root)) for folder, old in folders.items()),
        tuple((str(next(as_reached(path))), relative(path, root)) for path in moved),
        frozenset(relative(path, root) for path in borrowed),
        checkout.repository.root,
        lenders=frozenset(map(checkout.real, borrowed)),
    )
    return structs.replace(
        recipe,
        root=root,
        files=tuple(relative(path, root) for path in files),
        home=relative(recipe.root / recipe.home, root),
        in_place=tuple(path for path in recipe.in_place if path not in moved),
        origin=origin,
    )


def _why_missing(checkout: Checkout, path: Path, revision: Revision) -> str:
    repository = checkout.repository
    name = relative(path, repository.root)
    missing = f"{name} is not in {repository.root} at {revision.name}"
    for former in repository.former_names(name, revision.commit):
        if checkout.has(checkout.root / former):
            return f"{missing}: it was renamed. Write {relative(repository.root / former)}@{revision.name}."
    if first := repository.first_commit_with(name):
        return f"{missing}. It was first committed in {first}; `git log --all -- {name}` lists its revisions."
    if os.path.lexists(path):
        return f"{missing}: it was never committed. Commit it first, with `git add` and `git commit`."
    return f"{missing}, nor in any other revision or the working tree. Check the path."
