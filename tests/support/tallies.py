"""Gives a tally one match at a time, by the bots' names."""

from itertools import count

import numpy as np

_fresh_starts = count(1 << 40)


def add_match(tally, seed, bots, ranks, scores, start=None, moves=0):
    """Without a `start`, the match is never a duplicate."""
    merit = scores if len(bots) == 1 else [-rank for rank in ranks]
    numbers = [tally.numbers[bot] for bot in bots]
    start = next(_fresh_starts) if start is None else start
    tally.add([seed], np.array([numbers]), np.array([merit], float), [start], [moves])
