"""Knockouts and finals, and what all formats share, with made-up results."""

from random import Random

import pytest
from simulated_play import by_rating, play, setup_of

from arena.errors import InputError
from arena.formats import FORMATS
from arena.formats.base import Outcome
from arena.formats.final import WithFinal
from arena.formats.knockout import FURTHER_PAIRS, Knockout


def by_name(pairing):
    ranks = [1 + sum(other < bot for other in pairing.bots) for bot in pairing.bots]
    return Outcome(ranks, [-ord(bot) for bot in pairing.bots], start_hash=pairing.seed)


def ties_of(knockout):
    return [(tie.stage, "".join(tie.points), tie.winner) for tie in knockout.ties]


@pytest.mark.parametrize(("seats", "matches_in_a_pair"), [(1, 2), (2, 2), (3, 6), (4, 2)])
def test_the_best_seeds_meet_last_and_get_the_byes(seats, matches_in_a_pair):
    knockout = Knockout(setup_of("abcdef", 2, [seats]))
    expected, played = knockout.total, play(knockout, by_name)
    first = [(1, "a", "a"), (1, "de", "d"), (1, "b", "b"), (1, "cf", "c")]
    assert ties_of(knockout) == [*first, (2, "ad", "a"), (2, "bc", "b"), (3, "ab", "a")]
    assert len(played) == expected == 5 * 2 * matches_in_a_pair


def test_a_level_tie_goes_on_until_a_pair_decides_it():
    knockout = Knockout(setup_of("ba", 3))
    played = play(knockout, lambda pairing: by_name(pairing) if pairing.round == 4 else Outcome([1, 2]))
    assert (knockout.ties[0].points, knockout.ties[0].winner) == ({"a": 6, "b": 4}, "a")
    assert len({pairing.seed for pairing, _ in played}) == 5
    assert knockout.total == 10


def test_bots_that_always_draw_go_on_by_their_seeds():
    knockout = Knockout(setup_of("dcba", 1))
    assert len(play(knockout, lambda _: Outcome([1, 1]))) == 3 * 2 * (1 + FURTHER_PAIRS)
    assert [tie.winner for tie in knockout.ties] == ["d", "c", "d"]


@pytest.mark.parametrize("name", ["round-robin", "swiss", "adaptive"])
def test_a_final_is_among_the_leaders_on_fresh_seeds(name):
    setup = setup_of("fedcbag", 10, absent={"g"})
    format = WithFinal(FORMATS[name](setup), setup, top=2, pairs=1)
    *main, (first, _), (second, _) = play(format, by_name)
    assert ties_of(format.final) == [(1, "ab", "a")]
    assert first.seed == second.seed not in {pairing.seed for pairing, _ in main}
    assert first.round > max(pairing.round for pairing, _ in main)
    assert format.total == len(main) + 2


def test_a_knockout_takes_no_final():
    setup = setup_of("ab", 1)
    with pytest.raises(InputError, match="Leave out `final`"):
        WithFinal(Knockout(setup), setup, 2, 1)


@pytest.mark.parametrize("seats", [[1], [2], [3, 2, 9]])
@pytest.mark.parametrize("name", FORMATS)
def test_no_choice_depends_on_the_workers_or_on_a_name_that_may_change(name, seats):
    def pairings(names, in_flight):
        elo = {bot: Random(number).gauss(0, 200) for number, bot in enumerate(names)}
        identities = {bot: f"team {number}" for number, bot in enumerate(names)}
        setup = setup_of(names, 3, seats, challengers=set(names[:2]), identities=identities)
        format = FORMATS[name](setup) if name == "knockout" else WithFinal(FORMATS[name](setup), setup, 3, 1)
        played = play(format, by_rating(elo), in_flight)
        return [each._replace(bots=[identities[bot] for bot in each.bots]) for each, _ in played]

    assert pairings("abcde", 1) == pairings("xbzca", 7)


@pytest.mark.parametrize("absent", ["", "a", "ab"])
@pytest.mark.parametrize("name", ["swiss", "adaptive", "knockout"])
def test_the_smallest_fields_come_to_an_end(name, absent):
    setup = setup_of("ab", 3, absent=set(absent))
    format = FORMATS[name](setup) if name == "knockout" else WithFinal(FORMATS[name](setup), setup, 8, 1)
    played = play(format, by_name)
    assert len(played) == format.total
    assert {bot for pairing, _ in played for bot in pairing.bots}.isdisjoint(absent)
