"""What `from_observation` costs in each game, in steps of that game.

Each case plays seeded games at random. Every position is rebuilt from one seat's JSON, and the games are stepped
through again with the recorded actions. A step is timed alone, and with the observations of the seats that move.
"""

import json
import time
from random import Random

import arena

POSITIONS = 2000
REPEATS = 7
CASES = [
    ("tron", {}),
    ("tron", {"seats": 4}),
    ("bomberman", {}),
    ("tetris", {"seats": 1}),
    ("tetris", {}),
    ("tetris", {"seats": 8}),
    ("tetris", {"preset": "guideline"}),
    ("pacman", {}),
    ("ants", {}),
]


def record(name, keywords):
    """Return each game's start with its actions, and the arguments that rebuild each position."""
    games, positions, rng = [], [], Random(0)
    while len(positions) < POSITIONS:
        game, steps = arena.make_game(name, seed=len(games), **keywords), []
        games.append((game.clone(), steps))
        while seats := game.to_move():
            told = json.loads(json.dumps([game.setup(seats[0]), game.observe(seats[0])]))
            positions.append((*told, seats[0], game.turn + 1))
            steps.append({seat: game.sample_action(seat, rng) for seat in seats})
            game.step(steps[-1])
    return games, positions


def seconds_to_step(games, *, observe):
    clones = [(start.clone(), steps) for start, steps in games]
    began = time.process_time()
    for game, steps in clones:
        for actions in steps:
            if observe:
                for seat in actions:
                    game.observe(seat)
            game.step(actions)
    return time.process_time() - began


def seconds_to_rebuild(engine, positions):
    began = time.process_time()
    for seed, (setup, observation, seat, turn) in enumerate(positions):
        engine.from_observation(setup, observation, seat=seat, seed=seed, turn=turn)
    return time.process_time() - began


def main():
    for name, keywords in CASES:
        games, positions = record(name, keywords)
        engine = arena.game_class(name)
        times = [
            [seconds_to_step(games, observe=observe) for observe in (False, True)]
            + [seconds_to_rebuild(engine, positions)]
            for _ in range(REPEATS)
        ]
        alone, observed, rebuild = (
            min(seconds) / len(positions) * 1e6 for seconds in zip(*times, strict=True)
        )
        print(
            f"{name} {keywords}: {rebuild:.0f} µs, "
            f"which is {rebuild / alone:.1f} steps alone, or {rebuild / observed:.1f} with observations"
        )


if __name__ == "__main__":
    main()
