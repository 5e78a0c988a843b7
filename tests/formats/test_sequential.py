"""The sequential format, with made-up results."""

import random

import pytest

from arena.formats.base import DONE, WAIT, FormatSetup, MapKey, Outcome
from arena.formats.sequential import Sequential
from arena.stats.sequential import design


def sequential(seats=2, opponents=(), bounds=(-30, 0), maps=1, **terms):
    keys = [MapKey(str(number), seats) for number in range(maps)]
    setup = FormatSetup("tron", 1, 1, keys, ["new", "old", *opponents, "filler"])
    return Sequential(setup, design(*bounds, **terms), len(opponents))


def won_by(bot, pairing):
    ranks = [1 + (each != bot) for each in pairing.bots]
    return Outcome(ranks, ranks, ["ok"] * len(ranks), pairing.seed)


def played(format, *, faults=(), strengths=(), in_turns=False, from_round=0):
    """Each bot faults with its chance, or scores by strength and luck. `in_turns` stops at the first fault."""
    dice, faults, strengths = random.Random(0), dict(faults), dict(strengths)
    while (pairing := format.next()) is not DONE:
        faulty = [pairing.round >= from_round and dice.random() < faults.get(bot, 0) for bot in pairing.bots]
        faulty = [fault and not (in_turns and any(faulty[:seat])) for seat, fault in enumerate(faulty)]
        scores = [
            -99 if fault else strengths.get(bot, 0) + dice.random()
            for bot, fault in zip(pairing.bots, faulty, strict=True)
        ]
        ranks = [1 + sum(other > score for other in scores) for score in scores]
        statuses = ["crash" if fault else "ok" for fault in faulty]
        format.record(pairing, Outcome(ranks, scores, statuses, pairing.seed))
    return format.comparison.stop, format.comparison.sprt.pairs


@pytest.mark.parametrize("ahead", [1, 7, 500])
def test_the_stop_does_not_depend_on_how_far_ahead_it_is_asked(ahead):
    format = sequential()
    issued = [format.next() for _ in range(ahead)]
    while issued[-1] is not DONE:
        format.record(pairing := issued.pop(0), won_by("old", pairing))
        issued.append(format.next())
    for pairing in issued[:-1]:
        format.record(pairing, won_by("new", pairing))
    assert (format.comparison.stop, format.comparison.sprt.pairs) == ("lower bound", 36)


def test_a_pair_swaps_the_versions_among_fillers_and_the_last_pair_is_awaited():
    format = sequential(seats=4, max_pairs=1)
    first, second = format.next(), format.next()
    swap = {"new": "old", "old": "new", "filler": "filler"}
    assert (second.seed, second.bots) == (first.seed, tuple(swap[bot] for bot in first.bots))
    assert format.next() is WAIT
    for pairing in (first, second):
        format.record(pairing, won_by("new", pairing))
    assert (format.next(), format.comparison.stop) == (DONE, "max pairs")
    assert format.comparison.sprt.counts == [0, 0, 0, 0, 1]


def test_no_pair_is_skipped_after_an_engine_failure():
    format = sequential()
    issued = [format.next() for _ in range(6)]
    for number, pairing in enumerate(issued):
        format.record(pairing, Outcome() if number == 2 else won_by("new", pairing))
    assert (format.next(), format.engine_failed, format.comparison.sprt.pairs) == (DONE, True, 1)


@pytest.mark.parametrize("seats", [2, 4])
def test_both_versions_meet_each_opponent_on_each_map_with_the_same_seeds_and_seats(seats):
    format, met = sequential(seats, "ab", maps=2, max_pairs=4), {"new": [], "old": []}
    for pairing in iter(format.next, WAIT):
        (version,) = met.keys() & set(pairing.bots)
        met[version].append(pairing._replace(bots=tuple(bot.replace(version, "*") for bot in pairing.bots)))
    assert met["new"] == met["old"]
    assert len(set(met["new"])) == 8
    assert len({(each.map, frozenset(each.bots)) for each in met["new"]}) == 4


LAYOUTS = {"duel": (2, ""), "solo": (1, ""), "fillers": (4, ""), "pool": (2, "ab"), "both": (3, "a")}


@pytest.mark.parametrize("bounds", [(-30, 0), (0, 30)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_only_a_broken_new_version_gives_a_verdict(layout, bounds):
    def result(**keys):
        return played(sequential(*LAYOUTS[layout], bounds), **keys)

    for in_turns in (False, True):
        assert result(faults={"new": 1, "old": 1}, in_turns=in_turns) == ("both faulted", 10)
    assert result(faults={"old": 1}) == ("old faulted", 10)
    assert result(faults={"old": 0.95})[0] == "old faulted"
    assert result(faults={"old": 1}, from_round=12)[0] == "old faulted"
    assert result(faults={"new": 1})[0] == "lower bound"
    assert result(faults={"old": 0.3})[0] == "upper bound"  # Fixing a crash is a real gain.


def test_an_old_version_that_faults_unless_it_has_won_already_cannot_play():
    assert played(sequential(), faults={"old": 0.7}, strengths={"old": 9})[0] == "old faulted"
    assert played(sequential(), faults={"old": 0.1}, strengths={"old": 9})[0] == "lower bound"


def test_pairs_that_faults_decided_on_both_sides_do_not_count():
    format = sequential(seats=1, max_pairs=50)
    assert played(format, faults={"new": 0.5, "old": 0.5}) == ("max pairs", 50)
    assert 30 < sum(format.comparison.sprt.counts) < 45


@pytest.mark.parametrize(
    ("keys", "stop", "most"),
    [
        ({"faults": {"a": 1, "b": 1}}, "opponents faulted", 10),
        ({"faults": {"a": 1, "b": 1, "new": 1}}, "new faulted", 10),
        ({"faults": {"a": 1}, "strengths": {"new": -0.5}}, "lower bound", 400),
        ({"strengths": {"a": 9, "b": 9}}, "one-sided", 40),
        ({"strengths": {"a": 9, "b": -9}}, "one-sided", 40),
        ({"strengths": {"a": 9, "b": 9}, "faults": {"new": 1}}, "new faulted", 40),
        ({"strengths": {"a": 9, "new": 0.5}}, "upper bound", 400),
    ],
)
def test_a_pool_that_cannot_tell_the_versions_apart_passes_none(keys, stop, most):
    reason, pairs = played(sequential(opponents="ab"), **keys)
    assert (reason, pairs <= most) == (stop, True)
