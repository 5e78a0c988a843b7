"""Look-up tables that depend only on the size of the board. A cell's index is x + y * width."""

from functools import lru_cache

__all__ = ["STEPS", "fire_order", "neighbours", "rays"]

STEPS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}
"""Each move's (dx, dy), in the order in which a bomb sends its rays. (0, 0) is bottom left."""


@lru_cache(maxsize=16)
def fire_order(width: int, height: int) -> tuple[tuple[int, int], ...]:
    """Every (x, y) in the order in which it catches fire. Two spirals advance inward in turn, from opposite corners."""
    walkers = [(0, height - 1, 1, 0), (width - 1, 0, -1, 0)]
    listed = dict.fromkeys((x, y) for x, y, _, _ in walkers)
    while len(listed) < width * height:
        x, y, dx, dy = walkers.pop(0)
        if not (0 <= x + dx < width and 0 <= y + dy < height) or (x + dx, y + dy) in listed:
            dx, dy = dy, -dx
        listed[x + dx, y + dy] = None
        walkers.append((x + dx, y + dy, dx, dy))
    return tuple(listed)


@lru_cache(maxsize=16)
def rays(width: int, height: int) -> tuple[tuple[range, ...], ...]:
    """For each cell, the cells from it to the edge, nearest first, in each direction of `STEPS`."""
    size = width * height
    return tuple(
        (
            range(cell + width, size, width),
            range(cell - width, -1, -width),
            range(cell - 1, cell - cell % width - 1, -1),
            range(cell + 1, cell - cell % width + width),
        )
        for cell in range(size)
    )


@lru_cache(maxsize=16)
def neighbours(width: int, height: int) -> tuple[dict[str, int], ...]:
    """For each cell, the moves that stay on the board, each with the cell that it enters."""
    return tuple(
        {move: ray[0] for move, ray in zip(STEPS, four, strict=True) if ray} for four in rays(width, height)
    )
