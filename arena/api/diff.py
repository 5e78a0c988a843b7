"""`arena diff` looks for the first position in which two versions of a bot choose differently."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, cast

from msgspec.structs import replace

from arena.config.maps import load_map
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings
from arena.diagnose.comparison import POSITIONS, Comparison, Search
from arena.diagnose.difference import DiffRecord
from arena.entrants.events import Event, find_bot, sparring_partners
from arena.runner.backend import Backend
from arena.runner.runner import open_runner
from arena.views.progress import TerminalListener


def compare(
    game: str,
    new: str,
    old: str,
    *,
    seed: int,
    games: int | None,
    map_file: Path | None,
    seats: int | None,
    options: Mapping[str, Any],
    limits: LimitSettings,
    workers: int | None,
    sandbox: bool = False,
) -> Comparison:
    """Try the games with the seeds from `seed` on. Without `games`, stop once enough positions are seen."""
    setup, listener = load_map(game, map_file, seats, options), TerminalListener()
    settings = EventSettings(game=game, maps=[setup], limits=limits, sandbox=sandbox)
    versions = Event(settings, [find_bot(bot, settings, listener.warn) for bot in (new, old)])
    sparring = sparring_partners(settings, listener.warn)
    with open_runner([versions, sparring], Backend(workers), listener) as runner:
        new_seat, old_seat = runner.seats(versions)
        first = versions.match("", setup, seed, [replace(old_seat, bot=old)] * setup.seats)
        search = Search(first, replace(new_seat, bot=new), runner.seats(sparring), games)
        with listener.working(games or POSITIONS, 0, "game" if games else "position"):
            records = cast(Iterator[DiffRecord], runner.run(game, search.batches()))
            return search.conclude(records, listener.advance)
