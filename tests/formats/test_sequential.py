"""The sequential format, with made-up results."""

import pytest

from arena.formats.base import DONE, WAIT, FormatSetup, MapKey, Outcome
from arena.formats.sequential import Sequential
from arena.stats.sequential import design


def sequential(seats=2, **terms):
    setup = FormatSetup("tron", 1, 1, [MapKey("", seats)], ["new", "old", "filler"])
    return Sequential(setup, design("non-regression", "default", **terms))


def won_by(bot, pairing):
    return Outcome([1 + (each != bot) for each in pairing.bots], start_hash=pairing.seed)


@pytest.mark.parametrize("ahead", [1, 7, 500])
def test_the_stop_does_not_depend_on_how_far_ahead_it_is_asked(ahead):
    format = sequential()
    issued = [format.next() for _ in range(ahead)]
    while issued[-1] is not DONE:
        format.record(pairing := issued.pop(0), won_by("old", pairing))
        issued.append(format.next())
    assert (format.test.stop, format.test.pairs) == ("lower bound", 36)


def test_a_pair_swaps_the_versions_among_fillers_and_the_last_pair_is_awaited():
    format = sequential(seats=4, max_pairs=1)
    first, second = format.next(), format.next()
    swap = {"new": "old", "old": "new", "filler": "filler"}
    assert (second.seed, second.bots) == (first.seed, tuple(swap[bot] for bot in first.bots))
    assert format.next() is WAIT
    for pairing in (first, second):
        format.record(pairing, won_by("new", pairing))
    assert (format.next(), format.test.stop, format.test.counts) == (DONE, "max pairs", [0, 0, 0, 0, 1])


def test_no_pair_is_skipped_after_an_engine_failure():
    format = sequential()
    issued = [format.next() for _ in range(6)]
    for number, pairing in enumerate(issued):
        format.record(pairing, Outcome() if number == 2 else won_by("new", pairing))
    assert (format.next(), format.engine_failed, format.test.pairs) == (DONE, True, 1)
