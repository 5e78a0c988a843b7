"""The regression test: each seed is played twice with the seats swapped, until the sequential test stops."""

from collections.abc import Iterator, Sequence

from arena.formats.base import DONE, WAIT, FormatSetup, NoPairing, Outcome, Pairing
from arena.games.dice import Dice
from arena.stats.sequential import Design, Pair, SequentialTest

MATCHES_IN_PAIR = 2

Played = tuple[tuple[str, ...], Outcome]
"""The bots of a match in seat order, and how it ended."""


class Sequential:
    """The setup's bots are the new version, the old one and, for more than two seats, a filler."""

    def __init__(self, setup: FormatSetup, design: Design) -> None:
        self.setup, self.test = setup, SequentialTest(design)
        self.total = MATCHES_IN_PAIR * design.max_pairs
        self.engine_failed = False
        """No pair may be skipped, so a match without a result ends the test."""
        self._to_issue = self._pairings()
        self._played: list[Played] = []

    def next(self) -> Pairing | NoPairing:
        if self.test.stop or self.engine_failed or not self.total:
            return DONE
        return next(self._to_issue, WAIT)

    def record(self, pairing: Pairing, result: Outcome) -> None:
        self.engine_failed |= result.engine_failed and not self.test.stop
        self._played.append((pairing.bots, result))
        if len(self._played) == MATCHES_IN_PAIR and not self.engine_failed:
            self.test.extend([make_pair(self._played, *self.setup.bots[:2])])
            self._played = []

    def _pairings(self) -> Iterator[Pairing]:
        new, old, *filler = self.setup.bots
        for number in range(self.test.design.max_pairs):
            round, map = divmod(number, len(self.setup.maps))
            seed, seats = self.setup.match_seed(round, map), self.setup.maps[map].seats
            order = list(range(seats))
            Dice(seed).shuffle(order)
            for first, second in ((new, old), (old, new)):
                bots = [first, second, *filler * (seats - 2)]  # A solo game seats only the first.
                yield Pairing(round, map, seed, tuple(bots[index] for index in order))


def make_pair(matches: Sequence[Played], new: str, old: str) -> Pair:
    matches = sorted(matches, key=lambda match: match[0])
    bots, first = matches[0]
    points = half_points(matches, new, old)
    moves = tuple(result.moves_hash for _, result in matches)
    return Pair((first.start_hash, bots), moves, sum(points) * MATCHES_IN_PAIR // len(points))


def half_points(matches: Sequence[Played], new: str, old: str) -> list[int]:
    """The new version's half points from each match. Two solo games make one comparison, by their scores."""
    merits: list[dict[str, float]]
    if len(matches[0][0]) == 1:
        merits = [{bots[0]: result.scores[0] for bots, result in matches}]
    else:
        merits = [
            {bot: -rank for bot, rank in zip(bots, result.ranks, strict=True)} for bots, result in matches
        ]
    return [(merit[new] > merit[old]) + (merit[new] >= merit[old]) for merit in merits]
