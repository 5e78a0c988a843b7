"""Rewards, endings, seeds, mistakes, and a policy's way into a tournament."""

import re
import subprocess
import sys

import numpy as np
import pytest
from harness import CORRIDORS, ROOT, write

from arena import InputError, make_game, rl
from arena.games.tetris import all_placements, read_rows

NORTH, EAST = 0, 1


def play_out(env, seed):
    """Each agent's return, and its last flags and info, under random play."""
    env.reset(seed=seed)
    for index, agent in enumerate(env.agents):
        env.action_space(agent).seed(seed + index)
    returns, endings = dict.fromkeys(env.agents, 0), {}
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, info = env.last()
        returns[agent] += reward
        if terminated or truncated:
            endings[agent] = terminated, truncated, info, env.game.turn
        env.step(None if agent in endings else env.action_space(agent).sample(seen["action_mask"]))
    return returns, endings


@pytest.mark.parametrize(("game", "seats"), [("tron", 4), ("tetris", 3)])
def test_seats_leave_early_with_the_reward_of_their_final_rank(game, seats):
    env, early = rl.env(game, seats=seats), 0
    for seed in range(4):
        returns, endings = play_out(env, seed)
        ranks = env.game.result().ranks
        assert sum(returns.values()) == pytest.approx(0)
        for agent, rank in zip(env.possible_agents, ranks, strict=True):
            terminated, truncated, info, turn = endings[agent]
            assert (terminated, truncated, info["rank"]) == (True, False, rank)
            middle = rank - 1 + (ranks.count(rank) - 1) / 2
            assert returns[agent] == pytest.approx(1 - 2 * middle / (seats - 1))
            early += turn < env.game.turn
    assert early


def test_an_eliminated_colony_waits_for_its_final_rank(tmp_path):
    rows = ["." * 30] * 12
    rows[1], rows[2] = ".0....1.........2....c........", ".............a.b.............."
    rows[3] = "...............b.............."
    path = write(tmp_path / "m.map", "rows 12\ncols 30\nplayers 3\n" + "".join(f"m {row}\n" for row in rows))
    env = rl.parallel_env("ants", map=path, scenario=True, food="none", max_turns=3)
    env.reset(seed=0)
    stay = dict.fromkeys(env.agents, np.zeros(360, int))
    env.step(stay)
    assert (env.game.to_move(), len(env.agents)) == ([1, 2], 3)
    env.step(stay)
    _, rewards, terminated, truncated, _ = env.step(stay)
    assert list(terminated.values()) == [True, False, False]
    assert list(truncated.values()) == [False, True, True]
    assert sum(rewards.values()) == 0


def test_max_turns_truncates_and_a_crash_terminates(tmp_path):
    path = write(tmp_path / "map.txt", CORRIDORS)
    env = rl.parallel_env("tron", map=path, max_turns=1)
    env.reset()
    seen, rewards, terminated, truncated, _ = env.step({"player_0": EAST, "player_1": EAST})
    assert (set(rewards.values()), set(terminated.values()), set(truncated.values())) == (
        {0},
        {False},
        {True},
    )
    assert seen["player_0"]["action_mask"].tolist() == [0, 1, 0, 0]
    env.reset()
    _, rewards, terminated, truncated, _ = env.step({"player_0": NORTH, "player_1": EAST})
    assert rewards == {"player_0": -1, "player_1": 1}
    assert (set(terminated.values()), set(truncated.values()), env.agents) == ({True}, {False}, [])


def test_solo_is_paid_its_score_as_it_comes():
    env = rl.parallel_env("tetris", seats=1, max_turns=40)
    env.reset(seed=1)
    rewards = []
    while env.agents:
        player = env.game.observe(0)["players"][0]
        lowest = min(
            all_placements(read_rows(player["field"])[0], player["piece"]), key=lambda each: each.mask
        )
        action = lowest.action("quest")
        rewards.append(env.step({"player_0": action["rot"] * 10 + action["x"]})[1]["player_0"])
    assert sum(rewards) == env.game.result().scores[0]
    assert np.count_nonzero(rewards) > 1


def test_an_illegal_choice_forfeits_with_the_reason():
    env = rl.env("pacman", start_agent=0)
    env.reset(seed=0)
    env.step(env.last()[0]["action_mask"].argmin())
    assert env.rewards == {"player_0": -1, "player_1": 1}
    assert "wall" in env.infos["player_0"]["forfeit"]


def test_a_seed_is_the_match_of_that_seed_and_fixes_the_ones_after_it():
    env, runs = rl.env("tron", render_mode="ansi"), []
    for seed in (7, np.int64(7)):
        env.reset(seed=seed)
        runs.append([env.render()])
        env.reset()
        runs[-1].append(env.render())
    assert runs[0] == runs[1]
    assert runs[0][0] == make_game("tron", seed=7).draw() != runs[0][1]


def test_a_seat_asked_later_sees_nothing_of_an_earlier_choice():
    env = rl.env("tron")
    env.reset(seed=0)
    before = env.observe("player_1")["observation"]
    env.step(env.last()[0]["action_mask"].argmax())
    assert np.array_equal(env.last()[0]["observation"], before)


def test_a_flat_mask_samples_all_that_it_offers_and_nothing_else():
    space = rl.env("bomberman").action_space("player_0")
    space.seed(0)
    mask = np.zeros(27, np.int8)
    mask[[1, 8, 18, 20, 26]] = 1
    samples = np.array([space.sample(mask) for _ in range(60)])
    assert [set(part) for part in samples.T] == [{1, 8}, {0}, {0, 2, 8}]
    assert space.sample(tuple(mask.reshape(3, 9))) in space


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: rl.env("trom"), "Did you mean 'tron'"),
        (lambda: rl.env("tron", seats=9), "2 to 4 seats"),
        (lambda: rl.env("tron", walls=1), "unknown option 'walls'"),
        (lambda: rl.env("tron", seed=1), "reset"),
        (lambda: rl.env("tron", render_mode="rgb_array"), "ansi"),
        (lambda: rl.parallel_env("pacman"), "take turns"),
        (lambda: rl.env("tron").step(0), "reset"),
        (lambda: rl.env("tron").reset(seed="x"), "whole number"),
    ],
)
def test_mistakes_are_explained(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


@pytest.mark.parametrize("action", [4, -1, 0.5, "N", None, [0, 1], [[0], 1]])
def test_what_is_outside_the_action_space_is_refused_and_changes_nothing(action):
    env = rl.parallel_env("tron")
    env.reset(seed=0)
    with pytest.raises(InputError, match="not an action of seat 1"):
        env.step({"player_0": 0, "player_1": action})
    with pytest.raises(InputError, match="no action for player_1"):
        env.step({"player_0": 0})
    assert env.game.turn == 0


def test_the_extra_is_needed_by_nothing_else_and_its_lack_is_explained():
    code = """if True:
        import sys, arena
        from arena.registry import game_names
        for name in game_names():
            arena.make_game(name)
        print([name for name in sys.modules if name.endswith(("spaces", ".rl", "numpy"))])
        sys.modules["pettingzoo"] = None
        import arena.rl
        arena.rl.env("tron").reset()
    """
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "[]\n"
    assert "needs pettingzoo" in done.stderr
    assert "[rl]" in done.stderr


def start_policy(env, seats=2, **options):
    """A bot that keeps what it is shown, seated as the protocol would."""

    class Keeper(rl.PolicyBot):
        def choose(self, observation):
            self.shown = observation
            self.choice = env.action_space("player_0").sample(observation["action_mask"])
            return self.choice

    bot, setup = Keeper(), make_game(env.scenario.name, seats=seats, seed=5, **options).setup(0)
    bot.env, bot.game, bot.seat, bot.seats, bot.setup = env, env.scenario.name, 0, seats, setup
    return bot


def test_a_policy_sees_in_a_match_what_it_saw_in_training():
    env = rl.parallel_env("ants", max_turns=12)
    seen, _ = env.reset(seed=5)
    env.action_space("player_0").seed(0)
    bot, game = start_policy(env, max_turns=12), make_game("ants", seed=5, max_turns=12)
    while env.agents:
        game.step({0: bot.act(game.observe(0))})
        assert all(np.array_equal(bot.shown[key], seen["player_0"][key]) for key in seen["player_0"])
        seen, *_ = env.step({"player_0": bot.choice, "player_1": 0 * bot.choice})
    assert game.integer_state() == env.game.integer_state()


def test_a_policy_in_another_setting_says_so():
    with pytest.raises(InputError, match="for 3 seats"):
        start_policy(rl.env("tetris"), seats=3).act(None)
    with pytest.raises(InputError, match="map and options"):
        start_policy(rl.env("tetris"), preset="guideline").act(None)


def test_the_manuals_code_runs():
    *loops, _ = re.findall(r"```python\n(.*?)```", (ROOT / "docs/rl.md").read_text("utf-8"), re.DOTALL)
    assert loops
    for loop in loops:
        exec(loop, {})
