import json
import math
import random
from pathlib import Path

import pytest

from arena.stats.sequential import Design, Pair, SequentialTest, default_bounds, design

VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text())
PAIR_VECTORS = [match for match in VECTORS["matches"] if len(match["counts"]) == 5]


def distinct(points):
    return [Pair(number, None, each) for number, each in enumerate(points)]


def fed(pairs, plan=None):
    test = SequentialTest(plan or design(-30, 0))
    test.extend(pairs)
    return test


@pytest.mark.parametrize("match", PAIR_VECTORS, ids=lambda match: match["name"])
def test_reference_ratios(match):
    pairs = distinct(points for points, count in enumerate(match["counts"]) for _ in range(count))
    test = fed(pairs, Design(match["elo0"], match["elo1"], -math.inf, math.inf, 10**9))
    assert test.counts == match["counts"]
    assert test.llr == pytest.approx(match["llr"], abs=VECTORS["tolerances"]["llr_abs"])


@pytest.mark.parametrize(
    ("points", "mode", "stop", "pairs"),
    [
        (2, "non-regression", "upper bound", 33),
        (2, "improvement", "lower bound", 33),
        (4, "non-regression", "upper bound", 33),
        (4, "improvement", "upper bound", 36),
        (0, "non-regression", "lower bound", 36),
        (0, "improvement", "lower bound", 33),
    ],
)
def test_unanimous_pairs(points, mode, stop, pairs):
    test = fed(distinct([points] * 100), design(*default_bounds(mode, "default")))
    assert (test.stop, test.pairs, sum(test.counts)) == (stop, pairs, pairs)


def test_designs():
    assert design(-30, 0) == pytest.approx((-30, 0, -2.944, 2.944, 2500), abs=1e-3)
    assert design(0, 50) == pytest.approx((0, 50, -2.944, 2.944, 1000), abs=1e-3)
    assert design(-10, 0, baselines=5) == pytest.approx(
        (-10, 0, math.log(0.01 / 0.95), math.log(0.99 / 0.05), 22_500)
    )
    assert design(0, 5, alpha=0.01, beta=0.1) == pytest.approx((0, 5, -2.293, 4.5, 107_100), abs=1e-3)
    assert design(-30, 0, pool=True).max_pairs == 5000


def test_only_the_cap_ends_a_test_centred_on_zero():
    test = fed(distinct([2] * 500), Design(-15, 15, -2.944, 2.944, 400))
    assert (test.stop, test.pairs, test.llr) == ("max pairs", 400, pytest.approx(0, abs=1e-9))


def test_repeats_count_once_and_end_the_test():
    test = fed([Pair(number % 3, "same", 4) for number in range(100)])
    assert (test.stop, test.pairs, test.counts) == ("repeats", 23, [0, 0, 0, 0, 3])


def test_a_new_start_breaks_a_run_of_repeats():
    test = fed([Pair(number // 20, "same", 2) for number in range(100)])
    assert (test.stop, test.counts) == (None, [0, 0, 5, 0, 0])


def test_once_a_start_is_played_differently_all_its_pairs_count():
    crash, other = Pair("a", "crash", 0), Pair("b", "same", 2)
    test = fed([crash, other, crash, other, crash, Pair("a", "sound", 3), crash])
    assert test.counts == [4, 0, 1, 1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_batches_make_no_difference(seed):
    dice = random.Random(seed)
    pairs = [Pair(dice.randrange(60), dice.random() < 0.8, dice.choice([0, 1, 2, 2])) for _ in range(300)]
    whole, single = fed(pairs), fed([])
    for pair in pairs:
        single.extend([pair])
    assert whole.stop == single.stop == "lower bound"
    assert (whole.counts, whole.path) == (single.counts, pytest.approx(single.path))


def test_forecast_is_of_the_right_size():
    dice, forecast, needed = random.Random(0), 0, 0
    for _ in range(40):
        pairs = distinct(sum(dice.choices([0, 1, 2], [45, 10, 45], k=2)) for _ in range(1500))
        if not (early := fed(pairs[:200])).stop:
            forecast += early.expected_pairs_left()
            needed += fed(pairs).pairs - 200
    assert 0.6 < forecast / needed < 1.5
    assert 10 <= fed(distinct([2] * 20)).expected_pairs_left() <= 40  # it ends after 13 more
