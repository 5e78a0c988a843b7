"""The knockout: the loser of a tie is out. The bots are seeded in the order in which they are given."""

from dataclasses import dataclass, field
from fractions import Fraction

from arena.formats.base import FormatSetup, Pairing
from arena.formats.in_rounds import InRounds, Meeting, Rounds, points_of

FURTHER_PAIRS = 10
"""A level tie goes on pair by pair. After this many the better seed wins, since some bots always draw."""


@dataclass(eq=False)
class Tie:
    stage: int
    points: dict[str, Fraction]
    """The points of its two bots, or of the one that has a bye."""
    winner: str = ""
    pairings: list[Pairing] = field(default_factory=list)


class Knockout(InRounds):
    def __init__(self, setup: FormatSetup, first_round: int = 0) -> None:
        """`setup.rounds` is the number of pairs in a tie."""
        super().__init__(setup)
        self.ties: list[Tie] = []
        """Those of the stages so far, each from the top of the bracket to its bottom."""
        self._first_round = first_round

    def rounds(self) -> Rounds:
        bracket, stage, pairs = _bracket(self.bots), 0, self.setup.rounds
        while len(bracket) > 1:
            stage += 1
            sides = [filter(None, bracket[at : at + 2]) for at in range(0, len(bracket), 2)]
            ties = [Tie(stage, dict.fromkeys(bots, Fraction())) for bots in sides]
            self.ties += ties
            for numbers in (range(pairs), *([pairs + further] for further in range(FURTHER_PAIRS))):
                for tie in ties:
                    self._decide(tie)
                meetings = {
                    self._pair(tie, number): tie for number in numbers for tie in ties if not tie.winner
                }
                for meeting, tie in meetings.items():
                    tie.pairings += self.pairings(meeting)
                for meeting, results in (yield list(meetings)).items():
                    for bot in meeting.bots:
                        meetings[meeting].points[bot] += points_of(bot, results)
            for tie in ties:
                self._decide(tie)
                tie.winner = tie.winner or min(tie.points, key=self.bots.index)
            bracket = [tie.winner for tie in ties]

    def _decide(self, tie: Tie) -> None:
        if len(set(tie.points.values())) == len(tie.points):
            tie.winner = max(tie.points, key=tie.points.__getitem__)

    def _pair(self, tie: Tie, number: int) -> Meeting:
        """Its seed is one that no other format plays, so a final is decided on fresh ground."""
        setup = self.setup
        round = self._first_round + (tie.stage - 1) * (setup.rounds + FURTHER_PAIRS) + number
        map = (tie.stage - 1 + number) % len(setup.maps)
        seed = setup.lot("knockout", setup.maps[map].hash, tie.stage, number) % setup.seed_limit
        return Meeting(round, map, seed, setup.in_order(tie.points))

    def matches_to_come(self) -> int:
        ties = len(self.bots) - 1 - sum(len(tie.points) == 2 for tie in self.ties)
        return max(ties, 0) * self.setup.rounds * len(self.pairings(self.meeting(0, self.bots[:2])))


def _bracket(seeded: list[str]) -> list[str]:
    """Place the bots so that the best meet as late as they can. The best also get the byes, which are ""."""
    seeds = [0]
    while len(seeds) < len(seeded):
        seeds = [each for seed in seeds for each in (seed, 2 * len(seeds) - 1 - seed)]
    return [seeded[seed] if seed < len(seeded) else "" for seed in seeds]
