"""One pass over a store, which yields all that the tables need."""

import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.config.tournament import OVERALL
from arena.errors import InputError, suggest
from arena.games.interface import TURN_LIMIT
from arena.match.spec import Fault
from arena.stats.overall import overall
from arena.stats.records import Row, Standings
from arena.stats.tally import Tally
from arena.store.reader import StoreReader, open_results
from arena.store.schema import PlannedEvent, StoredMatch

_BATCH = 5000
_decode_batch = msgspec.msgpack.Decoder(list[StoredMatch]).decode


class Example(NamedTuple):
    match: str
    fault: Fault


@dataclass
class Conduct:
    """How one bot behaved in one event."""

    faults: Counter[str] = field(default_factory=Counter)
    """By status."""
    example: Example | None = None
    stray: str = ""
    restart: str = ""
    at_turn_limit: int = 0


class EventSummary:
    def __init__(self, store: StoreReader, number: int, plan: PlannedEvent) -> None:
        self.plan = plan
        self.conduct = {bot.name: Conduct() for bot in plan.bots}
        self.played = 0
        # Compressed, a million matches fit in memory, and later runs cannot change what is shown.
        self._batches: list[bytes] = []
        tally = Tally(list(self.conduct))
        matches = store.current_matches(number)
        while batch := list(islice(matches, _BATCH)):
            self._batches.append(zlib.compress(msgspec.msgpack.encode(batch), 1))
            self.played += len(batch)
            for match in batch:
                self._add(match, tally, store)
        self.standings: Standings = tally.standings(plan.anchor)

    def _add(self, match: StoredMatch, tally: Tally, store: StoreReader) -> None:
        seats = match.seats
        names, ranks, scores = [s.bot for s in seats], [s.rank for s in seats], [s.score for s in seats]
        tally.add(match.seed, names, ranks, scores, start=match.start_hash, moves=match.moves_hash)
        if match.reason == TURN_LIMIT:
            for name in set(names):
                self.conduct[name].at_turn_limit += 1
        for index, seat in enumerate(seats):
            if seat.stray or seat.restart:
                conduct = self.conduct[seat.bot]
                conduct.stray, conduct.restart = conduct.stray or seat.stray, conduct.restart or seat.restart
            if seat.status != "ok":
                conduct = self.conduct[seat.bot]
                conduct.faults[seat.status] += 1
                if conduct.example is None:
                    examples = (
                        Example(match.id, fault) for fault in store.faults(match.id) if fault.seat == index
                    )
                    conduct.example = next(examples, None)

    def matches(self) -> Iterator[StoredMatch]:
        for batch in self._batches:
            yield from _decode_batch(zlib.decompress(batch))


@dataclass
class Summary:
    name: str
    events: list[EventSummary]

    @cached_property
    def overall(self) -> list[Row]:
        """Empty for a single game."""
        return overall([event.standings for event in self.events]) if len(self.events) > 1 else []

    def select(self, game: str | None) -> tuple[list[EventSummary], list[Row]]:
        """The events and overall rows that a game's name asks for. None asks for all."""
        if game is None:
            return self.events, self.overall
        if game.lower() == OVERALL and self.overall:
            return [], self.overall
        names = [event.plan.name for event in self.events]
        events = [e for e in self.events if e.plan.name == game]
        if events := events or [e for e in self.events if e.plan.name.lower() == game.lower()]:
            return events, []
        raise InputError(
            f"this run has no game {game!r}. {suggest(game, names + [OVERALL] * bool(self.overall))}"
        )


def summarise(folder: Path) -> Summary:
    with open_results(folder) as (store, plan):
        return Summary(
            plan.name, [EventSummary(store, number, event) for number, event in enumerate(plan.events)]
        )
