"""Turns the goals of the champion's units into this tick's packets."""

from collections.abc import Iterator
from random import Random

from arena.bots.bomberman.champion_field import HORIZON, ROUTE_TICKS, Bomb, Field, Packet
from arena.bots.bomberman.champion_goals import Goal, Goals
from arena.bots.bomberman.position import Unit, each_cell


class Commander:
    def __init__(self, field: Field, aims: dict[str, int], rng: Random) -> None:
        self.field, self.rng = field, rng
        self.blocked = {unit: aims.get(unit.id, 0) & field.floor for unit in field.friends}
        """The cell that each unit failed to enter in the last tick, because an enemy tried for it too."""

    def add_to(self, packets: list[Packet]) -> None:
        """Add the packets one by one, so that those already decided are kept if the time runs out."""
        field, idle = self.field, []
        for unit in field.friends:
            if not unit.frozen:
                if packet := self.strike(unit):
                    packets.append(packet)
                else:
                    idle.append(unit)
        if not idle:
            return
        goals = Goals(field)
        # Earlier units have the first claim on cells and bombs.
        idle.sort(
            key=lambda it: (not it.cell & field.danger[-1], not goals.errands[it], it is not goals.keeper)
        )
        for unit in idle:
            if packet := self.pursue(unit, goals.claim(unit), goals.claimed):
                packets.append(packet)

    def ready_bombs(self, unit: Unit) -> list[Bomb]:
        return [bomb for bomb in self.field.ours if bomb.owner is unit and not bomb.ready]

    def strike(self, unit: Unit) -> Packet | None:
        """Hit an enemy in this tick, by detonating a bomb or by placing one in flames."""
        field = self.field
        targets = sum(enemy.cell for enemy in field.enemies if not enemy.shielded)
        if unit.hp > 1 or field.survival(unit, unit.cell, field.danger, field.floor) == HORIZON:
            for bomb in self.ready_bombs(unit):
                if bomb.zone & targets and field.may_explode(unit, bomb.widest):
                    return field.detonate(bomb)
        if unit.cell & field.flames & field.certain[0] and field.may_bomb(unit):
            zone = field.zone(unit.cell, unit.diameter)
            if zone & targets and field.may_explode(unit, zone):
                field.explode(zone)
                return {"type": "bomb", "unit_id": unit.id}
        return None

    def pursue(self, unit: Unit, goal: Goal, claimed: int) -> Packet | None:
        field, arrived = self.field, goal.cell == unit.cell
        if (
            goal.bomb
            and arrived
            and field.may_bomb(unit)
            and not unit.cell & (field.certain[0] | field.our_zones)
        ):
            return field.place(unit)
        safety = {cell: self.safety(unit, cell) for cell in each_cell(field.steps(unit))}
        most = max(safety.values())
        hurried = goal.urgent and not arrived and (not goal.bomb or field.may_bomb(unit))
        if safety[unit.cell][:2] == most[:2] and not hurried:
            # A bomb is kept while it covers a pickup that we want, or an enemy whose shield will wear off.
            spared = field.pickups & claimed | sum(enemy.cell for enemy in field.enemies)
            for bomb in self.ready_bombs(unit):
                if not bomb.zone & spared and field.may_explode(unit, bomb.widest):
                    return field.detonate(bomb)
        return field.move(unit, self.best_step(unit, goal, [cell for cell in safety if safety[cell] == most]))

    def safety(self, unit: Unit, cell: int) -> tuple[int, ...]:
        """Rate how safe it is to end this tick on the cell. Higher is safer."""
        field, floor, blocked = self.field, self.field.floor_for(unit), self.blocked[unit]
        lasts = field.survival(unit, cell, field.danger, floor)
        has_a_chance = lasts == HORIZON or field.survival(unit, cell, field.certain, floor) == HORIZON
        # The enemy that blocked a move is likely to block it again.
        reached = unit.cell if cell == blocked else cell
        reliable = not blocked or field.survival(unit, reached, field.danger, floor & ~blocked) == HORIZON
        return has_a_chance, lasts, reliable, not field.can_be_trapped(unit, cell)

    def best_step(self, unit: Unit, goal: Goal, cells: list[int]) -> int:
        """Return the cell that leads to the goal soonest. Unless the goal is urgent, make way for our bombs first."""
        field, rings = self.field, self.field.board.rings
        floor, burning = field.floor_for(unit), field.danger
        if not goal.urgent:
            clear = [cell for cell in cells if field.survival(unit, cell, field.shunned, floor) == HORIZON]
            cells = clear or _nearest(cells, rings(floor & ~field.shunned[-1], floor | unit.cell))
            floor, burning = floor | sum(bomb.cell for bomb in field.ours), field.expected
        arrivals = {}
        for cell in cells:
            walks = enumerate(field.walks(unit, cell, burning, floor))
            arrivals[cell] = next((ticks for ticks, reach in walks if reach & goal.cell), ROUTE_TICKS)
        soonest = [cell for cell in cells if arrivals[cell] == min(arrivals.values())]
        cells = _nearest(soonest, rings(goal.cell, floor | unit.cell))
        return self.rng.choice([cell for cell in cells if not cell & field.danger[-1]] or cells)


def _nearest(cells: list[int], rings: Iterator[int]) -> list[int]:
    """Return those of the cells that lie in the first ring to have any, or else all of them."""
    wanted = sum(cells)
    return next((list(each_cell(ring & wanted)) for ring in rings if ring & wanted), cells)
