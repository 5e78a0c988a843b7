"""A Tron bot that moves to where it has the most room.

observation["board"][y][x] is " " if that cell is free. observation["heads"][seat] is [x, y], or None after a crash.
"""

import sys
from typing import Any

from arena import sdk

MOVES = {"N": (0, -1), "E": (1, 0), "S": (0, 1), "W": (-1, 0)}


class MyBot(sdk.Bot):
    def start(self) -> None:
        """Called before each match. What you print goes to the bot's log."""
        print(f"Playing seat {self.seat} of {self.seats}", file=sys.stderr)

    def act(self, observation: Any) -> str:
        """Called each turn. Returns "N", "E", "S" or "W"."""
        self.board, self.heads = observation["board"], observation["heads"]
        x, y = self.heads[self.seat]
        best_move, best_score = "N", -1.0
        for move, (dx, dy) in MOVES.items():
            if self.is_free(x + dx, y + dy):
                score = self.evaluate(x + dx, y + dy) + self.rng.random()  # a random fraction breaks ties
                if score > best_score:
                    best_move, best_score = move, score
        self.debug(f"{best_move} scores {int(best_score)}")  # the replay shows this note
        self.metric(room=self.room(x, y) - 1)  # the replay charts this number
        return best_move

    def evaluate(self, x: int, y: int) -> int:
        """Scores a move into a cell. Higher is better.

        YOUR IDEAS GO HERE. Try counting only the cells that you reach before any rival does.
        """
        score = 10 * self.room(x, y)
        for seat, head in enumerate(self.heads):
            if seat != self.seat and head and abs(head[0] - x) + abs(head[1] - y) == 1:
                score //= 2  # that rival may enter it too, and then both crash
        # Staying beside walls wastes less space.
        return score + sum(not self.is_free(x + dx, y + dy) for dx, dy in MOVES.values())

    def room(self, x: int, y: int) -> int:
        """Counts the free cells that can be reached from a cell."""
        queue, seen = [(x, y)], {(x, y)}
        for x, y in queue:
            for dx, dy in MOVES.values():
                cell = (x + dx, y + dy)
                if cell not in seen and self.is_free(*cell):
                    seen.add(cell)
                    queue.append(cell)
        return len(queue)

    def is_free(self, x: int, y: int) -> bool:
        return 0 <= y < len(self.board) and 0 <= x < len(self.board[y]) and self.board[y][x] == " "


if __name__ == "__main__":
    sdk.run(MyBot)
