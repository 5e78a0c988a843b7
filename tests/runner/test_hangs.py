"""Which matches a hanging bot forfeits unplayed, with made-up results."""

from collections import Counter, deque

import pytest

from arena.formats.base import Pairing
from arena.match.spec import Limits, MatchSpec, Program, Seat, SeatResult
from arena.runner.hangs import HangWatch


def play(hangs, *, rounds, maps=1, rivals=1, at_once=1):
    """The status of the bot `moody` in each of its matches. It times out where `hangs(round, map, seat)`."""
    names = ["moody", *(f"rival {number}" for number in range(rivals))]
    seats = {name: Seat(name, "", {}, Limits(1, 1, 1), Program([], "")) for name in names}
    watch, in_play, statuses = HangWatch(seats.values(), "--again"), deque(), {}
    waiting = deque(
        Pairing(round, map, 0, bots)
        for round in range(rounds)
        for map in range(maps)
        for rival in names[1:]
        for bots in (("moody", rival), (rival, "moody"))
    )
    while waiting or in_play:
        while waiting and len(in_play) < at_once and watch.may_start(waiting[0]):
            pairing = waiting.popleft()
            spec = MatchSpec(str(pairing), "", {}, None, 0, [seats[bot] for bot in pairing.bots])
            in_play.append((pairing, watch.start(pairing, spec)))
        pairing, spec = in_play.popleft()
        seat = pairing.bots.index("moody")
        status = "timeout" if hangs(pairing.round, pairing.map, seat) else "ok"
        statuses[pairing] = status = status if spec.seats[seat].program else "absent"
        ms = None if status == "absent" else 1.0
        results = [
            SeatResult(bot, "", 1, 0, status if bot == "moody" else "ok", ms, ms) for bot in pairing.bots
        ]
        watch.finish(pairing)
        watch.note(spec.id, pairing, results)
        if not waiting and not in_play:
            waiting += watch.take_overturned().values()
    return statuses


@pytest.mark.parametrize("at_once", [1, 64])
@pytest.mark.parametrize(
    "hangs",
    [
        lambda round, map, seat: map == 0,
        lambda round, map, seat: seat == 0,
        lambda round, map, seat: round % 3 < 2,
        lambda round, map, seat: round < 12,
        lambda round, map, seat: 1 < round < 70,
        lambda round, map, seat: (map, seat, round % 4) != (1, 1, 3),
    ],
    ids=["map", "seat", "most seeds", "first seeds", "a long stretch", "nearly all"],
)
def test_a_bot_loses_only_where_it_hangs(hangs, at_once):
    for pairing, status in play(hangs, rounds=130, maps=2, rivals=7, at_once=at_once).items():
        assert (status != "ok") == hangs(pairing.round, pairing.map, pairing.bots.index("moody"))


@pytest.mark.parametrize("at_once", [1, 64])
@pytest.mark.parametrize(
    ("size", "timeouts"),
    [
        ({"rounds": 5000}, 2 * (10 + 9)),  # The nine trials are the rounds from 16 to 4,096.
        ({"rounds": 10, "rivals": 100}, 5 + 2 * 9),
        ({"rounds": 40, "maps": 100}, 2 * (100 + 6)),
    ],
)
def test_one_that_hangs_everywhere_costs_few_timeouts_with_any_number_of_workers(size, timeouts, at_once):
    assert Counter(play(lambda *_: True, at_once=at_once, **size).values())["timeout"] == timeouts


def test_one_that_once_played_is_given_up_later():
    statuses = play(lambda round, *_: round > 0, rounds=1000)
    assert Counter(statuses.values())["timeout"] == 2 * (50 + 4)
