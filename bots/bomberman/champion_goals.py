"""What each of the champion's units could do next, and what that is worth for the time that it takes."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import accumulate
from operator import or_
from typing import NamedTuple

from arena.bots.bomberman.champion_field import HORIZON, ROUTE_TICKS, Field
from arena.bots.bomberman.champion_retreat import Retreat
from arena.bots.bomberman.position import Unit, each_cell

# These are the worths of the goals. Only their ratios matter.
HIT = 150  # A bomb for an enemy that cannot move before it is placed.
TRAP = 40  # A bomb for a cornered enemy that may yet leave.
FREEZE = 120
BLAST = 105  # This is divided by the unit's blast diameter, since each pickup adds less.
WATCH = 35  # Standing beside a block as it breaks.
BLOCKS = (20, 8, 3)  # Hitting a block that has one hit point, two, or more.

ERRAND_TICKS = 3  # These are added to the walk, so that worth counts for more than nearness.
MINING_TICKS = 11
TRAP_STEPS = 5  # A unit walks at most this far to set a trap, since the enemy will have moved by then.
WATCH_STEPS = 12  # A unit walks less than this far to watch a block,
RIVAL_STEPS = 8  # and only if an enemy is this near to it.
MINING_RANGE = 4  # Bombs further than this from any block are not considered.
FIRE_MARGIN = 30  # A unit starts to dig inward this many ticks before it must,
KEEPER_TICKS = 70  # and the keeper this many.
WORTH_A_RISK = 18  # An errand with a higher rate is run even within that margin.
TRIES = 8  # Only this many of a unit's best goals are checked for a way out.


class Goal(NamedTuple):
    rate: float
    """Its worth for each tick that it takes."""
    cell: int
    bomb: bool = False
    """Whether to place a bomb on the cell."""
    urgent: bool = False
    """Whether it comes before detonating the bombs that only break blocks."""


class Goals:
    def __init__(self, field: Field) -> None:
        self.field, board = field, field.board
        self.retreat = Retreat(field)
        self.leave_by = field.tick + min(FIRE_MARGIN, (board.fire_tick(board.last_cell) - field.tick) // 3)
        self.lasting = self.retreat.lasting(self.leave_by)
        """The cells from which there is no need to retreat yet."""
        self.keeper = max(field.friends, key=lambda unit: (unit.hp, board.fire_tick(unit.cell)))
        """The unit that is to take the last cell to burn."""
        self.claimed = 0
        reached = [0] * ROUTE_TICKS
        for rings in field.enemy_rings.values():
            for steps, ring in enumerate(rings):
                reached[steps] |= ring
        self.enemy_within = list(accumulate(reached, or_))
        """The cells that some enemy can reach within 0, 1, 2 and more ticks."""
        self.rings = {unit: field.arrivals(unit, field.danger) for unit in field.friends}
        self.errands = {unit: [] if unit.frozen else list(self.attacks(unit)) for unit in field.friends}
        """Each unit's attacks, and the pickups that nobody can reach sooner."""
        self.share_pickups()

    def claim(self, unit: Unit) -> Goal:
        """Return the unit's best goal, and keep its cell from the other units."""
        goal = self.best(unit)
        self.claimed |= goal.cell
        return goal

    def best(self, unit: Unit) -> Goal:
        field, board, rings = self.field, self.field.board, self.rings[unit]
        if field.ours:
            rings = field.arrivals(unit, field.expected, sum(bomb.cell for bomb in field.ours))
        reach = sum(rings) | unit.cell
        start, inward = self.retreat.stage(field.flood(unit.cell, field.open))
        keeping = unit is self.keeper and start < field.tick + KEEPER_TICKS
        if keeping and reach & board.last_cell:
            return Goal(0, board.last_cell, urgent=True)
        goals = [goal for goal in self.errands[unit] if goal.cell & self.lasting or goal.rate > WORTH_A_RISK]
        if keeping or start < self.leave_by:
            goals += self.mining(unit, rings, inward, ~board.burnt_by(field.tick + HORIZON))
        else:
            goals += [*self.watches(rings), *self.mining(unit, rings, board.everywhere, self.lasting)]
        for goal in nlargest(TRIES, (goal for goal in goals if not goal.cell & self.claimed)):
            if field.may_place(unit, goal.cell) if goal.bomb else field.has_way_out(unit, goal.cell):
                return goal
        free = reach & ~self.claimed & ~field.shunned[-1] or reach
        return Goal(0, max(each_cell(free & self.retreat.stage(free)[1] or free), key=board.fire_tick))

    def share_pickups(self) -> None:
        field = self.field
        free = field.pickups & ~field.board.burnt_by(field.tick + HORIZON)
        for steps in range(ROUTE_TICKS if free else 0):
            for unit, rings in self.rings.items():
                for cell in each_cell(rings[steps] & free if steps < len(rings) else 0):
                    free ^= cell
                    worth = FREEZE if cell & field.freezes else BLAST / unit.diameter
                    self.errands[unit].append(Goal(worth / (steps + ERRAND_TICKS), cell, urgent=True))
            free &= ~self.enemy_within[steps]

    def bomb_wait(self, unit: Unit) -> int:
        """Return how soon the unit can have a bomb to place."""
        field = self.field
        if not unit.ammunition:
            return ROUTE_TICKS
        if len(field.ours) < field.board.settings["maximum_concurrent_bombs"]:
            return 0
        return field.ours[0].ready + 1 if field.ours else ROUTE_TICKS

    def attacks(self, unit: Unit) -> Iterator[Goal]:
        """Yield the bombs that an enemy cannot escape. A second one must be ready when its shield wears off."""
        field, wait = self.field, self.bomb_wait(unit)
        for enemy in field.enemies:
            hp, unshielded = enemy.hp, enemy.shielded
            for bomb in field.ours:
                hit = max(bomb.ready, unshielded)
                if enemy.cell & bomb.zone and field.is_caught(enemy, bomb.zone, 0, hit - enemy.frozen):
                    hp, unshielded = hp - 1, hit + field.between_hits
            if hp <= 0:
                continue
            spots = field.rays(enemy.cell, unit.diameter) & ~(
                field.obstacles | field.our_zones | field.their_zones
            )
            for steps, ring in enumerate(self.rings[unit][: max(TRAP_STEPS, enemy.frozen) + 1]):
                for spot in each_cell(ring & spots):
                    placed = max(steps, wait)
                    moves = max(placed + field.arming, unshielded) - max(enemy.frozen, placed)
                    if field.is_caught(enemy, field.zone(spot, unit.diameter), spot, moves):
                        worth = HIT if placed <= enemy.frozen else TRAP
                        yield Goal(worth / (placed + ERRAND_TICKS), spot, bomb=True, urgent=True)

    def watches(self, rings: list[int]) -> Iterator[Goal]:
        """Yield the cells beside blocks that are about to break, and whose pickup an enemy could take."""
        field, around = self.field, self.field.board.around
        zones = field.our_zones | field.their_zones
        breaking = field.blocks[0] & zones & around(self.enemy_within[RIVAL_STEPS]) & ~around(self.claimed)
        beside = around(breaking) & ~zones & self.lasting
        for steps, ring in enumerate(rings[:WATCH_STEPS]):
            for cell in each_cell(ring & beside):
                # A short walk costs next to nothing, since the block has yet to break.
                yield Goal(WATCH / (max(steps, 3) + ERRAND_TICKS) - steps / 100, cell)

    def mining(self, unit: Unit, rings: list[int], targets: int, allowed: int) -> Iterator[Goal]:
        """Yield the bombs on `allowed` cells that hit blocks among `targets`, and no pickup."""
        field, wait = self.field, self.bomb_wait(unit)
        one, two, more = (blocks & targets for blocks in field.blocks)
        hit = field.our_zones | field.their_zones
        one, two, more = one & ~hit | two & hit, two & ~hit | more & hit, more & ~hit
        spots = one | two | more
        for _ in range(min(unit.diameter // 2, MINING_RANGE)):
            spots |= field.board.around(spots) & field.open
        spots &= allowed & ~field.their_zones & ~field.pickups
        cooled = field.ours[-1].ready + field.board.settings["blast_duration_ticks"] + 1 if field.ours else 0
        best = 0.0
        for steps, ring in enumerate(rings):
            # Few bombs are worth more than breaking two blocks, so further cells are unlikely to do better.
            if best * (max(steps, wait) + MINING_TICKS) > 2 * BLOCKS[0]:
                return
            field.check_time()
            for spot in each_cell(ring & spots):
                struck = field.rays(spot, unit.diameter)
                worth = BLOCKS[0] * (struck & one).bit_count() + BLOCKS[1] * (struck & two).bit_count()
                worth += BLOCKS[2] * (struck & more).bit_count()
                if worth and not struck & field.pickups:
                    rate = worth / (max(steps, wait, cooled if spot & field.our_zones else 0) + MINING_TICKS)
                    best = max(best, rate)
                    yield Goal(rate - steps / 1000, spot, bomb=True)
