"""Plays one match of Kaggle's ConnectX between two agents' files, and prints the result for Arena."""

import json
import random
import signal
import sys
import traceback
from pathlib import Path

from kaggle_environments import make
from kaggle_environments.agent import build_agent

OPENING_MOVES = 4
MOVE_SECONDS = 5


def time_out(*_):
    raise TimeoutError(f"no move after {MOVE_SECONDS} s")


def guarded(path):
    """Kaggle runs an agent in this process, so one that hangs or exits would take the referee with it."""
    act, _ = build_agent(path, {}, "connectx")

    def agent(observation, configuration):
        signal.alarm(MOVE_SECONDS)
        try:
            return act(observation, configuration)
        except BaseException as error:
            traceback.print_exc()
            return error  # Kaggle takes this for the agent's error.
        finally:
            signal.alarm(0)

    return agent


seed, replay, *paths = sys.argv[1:]
signal.signal(signal.SIGALRM, time_out)
random.seed(int(seed))
env = make("connectx", debug=True)
# The game has no chance, so the seed picks an opening. Arena gives each bot both sides of it.
for _ in range(OPENING_MOVES):
    env.step([random.randrange(env.configuration.columns)] * 2)
env.run([guarded(path) for path in paths])

Path(f"{replay}.json").write_text(json.dumps(env.toJSON()))
errors = [seat.status != "DONE" for seat in env.state]
ranks = [int(error or seat.reward == -1) for error, seat in zip(errors, env.state, strict=True)]
moves = [step[turn % 2].action for turn, step in enumerate(env.steps[1:])]
print(json.dumps({"ranks": ranks, "errors": errors, "moves": moves, "turns": len(moves)}))
