"""A Bomberman team that bombs what stands beside it, takes cover, and drifts to the centre, where fire comes last.

The observation has "unit_state" and "entities": b is a bomb, x a blast or fire, m metal, w wood and o ore.
"""

import sys
from typing import Any

from arena import sdk

MOVES = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0)}

Cell = tuple[int, int]


class MyBot(sdk.Bot):
    def start(self) -> None:
        """Called before each match. What you print goes to the bot's log."""
        print(f"Playing seat {self.seat} of {self.seats}", file=sys.stderr)

    def act(self, observation: Any) -> list[Any]:
        """Called each tick. Returns a list with at most one packet for each of your units."""
        self.width, self.height = observation["world"]["width"], observation["world"]["height"]
        kinds = {(entity["x"], entity["y"]): entity["type"] for entity in observation["entities"]}
        self.solid = {cell for cell, kind in kinds.items() if kind in ("m", "w", "o")}
        self.targets = {cell for cell, kind in kinds.items() if kind in ("w", "o")}
        self.blocked = self.solid | {cell for cell, kind in kinds.items() if kind in ("b", "x")}
        self.danger = {cell for cell, kind in kinds.items() if kind == "x"}
        self.bombs = {}  # each bomb's coordinates, under the id of the unit that laid it
        for entity in observation["entities"]:
            if entity["type"] == "b":
                self.bombs[entity["unit_id"]] = [entity["x"], entity["y"]]
                self.danger |= self.blast(entity["x"], entity["y"], entity["blast_diameter"])
        team = []
        for unit in observation["unit_state"].values():
            x, y = unit["coordinates"]
            self.blocked.add((x, y))  # dead units block too
            if unit["hp"] > 0 and unit["agent_id"] == self.setup["agent_id"]:
                team.append(unit)
            elif unit["hp"] > 0:
                self.targets.add((x, y))
        self.all_safe = all(tuple(unit["coordinates"]) not in self.danger for unit in team)
        self.debug("all safe" if self.all_safe else "taking cover")  # the replay shows this note
        self.metric(safe=self.all_safe)  # the replay charts this number
        return [{**packet, "unit_id": unit["unit_id"]} for unit in team if (packet := self.decide(unit))]

    def decide(self, unit: Any) -> dict[str, Any] | None:
        """Returns one unit's packet, or None to stay put.

        YOUR IDEAS GO HERE. Try collecting pickups, or detonating just when an enemy is in the blast.
        """
        x, y = unit["coordinates"]
        if (x, y) in self.danger:
            return self.walk(x, y, self.way_out(x, y, self.danger))
        if bomb := self.bombs.get(unit["unit_id"]):
            return {"type": "detonate", "coordinates": bomb} if self.all_safe else None
        if any((x + dx, y + dy) in self.targets for dx, dy in MOVES.values()):
            danger = self.danger | self.blast(x, y, unit["blast_diameter"])
            if self.way_out(x, y, danger):
                self.danger = danger  # the other units must avoid this bomb too
                return {"type": "bomb"}
        best, best_cost = None, 1e9
        for move, (dx, dy) in MOVES.items():
            if self.is_open(x + dx, y + dy) and (x + dx, y + dy) not in self.danger:
                cost = abs(x + dx - self.width // 2) + abs(y + dy - self.height // 2) + 4 * self.rng.random()
                if cost < best_cost:
                    best, best_cost = move, cost
        return self.walk(x, y, best)

    def walk(self, x: int, y: int, move: str | None) -> dict[str, Any] | None:
        if move is None:
            return None
        self.blocked.add((x + MOVES[move][0], y + MOVES[move][1]))  # two moves to one cell would both fail
        return {"type": "move", "move": move}

    def way_out(self, x: int, y: int, danger: set[Cell]) -> str | None:
        """Returns the first move of the shortest walk out of danger, if there is one."""
        queue, seen = [(x, y, "")], {(x, y)}
        for x, y, first_move in queue:
            if (x, y) not in danger:
                return first_move
            for move, (dx, dy) in MOVES.items():
                if self.is_open(x + dx, y + dy) and (x + dx, y + dy) not in seen:
                    seen.add((x + dx, y + dy))
                    queue.append((x + dx, y + dy, first_move or move))
        return None

    def blast(self, x: int, y: int, diameter: int) -> set[Cell]:
        """Returns the cells that a bomb's blast would cover."""
        cells = {(x, y)}
        for dx, dy in MOVES.values():
            for reach in range(1, diameter // 2 + 1):
                if (cell := (x + dx * reach, y + dy * reach)) in self.solid:
                    break
                cells.add(cell)
        return cells

    def is_open(self, x: int, y: int) -> bool:
        return 0 <= x < self.width and 0 <= y < self.height and (x, y) not in self.blocked


if __name__ == "__main__":
    sdk.run(MyBot)
