"""A Tetris bot that tries each straight drop, and keeps its stack low, flat and free of holes.

observation["players"][seat] has your "piece" and your "field": rows from the bottom up, with "." for empty.
"""

import sys
from itertools import pairwise
from typing import Any

from arena import sdk

WIDTH = 10
# Each piece's cells as (dx, dy) from its pivot, and how many of its rotations differ.
SHAPES = {
    "I": [(-1, 0), (0, 0), (1, 0), (2, 0)],
    "O": [(0, 0), (1, 0), (0, 1), (1, 1)],
    "T": [(-1, 0), (0, 0), (1, 0), (0, 1)],
    "S": [(-1, 0), (0, 0), (0, 1), (1, 1)],
    "Z": [(-1, 1), (0, 1), (0, 0), (1, 0)],
    "J": [(-1, 1), (-1, 0), (0, 0), (1, 0)],
    "L": [(-1, 0), (0, 0), (1, 0), (1, 1)],
}
ROTATIONS = {"I": 2, "O": 1, "T": 4, "S": 2, "Z": 2, "J": 4, "L": 4}


class MyBot(sdk.Bot):
    def start(self) -> None:
        """Called before each match. What you print goes to the bot's log."""
        print(f"Playing seat {self.seat} of {self.seats}", file=sys.stderr)
        self.guideline = self.setup["preset"] == "guideline"

    def act(self, observation: Any) -> Any:
        """Called each turn. Returns where the piece goes."""
        me = observation["players"][self.seat]
        self.field, piece = me["field"], me["piece"]
        cells = SHAPES[piece]
        # In `guideline` a piece starts at a fixed height, and in `quest` above the stack.
        top = (19 if self.fits(cells, 4, 19) else 20) if self.guideline else len(self.field) + 3
        best, best_cost = None, 1e9
        for rot in range(ROTATIONS[piece]):
            middle = 4 + rot if piece == "I" else 4  # turning an I moves its pivot
            if not self.fits(cells, middle, top):
                break
            x = middle
            while self.fits(cells, x - 1, top):
                x -= 1
            while self.fits(cells, x, top):
                y = top
                while self.fits(cells, x, y - 1):
                    y -= 1
                cost = self.cost(cells, x, y) + self.rng.random()  # a random fraction breaks ties
                if cost < best_cost and (rot == 0 or y < top):  # a turn with no fall might count as a spin
                    best_cost = cost
                    if self.guideline:
                        best = {"piece": piece, "rot": rot, "x": x, "y": y, "spin": "none"}
                    else:
                        best = {"rot": rot, "x": x + min(dx for dx, _ in cells)}
                x += 1
            cells = [(dy, -dx) for dx, dy in cells]  # a clockwise turn
        self.debug(f"{piece} costs {int(best_cost)}")  # the replay shows this note
        self.metric(cost=best_cost)  # the replay charts this number
        return best

    def cost(self, cells: list[tuple[int, int]], x: int, y: int) -> int:
        """Scores the field with the piece placed at x, y. Lower is better.

        YOUR IDEAS GO HERE. Try other weights, looking ahead with the "preview", or casting spells in `quest`.
        """
        rows = [list(row) for row in self.field + ["." * WIDTH] * 4]
        for dx, dy in cells:
            rows[y + dy][x + dx] = "#"
        heights, holes = [0] * WIDTH, 0
        for level, row in enumerate(row for row in rows if "." in row):  # full rows vanish
            for column in range(WIDTH):
                if row[column] != ".":
                    holes += level - heights[column]
                    heights[column] = level + 1
        bumps = sum(abs(left - right) for left, right in pairwise(heights))
        return 3 * sum(heights) + 8 * holes + 2 * bumps

    def fits(self, cells: list[tuple[int, int]], x: int, y: int) -> bool:
        return all(self.is_empty(x + dx, y + dy) for dx, dy in cells)

    def is_empty(self, x: int, y: int) -> bool:
        return 0 <= x < WIDTH and y >= 0 and (y >= len(self.field) or self.field[y][x] == ".")


if __name__ == "__main__":
    sdk.run(MyBot)
