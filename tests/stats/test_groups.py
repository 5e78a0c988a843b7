import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path

from arena.stats.groups import _chains


@pytest.mark.parametrize("bots", [1, 2, 7, 8, 9, 40])
@pytest.mark.parametrize("links_per_bot", [0.5, 1.2, 3])
def test_chains_are_scipys_paths(bots, links_per_bot):
    links = np.random.default_rng(bots).random((bots, bots)) < links_per_bot / bots
    assert (_chains(links) == np.isfinite(shortest_path(links))).all()
