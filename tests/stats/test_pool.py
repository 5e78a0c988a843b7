import random

import pytest

from arena.stats.elo import expected_score
from arena.stats.pool import PoolTest, pool_pair
from arena.stats.sequential import Design, design

ENDLESS = Design(-30, 0, -1e9, 1e9, 10**9)


def fed(plan, lead, pool, pairs, seed=0):
    """`pool` has the old version's lead over each opponent."""
    dice, test = random.Random(seed), PoolTest(plan)
    for number in range(pairs):
        edge = pool[number % len(pool)]
        new, old = (
            sum(2 * (dice.random() < expected_score(elo)) for _ in "ab") for elo in (edge + lead, edge)
        )
        test.extend([pool_pair(number, None, edge, new, old)])
    return test


@pytest.mark.parametrize("pool", [[0], [300], [-250, 0, 400], [0, 5000]])
@pytest.mark.parametrize("lead", [-100, 150])
def test_elo_is_the_true_lead_however_uneven_the_pool(pool, lead):
    elo, low, high = fed(ENDLESS, lead, pool, 3000).lead()
    assert low < elo < high < low + 75
    assert elo == pytest.approx(lead, abs=0.75 * (high - low))


def test_a_loss_that_a_weak_pool_nearly_hides_still_fails():
    # The scores are 97% and 94%, which is less than the 4.3 points that 30 Elo cost against an equal.
    stops = {fed(design(-30, 0, pool=True), -120, [600], 5000, seed).stop for seed in range(5)}
    assert stops == {"lower bound"}


def test_a_clean_sweep_has_one_end():
    test = PoolTest(ENDLESS)
    test.extend([pool_pair(number, None, "a", 4, 0) for number in range(30)])
    elo, low, high = test.lead()
    assert (elo, low > 400, high) == (None, True, None)
    assert PoolTest(ENDLESS).lead() == (None, None, None)
    assert test.expected_pairs_left() > 0
