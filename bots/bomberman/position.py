"""The board as `bomber` and `champion` see it. A set of cells is an integer with one bit for each.

Tables are keyed by a cell's `bit_length()`, called its index. The cells themselves are slow keys, since
Python gives powers of two only 61 different hashes.
"""

from bisect import bisect_right
from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import accumulate
from operator import or_
from typing import Any

from arena.games.bomberman import Burn, move_to
from arena.games.bomberman.danger import blast_burns, fire_ticks

STEPS_PER_HIT = 8  # Breaking one hit point of a block costs as much as this many steps of walking.
STEPS_PER_WALL = 80  # No bomb breaks metal, but a finite cost still gives a walled-in unit a direction.


def each_cell(cells: int) -> Iterator[int]:
    while cells:
        yield (cell := cells & -cells)
        cells ^= cell


class Board:
    """The facts that stay the same for a match. Each row has a spare bit, so that shifts do not wrap."""

    def __init__(self, state: Any, settings: Any) -> None:
        self.settings = settings
        self.stride: int = state["world"]["width"] + 1
        ticks = fire_ticks(state)
        cells = [self.cell(*tile) for tile in ticks]
        self.last_cell = cells[-1]
        self.horizon: int = settings["bomb_duration_ticks"] + settings["blast_duration_ticks"] + 1
        self._burnt: list[int] = [0, *accumulate(cells, or_)]
        self.everywhere = self._burnt[-1]
        self._ticks = list(ticks.values())
        self._fire_tick = dict(zip(map(int.bit_length, cells), self._ticks, strict=True))
        self._neighbours = {
            index: [
                other
                for step in (1, -1, self.stride, -self.stride)
                if (other := index + step) in self._fire_tick
            ]
            for index in self._fire_tick
        }
        self._fire_ahead: tuple[int, list[int]] = (-1, [])
        self._blasts_key: object = None
        self._blasts: dict[Burn, int] = {}
        self._dig_key: object = None
        self._dig_costs: dict[int, int] = {}

    def cell(self, x: int, y: int) -> int:
        return 1 << x + y * self.stride

    def tile(self, cell: int) -> tuple[int, int]:
        y, x = divmod(cell.bit_length() - 1, self.stride)
        return x, y

    def burnt_by(self, tick: int) -> int:
        return self._burnt[bisect_right(self._ticks, tick)]

    def fire_tick(self, cell: int) -> int:
        return self._fire_tick[cell.bit_length()]

    def fire_ahead(self, now: int) -> list[int]:
        """Return `burnt_by` for each tick from `now` to the horizon."""
        then, known = self._fire_ahead
        known = known[now - then :] if then <= now else []
        known += map(self.burnt_by, range(now + len(known), now + self.horizon + 1))
        self._fire_ahead = now, known
        return known[:]

    def around(self, cells: int) -> int:
        return (cells << 1 | cells >> 1 | cells << self.stride | cells >> self.stride) & self.everywhere

    def rings(self, start: int, floor: int) -> Iterator[int]:
        """Yield `start`, and then the cells of `floor` at each distance from it."""
        stride = self.stride
        floor &= self.everywhere & ~start
        while start:
            yield start
            start = (start << 1 | start >> 1 | start << stride | start >> stride) & floor
            floor ^= start

    def rays(self, cell: int, diameter: int, obstacles: int) -> int:
        """Return the cells that a bomb's blast covers, including the obstacles that stop it."""
        struck, clear, reach = cell, self.everywhere & ~obstacles, range(diameter // 2)
        for step in (1, self.stride):
            up = down = cell
            for _ in reach:
                up, down = up << step, down >> step
                struck |= up | down
                up, down = up & clear, down & clear
                if not up | down:
                    break
        return struck & self.everywhere

    def blasts(self, state: Any) -> dict[Burn, int]:
        """Return the cells that bombs and blasts will burn, grouped by the span of ticks in which they burn."""
        cells: dict[Burn, int] = {}
        for (x, y), burns in blast_burns(state, self.settings).items():
            for burn in burns:
                cells[burn] = cells.get(burn, 0) | 1 << x + y * self.stride
        return cells

    def cached_blasts(self, state: Any, key: object) -> dict[Burn, int]:
        """Return `blasts`, reusing the result of an earlier tick for as long as `key` stays the same."""
        if key != self._blasts_key:
            self._blasts_key, self._blasts = key, self.blasts(state)
        return self._blasts

    def dig_costs(self, clearing: dict[int, int]) -> dict[int, int]:
        """For each index, return the cost of clearing that cell and a path from it to the last cell to burn."""
        if self._dig_key != clearing:
            last, neighbours = self.last_cell.bit_length(), self._neighbours
            costs, queue = {last: 0}, [last]
            span = self.everywhere.bit_length() + 1  # The queue packs a cost and an index into one number.
            while queue:
                cost, index = divmod(heappop(queue), span)
                for other in neighbours[index]:
                    if other not in costs:
                        costs[other] = total = cost + 1 + clearing.get(other, 0)
                        heappush(queue, total * span + other)
            self._dig_key, self._dig_costs = clearing, costs
        return self._dig_costs


class Hazard:
    """The cells that burn in each of the coming ticks: `burning[0]` is for the tick being decided."""

    def __init__(self, board: Board, burning: list[int]) -> None:
        self.board = board
        self.burning = burning
        self.later: list[int] = list(accumulate(reversed(burning), or_))[::-1]
        """For each coming tick, the cells that burn in that tick or any after it."""

    @classmethod
    def forecast(cls, board: Board, state: Any, blasts: dict[Burn, int] | None = None) -> "Hazard":
        now = state["tick"] + 1
        burning = board.fire_ahead(now)
        for (first, last), cells in (board.blasts(state) if blasts is None else blasts).items():
            for ahead in range(max(first - now, 0), int(min(last - now, board.horizon)) + 1):
                burning[ahead] |= cells
        return cls(board, burning)

    def plus(self, cells: int, first: int) -> "Hazard":
        """Return a copy in which `cells` also burn, from `first` ticks ahead onwards."""
        first = max(first, 0)
        return Hazard(self.board, self.burning[:first] + [each | cells for each in self.burning[first:]])

    def survival(self, cells: int, floor: int, still: int = 0) -> int:
        """Return for how many ticks a unit that ends this tick on one of `cells` can avoid a hit.

        The unit cannot move during the next `still` ticks.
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
        """The number of ticks, this one included, in which the unit cannot act."""
        self.shielded: int = max(0, unit["invulnerable"] - tick)
        """The number of ticks, this one included, in which the unit cannot be hurt."""


class Position:
    """One tick's position. It is updated with each order, so that later units allow for the earlier ones."""

    def __init__(self, board: Board, state: Any, agent_id: str) -> None:
        self.board, self.state, self.agent_id = board, state, agent_id
        self.tick: int = state["tick"]
        self._clearing: dict[int, int] = {}
        """For each index of a block or a dead unit, the cost of getting through it."""
        self._dig_costs: dict[int, int] = {}
        self.bombs: dict[int, Any] = {}
        metal = breakable = flames = self.pickups = dead = 0
        timed, stride, clearing = [], board.stride, self._clearing
        for entity in state["entities"]:
            bit, kind = entity["x"] + entity["y"] * stride, entity["type"]
            if kind == "x":
                flames |= 1 << bit
                if "expires" in entity:
                    timed.append(entity)
            elif kind in ("o", "w"):
                breakable |= 1 << bit
                clearing[bit + 1] = STEPS_PER_HIT * entity["hp"]
            elif kind == "m":
                metal |= 1 << bit
                clearing[bit + 1] = STEPS_PER_WALL
            elif kind == "b":
                self.bombs[1 << bit] = entity
                timed.append(entity)
            else:
                self.pickups |= 1 << bit
                timed.append(entity)
        self.breakable, self.flames = breakable, flames
        self.friends: list[Unit] = []
        self.enemies: list[Unit] = []
        for facts in state["unit_state"].values():
            unit = Unit(board, facts, self.tick)
            if unit.hp <= 0:
                dead |= unit.cell
                clearing[unit.cell.bit_length()] = STEPS_PER_WALL
            else:
                (self.friends if facts["agent_id"] == agent_id else self.enemies).append(unit)
        self.obstacles = metal | breakable | sum(self.bombs) | self.pickups
        units = dead | sum(unit.cell for unit in self.friends + self.enemies)
        self.floor = board.everywhere & ~(self.obstacles & ~self.pickups | units)
        # A forecast stays valid until an entity with a timer comes or goes, a bomb is used, or a pickup is reached.
        key = timed, [unit["inventory"] for unit in state["unit_state"].values()], units & self.pickups
        self.hazard = Hazard.forecast(board, state, board.cached_blasts(state, key) if timed else {})

    def dig_cost(self, cell: int) -> int:
        """Return the cost of clearing the cell, and a path from it to the last cell to burn."""
        self._dig_costs = self._dig_costs or self.board.dig_costs(self._clearing)
        return self._dig_costs[cell.bit_length()]

    def rays(self, cell: int, diameter: int) -> int:
        return self.board.rays(cell, diameter, self.obstacles)

    def may_bomb(self, unit: Unit) -> bool:
        placed = sum(bomb["agent_id"] == self.agent_id for bomb in self.bombs.values())
        allowed = placed < self.board.settings["maximum_concurrent_bombs"]
        return allowed and unit.ammunition > 0 and not unit.cell & self.obstacles

    def with_bomb(self, unit: Unit) -> Any:
        """Return the state with a bomb that the unit places in this tick."""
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
        # The cell that the unit leaves is not offered to the others, since this move may fail.
        self.floor &= ~target
        unit.cell = target
        return {"type": "move", "move": move, "unit_id": unit.id}
