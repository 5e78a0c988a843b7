"""Measures how fair a set of starts is. The generator does so about a hundred times a map, so results are cached.

The smallest usable territory is at least 90% of the largest (85% for three seats, 80% for four), unless the
generator finds no such starts and lowers the bar.
"""

from collections.abc import Sequence
from itertools import islice

from arena.games.bitboards import Grid, each_bit
from arena.games.tron.territory import best_chain, first_reached, voronoi

_OPENING_TURNS = 6


class StartJudge:
    """Judges starts on one connected floor. `heads` is always a bitboard of all the starts.

    A start's territory is the cells that it reaches first and that one trail can use. The balance of a set of
    starts is the smallest territory as a percentage of the largest.
    """

    def __init__(self, grid: Grid, floor: int, seats: int) -> None:
        self._grid, self._floor, self._seats = grid, floor, seats
        # The limits below scale with the walk between opposite corners of the largest square that fits the map.
        span = 2 * (min(grid.width, grid.height) - 3)
        self._too_near = max(1, span // 10)
        # Two seats that start far apart have split the map by the time they meet, and skill counts for less.
        self._farthest = max(4, span // (4 if seats == 2 else 2))
        # If the territories meet only at a doorway, the nearer seat takes it, however well the other one plays.
        self._min_border_length = span // 4
        north, east, south, west = floor << grid.stride, floor >> 1, floor >> grid.stride, floor << 1
        self._cells_with_two_exits = floor & ((north | south) & (east | west) | north & south | east & west)
        self._distance_bands: dict[int, tuple[int, int]] = {}
        self._balances: dict[int, int] = {}
        self._upper_bounds: dict[int, int] = {}
        self._openings: dict[int, int] = {}

    def places_beside(self, others: int) -> int:
        """The cells at a suitable distance from the other starts. A start there may still be unbalanced."""
        places = self._cells_with_two_exits
        if others & places != others or others.bit_count() != self._seats - 1:
            return 0
        in_reach = 0
        for head in each_bit(others):
            too_near, near_enough = self._bands_around(head)
            if too_near & others:
                return 0
            in_reach |= near_enough
            places ^= places & (too_near | head)
            if not near_enough & others:
                places &= near_enough
        return places & in_reach

    def _bands_around(self, head: int) -> tuple[int, int]:
        """The cells that are too near this head for a rival's start, and those at an acceptable distance."""
        if head not in self._distance_bands:
            rings = self._grid.rings(head, self._floor)
            too_near = sum(islice(rings, self._too_near))
            self._distance_bands[head] = too_near, sum(islice(rings, self._farthest - self._too_near))
        return self._distance_bands[head]

    def balance(self, heads: int, wanted: int) -> int:
        """The balance of these starts, or 0 if they are unusable. A result below `wanted` is an upper bound."""
        if heads in self._balances:
            return self._balances[heads]
        if (bound := self._upper_bounds.get(heads, 100)) < wanted:
            return bound
        grid, floor = self._grid, self._floor ^ heads
        territories = _territories(grid, floor, heads)
        balance = 0
        if all(
            grid.neighbours(cells, floor ^ cells).bit_count() >= self._min_border_length
            for cells, _ in territories
        ):
            balance = _balance_of(grid, territories, wanted)
            if balance < wanted:
                self._upper_bounds[heads] = balance
                return balance
            if grid.flood(floor & -floor, floor) != floor:
                balance = 0
        self._balances[heads] = balance
        return balance

    def balance_after_opening(self, heads: int) -> int:
        """A duel's balance after a few greedy moves, which reveal whether one seat has a better route."""
        if heads not in self._openings:
            grid, floor = self._grid, self._floor ^ heads
            first, second = each_bit(heads)
            for _ in range(_OPENING_TURNS):
                steps = _greedy_step(grid, floor, first, second), _greedy_step(grid, floor, second, first)
                if steps[0] == steps[1] or not all(steps):
                    break
                first, second = steps
                floor ^= first | second
            self._openings[heads] = _balance_of(grid, _territories(grid, floor, first | second), 0)
        return self._openings[heads]


def _territories(grid: Grid, floor: int, heads: int) -> list[tuple[int, int]]:
    """For each start, the cells that it reaches first, paired with the start itself."""
    each = list(each_bit(heads))
    if len(each) == 2:
        return list(zip(voronoi(grid, floor, each[0], each[1]), each, strict=True))
    return [(first_reached(grid, floor, head, heads ^ head), head) for head in each]


def _balance_of(grid: Grid, territories: Sequence[tuple[int, int]], wanted: int) -> int:
    """The balance of these territories. It stops early with an upper bound once that is below `wanted`."""
    by_size = sorted([(cells.bit_count(), cells, head) for cells, head in territories], reverse=True)
    least, most = by_size[-1][0], 1
    for _, cells, head in by_size:
        usable = best_chain(grid, cells, head)[0]
        least, most = min(least, usable), max(most, usable)
        if 100 * least // most < wanted:
            break
    return 100 * least // most


def _greedy_step(grid: Grid, floor: int, head: int, rival: int) -> int:
    def lead(cell: int) -> int:
        mine, theirs = voronoi(grid, floor ^ cell, cell, rival)
        return mine.bit_count() - theirs.bit_count()

    return max(each_bit(grid.neighbours(head, floor)), key=lead, default=0)
