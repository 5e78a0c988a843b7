"""From settings to events. Every command finds its bots here."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import permutations
from typing import NamedTuple

from msgspec import structs

from arena.config.document import errors_at
from arena.config.grid import grid_points
from arena.config.maps import MapSetup
from arena.config.names import as_name
from arena.config.params import assignments
from arena.config.referee import outside_game
from arena.config.settings import BotEntry, BotFile, overlay
from arena.config.tournament import EventSettings, Source, read_settings
from arena.entrants.course.entering import enter_course
from arena.entrants.finding import Entrant, check_options, find_entrants, name_lineages, parse_bot
from arena.entrants.referee import find_referee
from arena.errors import InputError, suggest
from arena.formats import FORMATS
from arena.formats.base import OUTSIDE_SEED_LIMIT, SEED_LIMIT, Format, FormatSetup, MapKey
from arena.formats.final import WithFinal
from arena.game_file import source_of
from arena.hashing import hash_text
from arena.match.spec import MatchSpec, OutsideReferee, Seat
from arena.registry import builtin_bots, engine_for
from arena.store.schema import PlannedRoster

_FINALISTS, _FINAL_PAIRS = 8, 3


@dataclass
class Event:
    """One game with its settings and its bots. A tournament has one event for each entry of `games`."""

    settings: EventSettings
    entrants: Sequence[Entrant]
    rosters: Sequence[PlannedRoster] = ()
    referee: Entrant | None = None
    """It is found here, if the game has an outside one."""

    def __post_init__(self) -> None:
        self.entrants = [self._with_own_copy(_fitted(entrant, self.settings)) for entrant in self.entrants]
        if not self.referee and (outside := outside_game(self.settings.game)):
            self.referee = find_referee(outside, self.settings, self.entrants)

    @property
    def programs(self) -> list[Entrant]:
        """All that must be copied, built and versioned."""
        return [*self.entrants, *filter(None, [self.referee])]

    def _with_own_copy(self, entrant: Entrant) -> Entrant:
        """A bot may write into its folder, so no two entrants share one. The built-in bots write nothing."""
        if not entrant.recipe or entrant.recipe.owner or entrant.entry.is_builtin:
            return entrant
        owner = hash_text(self.settings.game, entrant.name, entrant.params)
        return structs.replace(entrant, recipe=structs.replace(entrant.recipe, owner=owner))

    def format_setup(self, absent: Collection[str] = ()) -> FormatSetup:
        settings = self.settings
        return FormatSetup(
            settings.game,
            settings.seed,
            settings.rounds,
            [MapKey(map.map_hash, map.seats) for map in settings.maps],
            [entrant.name for entrant in self.entrants],
            {entrant.name for entrant in self.entrants if entrant.entry.challenger},
            absent,
            {entrant.name: entrant.identity for entrant in self.entrants if entrant.identity},
            OUTSIDE_SEED_LIMIT if self.referee else SEED_LIMIT,
        )

    def new_format(self, absent: Collection[str] = ()) -> Format:
        """The format that the settings name, before its first match."""
        settings, setup = self.settings, self.format_setup(absent)
        with errors_at(settings.error_at, "format"):
            if not (make := FORMATS.get(settings.format.lower())):
                raise InputError(f"`format` must be {' or '.join(FORMATS)}, not {settings.format!r:.60}.")
            main = make(setup)
        with errors_at(settings.error_at, "final"):
            final = settings.final
            return (
                WithFinal(main, setup, final.top or _FINALISTS, final.pairs or _FINAL_PAIRS)
                if final
                else main
            )

    def match(
        self,
        match_id: str,
        map: MapSetup,
        seed: int,
        seats: list[Seat],
        referee: OutsideReferee | None = None,
    ) -> MatchSpec:
        game, on_fault = self.settings.game, self.settings.on_fault
        source = source_of(engine_for(game))
        return MatchSpec(
            match_id, game, map.options, map.map_text, seed, seats, on_fault, map.position, source, referee
        )


class Tournament(NamedTuple):
    name: str
    events: list[Event]


def find_bots(entry: str | BotEntry, settings: EventSettings, warn: Callable[[str], None]) -> list[Entrant]:
    """The bots that a tournament's entry or a command's argument names."""
    if isinstance(entry, str):
        entry = parse_bot(entry, settings.game, settings.folder, warn)
    if not entry.is_builtin:
        entry = overlay(entry, BotFile(protocol=settings.protocol, framework=settings.framework))
    return find_entrants(entry, settings.game, settings.folder, warn, sandbox=settings.sandbox)


def find_bot(entry: str | BotEntry, settings: EventSettings, warn: Callable[[str], None]) -> Entrant:
    """Exactly one bot. If it is broken that is an error and not an absence, even if a pattern found it."""
    entrant, *others = find_bots(entry, settings, warn)
    if others:
        raise InputError(f"{entrant.entry.path} matches {len(others) + 1} bots. Name one.")
    return structs.replace(entrant, found_at="")


def sparring_partners(settings: EventSettings, warn: Callable[[str], None], most: int | None = None) -> Event:
    """Built-in opponents for a bot under test. They keep their default limits, and a solo game has none."""
    # The stronger one comes first, since random moves soon end most games.
    names = [name for name in ("baseline", "random") if name in builtin_bots(settings.game)]
    entries = [BotEntry(builtin=name) for name in names[:most]] if settings.maps[0].seats > 1 else []
    return Event(replace(settings, limits=None), [find_bots(entry, settings, warn)[0] for entry in entries])


def read_tournament(source: Source, warn: Callable[[str], None]) -> Tournament:
    name, events = read_settings(source, warn)
    warn = cache(warn)  # Each game would repeat the warnings about a class.
    tournament = Tournament(name, [_tournament_event(settings, warn) for settings in events])
    for event, other in permutations(tournament.events, 2):
        # An adaptive event would count the other's matches in the next run, and so change its tables unplayed.
        if event.settings.format.lower() == "adaptive" and _may_share_matches(event, other):
            message = f"{event.settings.name} would count the matches of {other.settings.name} too."
            raise event.settings.error_at(("format",), f"{message} Give one of them another `seed`.")
    return tournament


def _may_share_matches(*events: Event) -> bool:
    starts = [
        {(each.settings.seed, map.rules_hash, map.map_hash) for map in each.settings.maps} for each in events
    ]
    names = [{entrant.name for entrant in each.entrants} for each in events]
    return bool(set.intersection(*starts) and set.intersection(*names))


def _tournament_event(settings: EventSettings, warn: Callable[[str], None]) -> Event:
    listed: list[tuple[int, Entrant]] = []
    rosters = []
    for index, entry in enumerate(settings.bots):
        with errors_at(settings.error_at, "bots", index):
            if isinstance(entry, BotEntry) and (entry.platform or entry.roster):
                bots, roster = enter_course(entry, settings, warn)
                rosters += [roster] if roster else []
                if not {each.identity for _, each in listed}.isdisjoint(each.identity for each in bots):
                    raise InputError(
                        "an earlier entry has the same students. Add a name such as `name: old-*`."
                    )
            else:
                bots = list(_grid_bots(entry, settings, warn))
            listed += ((index, _fitted(each, settings)) for each in bots)
    uses = Counter(entrant.name for _, entrant in listed)
    entrants: dict[str, Entrant] = {}
    for index, entrant in listed:
        # What a student calls a file must not stop the run.
        name = entrant.found_at if entrant.found_at and uses[entrant.name] > 1 else entrant.name
        if name in entrants:
            message = f"two bots are called {name!r}. Give one a `name` of its own."
            raise settings.error_at(("bots", index), message)
        entrants[name] = structs.replace(entrant, name=name)
    if settings.anchor is not None and settings.anchor not in entrants:
        message = (
            f"the anchor {settings.anchor!r} is not among the bots. {suggest(settings.anchor, entrants)}"
        )
        raise settings.error_at(("anchor",), message)
    event = Event(settings, name_lineages(list(entrants.values())), rosters)
    event.new_format()  # A format that does not suit the bots is refused before they are built.
    if settings.format.lower() in ("swiss", "adaptive") and settings.rounds < len(settings.maps):
        warn(
            f"{settings.name} plays one map a round, so only the first {settings.rounds}. Raise `rounds` to play all."
        )
    return event


def _grid_bots(
    entry: str | BotEntry, settings: EventSettings, warn: Callable[[str], None]
) -> Iterator[Entrant]:
    """An entry's bots at each point of its `grid`, named as on the command line."""
    if isinstance(entry, str) or entry.grid is None:
        yield from find_bots(entry, settings, warn)
        return
    warn = cache(warn)  # Each point would repeat the entry's warnings.
    for point in grid_points(entry):
        tail = as_name(f":{assignments(point)}")
        varied = structs.replace(entry, params={**(entry.params or {}), **point})
        for bot in find_bots(varied, settings, warn):
            yield structs.replace(bot, name=bot.name + tail, found_at=bot.found_at and bot.found_at + tail)


def _fitted(entrant: Entrant, settings: EventSettings) -> Entrant:
    for map in settings.maps:  # Each position has options of its own.
        entrant = check_options(entrant, settings.game, map.options)
    return entrant
