"""The matches of a regression test: each seed twice, with the new and the old version in each other's seats."""

from collections.abc import Iterator, Sequence

from arena.config.tournament import Event
from arena.formats.fixed import Fixture, Schedule
from arena.games.dice import Dice
from arena.match.spec import Seat

MATCHES_IN_PAIR = 2


class PairSchedule(Schedule):
    """`seats` are the new version, the old one and, for more than two seats, a filler."""

    def __init__(self, event: Event, seats: Sequence[Seat]) -> None:
        super().__init__(event, seats)
        self.total = MATCHES_IN_PAIR * event.rounds * len(event.boards)

    def pair(self, number: int) -> Fixture:
        return self.fixture(*divmod(number, len(self.event.boards)))

    def seatings(self, fixture: Fixture) -> Iterator[tuple[str, ...]]:
        new, old, *filler = self.seats
        count = fixture.board.seats
        order = list(range(count))
        Dice(fixture.seed).shuffle(order)
        for first, second in ((new, old), (old, new)):
            names = [first, second, *filler * (count - 2)]  # a solo game seats only the first
            yield tuple(names[index] for index in order)

    def is_planned(self, fixture: Fixture, seating: tuple[str, ...]) -> bool:
        return seating in self.seatings(fixture)
