"""A trivial Tron bot: it takes the first free direction, after computing for `think_ms`."""

import json
import os
import sys
import time

WAYS = [("N", 0, -1), ("S", 0, 1), ("W", -1, 0), ("E", 1, 0)]
REPLIES = [(b'{"action":"%s"}\n' % name.encode(), dx, dy) for name, dx, dy in WAYS]


def choose(board: list[str], x: int, y: int) -> bytes:
    for reply, dx, dy in REPLIES:
        if board[y + dy][x + dx] == " ":
            return reply
    return REPLIES[0][0]


def think(seconds: float) -> None:
    until = time.process_time() + seconds
    while time.process_time() < until:
        pass


def main() -> None:
    seat = seconds = 0
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if message["type"] == "turn":
            if seconds:
                think(seconds)
            observation = message["observation"]
            os.write(1, choose(observation["board"], *observation["heads"][seat]))
        elif message["type"] == "start":
            seat, seconds = message["seat"], message["params"].get("think_ms", 0) / 1000
            os.write(1, b'{"ready":true,"reuse":true}\n')


main()
