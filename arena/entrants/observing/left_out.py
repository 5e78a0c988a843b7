"""Warns when a bot wants a file of its author's that its copy lacks."""

import os
from collections.abc import Iterator

from arena.entrants.observing.log import ASKED_FOR, ObservationLog
from arena.entrants.recipe import Recipe
from arena.entrants.sources import is_bot_material
from arena.pathnames import relative, slashed

_MAX_WARNINGS = 5


def missing_file_warnings(recipe: Recipe, log: ObservationLog) -> Iterator[str]:
    """Each is a sentence that lacks its subject, the bot's name."""
    facts = set(log.all_facts())
    wanted = {slashed(name) for kind, name in facts if kind in ASKED_FOR}
    named = set() if recipe.is_observable else set(recipe.left_out)
    missing = [
        name
        for name in sorted(wanted | named)
        if not os.path.lexists(log.copy / name)
        and os.path.isfile(recipe.root / name)
        and is_bot_material(recipe.root / name, by_name=True)
    ]
    for name in missing[:_MAX_WARNINGS]:
        shown = relative(name, recipe.home)
        if recipe.build and not shown.startswith(os.pardir):
            cause = "since git ignores it and the bot has a `build`"
        else:
            cause = "since Arena could not tell that it belongs to the bot"
        yield (
            f"{'opens' if name in wanted else 'names'} {shown}, which was not copied for it, {cause}. "
            "If it needs that file, list it under `files`."
        )
