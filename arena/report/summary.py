"""One pass over a store, which yields all that the tables and the report need."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import msgspec

from arena.config.tournament import OVERALL
from arena.errors import InputError, suggest
from arena.games.interface import TURN_LIMIT
from arena.match.spec import Fault
from arena.report.faults import stray_advice
from arena.stats.overall import overall
from arena.stats.records import Row, Standings
from arena.stats.tally import Tally
from arena.store.reader import StoreReader, open_results
from arena.store.schema import Plan, PlannedEvent, StoredMatch

_BATCH = 5000
_decode_batch = msgspec.msgpack.Decoder(list[StoredMatch]).decode


class Example(NamedTuple):
    match: str
    fault: Fault


@dataclass(slots=True)
class Mean:
    total: float = 0
    weight: float = 0

    @property
    def value(self) -> float | None:
        return self.total / self.weight if self.weight else None


@dataclass(slots=True)
class Conduct:
    """How one bot behaved in one event."""

    faults: Counter[str] = field(default_factory=Counter)
    """By status."""
    examples: dict[str, Example] = field(default_factory=dict)
    """The first fault of each status."""
    stray: str = ""
    restart: str = ""
    at_turn_limit: int = 0
    turn_ms: Mean = field(default_factory=Mean)
    max_ms: float = 0
    by_map: defaultdict[int, Mean] = field(default_factory=lambda: defaultdict(Mean))
    """Its score as in the leaderboard, by board number."""
    by_seat: defaultdict[tuple[int, int], Mean] = field(default_factory=lambda: defaultdict(Mean))
    """Likewise, by the number of seats and its own."""

    @property
    def stray_advice(self) -> str:
        return stray_advice(self.stray)

    @property
    def example(self) -> Example | None:
        return next(iter(self.examples.values()), None)


@lru_cache(4096)
def _shares(ranks: tuple[int, ...], owners: tuple[int, ...]) -> list[tuple[float, float]]:
    """Each seat's points, and the most that it could have had. A bot is not compared with itself."""
    shares, others = [], len(ranks) - 1
    for rank, owner in zip(ranks, owners, strict=True):
        rivals = [theirs for theirs, other in zip(ranks, owners, strict=True) if other != owner]
        points = sum((rank < theirs) + (rank <= theirs) for theirs in rivals) / 2
        shares.append((points / others, len(rivals) / others))
    return shares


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
        size = len(seats)
        shares = _shares(tuple(ranks), tuple(map(names.index, names))) if size > 1 else [(scores[0], 1)]
        for index, seat in enumerate(seats):
            conduct, (points, stake) = self.conduct[seat.bot], shares[index]
            for mean in (conduct.by_map[match.board], conduct.by_seat[size, index]):
                mean.total += points
                mean.weight += stake
            if seat.mean_ms is not None and seat.max_ms is not None:
                turns = match.turns or 1
                conduct.turn_ms.total += seat.mean_ms * turns
                conduct.turn_ms.weight += turns
                if seat.max_ms > conduct.max_ms:
                    conduct.max_ms = seat.max_ms
            if seat.stray or seat.restart:
                conduct.stray, conduct.restart = conduct.stray or seat.stray, conduct.restart or seat.restart
            if seat.status != "ok":
                conduct.faults[seat.status] += 1
                if seat.status not in conduct.examples:
                    for fault in store.faults(match.id):
                        if fault.seat == index:
                            conduct.examples[seat.status] = Example(match.id, fault)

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
        return summarise_store(store, plan)


def summarise_store(store: StoreReader, plan: Plan) -> Summary:
    store.check_results()
    return Summary(
        plan.name, [EventSummary(store, number, event) for number, event in enumerate(plan.events)]
    )
