"""Formats that choose each round from the results of the rounds before."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from arena.errors import InputError
from arena.formats.base import DONE, WAIT, FormatSetup, NoPairing, Outcome, Pairing
from arena.formats.lineups import BalancedLineups, Lineup, rotations
from arena.limits import MAX_ROUNDS


class Meeting(NamedTuple):
    """Some bots play one seed from every seat rotation. Fewer bots than seats repeat, and solo bots play apart."""

    round: int
    map: int
    seed: int
    bots: Lineup


Results: TypeAlias = list[tuple[Pairing, Outcome]]
Rounds: TypeAlias = Generator[Sequence[Meeting], dict[Meeting, Results], None]


class InRounds(ABC):
    def __init__(self, setup: FormatSetup) -> None:
        if setup.rounds > MAX_ROUNDS:
            raise InputError(f"this format plays at most {MAX_ROUNDS:,} `rounds`. Lower them.")
        self.setup = setup
        self.bots = [bot for bot in setup.bots if bot not in setup.absent]
        """An absent bot is not paired, since its forfeits would be free points for a few."""
        self.batches = 0
        """How many times it has chosen meetings. Its total and its tables change only then."""
        self._rounds, self._issued, self._done = self.rounds(), 0, False
        self._results: dict[Meeting, Results] = {}
        self._to_issue, self._awaited = deque[Pairing](), deque[Results]()

    @abstractmethod
    def rounds(self) -> Rounds:
        """Yield meetings that may be played at once. Their results are sent back when all are in."""

    @abstractmethod
    def matches_to_come(self) -> int:
        """The number of matches that it expects after those that it has yielded."""

    @property
    def total(self) -> int:
        return self._issued + (0 if self._done else self.matches_to_come())

    def next(self) -> Pairing | NoPairing:
        while not (self._awaited or self._done):
            self._choose()
        return self._to_issue.popleft() if self._to_issue else DONE if self._done else WAIT

    def record(self, pairing: Pairing, result: Outcome) -> None:
        results = self._awaited.popleft()
        if not result.engine_failed:
            results.append((pairing, result))

    def _choose(self) -> None:
        try:
            meetings = self._rounds.send(self._results) if self.batches else next(self._rounds)
        except StopIteration:
            meetings, self._done = [], True
        self._results = {meeting: [] for meeting in meetings}
        for meeting, results in self._results.items():
            pairings = self.pairings(meeting)
            self._to_issue += pairings
            self._awaited += [results] * len(pairings)
        self._issued += len(self._to_issue)
        self.batches += 1

    def meeting(self, round: int, bots: Iterable[str], map: int | None = None) -> Meeting:
        """The maps take turns, round by round. The seed is the one that a round robin would play."""
        map = round % len(self.setup.maps) if map is None else map
        return Meeting(round, map, self.setup.match_seed(round, map), self.setup.in_order(bots))

    def seats(self, round: int) -> int:
        return self.setup.maps[round % len(self.setup.maps)].seats

    def pairings(self, meeting: Meeting) -> list[Pairing]:
        round, map, seed, bots = meeting
        lineups = BalancedLineups(bots, self.setup.maps[map].seats) if bots else ()
        return [Pairing(round, map, seed, seated) for lineup in lineups for seated in rotations(lineup, seed)]


def points_of(bot: str, results: Results) -> Fraction:
    """Each match of a meeting is worth one point, of which a bot takes the share of its rivals that it beat.

    Solo matches make one match together, which their scores decide.
    """
    if all(len(pairing.bots) == 1 for pairing, _ in results):
        matches = [[(pairing.bots[0], result.scores[0]) for pairing, result in results]]
    else:
        matches = [
            [(name, -rank) for name, rank in zip(pairing.bots, result.ranks, strict=True)]
            for pairing, result in results
        ]
    points = Fraction()
    for seats in matches:
        own = [merit for name, merit in seats if name == bot]
        rivals = [merit for name, merit in seats if name != bot]
        if half_points := [(mine > theirs) + (mine >= theirs) for mine in own for theirs in rivals]:
            points += Fraction(sum(half_points), 2 * len(half_points))
    return points
