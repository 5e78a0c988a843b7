"""Which bots can be compared at all, and whose ratings the results only bound."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from arena.stats.arrays import Ints
from arena.stats.evidence import Evidence


class Groups:
    """A group is a set of bots linked by chains of matches. Its core is the largest set within which
    points flowed both ways, or the whole group if that is a tie. The flags are by bot."""

    def __init__(self, evidence: Evidence) -> None:
        bots = evidence.bots
        won, lost = evidence.won > 0, evidence.lost > 0
        taker = np.concatenate([evidence.first[won], evidence.second[lost]]).astype(np.int32)
        giver = np.concatenate([evidence.second[won], evidence.first[lost]]).astype(np.int32)
        took_points = csr_array((np.ones(len(taker)), (taker, giver)), shape=(bots, bots))

        self.label = connected_components(took_points, connection="weak")[1]
        linked = [
            np.flatnonzero(self.label == label) for label in np.flatnonzero(np.bincount(self.label) > 1)
        ]
        self.members: list[Ints] = sorted(linked, key=lambda group: (-len(group), group[0]))
        """The groups of two or more bots, largest first."""

        circle = connected_components(took_points, connection="strong")[1]
        one_way = circle[taker] != circle[giver]
        has_beaten = np.isin(circle, circle[taker[one_way]])
        was_beaten = np.isin(circle, circle[giver[one_way]])
        self.core = np.zeros(bots, bool)
        self.owed_to_prior = np.zeros(bots, bool)
        """Without the prior, its distance from the rest of the group would be infinite or undefined."""
        self.at_least = has_beaten & ~was_beaten
        """The rating is a lower bound."""
        self.at_most = was_beaten & ~has_beaten
        """The rating is an upper bound."""

        for group in self.members:
            sizes = np.bincount(circle[group])
            if np.count_nonzero(sizes == sizes.max()) > 1:
                self.core[group] = self.owed_to_prior[group] = True
                continue
            self.core[group] = circle[group] == sizes.argmax()
            self.owed_to_prior[group] = ~self.core[group]
            inside = int(group[self.core[group]][0])
            self.at_least[breadth_first_order(took_points.T, inside, return_predecessors=False)] = True
            self.at_most[breadth_first_order(took_points, inside, return_predecessors=False)] = True
        self.at_least &= self.owed_to_prior
        self.at_most &= self.owed_to_prior
