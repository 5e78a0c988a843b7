"""Which stored matches belong to the tournament as it is now. The cost follows the store, not the schedule."""

from collections.abc import Iterator, Sequence
from functools import partial

from arena.entrants.finding import Entrant
from arena.formats.fixed import Schedule
from arena.match.spec import Seat
from arena.store.reader import StoreReader
from arena.store.schema import Plan, PlannedBot, PlannedEvent, PlannedRevision, Slot


def describe(name: str, schedules: Sequence[Schedule]) -> Plan:
    return Plan(name, [describe_event(schedule) for schedule in schedules])


def describe_event(schedule: Schedule) -> PlannedEvent:
    event = schedule.event
    entrants = {entrant.name: entrant for entrant in event.entrants}
    bots = [_describe_bot(seat, entrants[name]) for name, seat in schedule.seats.items()]
    maps = [board.name for board in event.boards]
    return PlannedEvent(
        event.name, event.game, schedule.fingerprint(), schedule.total, event.anchor, maps, bots
    )


def _describe_bot(seat: Seat, entrant: Entrant) -> PlannedBot:
    old = entrant.revision
    revision = PlannedRevision(old.name, old.commit, old.time) if old else None
    return PlannedBot(
        seat.bot, seat.version, seat.params, seat.limits, seat.absence, entrant.lineage, revision
    )


def changed_members(
    store: StoreReader, schedules: Sequence[Schedule]
) -> Iterator[tuple[Slot, str, int]] | None:
    """The `members`, or None if the plan's matches are as before."""
    before = plan.events if (plan := store.plan()) else []
    if len(before) == len(schedules) and all(map(partial(_keeps_members, store), before, schedules)):
        return None
    return members(store, schedules)


def _keeps_members(store: StoreReader, before: PlannedEvent, schedule: Schedule) -> bool:
    """True if the event is the same, or has only gained rounds of which no match is stored."""
    event = schedule.event
    rounds = before.total * event.rounds // schedule.total
    if rounds > event.rounds or before.fingerprint != schedule.fingerprint(rounds):
        return False
    return rounds == event.rounds or not store.has_round_from(event.game, rounds)


def members(store: StoreReader, schedules: Sequence[Schedule]) -> Iterator[tuple[Slot, str, int]]:
    """Slot, id and number of each stored match that is planned."""
    return (
        (Slot(event, round, board), match_id, number)
        for event, schedule in enumerate(schedules)
        for number, match_id, round, map_hash, seating in store.all_matches(schedule.event.game)
        if (board := schedule.recognise(match_id, round, map_hash, seating)) is not None
    )


def reusable(store: StoreReader, schedules: Sequence[Schedule], *, faultless: bool) -> int:
    """The number of planned matches that are stored, without a change to the store."""
    store.check_results()
    if (planned := changed_members(store, schedules)) is None:
        return store.current_count(faultless=faultless)
    return sum(not (faultless and store.faults(match_id)) for _, match_id, _ in planned)
