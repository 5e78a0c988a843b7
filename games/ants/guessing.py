"""Draws the water, hills, ants and food that one seat of Ants cannot see."""

from dataclasses import dataclass
from itertools import chain

from arena.games.ants.options import AntsOptions
from arena.games.ants.torus import Torus
from arena.games.dice import Dice

_LAKE_SPACING = 4
"""Lakes are 3 squares wide and stand on a grid of this spacing, so they cannot cut any land off."""
_HOME_RADIUS = 12
"""Unseen ants are this near to their colony's hills and seen ants, and hills this far from other colonies."""
_TRIES = 12
"""This many squares of the board are tried at random, before those of a region are listed."""


@dataclass
class Guess:
    """What is known of a board, to which each `add_` method adds a guess at the rest. Call them in this order."""

    torus: Torus
    options: AntsOptions
    dice: Dice
    fog: int
    """A bitboard of the squares that are out of sight. `unexplored` and `water` are bitboards too."""
    unexplored: int
    water: int
    hills: dict[int, int]
    ants: dict[int, int]
    food: set[int]

    def add_water(self) -> None:
        """Lakes keep off the explored squares and their neighbours, so that a known passage never ends in one."""
        torus, dice = self.torus, self.dice
        if not self.unexplored:
            return
        top, left = dice.below(torus.rows), dice.below(torus.cols)
        downs, acrosses = torus.rows // _LAKE_SPACING, torus.cols // _LAKE_SPACING
        starts = [(top + _LAKE_SPACING * down) % torus.rows * torus.cols for down in range(downs)]
        columns = [(left + _LAKE_SPACING * across) % torus.cols for across in range(acrosses)]
        # Two lakes in five places give about as much water as a generated map has.
        rolls = chain.from_iterable(iter(dice.batch, None))
        middles = [start + col for start in starts for col in columns if next(rolls) % 5 < 2]
        known = torus.everywhere ^ self.unexplored | torus.bits([*self.hills, *self.food])
        self.water |= torus.spread(torus.bits(middles), 2) & ~torus.spread(known, 2)

    def add_hills(self, owner: int, count: int) -> None:
        """Add as many as there is room for: if possible near the colony's own things, and far from all others."""
        if count <= 0:
            return
        torus, radius2 = self.torus, _HOME_RADIUS**2
        own, others = self._sides(owner)
        room = self.unexplored & ~self.water & ~torus.bits([*self.hills, *self.food])
        apart = room & ~torus.spread(others, radius2)
        for _ in range(count):
            if (square := self._choose(apart & torus.spread(own, 2 * radius2) or apart or room)) is None:
                return
            self.hills[square] = owner
            room &= ~(1 << square)
            apart &= room

    def add_ants(self, owner: int, count: int, turn: int | None) -> None:
        """Add as many as there is room for near the colony's home, and at least one if there is any room at all."""
        if count <= 0:
            return
        torus = self.torus
        own, others = self._sides(owner)
        room = self.fog & ~(self.water | others | torus.bits([*self.ants, *self.food]))
        # After a battle no enemies are left in range of each other. The margin also keeps a guess off their hills.
        safe = room & ~torus.spread(torus.spread(others, self.options.attackradius2), 1)
        if not own and (home := self._choose(safe)) is not None:
            own = 1 << home
        reach = _HOME_RADIUS if turn is None else min(turn, _HOME_RADIUS)
        squares = torus.squares(torus.spread(own, reach**2) & safe)
        if not squares and owner not in self.ants.values():
            squares = torus.squares(safe or room)
        for _ in range(min(count, len(squares))):
            self.ants[squares.pop(self.dice.below(len(squares)))] = owner

    def add_food(self, squares_each: int) -> None:
        """Scatter one food for about every `squares_each` squares of free land in the fog."""
        torus = self.torus
        free = torus.packed(self.fog & ~(self.water | torus.bits([*self.ants, *self.hills])))
        for _ in range(torus.size // squares_each - len(self.food) * self.fog.bit_count() // torus.size):
            square = self.dice.below(torus.size)
            if free[square >> 3] >> (square & 7) & 1:
                self.food.add(square)

    def _sides(self, owner: int) -> tuple[int, int]:
        """The ants and hills of this colony, and those of all others, as two bitboards."""
        things = [*self.hills.items(), *self.ants.items()]
        own = self.torus.bits([square for square, whose in things if whose == owner])
        return own, self.torus.bits([square for square, whose in things if whose != owner])

    def _choose(self, region: int) -> int | None:
        for _ in range(_TRIES):
            if region >> (square := self.dice.below(self.torus.size)) & 1:
                return square
        return self.dice.choice(self.torus.squares(region)) if region else None
