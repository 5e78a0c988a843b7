"""The Swiss system, with made-up results."""

from collections import Counter, defaultdict
from itertools import combinations
from random import Random

import pytest
from simulated_play import by_rating, play, setup_of

from arena.errors import InputError
from arena.formats.base import Outcome
from arena.formats.swiss import Swiss


def field(count):
    dice = Random(count)
    return {f"bot {number}": dice.gauss(0, 300) for number in range(count)}


def tables_by_round(played):
    tables = defaultdict(set)
    for pairing, _ in played:
        tables[pairing.round].add(frozenset(pairing.bots))
    return list(tables.values())


def meetings(played):
    return Counter(
        pair
        for tables in tables_by_round(played)
        for table in tables
        for pair in combinations(sorted(table), 2)
    )


def by_name(pairing):
    return Outcome([1 + sum(other < bot for other in pairing.bots) for bot in pairing.bots])


def test_equal_scores_meet_and_buchholz_breaks_ties():
    swiss = Swiss(setup_of("abcdefghijklmnop", 4))
    played, wins = play(swiss, by_name), Counter()
    for tables in tables_by_round(played):
        assert all(len({wins[bot] for bot in table}) == 1 for table in tables)
        wins.update(map(min, tables))
    places = swiss.places()
    assert [each.points for each in places] == [8] + [6] * 4 + [4] * 6 + [2] * 4 + [0]
    for each in places:
        rivals = [
            rival for pair in meetings(played) if each.bot in pair for rival in pair if rival != each.bot
        ]
        assert each.buchholz == sum(2 * wins[rival] for rival in rivals)
        assert each.place == 1 + sum(other[2:] > each[2:] for other in places)


@pytest.mark.parametrize(("count", "rounds"), [(4, 3), (10, 5), (9, 5), (61, 25)])
def test_no_pair_meets_twice(count, rounds):
    elo = field(count)
    swiss = Swiss(setup_of(elo, rounds))
    expected, played = swiss.total, play(swiss, by_rating(elo))
    assert set(meetings(played).values()) == {1}
    assert len(played) == expected == swiss.total == count // 2 * 2 * rounds


def test_rematches_are_spread_when_they_cannot_be_avoided():
    assert list(meetings(play(Swiss(setup_of("abcd", 6)), by_name)).values()) == [2] * 6


@pytest.mark.parametrize(("count", "seats", "bye"), [(5, 2, 2), (7, 3, 1.5)])
def test_byes_rotate_and_are_wins_or_at_larger_tables_draws(count, seats, bye):
    elo = field(count)
    swiss = Swiss(setup_of(elo, count, [seats]))
    played = play(swiss, by_rating(elo))
    assert sorted(
        bot for tables in tables_by_round(played) for bot in set(elo).difference(*tables)
    ) == sorted(elo)
    assert sum(each.points for each in swiss.places()) == pytest.approx(len(played) * seats / 2 + count * bye)


def test_larger_tables_play_every_rotation_and_avoid_rematches():
    elo = field(32)
    played = play(Swiss(setup_of(elo, 4, [4])), by_rating(elo))
    assert set(meetings(played).values()) == {1}
    seatings = Counter((each.round, *seated) for each, _ in played for seated in enumerate(each.bots))
    assert len(seatings) == seatings.total() == 4 * 4 * 32


def test_solo_bots_compare_their_scores_on_one_seed():
    swiss = Swiss(setup_of("abcd", 2, [1]))
    played = play(swiss, lambda pairing: Outcome([1], [ord(pairing.bots[0])]))
    assert len(played) == 8
    assert [(each.bot, each.points) for each in swiss.places()][::3] == [("d", 2), ("a", 0)]


def test_an_absent_bot_is_not_paired_and_an_engines_failure_scores_nothing():
    swiss = Swiss(setup_of("abc", 2, absent={"a"}))
    played = play(swiss, lambda pairing: by_name(pairing) if pairing.round else Outcome())
    assert tables_by_round(played) == [{frozenset("bc")}] * 2
    assert [each[:3] for each in swiss.places()] == [(1, "b", 2), (2, "c", 0), (3, "a", 0)]


def test_rounds_have_a_limit():
    with pytest.raises(InputError, match="at most 10,000 `rounds`"):
        Swiss(setup_of("ab", 10_001))
