from collections import Counter
from itertools import combinations, islice

import pytest
from harness import CORRIDORS, write

from arena.config.settings import overlay
from arena.entrants.events import read_tournament
from arena.formats.base import FormatSetup, MapKey, Pairing
from arena.formats.gauntlet import Gauntlet
from arena.formats.lineups import BalancedLineups
from arena.match.spec import Seat
from arena.runner.schedule import Schedule


def names(count):
    return [f"bot{number:03}" for number in range(count)]


@pytest.mark.parametrize("seats", [2, 3, 4, 6, 10])
def test_line_ups_are_balanced(seats):
    for count in [*range(seats, 32), 100]:
        lineups = BalancedLineups(names(count), seats)
        listed = list(lineups)
        meetings = Counter(pair for lineup in listed for pair in combinations(lineup, 2))
        assert len(set(listed)) == len(listed) == len(lineups)
        assert all(lineup in lineups and len(set(lineup)) == seats for lineup in listed)
        assert len(set(Counter(name for lineup in listed for name in lineup).values())) == 1
        assert len(meetings) == count * (count - 1) // 2
        assert max(meetings.values()) <= 1.5 * min(meetings.values()), count
        assert len(listed) <= max(40, count * count), count


def test_too_few_entrants_repeat_evenly():
    assert list(BalancedLineups("ab", 4)) == [tuple("aabb")]
    assert sorted(BalancedLineups("abc", 4)) == [tuple("aabc"), tuple("abbc"), tuple("abcc")]
    assert list(BalancedLineups("a", 2)) == [tuple("aa")]


def test_challengers_meet_only_the_others():
    def lineups(others, seats):
        return Gauntlet(
            FormatSetup("tron", 0, 1, [MapKey("", seats)], ["x", "y", *others], {"x", "y"})
        ).lineups(seats)

    assert sorted(lineups("ab", 2)) == [tuple("ax"), tuple("ay"), tuple("bx"), tuple("by")]
    assert list(lineups("a", 3)) == [tuple("aax"), tuple("aay")]


def schedule(bots="ab", version="v1", **settings):
    entries = [{"name": name, "builtin": "random"} for name in bots]
    (event,) = read_tournament({"game": "tron", "bots": entries, "rounds": 2} | settings, print).events
    limits, reuse = event.settings.limits, event.settings.reuse
    seats = [
        Seat(e.name, version, {}, overlay(e.default_limits, limits), None, reuse=reuse)
        for e in event.entrants
    ]
    return Schedule(event, seats, event.new_format())


def pairings(plan):
    while isinstance(pairing := plan.format.next(), Pairing):
        yield pairing


def ids(plan):
    return set(map(plan.match_id, pairings(plan)))


@pytest.mark.parametrize(("bots", "seats"), [("abc", 2), ("ab", 4), ("abc", 4), ("abcde", 3), (names(12), 4)])
def test_every_bot_plays_every_seat_of_every_seed_equally(bots, seats):
    plan = schedule(bots, seats=seats)
    listed = list(pairings(plan))
    match_ids = set(map(plan.match_id, listed))
    places = Counter((pairing.seed, *place) for pairing in listed for place in enumerate(pairing.bots))
    assert len(match_ids) == len(listed) == plan.format.total
    assert (len(places), len(set(places.values()))) == (2 * seats * len(bots), 1)
    assert all(plan.format.includes(pairing) and 0 <= pairing.seed < 10**15 for pairing in listed)
    assert all(match_id[0].isalpha() for match_id in match_ids)


def test_ids_and_seeds_never_change():
    pairing = next(pairings(plan := schedule()))
    assert (plan.match_id(pairing), pairing.seed, pairing.bots) == (
        "m0b2d5013b2163b94",
        549436360561901,
        ("a", "b"),
    )


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"version": "v2"},
        {"bots": "ac"},
        {"options": {"max_turns": 9}},
        {"limits": {"bank_ms": 1}},
        {"on_fault": "rules"},
        {"reuse": False},
        {"maps": "map.txt"},
    ],
)
def test_all_that_defines_a_match_is_in_its_id(here, change):
    write(here / "map.txt", CORRIDORS)
    changed = schedule(**change)
    assert not ids(changed) & ids(schedule())
    assert changed.fingerprint() != schedule().fingerprint()


@pytest.mark.parametrize(
    "change",
    [{"rounds": 3}, {"bots": "cba"}, {"name": "other"}, {"options": {"max_turns": None}}, {"anchor": "a"}],
)
def test_what_does_not_define_a_match_keeps_its_id(change):
    assert ids(schedule(**change)) >= ids(schedule())


def test_a_huge_schedule_is_counted_and_begun_without_being_listed():
    plan = schedule(names(2000), rounds=10**12)
    assert plan.format.total == 2000 * 1999 * 10**12
    assert [pairing.bots for pairing in islice(pairings(plan), 2)] == [
        ("bot000", "bot001"),
        ("bot001", "bot000"),
    ]
