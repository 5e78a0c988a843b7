"""Plays one match of Pelita between two teams' files, and prints the result for Arena."""

import json
import random
import sys

from pelita.game import play_turn, setup_game
from pelita.maze_generator import generate_maze

# These make a short match. Pelita's own are 300 rounds, and a maze of 32 by 16 with 30 pellets, 10 of them trapped.
ROUNDS = 40
MAZE = {"width": 16, "height": 8, "total_food": 10, "trapped_food": 3}

seed, replay, *paths = sys.argv[1:]
rng = random.Random(int(seed))
maze = generate_maze(**MAZE, rng=rng)
viewers = [("write-replay-to", f"{replay}.jsonl")]  # `pelita --replay FILE` shows it.
state = setup_game(paths, layout_dict=maze, max_rounds=ROUNDS, rng=rng, viewers=viewers)
moves = []
while state["game_phase"] == "RUNNING":
    state = play_turn(state)
    moves.append(tuple(state["bots"][state["turn"]]))

result = {
    "ranks": [int(state["whowins"] != team) for team in (0, 1)],
    "scores": state["score"],
    "errors": [bool(errors) for errors in state["fatal_errors"]],
    "moves": hash((maze["walls"], *moves)),  # Arena only compares this, to find repeated games.
    "turns": len(moves),
}
print(json.dumps(result))
