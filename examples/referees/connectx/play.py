"""Plays one match of Kaggle's ConnectX between two agents' files, and prints the result for Arena."""

import json
import os
import random
import sys
import traceback
from pathlib import Path
from queue import Empty, Queue
from threading import Thread

from kaggle_environments import make
from kaggle_environments.agent import build_agent

OPENING_MOVES = 4
MOVE_SECONDS = 5


def guarded(path):
    """Kaggle runs an agent in this process, so one that hangs or exits would take the referee with it."""
    act, _ = build_agent(path, {}, "connectx")

    def answer(answers, *arguments):
        try:
            answers.put(act(*arguments))
        except BaseException as error:
            traceback.print_exc()
            answers.put(error)  # Kaggle takes this for the agent's error.

    def agent(observation, configuration):
        answers = Queue()
        Thread(target=answer, args=[answers, observation, configuration], daemon=True).start()
        try:
            return answers.get(timeout=MOVE_SECONDS)
        except Empty:
            print(f"{path} made no move in {MOVE_SECONDS} s.", file=sys.stderr)
            return TimeoutError()

    return agent


seed, replay, *paths = sys.argv[1:]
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
result = json.dumps({"ranks": ranks, "errors": errors, "moves": moves, "turns": len(moves)})
# An agent that hangs is still running. It may be printing, or have `sys.stdout` redirected.
print(f"\n{result}\n", end="", file=sys.__stdout__, flush=True)
os._exit(0)
