"""Finds what keeps a regression test from comparing its two versions as they were.

An old version gets some files from the working tree. One that git keeps is harmless if it equals the revision's, and
any other if it was last touched before that commit. A `.log` file does not count. Nor does an installed package,
unless it is an editable install, or a copy of one in the repository's top folder or `src/`.

There is no PASS if the old version
- reaches a changed file by a full path, a link or an install;
- names a changed file that the sandbox keeps from it;
- lacks a submodule, an LFS file, or an untracked file that it names;
- alone uses an ignored or outside file that may have changed.

If both versions share such a file, the test is INCONCLUSIVE when their code or their play is identical. Otherwise
the verdict is about the code, with a warning.

If Arena sees all that a Python bot opens, a file that it never read in the test is harmless too, unless its source
names it and it does not look like a log. Identical versions play ten uncounted pairs to find that out, and only if a
file is in doubt.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.entrants.events import Event
from arena.entrants.finding import Entrant
from arena.entrants.git.checkout import Checkout
from arena.entrants.git.fidelity import Fidelity, listed
from arena.entrants.git.repository import Repository
from arena.entrants.known_versions import KnownVersions
from arena.entrants.recipe import Recipe
from arena.entrants.sources import BOT_FILE
from arena.errors import reading_bot_files


class Doubts(NamedTuple):
    """See the same fields of `PlannedTest`."""

    flaw: str
    shared: str


def doubts(event: Event, versions: KnownVersions, *, played: bool) -> Doubts:
    """Once a whole test is `played`, a file that a bot was never seen to use raises no doubt."""
    new, old = event.entrants[:2]
    flaws, shared = [], set[Path]()
    for role, entrant, other in (("old", old, new), ("new", new, old)):
        if not (entrant.recipe and other.recipe):
            continue
        own_flaws, unknown = _fidelity(entrant, versions, played)
        flaws += [f"The {role} version {flaw}" for flaw in own_flaws]
        shared |= unknown
        if alone := unknown & _files(entrant.recipe, versions) - _files(other.recipe, versions):
            flaws.append(
                f"The {role} version alone uses {listed(alone, Path.cwd())}, which git does not keep and which may "
                "have changed. Commit it (`git add -f`), or keep a copy of that version and name the copy."
            )
    return Doubts(" ".join(flaws), listed(shared, Path.cwd()))


@reading_bot_files()
def _fidelity(entrant: Entrant, versions: KnownVersions, played: bool) -> tuple[Sequence[str], set[Path]]:
    """Its flaws, and the files whose content at its revision is unknown."""
    recipe, revision = entrant.recipe, entrant.revision
    if not (recipe and revision and (origin := recipe.origin)):
        return (), set()
    read, all_inputs = versions.read_elsewhere(recipe), versions.all_inputs(recipe) if played else None
    if not (read or all_inputs):
        return origin.flaws, set(origin.unknown)
    checkout = Checkout(Repository(origin.repository), revision.commit)
    lent = [path for path in origin.unknown if path.name == BOT_FILE]
    fidelity = Fidelity(recipe, checkout, revision, lent=lent, read=read, all_inputs=all_inputs)
    return fidelity.flaws, set(fidelity.unknown)


def _files(recipe: Recipe, versions: KnownVersions) -> set[Path]:
    copied = (recipe.root / name for name in recipe.copied_files())
    paths = (
        *copied,
        *recipe.in_place,
        *versions.read_elsewhere(recipe),
        *(recipe.origin.lenders if recipe.origin else ()),
    )
    return {Path(os.path.realpath(path)) for path in paths}
