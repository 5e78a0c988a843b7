"""Breaks blocks, collects pickups, and dodges blasts and the fire."""

from itertools import islice
from typing import Any

from arena import sdk
from arena.bots.bomberman.survey import Board, Hazard, Survey, Unit, each_cell

Packet = dict[str, Any]

PICKUP_STEPS = 10  # The longest walk that a pickup is worth.
FIRE_WARNING = 150  # Digging a way inward is slow, so it begins this many ticks before the fire comes.
CROSSING_TICKS = 4  # A cell that burns this soon is no part of a route.


class Bomber(sdk.Bot):
    board: Board | None = None
    view: Survey

    def act(self, observation: Any) -> list[Packet]:
        self.board = self.board or Board(observation, self.setup["settings"])
        self.view = Survey(self.board, observation, self.setup["agent_id"])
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
        """What this bot keeps clear of."""
        return self.view.hazard

    def routes(self) -> int:
        """The cells that a walk may cross."""
        crossable = self.view.floor
        for burning in self.hazard().burning[1 : CROSSING_TICKS + 1]:
            crossable &= ~burning
        return crossable

    def nearest(self, unit: Unit, cells: int, steps: int | None = None) -> int:
        """Those of `cells` that are fit to stay on and the shortest walk away, or 0."""
        cells &= ~self.hazard().later[1]
        if cells:
            for ring in islice(self.view.board.rings(unit.cell, self.routes()), steps):
                if ring & cells:
                    return ring & cells
        return 0

    def go_inward(self, unit: Unit) -> Packet | None:
        """Walk towards the last cell to burn, and dig where the way is shut."""
        view, board = self.view, self.view.board
        reach = sum(board.rings(unit.cell, self.routes()))
        fit = reach & ~self.hazard().later[1] or reach
        best = fit & board.last_cell or min(
            each_cell(fit), key=lambda cell: (view.dig_cost(cell), -board.fire_tick(cell))
        )
        x, y = board.tile(best)
        last_x, last_y = board.tile(board.last_cell)
        shut = view.dig_cost(best) > abs(x - last_x) + abs(y - last_y)
        return (shut and self.break_blocks(unit, inward=True)) or self.walk(unit, best)

    def break_blocks(self, unit: Unit, *, inward: bool) -> Packet | None:
        """Bomb a block or walk to one: the nearest, or the one that best opens the way inward."""
        view, board = self.view, self.view.board
        beside = board.around(view.breakable) & ~self.hazard().later[1]
        if not beside or not view.may_bomb(unit):
            return None
        spots = []
        for steps, ring in enumerate(board.rings(unit.cell, self.routes())):
            for spot in each_cell(ring & beside):
                blocks = each_cell(board.around(spot) & view.breakable)
                spots.append((steps + (2 * min(map(view.dig_cost, blocks)) if inward else 0), spot))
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
        return any(ring & ~exposed for ring in view.board.rings(spot, self.routes() | unit.cell))

    def is_safe_to_bomb(self, unit: Unit) -> bool:
        """Whether every friend can get clear of a bomb that the unit places now."""
        view = self.view
        if unit.cell & view.flames:
            return False
        after = Hazard.forecast(view.board, view.with_bomb(unit))
        return all(
            after.survival(friend.cell, view.floor, friend.frozen) == view.board.horizon
            for friend in view.friends
            if friend is unit or friend.cell & after.later[1]
        )

    def safety(self, unit: Unit, cell: int) -> tuple[int, ...]:
        """How safe it is to end this tick on the cell. More is better."""
        view = self.view
        return (view.hazard.survival(cell, view.floor | unit.cell & ~view.obstacles),)

    def walk(self, unit: Unit, goals: int) -> Packet | None:
        """Take the safest step, and of those the one that leads to `goals`, or else to shelter."""
        view, board = self.view, self.view.board
        threatened = self.hazard().later[1]
        if goals == unit.cell and not unit.cell & threatened:
            return None
        steps = each_cell(unit.cell | board.around(unit.cell) & view.floor)
        safety = {cell: self.safety(unit, cell) for cell in steps}
        most = max(safety.values())
        safest = sum(cell for cell in safety if safety[cell] == most)
        for targets, floor in ((goals & ~threatened, self.routes()), (view.floor & ~threatened, view.floor)):
            for ring in board.rings(targets, floor | unit.cell):
                if ring & safest:
                    return view.move(unit, self.rng.choice(list(each_cell(ring & safest))))
        return view.move(unit, max(each_cell(safest), key=board.fire_tick))


if __name__ == "__main__":
    sdk.run(Bomber)
