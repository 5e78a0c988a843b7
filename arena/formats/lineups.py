"""Who meets whom. A line-up is a tuple of names, as `FormatSetup.in_order` sorts them, in which a name may repeat."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import combinations, pairwise, permutations
from math import comb
from typing import TypeAlias

from arena.games.dice import Dice

Lineup: TypeAlias = tuple[str, ...]

_FEW = 40
"""Up to this many combinations are all played, which balances them exactly."""


class BalancedLineups(Collection[Lineup]):
    """Line-ups in which all pairs meet about equally often, and all bots play equally often."""

    def __init__(self, names: Sequence[str], seats: int) -> None:
        """The names must be in order."""
        self._names, self._seats = names, seats
        self._numbers = {name: number for number, name in enumerate(names)}
        count = len(names)
        self._listed: dict[Lineup, None] | None = None
        """None stands for all combinations, which can be too many to list."""
        if count < seats:
            each, extra = divmod(seats, count)
            blocks = [[*range(count)] * each + [*range(extra)]]
        elif seats <= 2 or comb(count, seats) <= _FEW or not (blocks := _difference_family(count, seats)):
            return
        self._listed = dict.fromkeys(
            tuple(names[number] for number in sorted((member + shift) % count for member in block))
            for block in blocks
            for shift in range(count)
        )

    def __len__(self) -> int:
        return comb(len(self._names), self._seats) if self._listed is None else len(self._listed)

    def __iter__(self) -> Iterator[Lineup]:
        return combinations(self._names, self._seats) if self._listed is None else iter(self._listed)

    def __contains__(self, lineup: object) -> bool:
        if self._listed is not None:
            return lineup in self._listed
        return (
            isinstance(lineup, tuple)
            and len(lineup) == self._seats
            and all(name in self._numbers for name in lineup)
            and all(self._numbers[first] < self._numbers[second] for first, second in pairwise(lineup))
        )


@lru_cache(64)
def rotations(lineup: Lineup, seed: int) -> list[tuple[str, ...]]:
    """The seatings that give each bot of a line-up each seat once."""
    order = lineup
    if len(lineup) > 2:
        # Rotation keeps each bot's neighbours, so their order changes from seed to seed.
        copies = Counter(lineup)
        names = list(copies)
        Dice(seed).shuffle(names)
        order = tuple(name for lap in range(max(copies.values())) for name in names if copies[name] > lap)
    return list(dict.fromkeys(order[shift:] + order[:shift] for shift in range(len(order))))


def _difference_family(count: int, seats: int) -> list[list[int]]:
    """Find blocks of positions on a circle of `count` bots, to be played at every shift. There may be none.

    Two bots meet as often as their distance on the circle occurs within a block, so blocks are
    added, greedily, until all distances occur about equally often.
    """
    meetings = Counter(dict.fromkeys(range(1, count), 0))
    blocks: list[list[int]] = []
    shapes: set[tuple[int, ...]] = set()
    while not 0 < max(meetings.values()) <= 1.5 * min(meetings.values()):
        for rarest in sorted(meetings, key=meetings.__getitem__):
            block = _grow([0, rarest], count, seats, meetings)
            shifts = {tuple(sorted((member - first) % count for member in block)) for first in block}
            # A block that is a shift of itself or of another would repeat line-ups.
            if len(shifts) == seats and min(shifts) not in shapes:
                break
        else:
            return blocks if min(meetings.values()) else []
        shapes.add(min(shifts))
        blocks.append(block)
        meetings.update(_distances(block, count))
    return blocks


def _grow(block: list[int], count: int, seats: int, meetings: Counter[int]) -> list[int]:
    """Fill a block up to `seats`, each time with the position that keeps the meetings most even."""
    with_block = meetings.copy()
    with_block.update(_distances(block, count))

    def added(position: int) -> list[int]:
        return [sign * (position - member) % count for member in block for sign in (1, -1)]

    def unevenness(position: int) -> int:
        """How much the sum of squared meetings would grow."""
        return sum(
            new * (2 * with_block[distance] + new) for distance, new in Counter(added(position)).items()
        )

    while len(block) < seats:
        best = min((position for position in range(count) if position not in block), key=unevenness)
        with_block.update(added(best))
        block.append(best)
    return block


def _distances(block: Sequence[int], count: int) -> list[int]:
    return [(first - second) % count for first, second in permutations(block, 2)]
