"""The geometry of the report's charts. They are HTML and SVG, so they print, and show without scripts."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence

from arena.stats.records import Pairing

_TICKS = 6
_PATH_POINTS = 600
_HEAT_STEPS = 10


class Axis:
    """An axis that maps values to 0 to 100, with a margin around the values that it was made for."""

    def __init__(self, values: Iterable[float | None]) -> None:
        known = [value for value in values if value is not None] or [0.0]
        low, high = min(known), max(known)
        margin = (high - low) * 0.06 or abs(high) * 0.1 or 1
        self._low, self._high = low - margin, high + margin
        least = (self._high - self._low) / _TICKS
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)
        self.ticks = [n * step for n in range(math.ceil(self._low / step), math.floor(self._high / step) + 1)]

    def at(self, value: float) -> float:
        return round(min(max((value - self._low) / (self._high - self._low), 0), 1) * 100, 2)

    def down(self, value: float) -> float:
        """Return the value's place on a vertical axis, measured from the top."""
        return round(100 - self.at(value), 2)


class TimeAxis:
    """A logarithmic axis, since bots differ a thousandfold in the milliseconds that they take."""

    def __init__(self, longest: float) -> None:
        self._decades = math.log10(max(longest, 1) * 2) + 2
        self.ticks = [10.0**power for power in range(-1, math.floor(self._decades) - 1)]

    def at(self, ms: float) -> float:
        return round((math.log10(max(ms, 0.011)) + 2) / self._decades * 100, 2)


def heat(share: float) -> str:
    """Return the CSS class that colours a share of the points."""
    return f"h{round(min(max(share, 0), 1) * _HEAT_STEPS)}"


def heat_paths(grid: Sequence[Sequence[Pairing | None]]) -> dict[str, str]:
    """Return one SVG path for each colour. A browser would lay out 90,000 table cells far too slowly."""
    paths = defaultdict(list)
    for y, line in enumerate(grid):
        for x, pair in enumerate(line):
            if pair:
                paths[heat(pair.score)].append(f"M{x} {y}h1v1h-1z")
    return {colour: "".join(cells) for colour, cells in paths.items()}


def line_points(values: Sequence[float], x_axis: Axis, y_axis: Axis) -> str:
    """Return a polyline's points. A long line keeps the extremes of each stretch, so a near miss still shows."""
    stride = math.ceil(len(values) / _PATH_POINTS)
    kept = {0, len(values) - 1}
    for start in range(0, len(values), stride):
        stretch = range(start, min(start + stride, len(values)))
        kept |= {min(stretch, key=values.__getitem__), max(stretch, key=values.__getitem__)}
    return " ".join(f"{x_axis.at(index)},{y_axis.down(values[index])}" for index in sorted(kept))
