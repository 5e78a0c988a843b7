"""One learner against bots: Gymnasium's own checks, seats, seeds, faults and processes."""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from harness import CORRIDORS, processes_under, wait_until, write_bot

import arena
from arena import InputError, rl, sdk
from arena.registry import game_names

pytestmark = pytest.mark.filterwarnings("error")

NORTH, EAST = 0, 1
CASES = {
    "tron": ("tron", {}),
    "pacman": ("pacman", {"seat": 1}),
    "ants": ("ants", {"min_area": 400, "max_area": 420, "opponents": ["random"]}),
    "bomberman": ("bomberman", {"opponents": ["random"]}),
    "tetris": ("tetris", {}),
    "solo": ("tetris", {"opponents": []}),
}


def east(observation, seat):
    return "E"


class Eastward(sdk.Bot):
    def act(self, observation):
        return "E"


class First(rl.PolicyBot):
    env = rl.gym_env("tron", opponents=["no/such/bot.py"])

    def choose(self, observation):
        return observation["action_mask"].argmax()


@pytest.fixture
def scratch(here, monkeypatch):
    """Workers and the copies of bots then all lie under the current folder."""
    monkeypatch.setattr(tempfile, "tempdir", str(here))
    monkeypatch.setenv("TMPDIR", str(here))
    return here


def episode(env, seed=None):
    """The results of the steps, when the learner takes the first action on offer."""
    env.reset(seed=seed)
    steps = [env.step(env.action_masks().argmax())]
    while not any(steps[-1][2:4]):
        steps.append(env.step(env.action_masks().argmax()))
    return steps


@pytest.mark.parametrize(("game", "keywords"), CASES.values(), ids=CASES)
def test_gymnasiums_checks_pass_without_a_warning(game, keywords):
    assert {game for game, _ in CASES.values()} == set(game_names())
    env = rl.gym_env(game, **keywords)
    check_env(env)
    seen, _ = env.reset(seed=0)
    masks = env.action_masks()
    assert masks.dtype == bool
    assert masks.shape == (gymnasium.spaces.flatdim(env.action_space),)
    assert masks.any()
    assert np.array_equal(masks, seen["action_mask"])


@pytest.mark.parametrize("seat", [0, 1])
def test_an_episode_is_the_match_that_its_policy_plays_as_a_bot(seat):
    env = rl.gym_env("tron", opponents=["random"], seat=seat)
    *_, (_, reward, _, _, info) = episode(env, seed=4)
    match = arena.play("tron", [First, "random"][:: -1 if seat else 1], seed=4)
    assert env.game.integer_state() == match.game_at(env.game.turn + 1).integer_state()
    assert (info["rank"], reward) == (
        match.result.ranks[seat],
        np.diff(match.result.ranks)[0] * (1 - 2 * seat),
    )


@pytest.mark.parametrize(
    ("game", "keywords"),
    [("pacman", {"start_agent": 0}), ("ants", {"min_area": 400, "max_area": 420}), ("tetris", {"seats": 3})],
)
def test_the_learner_gets_what_a_pettingzoo_agent_gets(game, keywords):
    table = rl.env(game, max_turns=7, **keywords)
    table.reset(seed=2)
    expected = []
    for agent in table.agent_iter():
        seen, reward, terminated, truncated, _ = table.last()
        if agent == "player_1":
            expected.append((seen, reward, terminated, truncated))
        table.action_space(agent).seed(0)
        table.step(None if terminated or truncated else table.action_space(agent).sample(seen["action_mask"]))

    def choose(observation):
        table.action_space("player_0").seed(0)
        return table.action_space("player_0").sample(observation["action_mask"])

    rival = type("Rival", (rl.PolicyBot,), {"env": table, "choose": staticmethod(choose)})
    env = rl.gym_env(game, opponents=[rival], seat=1, max_turns=7, **keywords)
    got = [(env.reset(seed=2)[0], 0, False, False)]
    while not any(got[-1][2:]):
        got.append(env.step(choose(got[-1][0]))[:4])
    assert len(got) > 3
    np.testing.assert_equal(got, expected)


def test_the_seed_fixes_the_seats_and_the_opponents_of_later_episodes():
    env, runs = rl.gym_env("tron", opponents=[east, Eastward, "random"], seats=2, max_side=15), []
    for seed in (3, np.int64(3)):
        runs.append(
            [episode(env, None if number else seed)[-1][4] | {"map": env.game.seed} for number in range(12)]
        )
    assert runs[0] == runs[1]
    assert {info["seat"] for info in runs[0]} == {0, 1}
    assert {name for info in runs[0] for name in info["opponents"]} == {"east", "Eastward", "random"}
    assert len({info["map"] for info in runs[0]}) == 12


def test_opponents_fill_the_seats_in_order_and_repeat():
    assert rl.gym_env("tron", opponents=[east, "random"]).scenario.seats == 3
    _, info = rl.gym_env("tron", opponents=[east, "random"], seats=4, seat=1).reset()
    assert info == {"seat": 1, "opponents": ["east", "random", "east"]}


def test_an_eliminated_colony_gets_its_final_rank_in_the_same_step():
    rows = ["." * 30] * 12
    rows[1], rows[2] = ".0....1.........2....c........", ".............a.b.............."
    rows[3] = "...............b.............."
    text = "rows 12\ncols 30\nplayers 3\n" + "".join(f"m {row}\n" for row in rows)
    env = rl.gym_env(
        "ants", opponents=[lambda *_: []], seat=0, map=text, scenario=True, food="none", max_turns=3
    )
    env.reset(seed=0)
    _, _, terminated, truncated, info = env.step(np.zeros(360, int))
    assert (terminated, truncated, env.game.turn, info["rank"]) == (
        True,
        False,
        3,
        env.game.result().ranks[0],
    )


def test_the_learners_forfeit_ends_the_episode_with_its_reason():
    env = rl.gym_env("pacman", opponents=["random"])
    env.reset(seed=0)
    _, reward, terminated, _, info = env.step(env.action_masks().argmin())
    assert (reward, terminated, "faults" in info) == (-1, True, False)
    assert "wall" in info["forfeit"]
    with pytest.raises(InputError, match="reset"):
        env.step(0)


def test_an_exception_of_an_opponent_in_this_process_is_the_callers():
    answers = ["E"]
    env = rl.gym_env("tron", opponents=[lambda *_: answers.pop()], map=CORRIDORS)
    env.reset()
    env.step(EAST)
    with pytest.raises(IndexError):
        env.step(EAST)
    answers += "E" * 9
    assert episode(env)[-1][2]


def test_a_file_plays_in_one_process_has_its_faults_reported_and_ends_with_close(scratch):
    bot = write_bot(
        scratch / "bot.py",
        top=f"note('{scratch.as_posix()}/starts', 'x'); matches = 0",
        start="matches += 1",
        turn="if matches == 3 and turn == 2: reply['action'] = 'up'",
    )
    env = rl.gym_env("tron", opponents=[bot], seat=0, map=CORRIDORS)
    assert not processes_under(scratch)
    env.reset()
    env.step(EAST)  # This episode is given up.
    steps = episode(env)
    assert (len(steps), steps[-1][1], "faults" in steps[-1][4]) == (8, 1, False)
    with pytest.warns(UserWarning, match="the opponent bot has a fault, illegal"):
        first, (_, reward, _, _, info) = episode(env)
    (fault,) = info["faults"]
    assert (first[4], reward) == ({}, 1)
    assert (fault["bot"], fault["seat"], fault["status"], fault["turn"]) == ("bot", 1, "illegal", 2)
    assert (scratch / "starts").read_text("utf-8") == "x\n"
    assert processes_under(scratch)
    env.close()
    assert not processes_under(scratch)
    assert not list(scratch.glob("arena-*"))


def test_an_opponent_that_fails_to_start_loses_in_the_first_step(scratch):
    with rl.gym_env("tron", opponents=[write_bot(scratch / "bot.py", top="sys.exit('broken')")]) as env:
        with pytest.warns(UserWarning, match="crash"):
            _, info = env.reset(seed=0)
        assert "broken" in info["faults"][0]["stderr"]
        assert env.step(NORTH)[1:3] == (1, True)


@pytest.mark.posix
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_close_does_not_wait_for_a_forked_child(scratch, monkeypatch):
    monkeypatch.setattr("arena.runner.workers._CLOSING_SECONDS", 0)
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[60])
    with rl.gym_env("tron", opponents=[write_bot(scratch / "bot.py")]) as env:
        env.reset()
        child.start()
    left = [process.pid for process in processes_under(scratch)]
    child.kill()
    child.join()
    assert left == [child.pid]


def test_a_program_that_dies_without_closing_leaves_no_process(scratch):
    write_bot(scratch / "bot.py", top=f"note('{scratch.as_posix()}/started', 'x')")
    code = "import os; from arena import rl; (env := rl.gym_env('tron', opponents=['bot.py'])).reset(); os._exit(0)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert (scratch / "started").exists()
    wait_until(lambda: not processes_under(scratch))


def test_a_vector_of_environments_resets_by_itself():
    envs = gymnasium.vector.SyncVectorEnv(
        [partial(rl.gym_env, "tron", opponents=[east], seat=0, map=CORRIDORS)] * 2
    )
    envs.reset(seed=0)
    assert envs.step([NORTH, EAST])[1].tolist() == [-1, 0]
    envs.step([NORTH, EAST])
    assert np.stack(envs.call("action_masks")).tolist() == [[False, True, False, False]] * 2


@pytest.mark.parametrize(
    ("keywords", "words"),
    [
        ({"opponents": "baseline"}, "must be a list"),
        ({"opponents": []}, "needs opponents"),
        ({"opponents": [], "seats": 2}, "needs opponents"),
        ({"game": "tetris", "opponents": ["random"], "seats": 1}, "no room"),
        ({"opponents": ["basline"]}, "baseline"),
        ({"opponents": [Eastward()]}, "not an instance"),
        ({"seat": 2}, "from 0 to 1"),
        ({"map_text": CORRIDORS}, "Use map="),
    ],
)
def test_mistakes_are_explained(keywords, words):
    with pytest.raises(InputError, match=words):
        rl.gym_env(**{"game": "tron", **keywords}).reset()
