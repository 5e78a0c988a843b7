"""Finds the bots of a regression test."""

import os
import re
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from arena.config.regression import RegressionSettings
from arena.entrants.compared import ComparedBots
from arena.entrants.events import Event, find_bot, find_bots
from arena.entrants.git.repository import Repository
from arena.errors import InputError
from arena.registry import builtin_bots


class RegressionBots(ComparedBots):
    def __init__(self, test: RegressionSettings, warn: Callable[[str], None]) -> None:
        super().__init__(settings := test.event(), warn, "--opponent")
        new = self.named(test.new, "new", find_bot(test.new, settings, warn))
        olds = []
        for text in dict.fromkeys(test.against or [self._at_head(test.new)]):
            if not settings.sandbox:  # In the sandbox, git may not run in a repository that is not vetted.
                self._refuse_bare_revision(text, test.new)
            olds += [self.named(text, "old", old) for old in find_bots(text, settings, warn)]
        self.opponents = self.find_opponents(test.opponent)
        fillers = self.fillers(test.filler)
        # An old version that cannot be built is absent, which leaves the tests against the others their verdicts.
        by_name = {old.name: structs.replace(old, found_at=old.name) for old in olds}
        self.events = [
            Event(replace(settings, name=name), [new, old, *self.opponents, *fillers])
            for name, old in by_name.items()
        ]
        """One event for each old version. Its entrants are the new version, that one, the opponents and any filler."""

    def _at_head(self, new: str) -> str:
        try:
            return self._at(new, "HEAD")
        except InputError:
            raise InputError(
                f"{new} has no history to compare it with. Name the old version with --against."
            ) from None

    def _refuse_bare_revision(self, text: str, new: str) -> None:
        folder = self._settings.folder
        if text.lower() in builtin_bots(self._settings.game) or os.path.lexists(folder / text):
            return
        try:
            meant = (
                not re.search("[@:]", text) and Repository.around(folder).find(text) and self._at(new, text)
            )
        except InputError:
            return
        if meant:
            raise InputError(f"{text} is a revision, not a bot. Write --against {meant}.")
