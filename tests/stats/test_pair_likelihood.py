"""The plain-Python figures of a regression test, held against the arrays of `head_to_head`."""

import math
import random

import pytest

from arena.stats.head_to_head import expected_score, head_to_head, log_likelihood
from arena.stats.pair_likelihood import estimate_lead
from arena.stats.sequential import Design, Pair, SequentialTest


@pytest.mark.parametrize("seed", range(20))
def test_the_ratio_after_each_pair(seed):
    dice = random.Random(seed)
    usual = dice.sample(range(5), dice.randint(1, 5))
    points = [dice.choice(usual if dice.random() < 0.99 else range(5)) for _ in range(300)]
    test = SequentialTest(
        Design(dice.choice([-50, -10, 0]), dice.choice([10, 50]), -math.inf, math.inf, 10**9)
    )
    test.extend([Pair(number, None, each) for number, each in enumerate(points)])
    counts = [[points[:end].count(each) for each in range(5)] for end in range(1, len(points) + 1)]
    null, alternative = (log_likelihood(counts, expected_score(elo)) for elo in test.design[:2])
    assert test.path == pytest.approx(alternative - null, abs=1e-8)


def test_the_lead_and_its_interval():
    dice = random.Random(0)
    table = [
        [dice.choice([0, 0, 1, dice.randrange(40), dice.randrange(20_000)]) for _ in range(5)]
        for _ in range(80)
    ]
    table += [[0] * 5, [9, 0, 0, 0, 0], [0, 0, 9, 0, 0], [0, 0, 0, 0, 1], [0, 0, 0, 0, 22_500]]
    for counts, figures in zip(table, head_to_head(table), strict=True):
        assert estimate_lead(counts) == pytest.approx(
            (figures.elo, figures.elo_low, figures.elo_high), abs=1e-4
        )
