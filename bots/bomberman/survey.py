"""The board as `bomber` and `champion` see it. A set of cells is an integer with one bit for each."""

from bisect import bisect_right
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import accumulate
from operator import or_
from typing import Any

from arena.games.bomberman import move_to
from arena.games.bomberman.danger import blast_burns, fire_ticks

STEPS_PER_HIT = 8  # What breaking one hp of a block costs, in steps of walking.
STEPS_PER_WALL = 80  # Metal yields only to the fire, but a way through it still gives a direction.


def each_cell(cells: int) -> Iterator[int]:
    while cells:
        yield (cell := cells & -cells)
        cells ^= cell


class Board:
    """What stays the same for a match. Each row has a spare bit, so that shifts do not wrap."""

    def __init__(self, state: Any, settings: Any) -> None:
        self.settings = settings
        self.stride: int = state["world"]["width"] + 1
        self.fire_tick = {self.cell(*tile): tick for tile, tick in fire_ticks(state).items()}
        self.everywhere = sum(self.fire_tick)
        self.last_cell = next(reversed(self.fire_tick))
        self.horizon: int = settings["bomb_duration_ticks"] + settings["blast_duration_ticks"] + 1
        self._burnt: list[int] = [0, *accumulate(self.fire_tick, or_)]
        self._ticks = list(self.fire_tick.values())
        self._dig_key: object = None
        self._dig_costs: dict[int, int] = {}

    def cell(self, x: int, y: int) -> int:
        return 1 << x + y * self.stride

    def tile(self, cell: int) -> tuple[int, int]:
        y, x = divmod(cell.bit_length() - 1, self.stride)
        return x, y

    def burnt_by(self, tick: int) -> int:
        return self._burnt[bisect_right(self._ticks, tick)]

    def around(self, cells: int) -> int:
        return (cells << 1 | cells >> 1 | cells << self.stride | cells >> self.stride) & self.everywhere

    def rings(self, start: int, floor: int) -> Iterator[int]:
        """`start`, and then the cells of `floor` by their distance from it."""
        while start:
            yield start
            floor &= ~start
            start = self.around(start) & floor

    def rays(self, cell: int, diameter: int, obstacles: int) -> int:
        """The cells that a bomb strikes, with the obstacles that stop it."""
        struck = cell
        for up, down in ((1, 0), (0, 1), (self.stride, 0), (0, self.stride)):
            tip = cell
            for _ in range(diameter // 2):
                tip = tip << up >> down & self.everywhere
                struck |= tip
                if not tip or tip & obstacles:
                    break
        return struck

    def dig_costs(self, hp: dict[int, int], walls: int) -> dict[int, int]:
        """For each cell, the cost of clearing it and a way from it to the last cell to burn."""
        if self._dig_key != (hp, walls):
            costs: dict[int, int] = {}
            queue, seen = [(0, self.last_cell)], self.last_cell
            while queue:
                cost, cell = heappop(queue)
                costs[cell] = cost
                fresh = self.around(cell) & ~seen
                seen |= fresh
                for other in each_cell(fresh):
                    clearing = STEPS_PER_WALL if other & walls else STEPS_PER_HIT * hp.get(other, 0)
                    heappush(queue, (cost + 1 + clearing, other))
            self._dig_key, self._dig_costs = (hp, walls), costs
        return self._dig_costs


class Hazard:
    """The cells that burn in each of the coming ticks: `burning[0]` is for the tick being decided."""

    def __init__(self, board: Board, burning: list[int]) -> None:
        self.board = board
        self.burning = burning
        self.later: list[int] = list(accumulate(reversed(burning), or_))[::-1]
        """The cells that burn in that tick or any after it."""

    @classmethod
    def forecast(cls, board: Board, state: Any, explosive: bool = True) -> "Hazard":
        now = state["tick"] + 1
        burning = [board.burnt_by(now + ahead) for ahead in range(board.horizon + 1)]
        if explosive:
            cells_by_burn: dict[tuple[int, float], int] = {}
            for tile, burns in blast_burns(state, board.settings).items():
                for burn in burns:
                    cells_by_burn[burn] = cells_by_burn.get(burn, 0) | board.cell(*tile)
            for (first, last), cells in cells_by_burn.items():
                for ahead in range(first - now, int(min(last - now, board.horizon)) + 1):
                    burning[ahead] |= cells
        return cls(board, burning)

    def plus(self, cells: int, first: int) -> "Hazard":
        """The same, with `cells` burning from `first` ticks ahead on."""
        first = max(first, 0)
        return Hazard(self.board, self.burning[:first] + [each | cells for each in self.burning[first:]])

    def survival(self, cells: int, floor: int, still: int = 0) -> int:
        """For how many ticks a unit that ends this tick on one of `cells` can avoid a hit.

        It cannot move during the next `still` ticks.
        """
        for ahead in range(1, len(self.burning)):
            if cells & ~self.later[ahead]:
                break
            cells &= ~self.burning[ahead]
            if not cells:
                return ahead - 1
            if ahead > still:
                cells |= self.board.around(cells) & floor
        return self.board.horizon


class Unit:
    def __init__(self, board: Board, unit: Any, tick: int) -> None:
        self.id: str = unit["unit_id"]
        self.cell = board.cell(*unit["coordinates"])
        self.hp: int = unit["hp"]
        self.diameter: int = unit["blast_diameter"]
        self.ammunition: int = unit["inventory"]["bombs"]
        self.frozen: int = max(0, unit["stunned"] - tick + 1)
        """The actions that it will yet lose, from this tick's on."""
        self.shielded: int = max(0, unit["invulnerable"] - tick)
        """The ticks in which no hit counts, from this one on."""


class Survey:
    """One tick's position, which also takes in each order as it is given."""

    def __init__(self, board: Board, state: Any, agent_id: str) -> None:
        self.board, self.state, self.agent_id = board, state, agent_id
        self.tick: int = state["tick"]
        self.hp: dict[int, int] = {}
        self.bombs: dict[int, Any] = {}
        self.metal = self.pickups = self.flames = self.dead = 0
        explosive, stride = False, board.stride
        for entity in state["entities"]:
            cell, kind = 1 << entity["x"] + entity["y"] * stride, entity["type"]
            if kind == "x":
                self.flames |= cell
                explosive = explosive or "expires" in entity
            elif kind == "m":
                self.metal |= cell
            elif kind in ("w", "o"):
                self.hp[cell] = entity["hp"]
            elif kind == "b":
                self.bombs[cell] = entity
                explosive = True
            else:
                self.pickups |= cell
        self.friends: list[Unit] = []
        self.enemies: list[Unit] = []
        for facts in state["unit_state"].values():
            unit = Unit(board, facts, self.tick)
            if unit.hp <= 0:
                self.dead |= unit.cell
            else:
                (self.friends if facts["agent_id"] == agent_id else self.enemies).append(unit)
        self.breakable = sum(self.hp)
        self.obstacles = self.metal | self.breakable | sum(self.bombs) | self.pickups
        units = self.dead | sum(unit.cell for unit in self.friends + self.enemies)
        self.floor = board.everywhere & ~(self.obstacles & ~self.pickups | units)
        self.hazard = Hazard.forecast(board, state, explosive)

    def dig_costs(self) -> dict[int, int]:
        return self.board.dig_costs(self.hp, self.metal | self.dead)

    def rays(self, cell: int, diameter: int) -> int:
        return self.board.rays(cell, diameter, self.obstacles)

    def may_bomb(self, unit: Unit) -> bool:
        placed = sum(bomb["agent_id"] == self.agent_id for bomb in self.bombs.values())
        allowed = placed < self.board.settings["maximum_concurrent_bombs"]
        return allowed and unit.ammunition > 0 and not unit.cell & self.obstacles

    def with_bomb(self, unit: Unit) -> Any:
        """The state with a bomb that the unit places in this tick."""
        x, y = self.board.tile(unit.cell)
        bomb = {"type": "b", "x": x, "y": y, "unit_id": unit.id, "agent_id": self.agent_id}
        bomb |= {"created": self.tick + 1, "blast_diameter": unit.diameter}
        bomb["expires"] = self.tick + 1 + self.board.settings["bomb_duration_ticks"]
        return {**self.state, "entities": [*self.state["entities"], bomb]}

    def place_bomb(self, unit: Unit) -> dict[str, Any]:
        self.state = self.with_bomb(unit)
        self.bombs[unit.cell] = self.state["entities"][-1]
        self.obstacles |= unit.cell
        self.hazard = Hazard.forecast(self.board, self.state)
        return {"type": "bomb", "unit_id": unit.id}

    def move(self, unit: Unit, target: int) -> dict[str, Any] | None:
        if target == unit.cell:
            return None
        move = move_to(self.board.tile(unit.cell), self.board.tile(target))
        # The cell that it leaves is not offered to the others, since this move may fail.
        self.floor &= ~target
        unit.cell = target
        return {"type": "move", "move": move, "unit_id": unit.id}
