"""Path-finding on a bot's `World`: three searches from one square, and the distances from many squares."""

from collections.abc import Container, Iterable, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

from arena.games.ants.reservations import Reservations
from arena.games.ants.torus import gaps_from
from arena.games.ants.world import World

__all__ = ["SEARCHES", "Route", "distances", "find_path", "first_direction"]

# The searches differ only in two weights: that of the steps taken, and that of the estimated steps left.
_WEIGHTS = {"bfs": (1, 0), "greedy": (0, 1), "astar": (1, 1)}
SEARCHES = tuple(_WEIGHTS)


class Route(NamedTuple):
    path: list[int]
    """The squares from start to end, both included. Empty if no path was found."""
    expanded: int
    """The number of squares that the search expanded."""


def find_path(
    world: World,
    start: int,
    goal: int,
    search: str = "astar",
    *,
    near: int = 0,
    avoid: Container[int] = (),
    reservations: Reservations | None = None,
    nodes: int | None = None,
) -> Route:
    """A path around water and `avoid` that ends at most `near` from the goal by `World.distance`.

    `bfs` and `astar` find a shortest one. No square is expanded twice, so a path never waits, steps back or
    loops, and with `reservations` a path that needs to may be missed. The search gives up after `nodes`
    squares. It reserves nothing, and the ant's own old path must be released first.
    """
    if search not in SEARCHES:
        raise ValueError(f"unknown search {search!r}. Use {', '.join(SEARCHES)}.")
    per_step, per_gap = _WEIGHTS[search]
    rows, cols, exits = world.rows, world.cols, world.exits
    row_gaps, col_gaps = gaps_from(goal // cols, rows), gaps_from(goal % cols, cols)
    is_free = None if reservations is None else reservations.is_free
    limit = rows * cols if nodes is None else nodes
    came_from = {start: start}
    steps_to = {start: 0}  # An expanded square has -1 here, so that no path improves on it.
    found = [start]
    # Ties go to the square nearer the goal, if the search uses that distance, and then to the one found first.
    # The heap packs a square's cost, that distance and its place in `found` into one number, which compares faster.
    places = 4 * rows * cols + 1
    step_weight, gap_weight = per_step * (rows + cols) * places, per_gap * (rows + cols + 1) * places
    heap, expanded = [0], 0
    while heap and expanded < limit:
        square = found[heappop(heap) % places]
        if (steps := steps_to[square]) < 0:
            continue
        steps_to[square] = -1
        expanded += 1
        gap = row_gaps[square // cols] + col_gaps[square % cols]
        if gap <= near and (reservations is None or reservations.can_stay(square, steps)):
            return Route(_trace(came_from, square), expanded)
        steps += 1
        for step in exits[square]:
            if step in steps_to and steps_to[step] <= steps:
                continue
            if step in avoid or (is_free and not is_free(step, steps)):
                continue
            came_from[step], steps_to[step] = square, steps
            gap = row_gaps[step // cols] + col_gaps[step % cols]
            heappush(heap, step_weight * steps + gap_weight * gap + len(found))
            found.append(step)
    return Route([], expanded)


def _trace(came_from: dict[int, int], end: int) -> list[int]:
    path = [end]
    while (before := came_from[path[-1]]) != path[-1]:
        path.append(before)
    return path[::-1]


def first_direction(world: World, path: Sequence[int]) -> str | None:
    """The direction of a path's first step, or None if it has none."""
    return world.direction(path[0], path[1]) if len(path) > 1 and path[0] != path[1] else None


def distances(world: World, sources: Iterable[int], *, steps: int | None = None) -> dict[int, int]:
    """The length of the walk from the nearest source to each square within `steps`, nearest first."""
    exits = world.exits
    reached = dict.fromkeys(sources, 0)
    ring, distance = list(reached), 0
    while ring and (steps is None or distance < steps):
        distance += 1
        inner, ring = ring, []
        for square in inner:
            for step in exits[square]:
                if step not in reached:
                    reached[step] = distance
                    ring.append(step)
    return reached
