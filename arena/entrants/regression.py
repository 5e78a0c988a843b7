"""Finds the bots of a regression test, and names them as they were typed."""

import os
import re
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from arena.config.regression import MAX_OPPONENTS, RegressionSettings
from arena.entrants.bot_text import split_bot
from arena.entrants.events import Event, find_bot, find_bots
from arena.entrants.finding import Entrant, with_revision
from arena.entrants.git.repository import Repository
from arena.errors import InputError
from arena.registry import builtin_bots


class RegressionBots:
    def __init__(self, test: RegressionSettings, warn: Callable[[str], None]) -> None:
        self._settings = settings = test.event()
        self.spellings: dict[str, str] = {}
        """For each entrant's name, the text that names it to `arena play`."""
        new = self._named(test.new, "new", find_bot(test.new, settings, warn))
        olds = []
        for text in dict.fromkeys(test.against or [self._at_head(test.new)]):
            if not settings.sandbox:  # In the sandbox, git may not run in a repository that is not vetted.
                self._refuse_bare_revision(text, test.new)
            olds += [self._named(text, "old", old) for old in find_bots(text, settings, warn)]
        self.opponents = self._opponents(test.opponent, warn)
        fillers = []
        if any(map.seats > 2 for map in settings.maps):
            text = "baseline" if test.filler is None else test.filler
            fillers.append(self._named(text, "filler", find_bot(text, settings, warn)))
        elif test.filler is not None:
            warn(
                f"--filler {test.filler} is not used, since it takes only seats after the second. "
                "To have both versions play against it, use --opponent."
            )
        # An old version that cannot be built is absent, which leaves the tests against the others their verdicts.
        by_name = {old.name: structs.replace(old, found_at=old.name) for old in olds}
        self.events = [
            Event(replace(settings, name=name), [new, old, *self.opponents, *fillers])
            for name, old in by_name.items()
        ]
        """One event for each old version. Its entrants are the new version, that one, the opponents and any filler."""

    def _opponents(self, texts: list[str], warn: Callable[[str], None]) -> list[Entrant]:
        if texts and any(map.seats == 1 for map in self._settings.maps):
            raise InputError(
                "a solo game has no seat for --opponent. Leave it out, and the scores are compared."
            )
        found = [
            (text, bot) for text in dict.fromkeys(texts) for bot in find_bots(text, self._settings, warn)
        ]
        if len(found) > MAX_OPPONENTS:
            raise InputError(f"there are over {MAX_OPPONENTS} opponents. Name fewer.")
        named = (self._named(text, "opponent", bot) for text, bot in found)
        return list({bot.name: bot for bot in named}.values())

    def _named(self, text: str, role: str, entrant: Entrant) -> Entrant:
        target, _, params = split_bot(text, self._settings.folder)
        revision = entrant.revision
        typed = (entrant.found_at or target + (f"@{revision.name}" if revision else "")) + params
        name = f"{typed} ({role})" if typed in self.spellings else typed
        # HEAD moves on, and a command that is printed now should still work then.
        moves_on = revision and re.match(r"HEAD|@", revision.name)
        self.spellings[name] = self._at(typed, revision.commit[:12]) if revision and moves_on else typed
        # A bot that is broken stops the test, even if a pattern found it.
        return structs.replace(entrant, name=name, found_at="")

    def _at(self, text: str, revision: str) -> str:
        return with_revision(text, revision, self._settings.game, self._settings.folder)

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
