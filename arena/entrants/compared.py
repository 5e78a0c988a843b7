"""Finds the opponents and the filler of two bots that are compared, and names bots as they were typed."""

import re
from collections.abc import Callable

from msgspec import structs

from arena.config.comparison import MAX_OPPONENTS
from arena.config.tournament import EventSettings
from arena.entrants.bot_text import split_bot
from arena.entrants.events import find_bot, find_bots
from arena.entrants.finding import Entrant, with_revision
from arena.errors import InputError
from arena.registry import builtin_bots


class ComparedBots:
    def __init__(self, settings: EventSettings, warn: Callable[[str], None], opponent_flag: str) -> None:
        self._settings, self._warn, self._opponent_flag = settings, warn, opponent_flag
        self.spellings: dict[str, str] = {}
        """For each entrant's name, the text that names it to `arena play`."""

    def fillers(self, text: str | None) -> list[Entrant]:
        """The bot for any seats after the second, or none if there are no such seats."""
        if any(map.seats > 2 for map in self._settings.maps):
            if text is None and "baseline" not in builtin_bots(game := self._settings.game):
                raise InputError(
                    f"{game} has no baseline for the seats after the second. Name a bot with --filler."
                )
            text = "baseline" if text is None else text
            return [self.named(text, "filler", find_bot(text, self._settings, self._warn))]
        if text is not None:
            self._warn(
                f"--filler {text} is not used, since it takes only seats after the second. "
                f"To have both versions play against it, use {self._opponent_flag}."
            )
        return []

    def find_opponents(self, texts: list[str]) -> list[Entrant]:
        if texts and any(map.seats == 1 for map in self._settings.maps):
            raise InputError(
                f"a solo game has no seat for {self._opponent_flag}. Leave it out, and the scores are compared."
            )
        found = [
            (text, bot)
            for text in dict.fromkeys(texts)
            for bot in find_bots(text, self._settings, self._warn)
        ]
        if len(found) > MAX_OPPONENTS:
            raise InputError(f"there are over {MAX_OPPONENTS} opponents. Name fewer.")
        named = (self.named(text, "opponent", bot) for text, bot in found)
        return list({bot.name: bot for bot in named}.values())

    def named(self, text: str, role: str, entrant: Entrant) -> Entrant:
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
