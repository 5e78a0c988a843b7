import math
import random
import statistics
from itertools import combinations

import pytest
from msgspec.structs import astuple
from scipy.special import expit, stdtrit
from tallies import add_match

from arena.stats.head_to_head import head_to_head
from arena.stats.overall import overall
from arena.stats.tally import Tally

pytestmark = pytest.mark.filterwarnings("error")

ELO = 400 / math.log(10)


def solo(**scores):
    """Each bot's scores by seed, with None for a seed that it did not play."""
    tally = Tally(list(scores))
    for bot, by_seed in scores.items():
        for seed, score in enumerate(by_seed):
            if score is not None:
                add_match(tally, seed, [bot], [1], [score])
    return tally.standings()


def duels(**scores):
    """Every two bots meet on each seed that both play, and the higher score wins."""
    tally = Tally(list(scores))
    for pair in combinations(scores, 2):
        for seed, results in enumerate(zip(*(scores[bot] for bot in pair), strict=False)):
            if None not in results:
                add_match(tally, seed, pair, [1 + (result < max(results)) for result in results], results)
    return tally.standings()


def noisy(seed, seeds, **means):
    rng = random.Random(seed)
    return {bot: [round(rng.gauss(mean, 2)) for _ in range(seeds)] for bot, mean in means.items()}


def test_solo_ranks_by_mean_with_a_t_interval():
    scores = [-10, 50, 20, 1000.25]
    standings = solo(steady=[30, 50, 40, 60], lucky=scores, idle=[])
    lucky, steady, idle = standings.rows
    margin = stdtrit(3, 0.975) * statistics.stdev(scores) / 2
    mean = statistics.mean(scores)
    assert (standings.solo, standings.seats, standings.warnings) == (True, [], [])
    assert (lucky.score_low, lucky.score, lucky.score_high) == pytest.approx(
        (mean - margin, mean, mean + margin)
    )
    assert [(row.bot, row.rank, row.elo) for row in standings.rows] == [
        ("lucky", 1, None),
        ("steady", 2, None),
        ("idle", None, None),
    ]
    assert (lucky.wins, lucky.draws, lucky.losses, steady.wins, idle.matches) == (1, 1, 2, 2, 0)
    assert lucky.los == pytest.approx(head_to_head([2, 0, 1, 0, 1]).los)


def test_a_solo_interval_stays_above_zero_if_all_scores_do():
    assert [row.score_low for row in solo(a=[0, 5, 900], b=[0, 0, 1]).rows] == [0, 0]
    assert all(row.score_low < 0 for row in solo(a=[0, 5, 900], b=[0, -1, 1]).rows)


def test_one_lucky_solo_game_is_provisional():
    rows = solo(lucky=[99], **noisy(7, 20, a=9, b=5)).rows
    assert [(row.bot, row.rank, row.provisional, row.los is None) for row in rows] == [
        ("a", 1, False, False),
        ("b", 2, False, True),
        ("lucky", None, True, True),
    ]


def test_solo_bots_are_compared_on_shared_seeds_only():
    standings = solo(a=[-5, -1, None, -3], b=[-6, None, 9, -3])
    assert astuple(standings.pairings[0])[:6] == ("a", "b", 1, 1, 0, 0.75)
    assert [(row.bot, row.wins, row.draws, row.losses) for row in standings.rows] == [
        ("b", 0, 2, 1),
        ("a", 1, 2, 0),
    ]


def test_solo_scores_that_never_vary_get_no_interval():
    standings = solo(a=[0.1] * 7, b=[0] * 7)
    assert [(row.score_low, row.score_high) for row in standings.rows] == [(None, None)] * 2
    assert "the same score on all" in standings.warnings[0]


def test_solo_duplicates_count_once_but_still_meet_a_random_bot():
    tally = Tally(["fixed", "stuck", "random"])
    for seed in range(40):
        add_match(tally, seed, ["fixed"], [1], [10], start=1, moves=1)
        add_match(tally, seed, ["stuck"], [1], [9], start=1, moves=2)
        add_match(tally, seed, ["random"], [1], [seed % 8], start=1, moves=seed)
    standings = tally.standings()
    pairings = {(pairing.bot, pairing.opponent): pairing for pairing in standings.pairings}
    assert standings.duplicates == 78
    assert [row.score_low is None for row in standings.rows] == [True, True, False]
    assert pairings["fixed", "stuck"].wins == pairings["fixed", "random"].wins == 40
    assert pairings["fixed", "stuck"].elo_low < 0 < 400 < pairings["fixed", "random"].elo_low


def test_a_solo_game_enters_the_overall_table_as_duels_on_each_seed():
    scores = noisy(1, 15, a=0, b=1, c=2, d=1)
    scores["b"][3] = scores["d"][3] = scores["c"][8] = None
    for one, other in zip(overall([solo(**scores)]), overall([duels(**scores)]), strict=True):
        assert (one.bot, one.los, *astuple(one)[-3:]) == pytest.approx(
            (other.bot, other.los, *astuple(other)[-3:])
        )


def test_overall_is_the_mean_expected_score_against_each_field():
    games = [duels(**noisy(2, 10, a=0, b=3, c=5)), duels(**noisy(3, 60, a=2, b=1, c=0, guest=1))]
    rows = overall(games)
    for row in rows[:-1]:
        own = [next(line for line in game.rows if line.bot == row.bot) for game in games]
        against_field = [
            statistics.mean(expit((line.elo - rival.elo) / ELO) for rival in game.rows if rival is not line)
            for game, line in zip(games, own, strict=True)
        ]
        assert row.score == pytest.approx(statistics.mean(against_field))
        assert (row.matches, row.wins, row.elo) == (200, own[0].wins + own[1].wins, None)
    assert [row.rank for row in rows] == [1, 2, 3, None]
    assert rows[0].score > rows[1].score > rows[2].score
    assert (rows[-1].bot, rows[-1].score, rows[-1].matches, rows[-2].los) == ("guest", None, 180, None)


@pytest.mark.parametrize("lead", [1, 50])
def test_overall_carries_the_ratings_uncertainty_over(lead):
    game = duels(**noisy(4, 12, a=lead, b=0))
    rated, (once, _), (twice, _) = game.rows[0], overall([game]), overall([game, game])
    ends = [expit(2 * (end - 1500) / ELO) for end in (rated.elo_low, rated.elo_high)]
    assert [once.score_low, once.score_high, once.los] == pytest.approx([*ends, rated.los], abs=1e-4)
    assert once.score_low < twice.score_low < twice.score < twice.score_high < once.score_high < 1
    assert twice.los > once.los > 0.5


def test_overall_gives_even_odds_to_bots_that_each_win_a_game():
    rows = overall([duels(a=[1] * 9, b=[0] * 9), duels(a=[0] * 9, b=[1] * 9)])
    assert [(row.rank, row.los) for row in rows] == [(1, pytest.approx(0.5)), (1, None)]


def test_a_bot_that_is_provisional_in_one_game_is_so_overall_and_no_opponent_there():
    full, field = duels(**noisy(8, 40, a=1, b=0, c=0, late=9)), noisy(9, 40, a=2, b=1, c=0)
    *ranked, late = overall([full, duels(**field, late=[99])])
    assert [row.rank for row in ranked] == [1, 2, 3]
    assert (late.bot, late.rank, late.provisional, late.los, ranked[-1].los) == (
        "late",
        None,
        True,
        None,
        None,
    )
    assert late.score > ranked[0].score
    for row, without in zip(ranked, overall([full, duels(**field)]), strict=False):
        figures = without.score, without.score_low, without.score_high
        assert (row.score, row.score_low, row.score_high) == pytest.approx(figures, abs=0.005)


def test_overall_has_no_interval_if_one_game_has_none():
    rows = overall([duels(**noisy(5, 30, a=1, b=0)), duels(a=[1], b=[0])])
    assert [(row.rank, row.score_low, row.los) for row in rows] == [(1, None, None), (2, None, None)]


def test_overall_ranks_nobody_across_groups_or_before_a_game_has_begun():
    split = duels(a=[1, 0, 1], b=[0, 1, 0], c=[0, 0, 0], x=[None] * 3 + [1], y=[None] * 3 + [0])
    assert [row.bot for row in overall([split]) if row.rank is None] == ["x", "y"]
    assert [row.rank for row in overall([duels(a=[1], b=[0]), duels(a=[], b=[])])] == [None, None]
    assert overall([]) == []
