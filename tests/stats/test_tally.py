import math
import random
import re
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import astuple
from scipy.optimize import brentq
from scipy.special import expit, stdtr, stdtrit
from tallies import add_match

from arena.errors import InputError
from arena.stats import arrays, contrasts, matches
from arena.stats.head_to_head import head_to_head
from arena.stats.overall import overall
from arena.stats.tally import MAX_BOTS, Tally

pytestmark = pytest.mark.filterwarnings("error")

WIN, DRAW, LOSS = [1, 2], [1, 1], [2, 1]
ELO = 400 / math.log(10)


def rate(names, played, anchor=None):
    """`played` holds seed, bots and ranks, and perhaps the hashes of the start and the moves."""
    tally = Tally(names)
    for seed, bots, ranks, *hashes in played:
        add_match(tally, seed, bots, ranks, [0] * len(bots), *hashes)
    return tally.standings(anchor)


def single_games(*results):
    games = [(bots, ranks) for bots, ranks, times in results for _ in range(times)]
    return [(seed, *game) for seed, game in enumerate(games)]


def by_name(standings):
    return {row.bot: row for row in standings.rows}


def untidy_matches(rng, count, names="abcde", seeds=12):
    """Mixed seat counts, ties, repeated entrants and seeds of unequal weight."""
    line_ups = [rng.choices(names, k=rng.choice([2, 2, 3, 5])) for _ in range(count)]
    return [(rng.randrange(seeds), bots, [rng.randint(1, 3) for _ in bots]) for bots in line_ups]


def comparisons_of(played):
    for seed, bots, ranks in played:
        for (one, rank), (other, other_rank) in combinations(zip(bots, ranks, strict=True), 2):
            if one != other:
                yield seed, one, other, (1 + np.sign(other_rank - rank)) / 2, 1 / (len(bots) - 1)


def plain_root(played, strength, contrast):
    """The signed root of the scaled deviance by a contrast's shift, and its degrees of freedom, with plain loops."""
    names = sorted(strength)
    unit = dict(zip(names, np.eye(len(names)), strict=True))
    real = list(comparisons_of(played))
    pairs = {tuple(sorted((one, other))) for _, one, other, _, _ in real}
    degree = Counter(bot for pair in pairs for bot in pair)
    virtual = [(None, one, other, 0.5, (1 / degree[one] + 1 / degree[other]) / 2) for one, other in pairs]
    terms = [
        (seed, unit[one] - unit[other], result, weight, expit(strength[one] - strength[other]))
        for seed, one, other, result, weight in real + virtual
    ]
    assert sum(weight * (y - p) * x for _, x, y, weight, p in terms) == pytest.approx(0, abs=1e-7)
    hessian = sum(weight * p * (1 - p) * np.outer(x, x) for _, x, _, weight, p in terms)
    influence = np.linalg.pinv(hessian, 1e-10) @ contrast
    residual, information, floor = Counter(), Counter(), 0
    for seed, x, y, weight, p in terms:
        if seed is None:
            floor += weight * (x @ influence) ** 2
        else:
            residual[seed] += weight * (y - p) * (x @ influence)
            information[seed] += weight * p * (1 - p) * (x @ influence) ** 2
    seeds = round(information.total() ** 2 / sum(value**2 for value in information.values()))
    variance = seeds / (seeds - 1) * sum(value**2 for value in residual.values()) + floor
    model_variance = contrast @ influence
    effect = (2 * 1.5 + (seeds - 1) * variance / model_variance) / (seeds + 1)

    def log_likelihood(shift):
        moved = np.array([strength[name] for name in names]) + shift * influence / model_variance
        _, x, y, weight, _ = map(np.array, zip(*terms, strict=True))
        return weight @ (y * np.log(expit(x @ moved)) + (1 - y) * np.log(expit(-x @ moved)))

    def root(shift):
        return math.copysign(math.sqrt(2 * (log_likelihood(0) - log_likelihood(shift)) / effect), shift)

    return root, seeds + 1


def plain_margins(root, degrees):
    quantile = stdtrit(degrees, 0.975)
    return [ELO * brentq(lambda shift: abs(root(shift)) - quantile, 0, end) for end in (-30, 30)]


@pytest.mark.parametrize(("seeds", "batch", "anchor"), [(3, 10**6, None), (12, 7, "c"), (150, 30, None)])
def test_intervals_and_los_follow_the_formula(monkeypatch, seeds, batch, anchor):
    monkeypatch.setattr(matches, "BATCH_COMPARISONS", batch)
    monkeypatch.setattr(arrays, "BATCH_CELLS", batch)
    played = untidy_matches(random.Random(seeds), 80, seeds=seeds)
    played += [(seed % seeds, "ab", WIN) for seed in range(60)]  # A lopsided pair skews the likelihood.
    rows = rate("abcde", played, anchor).rows
    strength = {row.bot: (row.elo - 1500) / ELO for row in rows}
    unit = dict(zip("abcde", np.eye(5), strict=True))
    for row, below in zip(rows, [*rows[1:], None], strict=True):
        if row.bot != anchor:
            margins = plain_margins(*plain_root(played, strength, unit[row.bot] - unit.get(anchor, 1 / 5)))
            assert [row.elo_low - row.elo, row.elo_high - row.elo] == pytest.approx(margins, abs=0.05)
        if below:
            root, degrees = plain_root(played, strength, unit[row.bot] - unit[below.bot])
            assert row.los == pytest.approx(stdtr(degrees, -root((below.elo - row.elo) / ELO)), abs=1e-4)
    assert rows[-1].los is None


def test_the_parabola_for_small_changes_moves_no_figure_that_is_shown(monkeypatch):
    rng, names = random.Random(6), [f"{number:02}" for number in range(40)]
    played = [
        (seed, pair, LOSS if rng.random() < expit((int(pair[1]) - int(pair[0])) / 4) else WIN)
        for seed in range(3)
        for pair in combinations(names, 2)
    ]
    quick = rate(names, played).rows
    monkeypatch.setattr(contrasts, "SMALL_CHANGE", 1e-12)
    for row, exact in zip(quick, rate(names, played).rows, strict=True):
        assert (row.elo_low, row.elo_high) == pytest.approx((exact.elo_low, exact.elo_high), abs=0.05)
        assert row.los == pytest.approx(exact.los, abs=1e-4)


def test_lopsided_records_get_the_lower_ends_of_the_reference():
    quickstart = [(seed, bots, WIN) for seed in range(3) for bots in ("ab", "ac", "bc") * 2]
    champion = rate("abc", [*quickstart[:-1], (2, "bc", DRAW)]).rows[0]
    assert (champion.wins, champion.bound, round(champion.elo), round(champion.elo_low)) == (
        12,
        "lower",
        2118,
        1490,
    )
    best = rate("ab", [(game // 2, "ab", WIN if game else LOSS) for game in range(50)]).rows[0]
    assert round(best.elo - best.elo_low) == 134


def even_field(games_a_pair):
    return [(pair, ranks, games_a_pair // 2) for pair in combinations("abcd", 2) for ranks in (WIN, LOSS)]


@pytest.mark.parametrize(
    ("games_a_pair", "visits", "provisional"),
    [(40, 1, True), (40, 9, True), (40, 10, False), (10, 2, True), (10, 3, False), (2, 1, False)],
)
def test_a_bot_is_provisional_under_ten_matches_and_a_tenth_of_the_median(games_a_pair, visits, provisional):
    idle = [f"idle{number}" for number in range(9)]  # They do not lower the median.
    rows = rate([*"abcdv", *idle], single_games(*even_field(games_a_pair), ("va", WIN, visits))).rows
    visitor = rows[4 if provisional else 0]
    assert (visitor.bot, visitor.provisional, visitor.group) == ("v", provisional, 1)
    assert visitor.rank == (None if provisional else 1)
    assert visitor.elo > 1500
    assert [row.bot for row in rows[5:] if not row.provisional] == idle
    assert sum(row.los is not None for row in rows) == (3 if provisional else 4 if visits > 1 else 3)


def test_a_provisional_bot_leaves_the_figures_of_the_others_alone():
    field = [*even_field(40), ("ab", WIN, 10)]
    alone = rate("abcd", single_games(*field)).rows
    *others, visitor = rate("abcdv", single_games(*field, ("vd", DRAW, 1))).rows
    assert (visitor.bot, visitor.bound, visitor.los) == ("v", "", None)
    for row, before in zip(others, alone, strict=True):
        figures = (before.elo, before.elo_low, before.elo_high)
        assert (row.elo, row.elo_low, row.elo_high) == pytest.approx(figures, abs=0.5)


def test_provisional_bots_follow_every_group_and_may_be_a_group_of_their_own():
    played = single_games(*even_field(40), ("va", WIN, 1), ("xy", WIN, 90), ("xy", LOSS, 9), ("qp", WIN, 2))
    rows = rate("abcdvxypq", played).rows
    assert [(row.bot, row.group, row.rank) for row in rows[4:]] == [
        *(("x", 3, 1), ("y", 3, 2)),
        *(("v", 1, None), ("q", 2, None), ("p", 2, None)),
    ]


@pytest.mark.parametrize(
    ("visits", "words"), [(1, "has few matches"), (20, "lost everything.*further above")]
)
def test_an_anchor_that_holds_nothing_in_place_is_a_warning(visits, words):
    standings = rate("abcdv", single_games(*even_field(40), ("av", WIN, visits)), "v")
    assert by_name(standings)["v"].elo == 1500
    assert re.match(f"The anchor v {words}", standings.warnings[0])


def test_scores_and_pairings_follow_the_comparisons(monkeypatch):
    monkeypatch.setattr(matches, "BATCH_COMPARISONS", 20)
    played = untidy_matches(random.Random(2), 120)
    standings = rate("abcde", played)
    results, points, stakes = defaultdict(lambda: defaultdict(list)), Counter(), Counter()
    for seed, one, other, result, weight in comparisons_of(played):
        for bot, opponent, own in (one, other, result), (other, one, 1 - result):
            results[bot, opponent][seed].append(own)
            points[bot] += weight * own
            stakes[bot] += weight
    for row in standings.rows:
        assert row.score == pytest.approx(points[row.bot] / stakes[row.bot])
        assert row.wins + row.draws + row.losses == row.matches == sum(row.bot in m[1] for m in played)
    assert [(pairing.bot, pairing.opponent) for pairing in standings.pairings] == sorted(results)
    for pairing in standings.pairings:
        seeds = results[pairing.bot, pairing.opponent].values()
        outcomes = Counter(result for seed in seeds for result in seed)
        assert (pairing.wins, pairing.draws, pairing.losses) == (outcomes[1], outcomes[0.5], outcomes[0])
        means = Counter(sum(seed) / len(seed) for seed in seeds)
        values = sorted({*means, 0, 0.25, 0.5, 0.75, 1})
        expected = head_to_head([means[value] for value in values], values)
        assert astuple(pairing)[-6:] == pytest.approx(expected, abs=1e-5)


def test_single_games_use_three_cells():
    pairing = rate("ab", single_games(("ab", WIN, 40), ("ab", DRAW, 3), ("ab", LOSS, 4))).pairings[0]
    assert astuple(pairing)[-6:] == pytest.approx(head_to_head([4, 3, 40], (0, 0.5, 1)))


def test_a_bot_in_several_seats_is_judged_by_its_best():
    played = [(0, "aab", [1, 3, 2]), (1, "aab", [1, 1, 3]), (2, "aab", [3, 1, 1]), (3, "aab", [2, 2, 1])]
    standings = rate("ab", played)
    outcomes = {row.bot: (row.wins, row.draws, row.losses) for row in standings.rows}
    assert outcomes == {"a": (2, 1, 1), "b": (1, 1, 2)}
    assert astuple(standings.pairings[0])[:5] == ("a", "b", 3, 1, 4)


def test_a_bot_that_met_only_itself_is_unrated():
    standings = rate("a", [(seed, "aa", WIN) for seed in range(4)])
    (row,) = standings.rows
    assert (row.rank, row.elo, row.score, row.matches, row.draws) == (None, None, None, 4, 4)
    assert [seat.score for seat in standings.seats] == [1, 0]


def test_entrants_without_matches_come_last():
    assert [(row.bot, row.rank) for row in rate("ba", []).rows] == [("a", None), ("b", None)]
    rows = rate("abcd", single_games(("dc", WIN, 3), ("dc", LOSS, 1))).rows
    assert [(row.bot, row.rank, row.group) for row in rows] == [
        ("d", 1, 1),
        ("c", 2, 1),
        ("a", None, None),
        ("b", None, None),
    ]


def test_equals_share_a_rank_in_order_of_name():
    played = single_games(*((bots, WIN, 3) for bots in ["zc", "zb", "cb", "bc", "ca", "ba"]))
    assert [(row.bot, row.rank) for row in rate("zcba", played).rows] == [
        ("z", 1),
        ("b", 2),
        ("c", 2),
        ("a", 4),
    ]


def test_the_order_of_entrants_changes_nothing():
    played = untidy_matches(random.Random(3), 60)
    assert rate("abcde", played) == rate("ecadb", played)


def test_standings_can_be_taken_between_matches():
    played = untidy_matches(random.Random(4), 20)
    tally = Tally("abcde")
    for seed, bots, ranks in played:
        add_match(tally, seed, bots, ranks, ranks)
        latest = tally.standings()
    assert latest == rate("abcde", played)


def test_the_anchor_is_fixed_and_other_groups_keep_their_mean():
    played = single_games(("ab", WIN, 6), ("ab", LOSS, 2), ("bc", DRAW, 5), ("xy", WIN, 4), ("xy", LOSS, 1))
    standings = rate("abcxy", played, "b")
    rows = by_name(standings)
    assert (rows["b"].elo_low, rows["b"].elo, rows["b"].elo_high) == (1500, 1500, 1500)
    assert rows["x"].elo + rows["y"].elo == pytest.approx(3000)
    assert [(row.group, row.rank) for row in standings.rows] == [(1, 1), (1, 2), (1, 2), (2, 1), (2, 2)]
    assert [row.los is None for row in standings.rows] == [False, False, True, False, True]
    assert "2 groups" in standings.warnings[0]


def test_an_anchor_without_matches_is_a_warning_and_an_unknown_one_an_error():
    played = single_games(("ab", WIN, 6), ("ab", LOSS, 2))
    standings = rate(["a", "b", "idle"], played, "idle")
    assert standings.rows == rate(["a", "b", "idle"], played).rows
    assert "anchor idle has no matches" in standings.warnings[0]
    with pytest.raises(InputError, match="Did you mean 'idle'"):
        rate(["a", "b", "idle"], played, "idel")


def test_a_clean_sweep_is_a_bound_with_plain_numbers():
    played = [(seed, bots, ranks) for seed in range(25) for bots, ranks in (("ab", WIN), ("ba", LOSS))]
    best, worst = rate("ab", played, "b").rows
    assert (best.bound, worst.bound) == ("lower", "upper")
    assert best.elo == pytest.approx(1500 + ELO * math.log(50.5 / 0.5))
    assert 1850 < best.elo_low < best.elo < best.elo_high < math.inf
    assert 0.9 < best.score_low < 0.95
    assert (best.score_high, worst.score_low) == (1, 0)


def test_bots_outside_the_core_are_bounded_from_the_right_side():
    core = [("cd", DRAW, 4), ("de", DRAW, 4)]
    played = single_games(
        *core, ("ab", WIN, 4), ("bc", WIN, 4), ("ef", WIN, 4), ("fg", DRAW, 4), ("ah", WIN, 4)
    )
    rows = by_name(rate("abcdefgh", played))
    assert [rows[bot].bound for bot in "abcdefgh"] == ["lower"] * 2 + [""] * 3 + ["upper"] * 3
    assert sum(rows[bot].elo for bot in "cde") == pytest.approx(4500)


def test_a_long_chain_of_sweeps_settles_and_warns_of_its_middle():
    names = [f"v{number:03}" for number in range(120)]
    standings = rate(names, single_games(*((names[at : at + 2], WIN, 30) for at in range(119))))
    assert [row.bot for row in standings.rows] == names
    assert [row.bound for row in standings.rows] == ["lower", *[""] * 118, "upper"]
    assert "v001, v002, v003, v004, v005 and 113 more but not the gaps" in standings.warnings[0]


def test_single_wins_and_losses_give_wilsons_interval():
    row = rate("ab", single_games(("ab", WIN, 30), ("ab", LOSS, 10))).rows[0]
    for end in row.score_low, row.score_high:
        assert abs(end - 0.75) == pytest.approx(
            stdtrit(39, 0.975) * math.sqrt(end * (1 - end) / 40), rel=0.02
        )


def test_seeds_that_all_agree_leave_a_width_and_show_the_seat_bias():
    standings = rate("ab", [(seed, bots, WIN) for seed in range(20) for bots in ("ab", "ba")])
    for row in standings.rows:
        assert row.elo_low < 1490 < 1510 < row.elo_high
        assert row.score_low < 0.48 < 0.52 < row.score_high
    first, second = standings.seats
    assert (first.seats, first.seat, first.matches, first.score, first.score_high) == (2, 0, 40, 1, 1)
    assert second.score_high == pytest.approx(1 - first.score_low)
    assert 0.85 < first.score_low < 0.95


def test_seats_are_kept_apart_by_seat_count():
    seats = rate("abc", [(0, "abc", [1, 2, 2]), (1, "ab", LOSS)]).seats
    assert [(seat.seats, seat.seat, seat.score) for seat in seats] == [
        (2, 0, 0),
        (2, 1, 1),
        (3, 0, 1),
        (3, 1, 0.25),
        (3, 2, 0.25),
    ]


def fixed_map(seeds):
    """Two deterministic bots, of which `a` wins from both seats."""
    return [game for seed in range(seeds) for game in ((seed, "ab", WIN, -7, 1), (seed, "ba", LOSS, -7, 2))]


def test_deterministic_bots_on_one_map_get_no_interval():
    standings = rate("ab", fixed_map(100))
    best = standings.rows[0]
    assert (standings.duplicates, best.matches, best.wins, best.score) == (198, 200, 200, 1)
    assert best.elo == rate("ab", fixed_map(1)).rows[0].elo
    assert (best.elo_low, best.elo_high, best.los, best.score_low, standings.seats[0].score_low) == (
        None,
    ) * 5
    assert (standings.pairings[0].wins, standings.seats[0].matches) == (200, 200)
    assert standings.pairings[0].elo_low < 0
    assert "vary the start" in standings.warnings[0]


def test_one_round_asks_for_more():
    assert "Play more rounds" in rate("ab", fixed_map(1)).warnings[0]


def test_a_half_played_seed_does_not_look_random():
    assert rate("ab", fixed_map(10)[:-1]).duplicates == 17


@pytest.mark.parametrize(
    "odd_one", [(10, "ba", LOSS, -7, 3), (10, "ba", WIN, -7, 2)], ids=["moves", "result"]
)
def test_one_different_game_makes_all_seatings_count(odd_one):
    played = [*fixed_map(10), odd_one]
    assert rate("ab", played) == rate("ab", [match[:3] for match in played])


def test_duplicates_are_found_per_line_up_and_start():
    random_rival = [(seed, "ac", [WIN, LOSS][seed % 2], -7, seed) for seed in range(10)]
    new_starts = [(seed, "ab", WIN, seed, 1) for seed in range(10, 15)]
    unhashed = [(seed, "ab", WIN) for seed in range(15, 20)]
    standings = rate("abc", fixed_map(10) + random_rival + new_starts + unhashed)
    once = rate("abc", fixed_map(1) + random_rival + new_starts + unhashed)
    assert (standings.duplicates, once.duplicates) == (18, 0)
    assert [(row.elo, row.elo_low) for row in standings.rows] == [(row.elo, row.elo_low) for row in once.rows]


def test_seeds_and_hashes_use_all_64_bits():
    seeds = [0, 1 << 32, -(1 << 63) + 1, -5]
    played = [(seed, "ab", WIN, -(1 << 63) + at, (1 << 63) - 1) for at, seed in enumerate(seeds)]
    assert rate("ab", played) == rate("ab", single_games(("ab", WIN, 4)))


def test_wrong_calls_are_refused():
    tally = Tally("ab")
    add_match(tally, 0, "ab", WIN, WIN)
    with pytest.raises(InputError, match="solo"):
        add_match(tally, 0, "a", [1], [1])
    with pytest.raises(InputError, match="more than"):
        Tally([str(number) for number in range(MAX_BOTS + 1)])


@pytest.mark.parametrize("solo", [False, True])
def test_sparse_results_give_finite_ordered_figures(solo):
    rng = random.Random(5)
    for _ in range(40):
        tally = Tally("abcdef")
        for seed, bots, ranks in untidy_matches(rng, rng.randint(1, 14), "abcdef", seeds=5):
            seats = slice(1 if solo else None)
            add_match(tally, seed, bots[seats], ranks[seats], ranks[seats], start=seed % 2, moves=0)
        standings = tally.standings(rng.choice([None, "a"]))
        rows = standings.rows + overall([standings])
        for record in rows + standings.pairings + standings.seats:
            assert all(math.isfinite(value) for value in astuple(record) if isinstance(value, float))
        for row in rows:
            assert row.matches == row.wins + row.draws + row.losses
            assert row.elo_low is None or row.elo_low <= row.elo <= row.elo_high
            assert row.score_low is None or row.score_low <= row.score <= row.score_high
            assert row.score_low is None or row.score_low < row.score_high
