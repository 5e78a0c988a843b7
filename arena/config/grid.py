"""An entry's `grid` stands for one bot at each combination of its values."""

from itertools import product
from math import prod
from typing import Any

from arena.config.names import checked_name
from arena.config.params import assignments
from arena.config.settings import BotEntry
from arena.errors import InputError

MAX_GRID_POINTS = 1000


def grid_points(entry: BotEntry) -> list[dict[str, Any]]:
    if not (grid := entry.grid):
        raise InputError("`grid` is empty. Write it like {risk: [1, 2, 3]}, or leave it out.")
    for name, values in grid.items():
        if checked_name(name) in (entry.params or {}):
            raise InputError(f"{name!r:.60} is in both `params` and `grid`. Keep one.")
        if not values or len({assignments({name: value}) for value in values}) < len(values):
            raise InputError(f"in `grid`, {name!r:.60} needs one or more values, and each only once.")
    if (count := prod(map(len, grid.values()))) > MAX_GRID_POINTS:
        raise InputError(
            f"this `grid` makes {count:,} bots, and the limit is {MAX_GRID_POINTS:,}. "
            "Give fewer values, or search them with `arena tune`."
        )
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
