"""The board as `bomber` and `champion` see it. A set of cells is an integer with one bit for each.

Tables are keyed by a cell's `bit_length()`, called its index. The cells themselves are slow keys, since
Python gives powers of two only 61 different hashes.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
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
        rows = range(state["world"]["height"])
        self.cell_at = [[self.cell(x, y) for y in rows] for x in range(self.stride - 1)]
        ticks = fire_ticks(state)
        cells = [self.cell(*tile) for tile in ticks]
        self.last_cell = cells[-1]
        self.horizon: int = settings["bomb_duration_ticks"] + settings["blast_duration_ticks"] + 1
        self._burnt: list[int] = [0, *accumulate(cells, or_)]
        self.everywhere = self._burnt[-1]
        self._ticks = list(ticks.values())
        self._fire_tick = dict(zip(map(int.bit_length, cells), self._ticks, strict=True))
        self._fire_ahead: tuple[int, list[int]] = (-1, [])
        self._blasts_key: tuple[list[Any], object] = [], None
        self._blasts: dict[Burn, int] = {}
        self._contents = Contents(self, [])
        self._digging: Digging | None = None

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
                cells[burn] = cells.get(burn, 0) | self.cell_at[x][y]
        return cells

    def cached_blasts(self, state: Any, timed: list[Any], key: object) -> dict[Burn, int]:
        """Return `blasts`, or those of an earlier tick if `key` is the same and `timed` only lacks expired pickups."""
        earlier, earlier_key = self._blasts_key
        lasting = [each for each in earlier if each["type"] == "b" or each["expires"] > state["tick"]]
        if key != earlier_key or timed != lasting:
            self._blasts_key, self._blasts = (timed, key), self.blasts(state)
        return self._blasts

    def contents(self, entities: list[Any]) -> "Contents":
        if entities != self._contents.entities:
            self._contents = Contents(self, entities)
        return self._contents

    def digging(self, clearing: dict[int, int]) -> "Digging":
        """Return the search for these costs, which is that of an earlier tick if they have not changed."""
        if not self._digging or self._digging.clearing != clearing:
            self._digging = Digging(self, clearing)
        return self._digging


class Contents:
    """The entities of a state by their type. Most ticks can reuse those of the tick before."""

    def __init__(self, board: Board, entities: list[Any]) -> None:
        self.entities, self._cell_at = entities, board.cell_at
        self.cells = cells = dict.fromkeys(("x", "w", "o", "m", "b", "a", "bp", "fp"), 0)
        """The cells of each type of entity."""
        self.timed: list[Any] = []
        """The bombs and pickups, oldest first."""
        for entity in entities:
            cells[entity["type"]] |= board.cell_at[entity["x"]][entity["y"]]
        if cells["b"] | cells["a"] | cells["bp"] | cells["fp"]:
            self.timed = [entity for entity in entities if "expires" in entity and entity["type"] != "x"]
        self.bombs = {board.cell(e["x"], e["y"]): e for e in self.timed if e["type"] == "b"}

    @cached_property
    def clearing(self) -> dict[int, int]:
        """For each cost of breaking a block, the blocks that have it."""
        clearing: dict[int, int] = defaultdict(int)
        for entity in self.entities:
            if entity["type"] in ("o", "w"):
                clearing[STEPS_PER_HIT * entity["hp"]] |= self._cell_at[entity["x"]][entity["y"]]
        return clearing


class Digging:
    """Finds what it costs to clear a cell, and a path from it to the last cell to burn.

    This is Dijkstra's search on sets of cells. It goes only as far as it is asked to.
    """

    def __init__(self, board: Board, clearing: dict[int, int]) -> None:
        self.clearing = clearing
        """For each cost of getting through a cell, the cells that have it."""
        self._board = board
        self._unreached = board.everywhere ^ board.last_cell
        self._queued = {0: board.last_cell}
        self._settled: list[tuple[int, int]] = []

    def cheapest(self, cells: int) -> tuple[int, int]:
        """Return the least cost among `cells`, and those of them that have it."""
        for cost, ring in self._settled:
            if ring & cells:
                return cost, ring & cells
        queued = self._queued
        while True:
            ring = queued.pop(cost := min(queued))
            self._settled.append((cost, ring))
            if fresh := self._board.around(ring) & self._unreached:
                self._unreached ^= fresh
                for price, priced in self.clearing.items():
                    if found := fresh & priced:
                        queued[cost + 1 + price] = queued.get(cost + 1 + price, 0) | found
            if ring & cells:
                return cost, ring & cells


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
        self._digging: Digging | None = None
        self._contents = contents = board.contents(state["entities"])
        cells = contents.cells
        self.bombs: dict[int, Any] = contents.bombs.copy()
        self.breakable, self.flames = cells["o"] | cells["w"], cells["x"]
        self.pickups = cells["a"] | cells["bp"] | cells["fp"]
        self.friends: list[Unit] = []
        self.enemies: list[Unit] = []
        units = dead = 0
        for facts in state["unit_state"].values():
            unit = Unit(board, facts, self.tick)
            units |= unit.cell
            if unit.hp <= 0:
                dead |= unit.cell
            else:
                (self.friends if facts["agent_id"] == agent_id else self.enemies).append(unit)
        self._walls = cells["m"] | dead
        self.obstacles = cells["m"] | self.breakable | cells["b"] | self.pickups
        self.floor = board.everywhere & ~(self.obstacles & ~self.pickups | units)
        # A bomb that is used on a blast, and a pickup that is reached, change the forecast before they show in `timed`.
        key = [unit["inventory"] for unit in state["unit_state"].values()], units & self.pickups
        self.hazard = Hazard.forecast(board, state, board.cached_blasts(state, contents.timed, key))
        self._tried: tuple[Any, Hazard] | None = None

    def dig_cost(self, cells: int) -> int:
        """Return the least cost of clearing one of the cells, and a path from it to the last cell to burn."""
        return self._dig(cells)[0]

    def easiest_to_dig(self, cells: int) -> int:
        """Return those of the cells that have the least `dig_cost`."""
        return self._dig(cells)[1]

    def _dig(self, cells: int) -> tuple[int, int]:
        if not self._digging:
            clearing = {cost: blocks & ~self._walls for cost, blocks in self._contents.clearing.items()}
            clearing[STEPS_PER_WALL] = clearing.get(STEPS_PER_WALL, 0) | self._walls
            clearing[0] = self.board.everywhere & ~(self.breakable | self._walls)
            self._digging = self.board.digging(clearing)
        return self._digging.cheapest(cells)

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

    def hazard_with_bomb(self, unit: Unit) -> Hazard:
        """Return the forecast for `with_bomb`. The last one is kept, since a bomb is tried out before it is placed."""
        state = self.with_bomb(unit)
        if not self._tried or self._tried[0] != state:
            self._tried = state, Hazard.forecast(self.board, state)
        return self._tried[1]

    def place_bomb(self, unit: Unit) -> dict[str, Any]:
        self.hazard = self.hazard_with_bomb(unit)
        self.state = self.with_bomb(unit)
        self.bombs[unit.cell] = self.state["entities"][-1]
        self.obstacles |= unit.cell
        return {"type": "bomb", "unit_id": unit.id}

    def move(self, unit: Unit, target: int) -> dict[str, Any] | None:
        if target == unit.cell:
            return None
        move = move_to(self.board.tile(unit.cell), self.board.tile(target))
        # The cell that the unit leaves is not offered to the others, since this move may fail.
        self.floor &= ~target
        unit.cell = target
        return {"type": "move", "move": move, "unit_id": unit.id}
