"""The regression test: each seed is played with the seats swapped, until the comparison has a reason to stop."""

from collections.abc import Iterator

from arena.formats.base import DONE, WAIT, FormatSetup, NoPairing, Outcome, Pairing
from arena.formats.comparison import Comparison, Played, Roles
from arena.games.dice import Dice
from arena.stats.sequential import Design


class Sequential:
    """The setup's bots are in the order that `Roles.of` takes."""

    def __init__(self, setup: FormatSetup, design: Design, opponents: int = 0) -> None:
        self.roles = Roles.of(setup.bots, opponents)
        self.comparison = Comparison(self.roles, design)
        self.total = self.roles.matches_in_pair * design.max_pairs
        self.engine_failed = False
        """No pair may be skipped, so a match without a result ends the test."""
        self._to_issue = (
            each for pair in range(design.max_pairs) for each in pair_of(setup, self.roles, pair)
        )
        self._played: list[Played] = []

    def next(self) -> Pairing | NoPairing:
        if self.comparison.stop or self.engine_failed or not self.total:
            return DONE
        return next(self._to_issue, WAIT)

    def record(self, pairing: Pairing, result: Outcome) -> None:
        if self.comparison.stop:
            return
        self.engine_failed |= result.engine_failed
        self._played.append((pairing.bots, result))
        if len(self._played) == self.roles.matches_in_pair and not self.engine_failed:
            self.comparison.add(self._played)
            self._played = []


def pair_of(setup: FormatSetup, roles: Roles, number: int) -> Iterator[Pairing]:
    """The matches of one pair. The maps take turns, and each meets all opponents in turn."""
    new, old, opponents, filler = roles
    round, map = divmod(number, len(setup.maps))
    seed, seats = setup.match_seed(round, map), setup.maps[map].seats
    order = list(range(seats))
    Dice(seed).shuffle(order)
    rivals = [(new, old)]
    if opponents:
        rivals = [(version, opponents[(round + map) % len(opponents)]) for version in (new, old)]
    for both in rivals:
        for first, second in (both, both[::-1]):
            bots = [first, second, *[*filler] * (seats - 2)]  # A solo game seats only the first.
            yield Pairing(round, map, seed, tuple(bots[index] for index in order))
