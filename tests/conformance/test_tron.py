"""Tron against games recorded from the 2010 contest's referee."""

import pytest

from arena.bots.adapters.tron_2010 import board_text
from arena.games.tron import Tron


def replay(trace, options, silence_is_a_drop):
    header, *turns, last = trace
    game = Tron.create(map_text=header["map"], **options)
    for number, turn in enumerate(turns, start=1):
        where = f"turn {number}"
        assert game.to_move() == [0, 1], where
        for seat, text in turn.get("wire", {}).items():
            assert board_text(game.observe(int(seat)), int(seat)) == text, where

        actions = {int(seat): action for seat, action in turn["actions"].items()}
        silent = [seat for seat, action in actions.items() if action is None]
        forfeits = game.step(actions, silent if silence_is_a_drop else ())
        assert sorted(forfeits) == ([] if silence_is_a_drop else sorted(silent)), where

        if state := turn["state"]:
            assert game.turn == state["turn"], where
            for seat in (0, 1):
                observation, size = game.observe(seat), "{width} {height}".format(**game.setup(seat))
                assert observation["heads"] == state["heads"], where
                assert all(observation["board"][y][x] == "#" for x, y in state["heads"]), where
                assert board_text(observation, 0).splitlines() == [size, *state["board"]], where

    assert game.to_move() == []
    assert game.turn == last["result"]["turns"]
    assert game.result().ranks == {0: [1, 2], 1: [2, 1], None: [1, 1]}[last["result"]["winner"]]
    assert game.result().reason == "crash"


@pytest.mark.parametrize("silence_is_a_drop", [True, False], ids=["dropped", "null-action"])
def test_every_turn_matches(trace, silence_is_a_drop):
    replay(trace, trace[0]["options"], silence_is_a_drop)


def test_every_turn_matches_with_the_referees_seat_bias(trace):
    replay(trace, {**trace[0]["options"], "jar_seat_bias": True}, silence_is_a_drop=True)
