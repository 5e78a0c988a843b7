"""What `from_observation` costs in Ants and Pacman over whole games of `baseline`, with and without memory.

Each position is rebuilt once from fresh JSON, as a bot would in its turn. The same games give the time of a step.
"""

import json
import time
from collections import Counter

import arena
from arena.games.ants import World
from arena.games.pacman import Beliefs, Maze

SEEDS = range(3)
CASES = [
    ("pacman", 2, {}),
    ("pacman", 2, {"preset": "classic"}),
    ("ants", 2, {}),
    ("ants", 4, {"preset": "contest", "max_turns": 150}),
    ("ants", 10, {"max_turns": 100}),
]


def time_steps(start, steps, seconds):
    for kind in "step", "step and observation":
        game, observes, began = start.clone(), kind != "step", time.process_time()
        for actions in steps:
            if observes:
                for seat in actions:
                    game.observe(seat)
            game.step(actions)
        seconds[kind] += time.process_time() - began


def time_rebuilding(name, start, steps, seconds):
    """Rebuild seat 0's turns, and return their number."""
    game, setup, last, turns = start.clone(), start.setup(0), None, 0
    memory = World(setup) if name == "ants" else Beliefs(setup, Maze(setup))
    for actions in steps:
        if 0 in actions:
            observation = json.loads(game.observe_json(0))
            memory.update(*([observation] if name == "ants" else [observation, last]))
            for kind, given in ("without memory", None), ("with memory", memory):
                began = time.process_time()
                game.from_observation(setup, observation, seat=0, seed=turns, memory=given)
                seconds[kind] += time.process_time() - began
            last, turns = actions[0], turns + 1
        game.step(actions)
    return turns


def main():
    for name, seats, options in CASES:
        stepping, rebuilding, played, rebuilt = Counter(), Counter(), 0, 0
        for seed in SEEDS:
            match = arena.play(name, ["baseline"] * seats, seed=seed, options=options)
            turns = match.turns().groupby("turn")
            steps = [dict(zip(turn["seat"].tolist(), turn["action"], strict=True)) for _, turn in turns]
            time_steps(match.game_at(1), steps, stepping)
            rebuilt += time_rebuilding(name, match.game_at(1), steps, rebuilding)
            played += len(steps)
        means = {kind: seconds / played for kind, seconds in stepping.items()}
        means |= {kind: seconds / rebuilt for kind, seconds in rebuilding.items()}
        print(name, seats, options, ", ".join(f"{kind} {mean * 1e6:.1f} µs" for kind, mean in means.items()))


if __name__ == "__main__":
    main()
