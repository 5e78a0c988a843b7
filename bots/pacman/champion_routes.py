"""The champion's searches among the dots. Each is repeated ever wider, while the nodes and the time last."""

from collections.abc import Collection, Mapping
from heapq import nsmallest
from typing import NamedTuple

from arena.bots.pacman.champion_pursuit import Board, Cell

DISCOUNT = 0.93  # A dot's value is multiplied by this for each move that it takes to get there.
ROUTE_DOTS = 6  # A route has this many dots. If it grew with the nodes, routes would outweigh going home.
MOST_DOTS = 60  # Only this many of the nearest dots are searched.
NEXT_DOTS = 5  # From each dot, at most this many of its nearest are tried.
BEAM_WIDTHS = (4, 16, 64, 256, 1024)
NODES_PER_WIDTH = 200  # This is roughly the cost of each place in the beam.


class Tour(NamedTuple):
    moves: int
    dots: tuple[Cell, ...]


class Routes:
    """The searches over one set of dots."""

    def __init__(self, board: Board, here: Cell, food: Collection[Cell], nodes: float) -> None:
        self._board, self._nodes = board, nodes
        distance = board.distances(here)
        self._dots = nsmallest(MOST_DOTS, food, key=lambda dot: (distance[dot], dot))
        self._nearest: dict[Cell, list[tuple[int, Cell]]] = {}
        self._values: dict[Cell, float] = {}
        cost = len(self._dots)
        self._widths = [n for n in range(1, NEXT_DOTS + 1) if n == 1 or cost * n ** (ROUTE_DOTS - 1) <= nodes]
        """The widths at which routes are still to be searched."""

    def values(self) -> Mapping[Cell, float]:
        """Return the discounted value of the best route from each dot that has been searched."""
        while self._widths:
            for dot in self._dots:
                value = self._best_route((dot,), self._widths[0])
                if not self._board.has_time():
                    return self._values
                self._values[dot] = value
            del self._widths[0]
        return self._values

    def _best_route(self, route: tuple[Cell, ...], width: int) -> float:
        best, untried = 0.0, width
        for gap, dot in self._dots_from(route[-1]):
            if dot not in route:
                if len(route) + 1 == ROUTE_DOTS:
                    return 1 + DISCOUNT**gap
                best = max(best, DISCOUNT**gap * self._best_route((*route, dot), width))
                if not (untried := untried - 1):
                    break
        return 1 + best

    def best_tour(
        self, here: Cell, deadlines: Mapping[Cell, int], last: tuple[Cell, ...]
    ) -> tuple[Cell, ...]:
        """Return the most dots that can each be eaten by its deadline, in an order that leaves most moves to spare.

        What remains of the `last` tour is kept unless a better one is found, so that the raider does not waver.
        """

        def merit(tour: Tour) -> tuple[int, int]:
            return len(tour.dots), deadlines[tour.dots[-1]] - tour.moves if tour.dots else 0

        best = Tour(0, ())
        for dot in last:
            if dot in deadlines:
                moves = best.moves + self._board.distances(best.dots[-1] if best.dots else here)[dot]
                best = Tour(moves, (*best.dots, dot)) if moves <= deadlines[dot] else best
        for width in BEAM_WIDTHS:
            tours, complete = [Tour(0, ())], True
            while tours := self._extend(here, deadlines, tours[:width]):
                best = max(best, *tours, key=merit)
                complete &= len(tours) <= width
            if complete or 4 * width * NODES_PER_WIDTH > self._nodes:
                break
        return best.dots

    def _extend(self, here: Cell, deadlines: Mapping[Cell, int], tours: list[Tour]) -> list[Tour]:
        """Return the tours with one more dot, the quickest first, or none if the time is up."""
        quickest: dict[tuple[Cell, frozenset[Cell]], Tour] = {}
        for moves, dots in tours:
            if not self._board.has_time():
                return []
            eaten, untried = frozenset(dots), NEXT_DOTS if dots else MOST_DOTS
            for gap, dot in self._dots_from(dots[-1] if dots else here):
                if moves + gap <= deadlines.get(dot, -1) and dot not in eaten:
                    tour = Tour(moves + gap, (*dots, dot))
                    quickest[dot, eaten] = min(tour, quickest.get((dot, eaten), tour))
                    if not (untried := untried - 1):
                        break
        return sorted(quickest.values())

    def _dots_from(self, cell: Cell) -> list[tuple[int, Cell]]:
        """Return each dot with its distance from the cell, the nearest first, or none if the time is up."""
        if cell not in self._nearest and self._board.has_time():
            distance = self._board.distances(cell)
            self._nearest[cell] = sorted([(distance[dot], dot) for dot in self._dots])
        return self._nearest.get(cell, [])
