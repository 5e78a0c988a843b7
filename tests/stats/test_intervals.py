import pytest
from scipy.stats import ttest_1samp

from arena.stats.intervals import mean_interval


@pytest.mark.parametrize("values", [[0, 3], [5, -1, 0, 0, 40.5, 2]])
def test_a_means_interval_is_students(values):
    assert mean_interval(values) == pytest.approx(tuple(ttest_1samp(values, 0).confidence_interval()))
