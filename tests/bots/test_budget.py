"""The champions' budget of nodes or time."""

from math import inf, nan

import pytest

from arena import sdk
from arena.bots.budget import Budget


class Clocked(sdk.Bot):
    def __init__(self, turn_ms=1000, **params):
        self.limits = {"turn_ms": turn_ms, "bank_ms": 2000}
        self.params = {"nodes": 500, "think_ms": None, **params}
        self.used_ms = 0

    def time_left_ms(self):
        return self.limits["turn_ms"] - self.used_ms


def test_a_time_replaces_the_nodes():
    by_nodes, by_time = Budget(Clocked()), Budget(Clocked(think_ms=30))
    assert (by_nodes.timed, by_nodes.nodes) == (False, 500)
    assert (by_time.timed, by_time.nodes, by_time.ms) == (True, inf, 30)


@pytest.mark.parametrize("think_ms", [None, 10**9])
@pytest.mark.parametrize(("turn_ms", "ms"), [(1000, 895), (100, 85), (4, 2)])
def test_part_of_the_turn_and_all_of_the_bank_are_kept(turn_ms, ms, think_ms):
    assert Budget(Clocked(turn_ms, think_ms=think_ms)).ms == ms


def test_the_time_runs_out_with_the_bots_clock():
    bot = Clocked(think_ms=30)
    budget = Budget(bot)
    for bot.used_ms, left, out in (0, 30, False), (29, 1, False), (30, 0, True), (1500, -1470, True):
        assert (budget.ms_left(), budget.out_of_time()) == (left, out)


@pytest.mark.parametrize("name", ["nodes", "think_ms"])
@pytest.mark.parametrize("value", [0, -5, nan, True, "100"])
def test_a_bad_param_is_named(name, value):
    with pytest.raises(ValueError, match=f"the param {name} cannot be {value!r}"):
        Budget(Clocked(**{name: value}))
