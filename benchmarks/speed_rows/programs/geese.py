"""Prints the CPU seconds of a turn of `hungry_geese` between two trivial agents, which run in its own process."""

import time

from kaggle_environments import make

EPISODES = 20


def eastward(_observation: object) -> str:
    return "EAST"


environment = make("hungry_geese")
environment.run([eastward, eastward])
began = time.process_time()
turns = sum(len(environment.run([eastward, eastward])) - 1 for _ in range(EPISODES))
assert turns > 10 * EPISODES
print((time.process_time() - began) / turns)
