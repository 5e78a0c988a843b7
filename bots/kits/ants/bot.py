"""An Ants colony that sends one ant to each food, and the rest to raze hills or to explore.

A square is [row, col], and the map wraps. The observation has what your ants see. Your own ants have owner 0.
"""

import sys
from typing import Any

from arena import sdk

MOVES = {"n": (-1, 0), "e": (0, 1), "s": (1, 0), "w": (0, -1)}
OPPOSITE = {"n": "s", "e": "w", "s": "n", "w": "e"}
NEAR = 4  # a square counts as explored once an ant has been within this many rows and columns

Square = tuple[int, int]


class MyBot(sdk.Bot):
    def start(self) -> None:
        """Called before each match. What you print goes to the bot's log."""
        print(f"Playing seat {self.seat} of {self.seats}", file=sys.stderr)
        self.rows, self.cols = self.setup["rows"], self.setup["cols"]
        self.water: set[Square] = set()
        self.enemy_hills: set[Square] = set()
        self.unexplored = {(row, col) for row in range(self.rows) for col in range(self.cols)}

    def act(self, observation: Any) -> list[Any]:
        """Called each turn. Returns a list of orders, each [row, col, direction]."""
        ants = [(row, col) for row, col, owner in observation["ants"] if owner == 0]
        food = [(row, col) for row, col in observation["food"]]
        self.water |= {(row, col) for row, col in observation["new_water"]}  # water is sent only once
        self.enemy_hills |= {(row, col) for row, col, owner in observation["hills"] if owner != 0}
        self.enemy_hills -= set(ants)  # a hill under our ant is razed
        around = range(-NEAR, NEAR + 1)
        self.unexplored -= {
            self.shift(ant, down, right) for ant in ants for down in around for right in around
        }
        self.idle, self.taken = set(ants), {*ants, *food}
        self.orders: list[Any] = []

        # YOUR IDEAS GO HERE. Try guarding your hill, or fighting only where you have more ants.
        for square in food:
            self.send([square], 1)
        self.send(sorted(self.enemy_hills), len(ants))
        self.send(sorted(self.unexplored - self.water), len(ants))
        for ant in ants:
            self.move(ant, self.rng.choice("nesw"))
        self.debug(f"{len(ants)} ants, {len(self.enemy_hills)} hills to raze")  # the replay shows this note
        self.metric(ants=len(ants))  # the replay charts this number
        return self.orders

    def send(self, goals: list[Square], count: int) -> None:
        """Search outward from the goals, and move the nearest `count` idle ants one step towards them."""
        queue, seen = list(goals), set(goals)
        for square in queue:
            for direction, (down, right) in MOVES.items():
                if count == 0 or not self.idle:
                    return
                neighbour = self.shift(square, down, right)
                if neighbour not in seen and neighbour not in self.water:
                    seen.add(neighbour)
                    queue.append(neighbour)
                    if self.move(neighbour, OPPOSITE[direction]):
                        count -= 1

    def move(self, ant: Square, direction: str) -> bool:
        """Order a move, if the ant is idle and its way is free. Two ants on one square both die."""
        if ant not in self.idle:
            return False
        target = self.shift(ant, *MOVES[direction])
        if target in self.water or target in self.taken:
            return False
        self.idle.remove(ant)
        self.taken.remove(ant)
        self.taken.add(target)
        self.orders.append([*ant, direction])
        return True

    def shift(self, square: Square, down: int, right: int) -> Square:
        return (square[0] + down) % self.rows, (square[1] + right) % self.cols


if __name__ == "__main__":
    sdk.run(MyBot)
