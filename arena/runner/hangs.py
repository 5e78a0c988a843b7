"""Gives up on a bot that times out in match after match, so that it cannot make a run last for days."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec import structs

from arena.match.spec import MatchSpec, Seat, SeatResult

MAX_TIMEOUTS = 5
ABSENCE = (
    f"timed out in {MAX_TIMEOUTS} matches running, so it forfeits the rest. "
    "Fix it or raise its limits; if the machine was the cause, run again with --retry-faults."
)


@dataclass
class _Record:
    timeouts: int = 0
    """The bot's timeouts since its last match without one."""
    proven: bool = False
    in_play: int = 0
    given_up: bool = False


class HangWatch:
    """Watches the bots of one event."""

    def __init__(self, seats: Iterable[Seat]) -> None:
        self._records = {seat.bot: _Record() for seat in seats if seat.program}

    def _of(self, bots: Iterable[str]) -> list[_Record]:
        return [self._records[bot] for bot in set(bots) if bot in self._records]

    def may_start(self, seating: Sequence[str]) -> bool:
        """A doubtful bot plays no more matches at once than it has chances, whatever the number of workers."""
        return all(
            each.given_up
            or (each.proven and not each.timeouts)
            or each.in_play + each.timeouts < MAX_TIMEOUTS
            for each in self._of(seating)
        )

    def start(self, spec: MatchSpec) -> MatchSpec:
        """Return the match, with the bots that were given up on made absent."""
        records = self._of(seat.bot for seat in spec.seats)
        for record in records:
            record.in_play += 1
        if not any(record.given_up for record in records):
            return spec
        seats = [
            structs.replace(seat, program=None, absence=ABSENCE)
            if seat.program and self._records[seat.bot].given_up
            else seat
            for seat in spec.seats
        ]
        return structs.replace(spec, seats=seats)

    def finish(self, seating: Sequence[str]) -> None:
        for record in self._of(seating):
            record.in_play -= 1

    def note(self, seats: Sequence[SeatResult]) -> None:
        """Take in a match, from this run or an earlier one."""
        late = {seat.bot for seat in seats if seat.status == "timeout"}
        for seat in {seat.bot: seat for seat in seats}.values():
            if not (record := self._records.get(seat.bot)):
                continue
            if seat.bot in late:
                record.timeouts += 1
                record.given_up |= record.timeouts >= MAX_TIMEOUTS
            elif seat.status == "absent":
                record.given_up = True
            elif seat.status != "ok" or seat.mean_ms is not None:  # A match won unplayed proves nothing.
                record.timeouts, record.proven = 0, True
