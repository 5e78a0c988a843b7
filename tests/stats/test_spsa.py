import math
from statistics import fmean

import pytest
from landscapes import KINDS, Landscape, run_spsa

from arena.stats.param_range import ParamRange
from arena.stats.spsa import Spsa


@pytest.mark.parametrize("kind", KINDS)
def test_it_recovers_most_of_150_elo_in_2000_games(kind):
    landscapes = [Landscape(kind, 6, seed) for seed in range(6)]
    assert fmean(each.elo_short(run_spsa(each, 2000).best()) for each in landscapes) < 25


def test_a_large_batch_does_not_overshoot():
    landscapes = [Landscape("plain", 6, seed) for seed in range(4)]
    assert fmean(each.elo_short(run_spsa(each, 4000, batch=128).best()) for each in landscapes) < 12


def test_an_ignored_param_is_told_from_one_that_matters_even_if_that_starts_at_its_best():
    shown = []
    for seed in range(40):
        landscape = Landscape("plain", 2, seed)
        landscape.weights, landscape.scale, landscape.start = [0, 1], 400, landscape.peak
        shown.append([effect.is_shown for effect in run_spsa(landscape, 800).effects])
    ignored, real = map(sum, zip(*shown, strict=True))
    assert ignored <= 5
    assert real >= 35


def test_the_trials_do_not_depend_on_the_budget_or_the_unit_of_the_lead():
    def trials(budget, unit):
        spsa, seen = (
            Spsa([ParamRange(0.0, 1.0), ParamRange(1, 9)], [0.1, 3], trials=budget, batch=1, seed=5),
            [],
        )
        for _ in range(40):
            seen.append((trial := spsa.ask())[:2])
            spsa.tell(trial, unit * (trial.first[0] - trial.second[0]))
        return seen

    assert trials(40, 1) == trials(4000, 1024)


@pytest.mark.parametrize(
    "within",
    [
        ParamRange(0, 1),
        ParamRange(-3, 4),
        ParamRange(1, 10**6, True),
        ParamRange(1e-9, 1e-3, True),
        ParamRange(0.12345678, 0.7654321),
    ],
    ids=str,
)
def test_candidates_stay_in_their_range_and_reach_its_end(within):
    spsa = Spsa([within], [within.high], trials=300, batch=1, seed=0)
    for _ in range(300):
        trial = spsa.ask()
        (first,), (second,) = trial[:2]
        assert within.low <= first <= within.high
        assert type(first) is type(within.low)
        spsa.tell(trial, 0 if first == second else math.copysign(math.inf, second - first))
    assert spsa.best() == pytest.approx([within.low], rel=1e-3)


def test_a_logarithmic_range_has_its_middle_at_the_geometric_mean():
    assert ParamRange(0.01, 100.0, True).value_at(0) == 1.0
    assert ParamRange(1, 10_000, True).position_of(10) == pytest.approx(-0.5)
