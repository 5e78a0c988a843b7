"""Reads a store with some of its bots under other names."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from arena.match.spec import SeatResult
from arena.store.reader import StoreReader
from arena.store.schema import Plan, PlannedEvent, StoredMatch


class AliasedReader(StoreReader):
    def __init__(self, store: StoreReader, aliases: Mapping[str, str]) -> None:
        super().__init__(store._connection)
        self._aliases = aliases

    def rename(self, plan: Plan) -> Plan:
        return replace(plan, events=[self._event(event) for event in plan.events])

    def find_match(self, start_of_id: str) -> tuple[str, int, str, list[SeatResult]]:
        match_id, turns, reason, seats = super().find_match(start_of_id)
        return match_id, turns, reason, self._seats(seats)

    def _current(self, condition: str, values: tuple[int, ...]) -> Iterator[StoredMatch]:
        matches = super()._current(condition, values)
        return (replace(match, seats=self._seats(match.seats)) for match in matches)

    def _event(self, event: PlannedEvent) -> PlannedEvent:
        bots = [
            replace(bot, name=self._name(bot.name), lineage=self._name(bot.lineage)) for bot in event.bots
        ]
        test = event.test and replace(
            event.test, spellings={self._name(name): text for name, text in event.test.spellings.items()}
        )
        name = self._name(event.name)
        tuning = event.tuning and replace(event.tuning, bot=self._name(event.tuning.bot))
        return replace(
            event,
            name=name,
            anchor=event.anchor and self._name(event.anchor),
            bots=bots,
            test=test,
            tuning=tuning,
        )

    def _seats(self, seats: list[SeatResult]) -> list[SeatResult]:
        return [replace(seat, bot=self._name(seat.bot)) for seat in seats]

    def _name(self, name: str) -> str:
        return self._aliases.get(name, name)
