"""PettingZoo's own tests, on every game."""

import pytest
from pettingzoo import test as pettingzoo

from arena import rl
from arena.registry import game_names

SIMULTANEOUS = {
    "tron": ("tron", {}),
    "tron-4": ("tron", {"seats": 4, "max_side": 15}),
    "ants": ("ants", {"max_turns": 15}),
    "ants-3": ("ants", {"seats": 3, "max_turns": 10, "min_area": 400, "max_area": 420}),
    "bomberman": ("bomberman", {"game_duration_ticks": 10, "initial_hp": 1}),
    "quest": ("tetris", {}),
    "quest-3": ("tetris", {"seats": 3}),
    "quest-solo": ("tetris", {"seats": 1}),
    "guideline": ("tetris", {"preset": "guideline"}),
    "guideline-solo": ("tetris", {"preset": "guideline", "seats": 1, "preview": 0}),
}
ALL = {**SIMULTANEOUS, "pacman": ("pacman", {"max_turns": 60}), "classic": ("pacman", {"preset": "classic"})}
CYCLES = 50

# It advises against every dictionary and multi-discrete space but those of its own games.
pytestmark = pytest.mark.filterwarnings("error", "ignore:.* space for each agent probably should be")


def test_every_game_is_covered():
    assert {game for game, _ in ALL.values()} == set(game_names())


@pytest.mark.parametrize(("game", "keywords"), ALL.values(), ids=ALL)
def test_aec(game, keywords):
    env = rl.env(game, **keywords)
    for seat, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seat)
    pettingzoo.api_test(env, CYCLES)
    pettingzoo.seed_test(lambda: rl.env(game, **keywords), CYCLES)


@pytest.mark.parametrize(("game", "keywords"), SIMULTANEOUS.values(), ids=SIMULTANEOUS)
def test_parallel(game, keywords):
    env = rl.parallel_env(game, **keywords)
    for seat, agent in enumerate(env.possible_agents):
        env.action_space(agent).seed(seat)
    pettingzoo.parallel_api_test(env, CYCLES)
    pettingzoo.parallel_seed_test(lambda: rl.parallel_env(game, **keywords), CYCLES)


@pytest.mark.parametrize("name", ["tron-4", "ants-3", "bomberman", "quest-3", "guideline-solo", "pacman"])
def test_state(name):
    game, keywords = ALL[name]
    env = rl.env(game, **keywords)
    env.action_space("player_0").seed(0)
    # Pacman has no parallel environment, and all that is asked of that one is `reset` and `state`.
    pettingzoo.state_test(env, rl.parallel_env(game, **keywords) if name in SIMULTANEOUS else env, 3)


def test_render():
    pettingzoo.render_test(lambda render_mode: rl.env("tron", render_mode=render_mode))
