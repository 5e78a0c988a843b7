"""The export of a run's pages to a folder, which works from a disk and from any web host."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from arena.errors import ArenaError, InputError
from arena.store.schema import StoredMatch
from arena.textfile import OUTPUT_MARK
from arena.views.files.writing import DRAFT_SUFFIX, check_writable, write_file
from arena.views.html.addresses import (
    ALL,
    FAULTS,
    FOLDERS,
    INDEX,
    Links,
    Listing,
    bot_address,
    is_address,
    replay_address,
)
from arena.views.html.listings import listings_of
from arena.views.html.report import PageContext
from arena.views.html.site import PAGE_SIZE, Site, page_count

_SITE_MARK = f"{OUTPUT_MARK} for a site; the next export replaces this file"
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
    _clear(target)
    lists = _group_by_listing(site)
    chosen = list(islice(_by_usefulness(site, lists), replays))
    written, failures = set(), []
    for match_id in progress(chosen, "replay"):
        try:
            page = site.replay(match_id)
        except ArenaError as error:
            failures.append(error)
        else:
            _write(target, replay_address(match_id), page)
            written.add(match_id)
    total = len({match.id for event in site.summary.events for match in event.matches})
    notice = f"{len(written):,} of the {total:,} matches have a replay here." if len(written) < total else ""
    context = PageContext(links=Links(replays=written), notice=notice)
    pages = [(listing, page) for listing in lists for page in range(page_count(len(lists[listing])))]
    for listing, page in progress(pages, "list"):
        matches = [_decode(each) for each in lists[listing][page * PAGE_SIZE : (page + 1) * PAGE_SIZE]]
        text = site.list_page(listing, page + 1, matches, len(lists[listing]), context)
        _write(target, listing.address(page + 1), text)
    for bot in progress(list(site.bots.values()), "bot"):
        _write(target, bot_address(bot), site.bot_page(bot, context))
    _write(target, INDEX, site.index(context))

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

    Examples of faults, lost seeds and one match of each bot take turns at the start. The rest follow, spread
    evenly over the pairs of bots.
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
    first = _interleaved([examples, [match.id for match in losses], [_decode(each[0]).id for each in own]])
    rest = (_decode(packed).id for packed in _interleaved([*pairs, *own]))
    seen = set()
    for match_id in chain(first, rest):
        if match_id not in seen:
            seen.add(match_id)
            yield match_id


def _interleaved(queues: list[list[Any]]) -> Iterator[Any]:
    return filter(None, chain.from_iterable(zip_longest(*queues)))


def _clear(target: Path) -> None:
    """Remove an earlier export first, so that even an interrupted one leaves none of its private pages."""
    check_writable(target / INDEX, ".html")
    try:
        folders = [target / name for name in FOLDERS]
        found = [path for each in (target, *folders) if os.path.lexists(each) for path in each.iterdir()]
        ours = []
        for path in found:
            if is_address(path.relative_to(target).as_posix()):
                if not _is_ours(path):
                    raise _in_the_way(path)
                ours.append(path)
            # A killed export may have left a draft.
            elif path.match(".*.html*.part") and (path.name.endswith(DRAFT_SUFFIX) or _is_ours(path)):
                ours.append(path)
        for path in ours:
            path.unlink()
        for each in folders:
            each.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(
            f"cannot be replaced: {error.strerror}. Export to another folder.", file=error.filename
        ) from None


def _is_ours(path: Path) -> bool:
    if path.is_file() and not path.is_symlink():
        with suppress(OSError), path.open("rb") as file:
            return _SITE_MARK.encode() in file.read(200)
    return False


def _in_the_way(path: Path) -> InputError:
    return InputError(
        "is in the way, and no export wrote it. Move it, or export to another folder.", file=path
    )


def _write(target: Path, address: str, page: str) -> None:
    if os.path.lexists(target / address):  # It came during the export, or the disk ignores letter case.
        raise _in_the_way(target / address)
    write_file(target / address, page.replace(OUTPUT_MARK, _SITE_MARK, 1))
