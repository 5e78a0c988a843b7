"""Plays the placements on stdin, each given as its four cells, in tetris-gymnasium.

Prints the CPU seconds of one, and how the game ends. The piece is put above its place from outside, so that
a placement costs one hard drop and no key to turn or shift it.
"""

import json
import sys
import time

from tetris_gymnasium.envs import Tetris


def shape(cells):
    left, bottom = (min(axis) for axis in zip(*cells, strict=True))
    return frozenset((x - left, y - bottom) for x, y in cells)


game = Tetris()
game.reset(seed=0)
poses = {}
for piece in game.tetrominoes:
    for _ in range(4):
        rows, columns = piece.matrix.nonzero()
        poses[shape(list(zip(columns, -rows, strict=True)))] = piece, int(columns.min())
        piece = game.rotate(piece)

drops = []
for cells in json.load(sys.stdin):
    piece, margin = poses[shape(cells)]
    drops.append((piece, game.padding + min(x for x, _ in cells) - margin))

lines = 0
began = time.process_time()
for game.active_tetromino, game.x in drops:
    lines += game.step(game.actions.hard_drop)[-1]["lines_cleared"]
seconds = (time.process_time() - began) / len(drops)

field = [
    "".join(".#"[bool(cell)] for cell in row) for row in game.crop_padding(game.board)[::-1] if row.any()
]
print(json.dumps({"seconds": seconds, "end": {"field": field, "lines": int(lines)}}))
