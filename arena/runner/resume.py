"""Finds an event's matches in the store, so that resuming a fixed format costs no pass over its schedule.

Any other format resumes by running again from its start, with the results that the store has.
"""

from collections.abc import Container, Iterator
from functools import lru_cache
from typing import TypeAlias

from arena.formats.adaptive import Adaptive
from arena.formats.base import Outcome, Pairing
from arena.formats.fixed import FixedFormat
from arena.match.spec import SeatResult
from arena.runner.hangs import FORFEIT
from arena.runner.schedule import Schedule
from arena.store.reader import StoreReader
from arena.store.schema import Group, Member
from arena.store.writer import StoreWriter

_Stored: TypeAlias = tuple[int, str, Pairing, list[SeatResult]]
"""A match's row, id, pairing and seats."""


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
    return (
        Member(number, pairing.round, pairing.map, match_id, row)
        for row, match_id, pairing, _ in _recognise(store, schedule)
    )


def _stored(store: StoreReader, schedule: Schedule) -> Iterator[_Stored]:
    """Each stored match on the event's maps, as the pairing that it would be today."""
    setup = schedule.event.format_setup()
    maps = {map.hash: index for index, map in enumerate(setup.maps)}
    match_seed = lru_cache(16)(setup.match_seed)
    for row, match_id, round, map_hash, seats in store.all_matches(schedule.settings.game):
        if (map := maps.get(map_hash)) is not None:
            yield (
                row,
                match_id,
                Pairing(round, map, match_seed(round, map), schedule.present_names(seats)),
                seats,
            )


def _recognise(store: StoreReader, schedule: Schedule) -> Iterator[_Stored]:
    """The stored matches that the format may issue."""
    includes = schedule.main.includes if isinstance(schedule.main, FixedFormat) else None
    for stored in _stored(store, schedule):
        _, match_id, pairing, _ = stored
        possible = includes(pairing) if includes else schedule.seats.keys() >= set(pairing.bots)
        if possible and schedule.match_id(pairing) == match_id:
            yield stored


def follow_renames(store: StoreWriter, schedule: Schedule) -> None:
    """Give the stored matches the present names of the bots that have an identity."""
    renamed = {
        row: bots
        for row, *_, seats in (store.all_matches(schedule.settings.game) if schedule.names else ())
        if (bots := schedule.present_names(seats)) != tuple(seat.bot for seat in seats)
    }
    for row, bots in renamed.items():
        store.rename_seats(row, bots)


def recall_meetings(store: StoreReader, schedule: Schedule) -> set[str]:
    """Tell an adaptive format what its bots have played, and return the ids of the matches that still count."""
    if not isinstance(format := schedule.main, Adaptive):
        return set()
    versions = {bot: schedule.seats[bot].version for bot in format.bots}
    counting, lapsed = {}, set()
    for _, match_id, pairing, seats in _stored(store, schedule):
        played = {(bot, seat.version) for bot, seat in zip(pairing.bots, seats, strict=True)}
        present = {bot for bot, version in played if versions.get(bot) == version}
        if present and schedule.id_with_versions(pairing, seats) == match_id:
            if len(present) == len(played):
                counting[match_id] = pairing
            else:
                lapsed |= {(pairing.round, bot, pairing.map, frozenset(played)) for bot in present}
    format.recall(counting.values(), [(round, bot) for round, bot, *_ in lapsed])
    return set(counting)


def has_forfeits(store: StoreReader) -> bool:
    """Whether a bot was presumed to hang in a stored match. Only then must all matches be read to resume."""
    return store.has_faults("absent", FORFEIT)


def recall_hangs(store: StoreReader, schedule: Schedule, *, faultless: bool) -> None:
    """Show an event's stored matches to its `HangWatch`."""
    for _, match_id, pairing, seats in _recognise(store, schedule):
        if not faultless or all(seat.status == "ok" for seat in seats):
            schedule.hangs.note(match_id, pairing, seats)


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
    format = schedule.format
    if has_forfeits(store):
        recall_hangs(store, schedule, faultless=faultless)
    overturned = schedule.hangs.take_overturned()
    if isinstance(format, FixedFormat) and changed_members(store, number, schedule) is None:
        return store.current_count(number, faultless=faultless) - len(overturned)
    stored = recall_meetings(store, schedule)
    if isinstance(schedule.main, FixedFormat):
        stored.update(match_id for _, match_id, *_ in _recognise(store, schedule))
    if not isinstance(format, FixedFormat):
        stored.update(_follow_results(store, schedule, overturned, faultless=faultless))
    return sum(not (faultless and store.faults(match_id)) for match_id in stored.difference(overturned))


def _follow_results(
    store: StoreReader, schedule: Schedule, overturned: Container[str], *, faultless: bool
) -> Iterator[str]:
    """Run the format over the store, and yield the ids of its matches up to the first that must be played."""
    while isinstance(pairing := schedule.format.next(), Pairing):
        match_id = schedule.match_id(pairing)
        if match_id in overturned or not (found := store.lookup(match_id, faultless=faultless)):
            return
        schedule.format.record(pairing, Outcome.of(found))
        yield match_id
