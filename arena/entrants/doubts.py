"""Finds what keeps a regression test from comparing its two versions as they were."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from arena.entrants.events import Event
from arena.entrants.finding import Entrant
from arena.entrants.git.checkout import Checkout
from arena.entrants.git.fidelity import Fidelity, listed
from arena.entrants.git.repository import Repository
from arena.entrants.recipe import Recipe
from arena.errors import reading_bot_files


class Doubts(NamedTuple):
    """See the same fields of `PlannedTest`."""

    flaw: str
    shared: str


def doubts(event: Event, read_elsewhere: Callable[[Recipe], set[Path]]) -> Doubts:
    """`read_elsewhere` gives the files outside its copy that a bot has been seen to read so far."""
    new, old = event.entrants[:2]
    flaws, shared = [], set[Path]()
    for role, entrant, other in (("old", old, new), ("new", new, old)):
        if not (entrant.recipe and other.recipe):
            continue
        read = read_elsewhere(entrant.recipe)
        own_flaws, unknown = _fidelity(entrant, read)
        flaws += [f"The {role} version {flaw}" for flaw in own_flaws]
        shared |= unknown
        if alone := unknown & _files(entrant.recipe, read) - _files(
            other.recipe, read_elsewhere(other.recipe)
        ):
            flaws.append(
                f"The {role} version alone uses {listed(alone, Path.cwd())}, which git does not keep and which may "
                "have changed. Commit it (`git add -f`), or keep a copy of that version and name the copy."
            )
    return Doubts(" ".join(flaws), listed(shared, Path.cwd()))


@reading_bot_files()
def _fidelity(entrant: Entrant, read: set[Path]) -> tuple[Sequence[str], set[Path]]:
    """Its flaws, and the files whose content at its revision is unknown."""
    recipe, revision = entrant.recipe, entrant.revision
    if not (recipe and revision and (origin := recipe.origin)):
        return (), set()
    if not read:
        return origin.flaws, set(origin.unknown)
    fidelity = Fidelity(recipe, Checkout(Repository(origin.repository), revision.commit), revision, read=read)
    return fidelity.flaws, {*origin.unknown, *fidelity.unknown}


def _files(recipe: Recipe, read: set[Path]) -> set[Path]:
    paths = [*(recipe.root / name for name in recipe.copied_files()), *recipe.in_place, *read]
    return {Path(os.path.realpath(path)) for path in paths}
