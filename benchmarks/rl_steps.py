"""Steps in a second of CPU time for each environment, under random play within the masks."""

import time

from arena import rl

SECONDS = 2
CASES = [
    ("tron", {}),
    ("pacman", {}),
    ("ants", {}),
    ("bomberman", {}),
    ("tetris", {}),
    ("tetris", {"seats": 1}),
    ("tetris", {"preset": "guideline"}),
]

for game, keywords in CASES:
    env = rl.env(game, **keywords)
    env.reset(seed=0)
    for seat, agent in enumerate(env.agents):
        env.action_space(agent).seed(seat)
    steps, start = 0, time.process_time()
    while (spent := time.process_time() - start) < SECONDS:
        for agent in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else env.action_space(agent).sample(seen["action_mask"]))
        steps += env.game.turn
        env.reset()
    print(
        game, keywords, seen["observation"].shape, seen["action_mask"].shape, f"{steps / spent:.0f} steps/s"
    )
