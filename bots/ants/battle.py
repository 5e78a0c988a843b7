"""Fights one side's plan against many scenarios of the other side's moves at once.

An ant's load is the number of its foes in range, and it dies if one of those has no greater load. The plan fixes
the load on each of the foes' squares, and a scenario fixes the load on each of the plan's. A set of scenarios is an
integer with a bit for each.
"""

from typing import NamedTuple, Self

from arena.bots.ants.contact import Side

SQUARE_NODES = 6  # Counting the deaths on one square costs this many nodes.


class Scenarios(NamedTuple):
    """Ways in which one side might end the turn."""

    occupied: dict[int, int]
    """For each square, the scenarios in which an ant is on it."""
    size: int

    @classmethod
    def of(cls, side: Side, plans: list[list[int]]) -> Self:
        return cls(dict.fromkeys(side.targets, 0), 0).joined_by(plans)

    def joined_by(self, plans: list[list[int]], weight: float = 1) -> Self:
        """Add the plans, which together count `weight` times as much as the present scenarios."""
        occupied, copies = self.occupied.copy(), max(1, int(weight * self.size / len(plans)))
        for index, plan in enumerate(plans):
            bits = (1 << copies) - 1 << self.size + index * copies
            for square in plan:
                occupied[square] |= bits
        return type(self)(occupied, self.size + len(plans) * copies)


class Battle:
    """A plan, which is built up ant by ant, and the changes in its mean value over the scenarios."""

    def __init__(
        self, side: Side, foes: Scenarios, loss_costs: dict[int, float], kill_values: dict[int, float]
    ) -> None:
        self.occupied = occupied = foes.occupied
        self.count, self.loss_costs, self.kill_values = foes.size, loss_costs, kill_values
        self.targets = {at: [each for each in near if occupied[each]] for at, near in side.targets.items()}
        self.loaded = {
            at: self.loads(targets, len(side.moves)) for at, targets in self.targets.items() if targets
        }
        """For each of the plan's squares and each number, the scenarios in which its load is at least that."""
        self.attackers: dict[int, list[int]] = {square: [] for square in occupied}
        """For each of the foes' squares, the plan's squares in range."""
        self.kills = dict.fromkeys(occupied, 0.0)
        self.losses = dict.fromkeys(self.targets, 0.0)
        self.nodes = SQUARE_NODES * len(self.targets)

    def loads(self, targets: list[int], ants: int) -> list[int]:
        # The list is asked about any load that the plan can make.
        at_least = [-1] + [0] * (len(targets) + ants + 1)
        for count, target in enumerate(targets, 1):
            for load in range(count, 0, -1):
                at_least[load] |= at_least[load - 1] & self.occupied[target]
        return at_least

    def add(self, square: int) -> float:
        """Put an ant on the square, and return what that gains."""
        if not (targets := self.targets[square]):
            return 0
        for target in targets:
            self.attackers[target].append(square)
        return self.refight(targets) / self.count

    def remove(self, square: int) -> float:
        if not (targets := self.targets[square]):
            return 0
        for target in targets:
            self.attackers[target].remove(square)
        spared, self.losses[square] = self.losses[square], 0
        return (spared + self.refight(targets)) / self.count

    def refight(self, targets: list[int]) -> float:
        """Count the deaths anew where the loads of these squares matter, and return the change in value."""
        attackers, occupied, loaded = self.attackers, self.occupied, self.loaded
        kills, losses = self.kills, self.losses
        change = 0.0
        involved: dict[int, None] = {}
        for target in targets:
            survives, above = occupied[target], len(attackers[target]) + 1
            for square in attackers[target]:
                survives &= loaded[square][above]
                involved[square] = None
            value = (occupied[target] ^ survives).bit_count() * self.kill_values[target]
            change += value - kills[target]
            kills[target] = value
        for square in involved:
            dies, at_least = 0, loaded[square]
            for target in self.targets[square]:
                dies |= occupied[target] & at_least[len(attackers[target])]
            cost = dies.bit_count() * self.loss_costs[square]
            change -= cost - losses[square]
            losses[square] = cost
        self.nodes += SQUARE_NODES * (len(targets) + len(involved))
        return change
