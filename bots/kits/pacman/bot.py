"""A Pacman team that fetches the nearest dots, keeps away from ghosts, and brings small loads home.

Each turn moves one of your two agents, observation["agent"]. Cells are [x, y], and y grows north.
"""

import sys
from typing import Any

from arena import sdk

MOVES = {"North": (0, 1), "South": (0, -1), "East": (1, 0), "West": (-1, 0)}
FULL_LOAD = 3  # dots to collect before going home

Cell = tuple[int, int]


class MyBot(sdk.Bot):
    def start(self) -> None:
        """Called before each match. What you print goes to the bot's log."""
        print(f"Playing seat {self.seat} of {self.seats}", file=sys.stderr)
        self.walls = {(x, y) for x, y in self.setup["walls"]}

    def act(self, observation: Any) -> str:
        """Called each turn. Returns one of observation["legal"]."""
        me = observation["agents"][observation["agent"]]
        blocked = set(self.walls)
        for index, other in enumerate(observation["agents"]):
            # An opponent that is out of sight has no position.
            if index % 2 != self.seat and other["position"] and not other["pacman"] and not other["scared"]:
                x, y = other["position"]
                blocked |= {(x, y)} | {(x + dx, y + dy) for dx, dy in MOVES.values()}

        # YOUR IDEAS GO HERE. Try letting one agent defend, or eating a capsule when a ghost is near.
        dots = {(x, y) for x, y in observation["food"] if not self.is_home(x)}
        going_home = me["carrying"] >= FULL_LOAD or (me["carrying"] > 0 and len(dots) <= 2)
        self.debug("going home" if going_home else "fetching dots")  # the replay shows this note
        self.metric(carrying=me["carrying"])  # the replay charts this number

        # Search outward from the agent, and remember the first move of the way to each cell.
        moves = self.rng.sample(list(MOVES), 4)  # a random order breaks ties
        start: Cell = (me["position"][0], me["position"][1])
        queue, first_move = [start], {start: "Stop"}
        for x, y in queue:
            for move in moves:
                cell = (x + MOVES[move][0], y + MOVES[move][1])
                if cell not in blocked and cell not in first_move:
                    first_move[cell] = move if (x, y) == start else first_move[x, y]
                    if self.is_home(cell[0]) if going_home else cell in dots:
                        return first_move[cell]
                    queue.append(cell)
        return first_move[queue[-1]]  # there is no safe way, so head for the farthest safe cell

    def is_home(self, x: int) -> bool:
        """Seat 0 has the left half."""
        return bool(x < self.setup["width"] // 2) == (self.seat == 0)


if __name__ == "__main__":
    sdk.run(MyBot)
