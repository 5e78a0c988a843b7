"""Shortcuts for resuming a fixed format, whose cost then follows the store and not the schedule.

Any other format resumes by running again from its start, with the results that the store has.
"""

from collections.abc import Iterator
from functools import lru_cache

from arena.formats.base import Outcome, Pairing
from arena.formats.fixed import FixedFormat
from arena.runner.schedule import Schedule
from arena.store.reader import StoreReader
from arena.store.schema import Group, Member


def changed_members(store: StoreReader, number: int, schedule: Schedule) -> Iterator[Member] | None:
    """The stored matches that are known to belong to an event, or None if the store lists just those."""
    if not isinstance(schedule.format, FixedFormat):
        return iter(())
    before = plan.events[number : number + 1] if (plan := store.plan()) else []
    if before:
        # An event that has only gained rounds keeps its members, unless the store has matches of those rounds.
        settings = schedule.settings
        rounds = before[0].total * settings.rounds // schedule.format.total
        if rounds <= settings.rounds and before[0].fingerprint == schedule.fingerprint(rounds):  # noqa: SIM102
            if rounds == settings.rounds or not store.has_round_from(settings.game, rounds):
                return None
    return _recognise(store, number, schedule, schedule.format)


def _recognise(store: StoreReader, number: int, schedule: Schedule, format: FixedFormat) -> Iterator[Member]:
    maps = {map.hash: index for index, map in enumerate(format.setup.maps)}
    match_seed = lru_cache(16)(format.setup.match_seed)
    for row, match_id, round, map_hash, bots in store.all_matches(schedule.settings.game):
        if (map := maps.get(map_hash)) is not None:
            pairing = Pairing(round, map, match_seed(round, map), bots)
            if format.includes(pairing) and schedule.match_id(pairing) == match_id:
                yield Member(number, round, map, match_id, row)


def skip_members(store: StoreReader, number: int, schedule: Schedule, *, faultless: bool) -> None:
    """Keep a fixed format from issuing the matches that the store lists for its event."""
    if not isinstance(format := schedule.format, FixedFormat):
        return

    def missing() -> Iterator[Pairing]:
        for round, map in format.groups():
            played = store.ids_in(Group(number, round, map), faultless=faultless)
            if len(played) < format.group_sizes[map]:
                pairings = format.pairings(round, map)
                yield from (each for each in pairings if not played or schedule.match_id(each) not in played)

    format.play_only(missing())


def count_reusable(store: StoreReader, number: int, schedule: Schedule, *, faultless: bool) -> int:
    """How many of an event's matches need not be played. The store stays as it is."""
    format, count = schedule.format, 0
    if isinstance(format, FixedFormat):
        if (members := changed_members(store, number, schedule)) is None:
            return store.current_count(number, faultless=faultless)
        return sum(not (faultless and store.faults(member.id)) for member in members)
    while isinstance(pairing := format.next(), Pairing):
        if not (found := store.lookup(schedule.match_id(pairing), faultless=faultless)):
            break
        format.record(pairing, Outcome.of(found))
        count += 1
    return count
