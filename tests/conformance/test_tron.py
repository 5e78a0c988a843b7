"""Tron against games recorded from the 2010 contest's referee."""

import pytest

from arena.games.tron import Tron


def board_with_heads(observation, digits):
    """The board as the referee printed it, with `digits[seat]` on each head."""
    rows = [list(row) for row in observation["board"]]
    for digit, (x, y) in zip(digits, observation["heads"], strict=True):
        assert rows[y][x] == "#"
        rows[y][x] = digit
    return ["".join(row) for row in rows]


def wire_text(game, seat):
    rows = board_with_heads(game.observe(seat), "21" if seat else "12")
    return "{width} {height}\n".format(**game.setup(seat)) + "".join(f"{row}\n" for row in rows)


def replay(trace, options, silence_is_a_drop):
    header, *turns, last = trace
    game = Tron.create(map_text=header["map"], **options)
    for number, turn in enumerate(turns, start=1):
        where = f"turn {number}"
        assert game.to_move() == [0, 1], where
        for seat, text in turn.get("wire", {}).items():
            assert wire_text(game, int(seat)) == text, where

        actions = {int(seat): action for seat, action in turn["actions"].items()}
        silent = [seat for seat, action in actions.items() if action is None]
        forfeits = game.step(actions, silent if silence_is_a_drop else ())
        assert sorted(forfeits) == ([] if silence_is_a_drop else sorted(silent)), where

        if state := turn["state"]:
            assert game.turn == state["turn"], where
            for seat in (0, 1):
                assert game.observe(seat)["heads"] == state["heads"], where
                assert board_with_heads(game.observe(seat), "12") == state["board"], where

    assert game.to_move() == []
    assert game.turn == last["result"]["turns"]
    assert game.result().ranks == {0: [1, 2], 1: [2, 1], None: [1, 1]}[last["result"]["winner"]]
    assert game.result().reason == "crash"


@pytest.mark.parametrize("silence_is_a_drop", [True, False], ids=["dropped", "null-action"])
def test_every_turn_matches(trace, silence_is_a_drop):
    replay(trace, trace[0]["options"], silence_is_a_drop)


def test_every_turn_matches_with_the_referees_seat_bias(trace):
    replay(trace, {**trace[0]["options"], "jar_seat_bias": True}, silence_is_a_drop=True)
