"""All that the tables and the report need, gathered in one pass over a store."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import Self

from msgspec.structs import replace

from arena.analysis.extras import Extras
from arena.analysis.match_list import MatchList, batched
from arena.config.tournament import OVERALL
from arena.errors import InputError, suggest
from arena.match.spec import Fault
from arena.stats.records import Row
from arena.store.reader import StoreReader, open_results
from arena.store.schema import HistoryLine, Plan, PlannedEvent, StoredMatch
from arena.system.signal_deferral import deferring_signals


class EventSummary:
    def __init__(self, store: StoreReader, number: int, plan: PlannedEvent) -> None:
        self.plan, self.extras = plan, Extras()
        self._summarise(self.extras.noting(batched(store.current_matches(number)), store), store.faults)

    def rated_matches(self) -> Iterator[StoredMatch]:
        in_final = self.plan.final_matches()
        return (match for match in self.matches if match.id not in in_final)

    def subset(self, matches: Iterable[StoredMatch]) -> Self:
        """Summarise some of the matches. The store is closed by now, so only this summary's faults are examples."""
        faults = defaultdict(list)
        for stats in self.bot_stats.values():
            for match_id, fault in stats.examples.values():
                faults[match_id].append(fault)
        part = copy(self)
        part._summarise(batched(matches), lambda match_id: faults.get(match_id, []))
        return part

    def _summarise(
        self, batches: Iterable[list[StoredMatch]], faults_of: Callable[[str], list[Fault]]
    ) -> None:
        # NumPy loads only now, so that the first match does not wait for it. A run exports its tables after
        # Ctrl-C, but NumPy cannot be imported again once its import has been interrupted.
        with deferring_signals():
            from arena.analysis.aggregator import Aggregator

        self.matches, aggregator = MatchList(), Aggregator(self.plan, faults_of)
        for batch in batches:
            self.matches.add(batch)
            aggregator.add(batch)
        self.played = len(self.matches)
        self.standings, self.bot_stats = aggregator.standings(), aggregator.bot_stats()


@dataclass
class Summary:
    name: str
    events: list[EventSummary]
    history: dict[int, list[HistoryLine]] = field(default_factory=dict)
    """The leaderboards of all runs by their Unix times, with the names that the bots have now."""

    @cached_property
    def overall(self) -> list[Row]:
        """The leaderboard over all games. It is empty if there is only one game."""
        from arena.stats.overall import overall

        return overall([event.standings for event in self.events]) if len(self.events) > 1 else []

    def select(self, game: str | None) -> tuple[list[EventSummary], list[Row]]:
        """Return the events and overall rows that a game's name selects. None selects them all."""
        if game is None:
            return self.events, self.overall
        if game.lower() == OVERALL and self.overall:
            return [], self.overall
        numbers = select_events(
            [event.plan for event in self.events], game, [OVERALL] if self.overall else []
        )
        return [self.events[number] for number in numbers], []


def select_events(
    events: Sequence[PlannedEvent], game: str | None, other_names: Sequence[str] = ()
) -> list[int]:
    """The numbers of the events that a game's name, or its path, selects. An error also suggests the `other_names`."""
    names = [event.name for event in events]
    numbers = [number for number, name in enumerate(names) if game in (None, name)]
    if numbers := numbers or [n for n, name in enumerate(names) if name.lower() == str(game).lower()]:
        return numbers
    file_name = PurePath(str(game)).name
    files = [PurePath(event.path or "").name for event in events]
    if numbers := [n for n, file in enumerate(files) if file and file_name in (file, file.partition(":")[0])]:
        return numbers
    raise InputError(f"this run has no game {game!r}. {suggest(str(game), [*names, *other_names])}")


def summarise(folder: Path) -> Summary:
    with open_results(folder) as (store, plan):
        store.check_results()
        return summarise_store(store, plan)


def summarise_store(store: StoreReader, plan: Plan) -> Summary:
    events = [EventSummary(store, number, event) for number, event in enumerate(plan.events)]
    return Summary(plan.name, events, _history(store, plan))


def _history(store: StoreReader, plan: Plan) -> dict[int, list[HistoryLine]]:
    names = {
        (event.name, bot.identity): bot.name for event in plan.events for bot in event.bots if bot.identity
    }
    return {
        time: [replace(line, bot=names.get((line.game, line.identity), line.bot)) for line in lines]
        for time, lines in store.history().items()
    }
