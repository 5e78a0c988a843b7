"""A bot that breaks blocks, collects pickups, and dodges blasts and the fire."""

from functools import reduce
from itertools import islice
from operator import or_
from typing import Any

from arena import sdk
from arena.bots.bomberman.position import Board, Hazard, Position, Unit, each_cell
from arena.games.bomberman import parse_shared

Packet = dict[str, Any]

PICKUP_STEPS = 10  # A unit walks at most this far for a pickup.
FIRE_WARNING = 150  # Digging inward is slow, so a unit starts this many ticks before the fire comes.
CROSSING_TICKS = 4  # Routes avoid any cell that burns within this many ticks.


class Bomber(sdk.Bot):
    board: Board | None = None
    view: Position

    def act(self, observation: Any) -> list[Packet]:
        self.board = self.board or Board(observation, self.setup["settings"])
        self.view = Position(self.board, observation, self.setup["agent_id"])
        return [packet for unit in self.able_units() if (packet := self.command(unit))]

    def able_units(self) -> list[Unit]:
        return [unit for unit in self.view.friends if not unit.frozen]

    def command(self, unit: Unit) -> Packet | None:
        view = self.view
        if pickup := self.nearest(unit, view.pickups, PICKUP_STEPS):
            return self.walk(unit, pickup)
        if view.board.fire_tick(unit.cell) < view.tick + FIRE_WARNING:
            return self.go_inward(unit)
        return self.break_blocks(unit, inward=False) or self.walk(unit, unit.cell)

    def hazard(self) -> Hazard:
        """Return the forecast of burning cells that this bot avoids. The champion overrides it."""
        return self.view.hazard

    def crossable_cells(self) -> int:
        """Return the cells that a route may cross."""
        return self.view.floor & ~reduce(or_, self.hazard().burning[1 : CROSSING_TICKS + 1])

    def nearest(self, unit: Unit, cells: int, steps: int | None = None) -> int:
        """Return the nearest of `cells` that are safe to stay on, or 0 if none can be reached."""
        cells &= ~self.hazard().later[1]
        if cells:
            for ring in islice(self.view.board.rings(unit.cell, self.crossable_cells()), steps):
                if ring & cells:
                    return ring & cells
        return 0

    def go_inward(self, unit: Unit) -> Packet | None:
        """Walk towards the last cell to burn, and bomb the blocks that are in the way."""
        view, board = self.view, self.view.board
        reach = sum(board.rings(unit.cell, self.crossable_cells()))
        safe = reach & ~self.hazard().later[1] or reach
        best = safe & board.last_cell or max(each_cell(view.easiest_to_dig(safe)), key=board.fire_tick)
        x, y = board.tile(best)
        last_x, last_y = board.tile(board.last_cell)
        blocked = view.dig_cost(best) > abs(x - last_x) + abs(y - last_y)
        return (blocked and self.break_blocks(unit, inward=True)) or self.walk(unit, best)

    def break_blocks(self, unit: Unit, *, inward: bool) -> Packet | None:
        """Bomb a block or walk to one. It is the nearest, or with `inward` the one that best opens a path inward."""
        view, board = self.view, self.view.board
        beside = board.around(view.breakable) & ~self.hazard().later[1]
        if not beside or not view.may_bomb(unit):
            return None
        spots = []
        for steps, ring in enumerate(board.rings(unit.cell, self.crossable_cells())):
            for spot in each_cell(ring & beside):
                digging = view.dig_cost(board.around(spot) & view.breakable) if inward else 0
                spots.append((steps + 2 * digging, spot))
        for _, spot in sorted(spots):
            if not self.has_shelter(unit, spot):
                continue
            if spot != unit.cell:
                return self.walk(unit, spot)
            if self.is_safe_to_bomb(unit):
                return view.place_bomb(unit)
        return None

    def has_shelter(self, unit: Unit, spot: int) -> bool:
        view = self.view
        exposed = view.rays(spot, unit.diameter) | self.hazard().later[1]
        return any(ring & ~exposed for ring in view.board.rings(spot, self.crossable_cells() | unit.cell))

    def is_safe_to_bomb(self, unit: Unit) -> bool:
        """Return whether every friendly unit can escape a bomb that this unit places now."""
        view = self.view
        if unit.cell & view.flames:
            return False
        after = view.hazard_with_bomb(unit)
        return all(
            after.survival(friend.cell, view.floor, friend.frozen) == view.board.horizon
            for friend in view.friends
            if friend is unit or friend.cell & after.later[1]
        )

    def safety(self, unit: Unit, cell: int) -> tuple[int, ...]:
        """Rate how safe it is to end this tick on the cell. Higher is safer."""
        view = self.view
        return (view.hazard.survival(cell, view.floor | unit.cell & ~view.obstacles),)

    def walk(self, unit: Unit, goals: int) -> Packet | None:
        """Take one of the safest steps, preferring one that leads to `goals`, and else one that leads to shelter."""
        view, board = self.view, self.view.board
        threatened = self.hazard().later[1]
        if goals == unit.cell and not unit.cell & threatened:
            return None
        steps = each_cell(unit.cell | board.around(unit.cell) & view.floor)
        safety = {cell: self.safety(unit, cell) for cell in steps}
        most = max(safety.values())
        safest = sum(cell for cell in safety if safety[cell] == most)
        for targets, floor in (
            (goals & ~threatened, self.crossable_cells()),
            (view.floor & ~threatened, view.floor),
        ):
            for ring in board.rings(targets, floor | unit.cell):
                if ring & safest:
                    return view.move(unit, self.rng.choice(list(each_cell(ring & safest))))
        return view.move(unit, max(each_cell(safest), key=board.fire_tick))


if __name__ == "__main__":
    sdk.run(Bomber, parse=parse_shared)
