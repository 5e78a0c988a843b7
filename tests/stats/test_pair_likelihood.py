"""The likelihood and its interval, checked against SciPy's root finder on the defining equation."""

import math
import random

import pytest
from scipy.optimize import brentq

from arena.stats.elo import expected_score
from arena.stats.pair_likelihood import EMPTY_COUNT, MEANS, estimate_lead
from arena.stats.sequential import Design, Pair, SequentialTest


def reference(counts, elo, means=MEANS):
    score = expected_score(elo)
    cells = [(count or EMPTY_COUNT, mean - score) for count, mean in zip(counts, means, strict=True)]
    poles = (-1 + 1e-13) / (1 - score), (1 - 1e-13) / score
    multiplier = brentq(
        lambda at: sum(n * x / (1 + at * x) for n, x in cells), *poles, xtol=1e-15, maxiter=500
    )
    return -sum(n * math.log1p(multiplier * x) for n, x in cells)


@pytest.mark.parametrize("seed", range(20))
def test_the_ratio_after_each_pair(seed):
    dice = random.Random(seed)
    usual = dice.sample(range(5), dice.randint(1, 5))
    points = [dice.choice(usual if dice.random() < 0.99 else range(5)) for _ in range(300)]
    null, alternative = dice.choice([-50, -10, 0]), dice.choice([10, 50])
    test = SequentialTest(Design(null, alternative, -math.inf, math.inf, 10**9))
    test.extend([Pair(number, None, each) for number, each in enumerate(points)])
    counts = [[points[:end].count(each) for each in range(5)] for end in range(1, len(points) + 1)]
    expected = [reference(each, alternative) - reference(each, null) for each in counts]
    assert test.path == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("means", [MEANS, (0, 0.5, 1), (*MEANS, 1 / 6, 119 / 120)], ids=len)
def test_the_lead_and_its_interval(means):
    dice = random.Random(0)
    table = [
        [dice.choice([0, 0, 1, dice.randrange(40), dice.randrange(20_000)]) for _ in means] for _ in range(80)
    ]
    table += [
        [count if mean == only else 0 for mean in means] for only in (0, 0.5, 1) for count in (0, 1, 22_500)
    ]
    for counts in table:
        elo, low, high = estimate_lead(counts, means)
        seen = {mean for count, mean in zip(counts, means, strict=True) if count}
        assert (low is None, high is None, elo is None) == (seen <= {0}, seen <= {1}, None in (low, high))
        for end in {low, high} - {None}:
            assert -2 * reference(counts, end, means) == pytest.approx(3.841, abs=1e-6)
        if elo is not None:
            assert low < elo < high
            assert reference(counts, elo, means) == pytest.approx(0, abs=1e-9)
