"""Adaptive pairing, with made-up results."""

from collections import Counter
from random import Random
from statistics import fmean

import pytest
from simulated_play import by_rating, intervals_hold, leaderboard_of, play, setup_of, stretch

from arena.formats.adaptive import Adaptive


def field(count, seed=0):
    dice = Random(seed)
    # The ratings seed the results, and their last digit would differ between systems.
    return {f"bot {number}": round(dice.gauss(0, 300), 3) for number in range(count)}


def run(elo, rounds, stored=(), seats=2):
    """Return all the pairings that count, given some that a store holds."""
    format = Adaptive(setup_of(elo, rounds, [seats]))
    lapsed = {(each.round, bot, frozenset(each.bots)) for each in stored for bot in each.bots if bot in elo}
    format.recall(
        [each for each in stored if elo.keys() >= set(each.bots)],
        [(round, bot) for round, bot, bots in lapsed if not elo.keys() >= bots],
    )
    pairings = [pairing for pairing, _ in play(format, by_rating(elo))]
    assert len(set(pairings)) == len(pairings) == format.total
    return set(pairings)


def test_after_two_random_rounds_neighbours_meet():
    elo = field(60)
    pairings = run(elo, 12)

    def gap(rounds):
        return fmean(abs(elo[each.bots[0]] - elo[each.bots[1]]) for each in pairings if each.round in rounds)

    assert gap(range(8, 12)) < 0.6 * gap(range(2))
    assert Counter(each.bots[0] for each in pairings) == dict.fromkeys(elo, 12)


@pytest.mark.parametrize(("count", "seats"), [(8, 2), (7, 2), (11, 4), (3, 1)])
def test_a_newcomer_or_a_new_version_costs_only_its_own_rounds(count, seats):
    elo = field(count)
    stored = run(elo, 6, seats=seats)
    assert min(Counter(each.bots[0] for each in stored).values()) >= 6
    for leaving, joining in (("", "newcomer"), ("bot 1", "bot 1, again"), ("", "another")):
        elo = {bot: rating for bot, rating in elo.items() if bot != leaving} | {joining: len(joining)}
        now = run(elo, 6, stored, seats)
        assert now >= {each for each in stored if elo.keys() >= set(each.bots)}
        assert [joining in each.bots for each in now - stored] == [True] * 6 * seats
        stored |= now
        assert run(elo, 6, stored, seats) == run(elo, 2, stored, seats) == now


def test_a_bot_whose_opponents_have_all_left_plays_again():
    old = field(6)
    stored = run(old, 9)
    elo = {f"new {bot}": rating for bot, rating in old.items()} | {"bot 0": old["bot 0"]}
    now = run(elo, 9, stored | (first := run({bot: elo[bot] for bot in elo if bot != "bot 0"}, 9)))
    assert ["bot 0" in each.bots for each in now - first] == [True] * 2 * 3
    assert run(elo, 9, stored | now) == now


@pytest.mark.parametrize("earlier", [0, 5])
def test_it_resumes_from_any_matches_that_a_killed_run_may_leave(earlier):
    elo, dice = field(7), Random(earlier)
    before = run(dict(list(elo.items())[:earlier]), 4) if earlier else set()
    format, batches = Adaptive(setup_of(elo, 4)), {}
    format.recall(before, [])

    def result(pairing):
        batches.setdefault(format.batches, []).append(pairing)
        return by_rating(elo)(pairing)

    unbroken, finished = {pairing for pairing, _ in play(format, result)}, set(before)
    for batch in batches.values():
        for _ in range(3):
            assert run(elo, 4, finished | set(dice.sample(batch, dice.randrange(len(batch))))) == unbroken
        finished.update(batch)


def test_the_ratings_are_not_stretched_and_their_intervals_hold():
    runs = [(elo := field(60, seed), play(Adaptive(setup_of(elo, 15)), by_rating(elo))) for seed in range(3)]
    plain, corrected = (
        [(elo, leaderboard_of(elo, played, paired_by_results=flag)) for elo, played in runs]
        for flag in (False, True)
    )
    assert fmean(stretch(*each) for each in plain) > 1.15
    assert fmean(stretch(*each) for each in corrected) == pytest.approx(1, abs=0.08)
    assert fmean(holds for each in corrected for holds in intervals_hold(*each)) > 0.93
