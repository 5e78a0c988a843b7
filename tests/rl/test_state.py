"""The global state, against the engines' own account of the position."""

from random import Random

import numpy as np
import pytest

from arena import InputError, rl
from arena.games.pacman.spaces import STATE_PLANES


def states(name, steps, seed=0, **keywords):
    """The environment and its state along a random match."""
    env, rng = rl.env(name, **keywords), Random(seed)
    env.reset(seed=seed)
    while (movers := env.game.to_move()) and env.game.turn < steps:
        env.game.step({seat: env.game.sample_action(seat, rng) for seat in movers})
        state = env.state()
        assert state in env.state_space
        yield env, state


def cells(plane):
    return set(map(tuple, np.argwhere(plane).tolist()))


def test_tron_tells_the_seats_apart():
    for env, (blocked, *heads, time_left) in states("tron", 4, seats=3, max_turns=5):
        seen = env.game.observe(0)
        assert [cells(plane) for plane in heads] == [{(h[1], h[0])} if h else set() for h in seen["heads"]]
        free = {(y, x) for y, row in enumerate(seen["board"]) for x, cell in enumerate(row) if cell == " "}
        assert cells(1 - blocked) == free
        assert time_left[0, 0] == pytest.approx(1 - env.game.turn / 5)


def test_pacman_shows_the_agents_that_fog_hides():
    for env, state in states("pacman", 9):
        planes, ((_, mover, _, _, height), agents, *_) = (
            dict(zip(STATE_PLANES, state, strict=True)),
            env.game.integer_state(),
        )
        assert env.game.observe(0)["agents"][1]["position"] is None
        for index, (cell, *_) in enumerate(agents):
            assert cells(planes[f"agent_{index}"]) == {(height - 1 - cell % height, cell // height)}
            assert planes[f"agent_{index}_moves"].all() == (index == mover)


def test_ants_shows_the_colonies_and_the_food_that_fog_hides():
    hidden = []
    for env, state in states("ants", 8, seed=1):
        (_, _, cols), _, hills, ants, food, (hives, scores, _), *_ = env.game.integer_state()
        assert cells(state[2]) == {divmod(square, cols) for square in food}
        assert cells(state[1]) > set(map(tuple, env.game.observe(0)["new_water"]))
        for seat, planes in enumerate(np.split(state[5:], 2)):
            for plane, things in zip(planes[:2], (ants, hills), strict=True):
                assert cells(plane) == {divmod(each[0], cols) for each in things if each[1] == seat}
            assert (planes[2:4, 0, 0] * 255).round().tolist() == [hives[seat], scores[seat]]
        hidden.append(len(ants) - len(env.game.observe(0)["ants"]))
    assert min(hidden) > 0


@pytest.mark.parametrize("name", ["bomberman", "tetris"])
def test_without_fog_the_state_is_seat_0s_observation_and_the_time(name):
    env = rl.parallel_env(name, max_turns=5)
    seen, _ = env.reset(seed=0)
    seen, *_ = env.step({agent: env.action_space(agent).sample(seen[agent]["action_mask"]) for agent in seen})
    assert np.array_equal(env.state()[:-1], seen["player_0"]["observation"])
    assert np.allclose(env.state()[-1], 0.8)


def test_there_is_a_space_but_no_state_before_the_first_reset():
    env = rl.env("tron")
    assert env.state_space.shape == (4, 21, 21)
    with pytest.raises(InputError, match="reset"):
        env.state()
