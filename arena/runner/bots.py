"""The bots of one command, once they are copied and built."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from arena.config.referee import outside_game
from arena.config.settings import LimitSettings
from arena.entrants.events import Event
from arena.entrants.finding import Entrant
from arena.entrants.known_versions import KnownVersions
from arena.entrants.observing.left_out import missing_file_warnings
from arena.entrants.observing.recording import Recorder
from arena.entrants.recipe import Recipe
from arena.entrants.staging import Staged, make_seat
from arena.entrants.versions import Contents
from arena.errors import first_few
from arena.match.spec import OutsideReferee, Program, Seat
from arena.runner.listener import Listener
from arena.store.reader import StoreReader
from arena.store.schema import FactRow, PlannedBot


def recipes_of(events: Sequence[Event]) -> dict[Recipe, str]:
    """Each copy that these events need, with the name of its entrant."""
    return {each.recipe: each.name for event in events for each in event.programs if each.recipe}


def referee_warnings(event: Event) -> Iterator[str]:
    if event.referee and event.referee.recipe:
        yield from (f"{event.referee.name}: {warning}" for warning in event.referee.recipe.warnings)
        limits = [event.settings.limits, *(each.entry.limits for each in event.entrants)]
        if any(each not in (None, LimitSettings()) for each in limits):
            yield f"{event.referee.name} keeps the clock, so Arena's limits on time and memory have no effect."


class Bots:
    def __init__(self, events: Sequence[Event], staged: Mapping[Recipe, Staged], listener: Listener) -> None:
        self.staged, self._listener, self._names = staged, listener, recipes_of(events)
        self._events = events
        self.stand_ins: Mapping[Recipe, Program] = {}
        """On a cluster, matches name these in place of this machine's programs."""
        for warning in dict.fromkeys(warning for event in events for warning in referee_warnings(event)):
            listener.warn(warning)

    @cached_property
    def versions(self) -> KnownVersions:
        """The versions as no store knows them, unless `recall` has set others."""
        return KnownVersions(self.staged, (), {})

    def recall(self, store: StoreReader) -> None:
        """Give the bots the versions under which they have played in a store, and say which have changed."""
        plan = store.plan()
        planned = {
            (event.game, bot.identity or bot.name): bot
            for event in (plan.events if plan else ())
            for bot in [*event.bots, *filter(None, [event.referee])]
        }
        earlier = {
            entrant.recipe: bot
            for event in self._events
            for entrant in event.programs
            if entrant.recipe
            and (bot := planned.get((event.settings.game, entrant.identity or entrant.name)))
        }
        self.versions = KnownVersions(self.staged, store.version_facts(), earlier)
        self._report_changes(earlier)

    def _report_changes(self, earlier: Mapping[Recipe, PlannedBot]) -> None:
        changed: dict[str, list[str]] = {}
        for event in self._events:
            for entrant in event.programs:
                recipe, seat = entrant.recipe, self._seat(entrant, event)
                if recipe and (before := earlier.get(recipe)) and before.version != seat.version:
                    params = ["its params"] if recipe.owner and before.params != seat.params else []
                    # The roles of a tuning share one copy.
                    name = self._names[recipe] if recipe.owner else seat.bot
                    changed.setdefault(name, self.versions.changes(recipe) + params)
        for name, changes in changed.items():
            if changes:
                self._listener.note(f"{name} has changed since the last run: {first_few(changes)}.")

    def absence(self, entrant: Entrant) -> str:
        """Why a bot cannot play, or empty text if it can."""
        return self.staged[entrant.recipe].absence if entrant.recipe else entrant.absence

    def seats(self, event: Event) -> list[Seat]:
        """A seat for each entrant. Raises `InputError` for a broken bot, unless a pattern found it."""
        return [self._seat(entrant, event) for entrant in event.entrants]

    def referee(self, event: Event) -> OutsideReferee | None:
        if not (event.referee and (outside := outside_game(event.settings.game))):
            return None
        return OutsideReferee(self._seat(event.referee, event), outside.keys.result, outside.keys.timeout_s)

    def _seat(self, entrant: Entrant, event: Event) -> Seat:
        if recipe := entrant.recipe:
            staged = self.staged[recipe]
            code = self.versions.codes.get(recipe, staged.code)
            staged = staged._replace(program=self.stand_ins.get(recipe, staged.program))
        else:
            code, staged = "", Staged(Contents(), None, entrant.absence)
        return make_seat(entrant, staged, code, event.settings.limits, event.settings.reuse)

    @cached_property
    def _recorder(self) -> Recorder:
        return Recorder(self.versions, self.staged, self._warn)

    def facts_before_play(self) -> list[FactRow]:
        """What the store has yet to learn about the bots."""
        self._recorder.before_play()
        return self.versions.take_unsaved()

    def facts_after_match(self, recipes: Iterable[Recipe | None]) -> list[FactRow]:
        self._recorder.after_match(recipes)
        return self.versions.take_unsaved()

    def facts_after_play(self) -> list[FactRow]:
        self._recorder.after_play()
        return self.versions.take_unsaved()

    def warn_of_missing_files(self) -> None:
        for recipe, staged in self.staged.items():
            for message in missing_file_warnings(recipe, staged.log) if staged.log else ():
                self._warn(recipe, message)

    def _warn(self, recipe: Recipe, message: str) -> None:
        self._listener.warn(f"{self._names[recipe]} {message}")
