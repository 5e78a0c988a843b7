"""Plays any game, without the SDK."""

import json
import random
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        start, dice = message, random.Random(message["seed"])
        print(json.dumps({"ready": True, "reuse": True}), flush=True)
    elif message["type"] == "turn":
        choices = {
            "ants": [[]],
            "bomberman": [[{"type": "bomb", "unit_id": "cd"[start["seat"]]}], []],
            "pacman": ["Stop"],
            "tetris": [{"rot": 0, "x": x} for x in range(6)],
            "tron": list("NESW"),
        }[start["game"]]
        print(json.dumps({"action": choices[int(dice.random() * len(choices))]}), flush=True)
