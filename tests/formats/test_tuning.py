"""The tuning format, with made-up results."""

from collections import Counter, deque
from random import Random

import pytest

from arena.formats.base import DONE, WAIT, FormatSetup, MapKey, Outcome
from arena.formats.search import ROLES, Budget, fewest_pairs
from arena.formats.tuning import TuningFormat
from arena.stats.param_range import ParamRange, SearchTerms


def nearer_wins(pairing):
    dice = Random(f"{pairing.seed} {pairing.bots}")
    scores = [dice.gauss() - abs(pairing.params.get(bot, {"x": 5})["x"] - 7) for bot in pairing.bots]
    ranks = [1 + sum(other > score for other in scores) for score in scores]
    return Outcome(ranks, scores, ["ok"] * len(ranks), pairing.seed, dice.getrandbits(32))


def play(pairs=200, *, in_play=1, seats=2, opponents=(), maps=1, outcome=nearer_wins):
    bots = [*ROLES, *opponents, *["filler"] * (seats > 2)]
    setup = FormatSetup("game", 0, 1, [MapKey(str(map), seats) for map in range(maps)], bots)
    terms = SearchTerms({"x": ParamRange(0.0, 10.0)}, {"x": 3.0}, pairs, 4, 0, len(opponents))
    format, waiting, played = TuningFormat(setup, terms), deque(), []
    while (pairing := format.next()) is not DONE:
        if pairing is not WAIT:
            waiting.append(pairing)
        if pairing is WAIT or len(waiting) >= in_play:
            played.append(waiting.popleft())
            format.record(played[-1], outcome(played[-1]))
    return format.search, played


@pytest.mark.parametrize(("seats", "opponents"), [(1, ()), (2, ()), (4, ()), (2, ("a", "b")), (3, ("a",))])
def test_it_finds_the_best_value_and_spends_its_budget(seats, opponents):
    search, played = play(seats=seats, opponents=opponents, maps=3)
    assert search.best()["x"] == pytest.approx(7, abs=0.6)
    assert search.test.sprt.lead().elo_low > 0
    size = 4 if opponents else 2
    assert set(Counter((each.round, each.map, each.seed) for each in played).values()) == {size}
    assert len({(each.round, each.map) for each in played}) == len(played) / size == 200


def test_the_matches_do_not_depend_on_the_workers():
    assert play(in_play=1)[1] == play(in_play=3)[1] == play(in_play=1000)[1]


def test_a_larger_budget_repeats_the_tuning_matches_and_never_tunes_on_a_seed_of_the_test():
    (_, short), (_, long) = play(100), play(400)
    assert short[:160] == long[:160]
    assert {each.bots for each in short[160:]} == {("tuned", "start"), ("start", "tuned")}
    assert not {each.seed for each in short[160:] + long[640:]} & {each.seed for each in long[:640]}


def test_a_solo_game_is_tuned_on_the_score_and_not_on_how_often_it_is_higher():
    def rare_jackpot(pairing):
        x = pairing.params[pairing.bots[0]]["x"]
        return Outcome([1], [x * (20 if pairing.seed % 4 == 0 else -1)], ["ok"], pairing.seed)

    assert play(seats=1, outcome=rare_jackpot)[0].best()["x"] > 9


def test_a_crash_loses_a_solo_game_whatever_the_score():
    def crash_above_six(pairing):
        x = pairing.params[pairing.bots[0]]["x"]
        return Outcome([1], [x], ["crash" if x > 6 else "ok"], pairing.seed)

    assert 4 < play(600, seats=1, outcome=crash_above_six)[0].best()["x"] <= 6


def test_it_gives_up_if_both_candidates_always_fault():
    search, played = play(outcome=lambda _: Outcome([1, 1], [0, 0], ["crash", "crash"]))
    assert search.broke_down
    assert len(played) == 40


def test_no_part_of_the_budget_shrinks_when_it_grows():
    budgets = [Budget.of(pairs) for pairs in range(fewest_pairs(1), 12_000)]
    for part in zip(*budgets, strict=True):
        assert list(part) == sorted(part)
    assert all(Budget.of(fewest_pairs(params)).trials >= 16 * params for params in range(1, 201))
