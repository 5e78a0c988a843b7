"""All the pages of a run, as it stood at one moment. The store is open only while it is read."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePath

from arena.analysis.played import PlayedMatch
from arena.analysis.regression_test import read_tests
from arena.analysis.summary import summarise_store
from arena.analysis.tuning import read_tuning
from arena.errors import InputError
from arena.store.aliases import AliasedReader
from arena.store.reader import StoreReader, open_results, read_store
from arena.store.schema import StoredMatch
from arena.views.html.addresses import ALL, FAULTS, INDEX, Listing, bot_key
from arena.views.html.listings import MatchIndex
from arena.views.html.replay import replay_page
from arena.views.html.report import PageContext, make_sections, report_page, tuning_page, verdict_page
from arena.views.html.sections import Ranking
from arena.views.text.ending import describe_cause

PAGE_SIZE = 100
_FOLDERS = re.compile(r"[^=]*/(?=[^/,])")


class Site:
    def __init__(self, folder: Path, *, private: bool) -> None:
        self._folder, self._private = folder, private
        with open_results(folder) as (store, plan):
            typed = [bot.name for event in plan.events if event.test or event.tuning for bot in event.bots]
            typed += [event.tuning.bot for event in plan.events if event.tuning]
            self._aliases = {} if private else public_names(typed)
            if self._aliases:
                store = AliasedReader(store, self._aliases)
                plan = store.rename(plan)
            store.check_results()
            self.summary = summarise_store(store, plan)
            self.tests = read_tests(store, plan)
            self.tuning = read_tuning(store, plan)
        self.sections = make_sections(self.summary, private=private)
        self.bots = {bot_key(name): name for section in self.sections for name in section.rows}
        """The name of the bot with each key."""
        self._indexes: dict[int, MatchIndex] = {}

    def index(self, context: PageContext) -> str:
        context = self._context_at("", context)
        if self.tests:
            return verdict_page(self.summary.name, self.tests, context)
        if self.tuning:
            return tuning_page(self.summary.name, self.tuning, context)
        return report_page(self.summary, context)

    def bot_page(self, bot: str, context: PageContext) -> str:
        overall = Ranking([] if self.tests else self.summary.overall)
        return self._context_at("../", context).render(
            "bot.html",
            name=self.summary.name,
            bot=bot,
            sections=[section for section in self.sections if bot in section.rows],
            overall=overall,
        )

    def has(self, listing: Listing) -> bool:
        keys = [listing.bot] if listing.which in (ALL, FAULTS) else [listing.bot, listing.which]
        return listing.event < len(self.sections) and all(
            self.bots.get(key) in self.sections[listing.event].rows for key in keys
        )

    def select(self, listing: Listing, page: int) -> tuple[list[StoredMatch], int]:
        """Return one page of a list's matches, and the number of matches on all its pages."""
        matches, first = self.summary.events[listing.event].matches, (page - 1) * PAGE_SIZE
        if listing.event not in self._indexes:
            self._indexes[listing.event] = MatchIndex(matches)
        positions = self._indexes[listing.event].positions(listing)
        return list(matches.pick(positions[first : first + PAGE_SIZE])), len(positions)

    def list_page(
        self, listing: Listing, page: int, matches: Sequence[StoredMatch], total: int, context: PageContext
    ) -> str:
        faults = {}
        if faulty := [match.id for match in matches if any(seat.status != "ok" for seat in match.seats)]:
            with self._store() as store:
                faults = {match_id: store.faults(match_id) for match_id in faulty}
        section = self.sections[listing.event]
        bot, *opponent = (name for name in section.rows if bot_key(name) in (listing.bot, listing.which))
        return self._context_at("../", context).render(
            "matches.html",
            name=self.summary.name,
            section=section,
            listing=listing,
            bot=bot,
            opponent=opponent[0] if opponent else None,
            matches=matches,
            faults=faults,
            describe_cause=describe_cause,
            total=total,
            page=page,
            pages=page_count(total),
        )

    def match(self, match_id: str) -> PlayedMatch:
        with self._store() as store:
            return PlayedMatch.from_store(store, match_id, self._folder)

    def replay(self, match_id: str) -> str:
        return replay_page(self.match(match_id), private=self._private, back=f"../{INDEX}")

    def _context_at(self, root: str, context: PageContext) -> PageContext:
        return replace(context, links=replace(context.links, root=root), private=self._private)

    @contextmanager
    def _store(self) -> Iterator[StoreReader]:
        with read_store(self._folder) as store:
            if store is None:
                raise InputError("has lost its results. Run the tournament again.", file=self._folder)
            yield AliasedReader(store, self._aliases)


def public_names(names: Iterable[str]) -> dict[str, str]:
    """Map each name to one without folders. A regression test names its bots as typed, so perhaps by path."""
    aliases: dict[str, str] = {}
    for number, name in enumerate(dict.fromkeys(names), 1):
        target, colon, params = name.partition(":")
        short = (PurePath(target.replace("/@", "@")).name or target) + colon + _FOLDERS.sub("", params)
        aliases[name] = f"{short} ({number})" if short in aliases.values() else short
    return aliases


def page_count(matches: int) -> int:
    return max(math.ceil(matches / PAGE_SIZE), 1)
