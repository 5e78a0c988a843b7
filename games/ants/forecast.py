"""Predicts which ants would die if they stood on given squares after their moves."""

from collections import Counter
from collections.abc import Iterable, Sequence

from arena.games.ants.world import World

__all__ = ["Forecast"]


class Forecast:
    """Predicts the collisions and the battle for one guess at the enemies' moves, against any number of own plans.

    `enemies` holds (square, owner) after the moves. Work that does not depend on the plan is done once.
    """

    def __init__(self, world: World, enemies: Iterable[tuple[int, int]]) -> None:
        self._world = world
        placed = list(enemies)
        self._owners = dict(placed)
        self._occupied = set(self._owners)
        self._collided = _repeated([square for square, _ in placed])
        for square in self._collided:
            del self._owners[square]
        self._in_range: dict[int, list[int]] = {}
        """Maps a square to the enemies that an ant there would fight."""
        for enemy in self._owners:
            for square in world.within(enemy, world.attackradius2):
                self._in_range.setdefault(square, []).append(enemy)
        self._enemy_fights = [
            (enemy, other)
            for enemy, owner in self._owners.items()
            for other in self._in_range[enemy]
            if self._owners[other] != owner
        ]
        """The pairs of enemies that fight each other. Each pair is listed in both orders."""
        self._loads = dict.fromkeys(self._owners, 0)
        for enemy, _ in self._enemy_fights:
            self._loads[enemy] += 1

    def deaths(self, plan: Sequence[int]) -> tuple[set[int], set[int]]:
        """The squares where own ants die and those where enemies do, if own ants end on the plan's squares."""
        if len(set(plan)) < len(plan) or not self._occupied.isdisjoint(plan):
            return self._deaths_with_collisions(plan)
        in_range, loads = self._in_range, self._loads.copy()
        fights = [(square, in_range[square]) for square in plan if square in in_range]
        for _, foes in fights:
            for foe in foes:
                loads[foe] += 1
        lost, killed = set(), self._collided.copy()
        for square, foes in fights:
            load = len(foes)
            for foe in foes:
                if loads[foe] <= load:
                    lost.add(square)
                if load <= loads[foe]:
                    killed.add(foe)
        for enemy, other in self._enemy_fights:
            if loads[other] <= loads[enemy]:
                killed.add(enemy)
        return lost, killed

    def _deaths_with_collisions(self, plan: Sequence[int]) -> tuple[set[int], set[int]]:
        """Ants that collide take no part in the battle, so it is forecast anew without them."""
        rammed = self._occupied.intersection(plan)
        collided = _repeated(plan) | rammed
        battle = Forecast(self._world, (enemy for enemy in self._owners.items() if enemy[0] not in rammed))
        lost, killed = battle.deaths([square for square in plan if square not in collided])
        return lost | collided, killed | rammed | self._collided


def _repeated(squares: Sequence[int]) -> set[int]:
    return {square for square, ants in Counter(squares).items() if ants > 1}
