from collections import Counter
from itertools import combinations, islice

import pytest
from harness import CORRIDORS, write

from arena.config.settings import overlay
from arena.config.tournament import read_tournament
from arena.formats.fixed import Schedule, fixtures
from arena.formats.lineups import Gauntlet, RoundRobin
from arena.match.spec import Seat


def names(count):
    return [f"bot{number:03}" for number in range(count)]


@pytest.mark.parametrize("seats", [2, 3, 4, 6, 10])
def test_line_ups_are_balanced(seats):
    for count in [*range(seats, 32), 100]:
        lineups = RoundRobin(names(count), seats)
        listed = list(lineups)
        meetings = Counter(pair for lineup in listed for pair in combinations(lineup, 2))
        assert len(set(listed)) == len(listed) == len(lineups)
        assert all(lineup in lineups and len(set(lineup)) == seats for lineup in listed)
        assert len(set(Counter(name for lineup in listed for name in lineup).values())) == 1
        assert len(meetings) == count * (count - 1) // 2
        assert max(meetings.values()) <= 1.5 * min(meetings.values()), count
        assert len(listed) <= max(40, count * count), count


def test_too_few_entrants_repeat_evenly():
    assert list(RoundRobin("ab", 4)) == [tuple("aabb")]
    assert sorted(RoundRobin("abc", 4)) == [tuple("aabc"), tuple("abbc"), tuple("abcc")]
    assert list(RoundRobin("a", 2)) == [tuple("aa")]


def test_challengers_meet_only_the_others():
    assert sorted(Gauntlet("xy", "ab", 2)) == [tuple("ax"), tuple("ay"), tuple("bx"), tuple("by")]
    assert list(Gauntlet("xy", "a", 3)) == [tuple("aax"), tuple("aay")]
    assert tuple("xy") not in Gauntlet("xy", "ab", 2)
    assert tuple("ab") not in Gauntlet("xy", "ab", 2)


def schedule(bots="ab", version="v1", **settings):
    entries = [{"name": name, "builtin": "random"} for name in bots]
    (event,) = read_tournament({"game": "tron", "bots": entries, "rounds": 2} | settings, print).events
    return Schedule(
        event,
        [
            Seat(e.name, version, {}, overlay(e.default_limits, event.limits), None, reuse=event.reuse)
            for e in event.entrants
        ],
    )


def matches(plan):
    for _, fixture in fixtures([plan]):
        for seating in plan.seatings(fixture):
            yield plan.match_id(fixture, seating), fixture, seating


def ids(plan):
    return {match_id for match_id, _, _ in matches(plan)}


@pytest.mark.parametrize(("bots", "seats"), [("abc", 2), ("ab", 4), ("abc", 4), ("abcde", 3), (names(12), 4)])
def test_every_bot_plays_every_seat_of_every_seed_equally(bots, seats):
    plan = schedule(bots, seats=seats)
    listed = list(matches(plan))
    places = Counter((fixture.seed, *place) for _, fixture, seating in listed for place in enumerate(seating))
    assert len(ids(plan)) == len(listed) == plan.total
    assert (len(places), len(set(places.values()))) == (2 * seats * len(bots), 1)
    assert all(
        plan.recognise(i, fixture.round, fixture.board.map_hash, seating) == 0
        for i, fixture, seating in listed
    )
    assert all(i[0].isalpha() and 0 <= fixture.seed < 10**15 for i, fixture, _ in listed)


def test_ids_and_seeds_never_change():
    match_id, fixture, seating = next(matches(schedule()))
    assert (match_id, fixture.seed, seating) == ("m0b2d5013b2163b94", 549436360561901, ("a", "b"))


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
    assert plan.total == 2000 * 1999 * 10**12
    assert [seating for _, _, seating in islice(matches(plan), 2)] == [
        ("bot000", "bot001"),
        ("bot001", "bot000"),
    ]
