"""`arena diff` looks for the first position in which two versions of a bot choose differently."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

from msgspec.structs import replace

from arena.analysis.commands import flags, option_flags
from arena.config.flags import MatchFlags
from arena.config.referee import refuse_outside
from arena.config.tournament import EventSettings
from arena.diagnose.comparison import POSITIONS, Comparison, Search
from arena.diagnose.difference import DiffRecord
from arena.entrants.events import Event, find_bot, sparring_partners
from arena.entrants.finding import with_revision
from arena.registry import spelling
from arena.runner.backend import Backend
from arena.runner.runner import open_runner
from arena.views.progress import TerminalListener
from arena.views.text.difference import describe_comparison


def show_difference(
    new: str, old: str | None, given: MatchFlags, *, games: int | None, workers: int | None
) -> bool:
    """Print where the versions first differ, and return whether they always agree."""
    refuse_outside(
        given.game, "So Arena cannot ask two versions the same. Compare them with `arena regress`."
    )
    if old is None:
        old = with_revision(new, "HEAD", given.game, Path.cwd())
    comparison = _compare(new, old, given.settings(), games, workers)
    command = ["arena", "diff", spelling(given.game), new, old, *flags(map=given.map_file, seats=given.seats)]
    command += flags(turn_ms=given.turn_ms, bank_ms=given.bank_ms) + option_flags(given.options)
    command += flags(sandbox=given.sandbox, protocol=given.protocol, framework=given.framework)
    print(describe_comparison(comparison, command, flags(seed=given.seed, games=games)), flush=True)
    return comparison.passed


def _compare(
    new: str, old: str, settings: EventSettings, games: int | None, workers: int | None
) -> Comparison:
    """Try the games with the seeds from the settings' own on. Without `games`, stop after enough positions."""
    (setup,), listener = settings.maps, TerminalListener()
    versions = Event(settings, [find_bot(bot, settings, listener.warn) for bot in (new, old)])
    sparring = sparring_partners(settings, listener.warn)
    with open_runner([versions, sparring], Backend(workers), listener) as runner:
        new_seat, old_seat = runner.seats(versions)
        first = versions.match("", setup, settings.seed, [replace(old_seat, bot=old)] * setup.seats)
        search = Search(first, replace(new_seat, bot=new), runner.seats(sparring), games)
        with listener.working(games or POSITIONS, 0, "game" if games else "position"):
            records = cast(Iterator[DiffRecord], runner.run(settings.game, search.batches()))
            return search.conclude(records, listener.advance)
