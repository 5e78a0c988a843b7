"""A position as the champion sees it: what each bomb threatens, and where a unit can get to unhurt.

Times count ticks ahead, and 0 is the tick being decided. In each tick, blasts hit before units move.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from arena.bots.bomberman.position import Board, Position, Unit, each_cell
from arena.bots.budget import Budget

Packet = dict[str, Any]
Burning = list[int]
"""The cells that may hurt in each coming tick. The last entry also stands for all later ticks."""

HORIZON = 14  # A unit is safe if it can avoid a hit for this many ticks.
ROUTE_TICKS = 30  # No route is longer than this.
AMBUSH_STEPS = 1  # An enemy is expected to walk at most this far to set a trap. More caution loses pickups.


class OutOfTimeError(Exception):
    """The turn's time has run out, so the units that have no orders yet stay put."""


class Bomb(NamedTuple):
    ready: int
    """The first tick in which its owner can detonate it."""
    cell: int
    owner: Unit
    zone: int
    """The cells that its blast covers, with those of the bombs that it sets off."""
    widest: int
    """Its zone if other blasts clear the way first."""


def plus(burning: Burning, cells: int, first: int, end: int = HORIZON + 1) -> Burning:
    """Return a copy in which `cells` also burn from tick `first`, until before `end` or else for good."""
    return burning[:first] + [each | cells for each in burning[first:end]] + burning[max(first, end) :]


class Field(Position):
    def __init__(self, board: Board, state: Any, agent_id: str, budget: Budget) -> None:
        super().__init__(board, state, agent_id)
        self._budget, settings = budget, board.settings
        self.arming: int = min(settings["bomb_armed_ticks"] + 1, settings["bomb_duration_ticks"], HORIZON)
        """The ticks from placing a bomb until it can explode."""
        self.between_hits: int = settings["invulnerability_ticks"] + 1
        self.blocks = [0, 0, 0]
        """The blocks with one hit point, with two, and with more."""
        for entity in state["entities"]:
            if entity["type"] in ("o", "w"):
                self.blocks[min(entity["hp"], 3) - 1] |= board.cell_at[entity["x"]][entity["y"]]
        self.freezes = self._contents.cells["fp"]
        self.certain: Burning = self.hazard.burning
        """What burns whatever anyone does."""
        units = self.friends + self.enemies
        self.open = self.floor | sum(self.bombs) | sum(unit.cell for unit in units)
        """The cells that a unit can cross once bombs and other units have gone."""
        self.open &= ~board.burnt_by(self.tick)
        self._origins = {unit: unit.cell for unit in self.friends}
        # Units meet what they stand on before anyone acts.
        for unit in units:
            if unit.cell & self.certain[0] and not unit.shielded:
                unit.shielded = self.between_hits
            if unit.cell & self._contents.cells["bp"]:
                unit.diameter += 2
        self.obstacles &= ~(self.pickups & ~self.floor)
        self.pickups &= self.floor
        self._weigh_bombs()
        vacated = sum(unit.cell for unit in self.friends if not unit.frozen) & ~sum(self.bombs)
        self.enemy_rings = {enemy: self.arrivals(enemy, self.certain, vacated) for enemy in self.enemies}

    def arrivals(self, unit: Unit, burning: Burning, freed: int = 0) -> list[int]:
        """Return the cells that the unit can first act on after 0, 1, 2 and more ticks, if it may cross `freed`."""
        seen = 0 if unit.frozen else unit.cell & ~burning[0]
        rings = [seen]
        for cells in self.walks(unit, self.steps(unit, freed), burning, freed | self.floor_for(unit)):
            rings.append(cells & ~seen if len(rings) >= unit.frozen else 0)
            if not rings[-1] and len(rings) > HORIZON + unit.frozen:
                break
            seen |= rings[-1]
        return rings

    def _weigh_bombs(self) -> None:
        armed = self.board.settings["bomb_armed_ticks"] - self.tick
        owners = {unit.id: unit for unit in self.friends + self.enemies}
        self.ours: list[Bomb] = []
        """The bombs that our units can detonate, soonest first."""
        self.our_zones = self.their_zones = once = twice = 0
        for cell, bomb in self.bombs.items():
            struck = self.rays(cell, bomb["blast_diameter"])
            once, twice = once | struck, twice | once & struck
        self._fragile = self.pickups | sum(self.bombs) | (self.blocks[0] | self.blocks[1]) & twice
        """The obstacles that may be gone when a blast comes to them."""
        danger = self.certain
        for cell, bomb in self.bombs.items():
            if owner := owners.get(bomb["unit_id"]):
                zone = self.zone(cell, bomb["blast_diameter"])
                widest = self.zone(cell, bomb["blast_diameter"], self._fragile)
                ready = max(bomb["created"] + armed, owner.frozen)
                if owner in self.friends:
                    self.ours.append(Bomb(ready, cell, owner, zone, widest))
                    self.our_zones |= zone
                else:
                    danger = plus(danger, widest, ready)
                    self.their_zones |= zone
        self.ours.sort(key=lambda own: own.ready)
        for enemy in self.enemies:
            # A bomb that is placed in flames explodes at once, and a shielded unit can afford that.
            if enemy.frozen + 1 < min(enemy.shielded, HORIZON):
                steps = enemy.cell | self.board.around(enemy.cell) & self.floor
                for cell in each_cell(steps & self.certain[enemy.frozen + 1]):
                    danger = plus(danger, self.zone(cell, enemy.diameter), enemy.frozen + 1, enemy.frozen + 3)
        self.danger: Burning = plus(danger, self.our_zones, HORIZON)
        """What burns if the enemy detonates at the worst moment. Our own bombs count as going off last."""
        self.shunned: Burning = self.danger
        """The danger, and the zones of our own bombs once they are ready."""
        self.expected: Burning = danger
        """What burns if each of our bombs is detonated when it is ready. Until then its cell counts as burning."""
        for own in self.ours:
            self.shunned = plus(self.shunned, own.widest, own.ready)
            self.expected = plus(self.with_blast(self.expected, own.zone, own.ready), own.cell, 0, own.ready)

    def check_time(self) -> None:
        if self._budget.out_of_time():
            raise OutOfTimeError

    def zone(self, cell: int, diameter: int, gone: int = 0) -> int:
        """Return the cells that a bomb's blast covers, with those of the bombs that it sets off.

        The obstacles in `gone` do not stop it.
        """
        self.check_time()
        rays, obstacles = self.board.rays, self.obstacles & ~gone
        struck, spent, bombs = rays(cell, diameter, obstacles), cell, sum(self.bombs)
        while fresh := struck & bombs & ~spent:
            spent |= fresh
            for other in each_cell(fresh):
                struck |= rays(other, self.bombs[other]["blast_diameter"], obstacles & ~spent)
        return struck

    def flood(self, cells: int, floor: int) -> int:
        self.check_time()
        return sum(self.board.rings(cells, floor))

    def with_blast(self, burning: Burning, zone: int, first: int = 0) -> Burning:
        return plus(burning, zone, first, first + self.board.settings["blast_duration_ticks"])

    def place(self, unit: Unit) -> Packet:
        self.bombs[unit.cell] = self.with_bomb(unit)["entities"][-1]
        self.obstacles |= unit.cell
        self._weigh_bombs()
        return {"type": "bomb", "unit_id": unit.id}

    def explode(self, zone: int) -> None:
        self.certain = self.with_blast(self.certain, zone)
        self.obstacles &= ~(zone & (self._fragile | self.blocks[0]))
        self.bombs = {cell: bomb for cell, bomb in self.bombs.items() if not cell & zone}
        for enemy in self.enemies:
            if enemy.cell & zone and not enemy.shielded:
                enemy.hp, enemy.shielded = enemy.hp - 1, self.between_hits
        self._weigh_bombs()

    def detonate(self, bomb: Bomb) -> Packet:
        self.explode(bomb.widest)
        return {"type": "detonate", "coordinates": list(self.board.tile(bomb.cell)), "unit_id": bomb.owner.id}

    def steps(self, unit: Unit, freed: int = 0) -> int:
        """Return the cells on which the unit can end this tick."""
        return unit.cell if unit.frozen else unit.cell | self.board.around(unit.cell) & (self.floor | freed)

    def floor_for(self, unit: Unit) -> int:
        """Return the cells that the unit can enter. Once it leaves a bomb, it cannot step back onto it."""
        return self.floor | unit.cell & ~sum(self.bombs)

    def walks(self, unit: Unit, cells: int, burning: Burning, floor: int) -> Iterator[int]:
        """For a unit that ends this tick on one of `cells`, yield where it can be unhurt after each tick."""
        self.check_time()
        stride, shielded, frozen = self.board.stride, unit.shielded, unit.frozen
        for ahead in range(1, ROUTE_TICKS):
            if ahead >= shielded:
                cells &= ~burning[ahead if ahead < HORIZON else HORIZON]
            if not cells:
                return
            yield cells
            if ahead >= frozen:
                cells |= (cells << 1 | cells >> 1 | cells << stride | cells >> stride) & floor

    def survival(self, unit: Unit, cells: int, burning: Burning, floor: int) -> int:
        """Return for how many ticks a unit that ends this tick on one of `cells` can avoid a hit."""
        if not any(map(cells.__and__, burning)):
            return HORIZON
        return len(list(islice(self.walks(unit, cells, burning, floor), HORIZON)))

    def has_way_out(self, unit: Unit, cell: int) -> bool:
        return any(ring & ~self.danger[-1] for ring in self.board.rings(cell, self.floor_for(unit)))

    def can_be_trapped(self, unit: Unit, cell: int) -> bool:
        """Return whether an enemy can soon place a bomb that the unit, once on the cell, cannot escape."""
        floor = self.floor_for(unit)
        # A unit that has to flee can also be caught by a bomb that only blocks its way.
        way_out = sum(islice(self.board.rings(cell, floor), self.arming)) if cell & self.danger[-1] else 0
        for enemy, rings in self.enemy_rings.items():
            spots = (self.rays(cell, enemy.diameter) | way_out) & ~cell
            for steps, ring in enumerate(rings[: AMBUSH_STEPS + 1]):
                for spot in each_cell(ring & spots):
                    after = plus(self.danger, self.zone(spot, enemy.diameter), steps + self.arming)
                    if self.survival(unit, cell, plus(after, spot, steps), floor) < HORIZON:
                        return True
        return False

    def is_caught(self, enemy: Unit, zone: int, spot: int, moves: int) -> bool:
        """Return whether so many moves cannot take the enemy clear of our bombs, with one more on the spot."""
        floor = self.floor & ~spot & ~self.board.burnt_by(self.tick + self.arming)
        rings = islice(self.board.rings(enemy.cell, floor), max(0, moves) + 1)
        return not any(ring & ~(zone | self.our_zones) for ring in rings)

    def may_place(self, unit: Unit, spot: int) -> bool:
        """Return whether a bomb on the spot would leave every friend a way out."""
        zone = self.zone(spot, unit.diameter, self._fragile)
        # Our other bombs will have gone by the time that the unit gets to a distant spot.
        before = self.shunned if spot == unit.cell else self.danger
        after = plus(before, zone, 0 if spot & self.their_zones else self.arming)
        floor = self.floor_for(unit) & ~spot
        if self.survival(unit, spot, after, floor) < HORIZON:
            return False
        return not any(
            self._worsens(friend, before, after, floor, busy=True)
            for friend in self.friends
            if friend is not unit
        )

    def may_explode(self, owner: Unit, zone: int) -> bool:
        """Return whether every friend can avoid a blast that the owner sets off now."""
        if any(
            (self._origins[friend] | friend.cell) & zone and not friend.shielded for friend in self.friends
        ):
            return False
        after = self.with_blast(self.danger, zone)
        return not any(
            self._worsens(friend, self.danger, after, self.floor, busy=friend is owner)
            for friend in self.friends
        )

    def _worsens(self, unit: Unit, before: Burning, after: Burning, floor: int, *, busy: bool) -> bool:
        """Return whether the unit is hit sooner in `after`. If it is `busy`, it does not move in this tick."""
        cells = unit.cell if busy or unit.cell != self._origins[unit] else self.steps(unit)
        lasts = self.survival(unit, cells, after, floor)
        return lasts < HORIZON and lasts < self.survival(unit, cells, before, self.floor)
