"""The matches of a tournament. They can be counted, recognised and listed without holding them."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import NamedTuple

from arena.config.maps import MapSetup
from arena.config.tournament import Event
from arena.formats.lineups import Gauntlet, Lineup, RoundRobin
from arena.games.dice import Dice
from arena.hashing import hash_number, hash_text
from arena.match.spec import MatchSpec, Seat

SEED_LIMIT = 10**15
"""Spreadsheets and JavaScript keep integers below this."""


class Schedule:
    """One event's matches: on each board and round, every line-up from every seat rotation."""

    def __init__(self, event: Event, seats: Sequence[Seat]) -> None:
        self.event = event
        self.seats = {seat.bot: seat for seat in seats}
        sandbox = ["sandbox"] * event.sandbox
        self._seat_hashes = {s.bot: hash_text(s.bot, s.version, s.limits, s.reuse, *sandbox) for s in seats}
        self._lineups = {size: self._make_lineups(size) for size in {board.seats for board in event.boards}}
        self._board_numbers = {board.map_hash: number for number, board in enumerate(event.boards)}
        self._last_fixture: Fixture | None = None
        self._matches_by_size = {size: _count_seatings(lineups) for size, lineups in self._lineups.items()}
        self.total = event.rounds * sum(map(self.matches_on, event.boards))

    def matches_on(self, board: MapSetup) -> int:
        """In one round."""
        return self._matches_by_size[board.seats]

    def _make_lineups(self, size: int) -> Collection[Lineup]:
        if self.event.format == "round-robin" or size == 1:
            return RoundRobin(self.seats, size)
        challengers = {entrant.name for entrant in self.event.entrants if entrant.entry.challenger}
        return Gauntlet(challengers, self.seats.keys() - challengers, size)

    def fixture(self, round: int, board_number: int) -> "Fixture":
        event, board = self.event, self.event.boards[board_number]
        seed = hash_number("match", event.seed, event.game, board.map_hash, round) % SEED_LIMIT
        return Fixture(self, round, board_number, board, seed)

    def seatings(self, fixture: "Fixture") -> Iterator[tuple[str, ...]]:
        for lineup in self._lineups[fixture.board.seats]:
            yield from _rotations(lineup, fixture.seed)

    def match_id(self, fixture: "Fixture", seating: Sequence[str]) -> str:
        board, seats = fixture.board, [self._seat_hashes[name] for name in seating]
        return "m" + hash_text(board.rules_hash, board.map_hash, fixture.seed, self.event.on_fault, seats)

    def spec(self, fixture: "Fixture", seating: Sequence[str], match_id: str) -> MatchSpec:
        event, board = self.event, fixture.board
        seats = [self.seats[name] for name in seating]
        return MatchSpec(
            match_id, event.game, board.options, board.map_text, fixture.seed, seats, event.on_fault
        )

    def recognise(self, match_id: str, round: int, map_hash: str, seating: tuple[str, ...]) -> int | None:
        """The board's number if a stored match is one of this schedule's."""
        number = self._board_numbers.get(map_hash)
        if number is None or round >= self.event.rounds:
            return None
        fixture = self._last_fixture
        if fixture is None or (fixture.round, fixture.board_number) != (round, number):
            fixture = self._last_fixture = self.fixture(round, number)
        planned = self.is_planned(fixture, seating) and self.match_id(fixture, seating) == match_id
        return number if planned else None

    def is_planned(self, fixture: "Fixture", seating: tuple[str, ...]) -> bool:
        lineup = tuple(sorted(seating))
        if lineup not in self._lineups[fixture.board.seats]:
            return False
        return len(lineup) <= 2 or seating in _rotations(lineup, fixture.seed)

    def fingerprint(self, rounds: int | None = None) -> str:
        """Equal for schedules with the same matches in the same order. `rounds` stands in for its own."""
        event = self.event
        boards = [(board.rules_hash, board.map_hash, board.seats) for board in event.boards]
        challengers = sorted(entrant.name for entrant in event.entrants if entrant.entry.challenger)
        return hash_text(
            event.seed,
            rounds or event.rounds,
            event.format,
            event.on_fault,
            boards,
            self._seat_hashes,
            challengers,
        )


class Fixture(NamedTuple):
    """One seed of one event. Every line-up plays it."""

    schedule: Schedule
    round: int
    board_number: int
    board: MapSetup
    seed: int


def fixtures(schedules: Sequence[Schedule]) -> Iterator[tuple[int, Fixture]]:
    """With their event's number, round by round, so that a stopped run is balanced."""
    for round in count():
        events = [(number, each) for number, each in enumerate(schedules) if round < each.event.rounds]
        if not events:
            return
        for number, schedule in events:
            for board_number in range(len(schedule.event.boards)):
                yield number, schedule.fixture(round, board_number)


@lru_cache(64)  # the rotations of a line-up are stored close together
def _rotations(lineup: Lineup, seed: int) -> list[tuple[str, ...]]:
    order = lineup
    if len(lineup) > 2:
        # Rotation keeps each bot's neighbours, so their order changes from seed to seed.
        copies = Counter(lineup)
        names = list(copies)
        Dice(seed).shuffle(names)
        order = tuple(name for lap in range(max(copies.values())) for name in names if copies[name] > lap)
    return list(dict.fromkeys(order[shift:] + order[:shift] for shift in range(len(order))))


def _count_seatings(lineups: Collection[Lineup]) -> int:
    # All line-ups repeat their names in the same pattern, so all have as many distinct rotations.
    return len(lineups) * len(_rotations(next(iter(lineups)), 0))
