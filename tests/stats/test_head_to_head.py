import json
import math
from pathlib import Path
from statistics import NormalDist

import pytest

from arena.stats.elo import expected_score
from arena.stats.head_to_head import head_to_head
from arena.stats.pair_likelihood import Hypothesis

VECTORS = json.loads(Path(__file__).with_name("vectors.json").read_text())
TOLERANCES = VECTORS["tolerances"]

every_match = pytest.mark.parametrize("match", VECTORS["matches"], ids=lambda match: match["name"])
varied_matches = pytest.mark.parametrize(
    "match", [match for match in VECTORS["matches"] if not match["llr_only"]], ids=lambda match: match["name"]
)


def evenly_spaced(counts):
    return [cell / (len(counts) - 1) for cell in range(len(counts))]


def figures(counts):
    return head_to_head(counts, evenly_spaced(counts))


def log_likelihood(counts, score):
    return Hypothesis(score, evenly_spaced(counts)).log_likelihood(counts)


@every_match
def test_likelihood_ratio(match):
    null, alternative = (
        log_likelihood(match["counts"], expected_score(match[key])) for key in ("elo0", "elo1")
    )
    assert alternative - null == pytest.approx(match["llr"], abs=TOLERANCES["llr_abs"])


@varied_matches
def test_classic_figures(match):
    result = figures(match["counts"])
    assert result.elo == pytest.approx(match["elo"], abs=TOLERANCES["elo_abs"])
    assert result.classic_error95 == pytest.approx(match["error95"], abs=TOLERANCES["error95_abs"])
    assert result.classic_los == pytest.approx(match["los"], abs=TOLERANCES["los_abs"])


@every_match
def test_interval_ends_where_the_likelihood_has_dropped(match):
    result = figures(match["counts"])
    ends = [end for end in (result.elo_low, result.elo_high) if end is not None]
    drops = [-2 * log_likelihood(match["counts"], expected_score(end)) for end in ends]
    assert drops == pytest.approx([3.841] * (1 if result.elo is None else 2), abs=1e-5)


@every_match
def test_mirror_is_the_opponents_result(match):
    own, opponents = figures(match["counts"]), figures(match["counts"][::-1])
    assert own.mirrored() == pytest.approx(opponents, abs=1e-5)


def test_wins_and_losses_alone_give_the_binomial_likelihood():
    drop = 30 * math.log(0.75 / 0.5) + 10 * math.log(0.25 / 0.5)
    assert figures([10, 30]).los == pytest.approx(NormalDist().cdf(math.sqrt(2 * drop)))


def test_a_clean_sweep_has_a_lower_bound_only():
    result = figures([0, 0, 0, 0, 25])
    assert result.elo_low == pytest.approx(438, abs=1)
    assert (result.elo, result.elo_high, result.classic_error95, result.classic_los) == (None,) * 4


def test_all_split_pairs_keep_a_width_and_have_no_classic_figures():
    result = figures([0, 0, 33, 0, 0])
    assert result.elo_low < -15 < 15 < result.elo_high
    assert result.los == pytest.approx(0.5)
    assert (result.classic_error95, result.classic_los) == (None, None)


def test_no_games_give_no_figures():
    assert figures([0, 0, 0]) == (None,) * 6
