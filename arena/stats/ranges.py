"""Many numbers, cut into a few ranges that hold about as many each and have round ends."""

from decimal import ROUND_FLOOR, Context

import numpy as np

from arena.stats.arrays import Floats

MOST_VALUES = 5
"""Up to this many different values each stand alone."""
RANGES = 4
_SLACK = 1 / 16
"""For the sake of a round number, a cut may move past this share of the values."""


def cut_points(values: Floats) -> list[float]:
    """Return the number at which each range but the first begins, in rising order."""
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) <= MOST_VALUES:
        return list(map(float, distinct[1:]))
    cuts, share_up_to = {}, counts.cumsum()[:-1] / len(values)
    for part in range(1, RANGES):
        miss = np.abs(share_up_to - part / RANGES)
        near = np.flatnonzero(miss <= max(_SLACK, miss.min()))
        cut = _roundest(float(distinct[near[0]]), float(distinct[near[-1] + 1]))
        cuts[distinct.searchsorted(cut)] = cut  # Two cuts between the same values would leave a range empty.
    return sorted(cuts.values())


def _roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low`, and at most `high`."""
    if low < 0 <= high:
        return 0.0
    rounded = (float(Context(digits, ROUND_FLOOR).create_decimal(repr(high))) for digits in range(1, 18))
    return next(each for each in rounded if each > low)
