"""The export of a run's pages to a folder, which works from a disk and from any web host."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from arena.errors import ArenaError, InputError
from arena.store.schema import StoredMatch
from arena.views.files.writing import check_writable
from arena.views.html.addresses import (
    ALL,
    FAULTS,
    INDEX,
    Links,
    Listing,
    bot_address,
    replay_address,
)
from arena.views.html.listings import listings_of
from arena.views.html.page_folder import SITE, PageFolder, team_folders
from arena.views.html.report import PageContext
from arena.views.html.site import PAGE_SIZE, Site, page_count

_decode = msgspec.msgpack.Decoder(StoredMatch).decode

Lists: TypeAlias = dict[Listing, list[bytes]]
"""The matches of each list, packed so that a million fit in memory."""
Progress: TypeAlias = Callable[[list[Any], str], Iterable[Any]]
"""A function that takes the items of a task and their unit, and yields the items while it shows progress."""


def publish(
    folder: Path, target: Path, *, private: bool, replays: int | None, progress: Progress
) -> list[str]:
    """Write the site with at most `replays` replays, or all for None. Return sentences on what was left out."""
    site = Site(folder, private=private)
    if Path(os.path.realpath(folder)).is_relative_to(os.path.realpath(target)):
        raise InputError(
            "holds the run itself, whose store has every bot's logs. Export to a folder of its own.",
            file=target,
        )
    if team_folders(target, "**"):
        raise InputError("holds the teams' private feedback. Export to a folder of its own.", file=target)
    check_writable(target / INDEX, ".html")
    out = PageFolder(target, SITE)
    out.clear()
    lists = _group_by_listing(site)
    chosen = list(islice(_by_usefulness(site, lists), replays))
    written, failures = set(), []
    for match_id in progress(chosen, "replay"):
        try:
            page = site.replay(match_id)
        except ArenaError as error:
            failures.append(error)
        else:
            out.write(replay_address(match_id), page)
            written.add(match_id)
    total = len({match.id for event in site.summary.events for match in event.matches})
    notice = f"{len(written):,} of the {total:,} matches have a replay here." if len(written) < total else ""
    context = PageContext(links=Links(replays=written), notice=notice)
    pages = [(listing, page) for listing in lists for page in range(page_count(len(lists[listing])))]
    for listing, page in progress(pages, "list"):
        matches = [_decode(each) for each in lists[listing][page * PAGE_SIZE : (page + 1) * PAGE_SIZE]]
        text = site.list_page(listing, page + 1, matches, len(lists[listing]), context)
        out.write(listing.address(page + 1), text)
    for bot in progress(list(site.bots.values()), "bot"):
        out.write(bot_address(bot), site.bot_page(bot, context))
    out.write(INDEX, site.index(context))

    remarks = [f"{notice} For more, use --replays N or --replays all."] if len(chosen) < total else []
    if site.tuning and not private:
        remarks.append("A tuning's page still shows the tuned params and their values.")
    if failures:
        remarks.append(f"{len(failures):,} replays could not be made. The first: {failures[0]}")
    return remarks


def _group_by_listing(site: Site) -> Lists:
    lists: Lists = defaultdict(list)
    for number, event in enumerate(site.summary.events):
        for match in event.matches:
            packed = msgspec.msgpack.encode(match)
            for listing in listings_of(number, match):
                lists[listing].append(packed)
    return lists


def _by_usefulness(site: Site, lists: Lists) -> Iterator[str]:
    """Yield each match's id once, the most useful replays first.

    A bracket's matches lead, from its last tie back. Then examples of faults, lost seeds and one match of each
    bot take turns. The rest follow, spread evenly over the pairs of bots.
    """
    examples = [
        example.match
        for event in site.summary.events
        for stats in event.bot_stats.values()
        for status, example in stats.examples.items()
        if status != "absent"
    ]
    losses = sorted((match for test in site.tests for match in test.lost.values()), key=lambda m: m.turns)
    own = [matches for listing, matches in lists.items() if listing.which == ALL]
    pairs = [matches for listing, matches in lists.items() if listing.which not in (ALL, FAULTS)]
    ties = sorted((tie for each in site.sections for tie in each.plan.ties), key=lambda tie: -tie.stage)
    stored = {match.id for each in site.summary.events if each.plan.ties for match in each.matches}
    bracket = (match_id for tie in ties for match_id in tie.matches if match_id in stored)
    first = _interleaved([examples, [match.id for match in losses], [_decode(each[0]).id for each in own]])
    rest = (_decode(packed).id for packed in _interleaved([*pairs, *own]))
    seen = set()
    for match_id in chain(bracket, first, rest):
        if match_id not in seen:
            seen.add(match_id)
            yield match_id


def _interleaved(queues: list[list[Any]]) -> Iterator[Any]:
    return filter(None, chain.from_iterable(zip_longest(*queues)))
