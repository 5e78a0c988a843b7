"""The groups of bots that can be compared, and the bots whose rating has only a bound.

The mean of a group's core is 1500, and bots outside it get a bound. If the core is the whole group only because no
subset is largest, its top and bottom get a bound, and a warning names the rest.
"""

import numpy as np

from arena.stats.arrays import Flags, Ints
from arena.stats.evidence import Evidence


class Groups:
    """A group is a set of bots that chains of matches link. Each array of flags has an item for each bot.

    A group's core is its largest subset within which points went both ways. If several subsets are equally
    large, the core is the whole group.
    """

    def __init__(self, evidence: Evidence) -> None:
        bots = evidence.bots
        won, lost = evidence.won > 0, evidence.lost > 0
        took_points = np.zeros((bots, bots), bool)
        took_points[evidence.first, evidence.second], took_points[evidence.second, evidence.first] = won, lost

        self.label = _chains(took_points | took_points.T).argmax(axis=1)
        shared_labels = np.flatnonzero(np.bincount(self.label) > 1)
        linked = [np.flatnonzero(self.label == label) for label in shared_labels]
        self.members: list[Ints] = sorted(linked, key=lambda group: (-len(group), group[0]))
        """The groups of two or more bots, largest first."""

        reaches = _chains(took_points)
        component = (reaches & reaches.T).argmax(axis=1)
        one_way = reaches & ~reaches.T
        has_beaten, was_beaten = one_way.sum(axis=1) > 0, one_way.sum(axis=0) > 0
        self.core = np.zeros(bots, bool)
        self.set_by_prior = np.zeros(bots, bool)
        """Without the prior, such a bot's distance from the rest of its group would be infinite or undefined."""
        self.at_least: Flags = has_beaten & ~was_beaten
        """The bot's rating is a lower bound."""
        self.at_most: Flags = was_beaten & ~has_beaten
        """The bot's rating is an upper bound."""

        for group in self.members:
            sizes = np.bincount(component[group])
            if np.count_nonzero(sizes == sizes.max()) > 1:
                self.core[group] = self.set_by_prior[group] = True
                continue
            self.core[group] = component[group] == sizes.argmax()
            self.set_by_prior[group] = ~self.core[group]
            inside = int(group[self.core[group]][0])
            self.at_least |= reaches[:, inside]
            self.at_most |= reaches[inside]
        self.at_least &= self.set_by_prior
        self.at_most &= self.set_by_prior


def _chains(links: Flags) -> Flags:
    """Return, for each two bots, whether a chain of links leads from one to the other. A bot reaches itself.

    This is Warshall's algorithm on rows of bits. SciPy's graphs take longer to import than it takes to run.
    """
    rows = np.packbits(links | np.eye(len(links), dtype=bool), axis=1, bitorder="little")
    for via in range(len(links)):
        rows[np.flatnonzero(rows[:, via // 8] & (1 << via % 8))] |= rows[via]
    return np.unpackbits(rows, axis=1, count=len(links), bitorder="little").astype(bool)
