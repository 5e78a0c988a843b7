"""Adds food symmetrically: food that appears near one seat also appears at the matching square of every other.

The sets are dealt from a shuffled deck. As in the contest, sets on water are dealt and wasted, and sets on hills or
with adjacent squares are left out. Food waits until its square is free.
"""

from collections.abc import Container
from copy import copy
from functools import lru_cache
from typing import NamedTuple, Self, TypeAlias

from arena.games.ants.maps import Map
from arena.games.ants.options import AntsOptions
from arena.games.ants.symmetry import Symmetry, symmetries
from arena.games.dice import Dice
from arena.games.interface import GameError

FoodSet: TypeAlias = tuple[int, ...]
"""A square, and the squares that match it under the map's symmetry."""


class FoodSets(NamedTuple):
    everywhere: tuple[FoodSet, ...]
    """All the sets. As in the contest, this includes those on water, whose food is wasted."""
    visible: tuple[FoodSet, ...]
    """The sets that are in sight of the hills."""


class Rates(NamedTuple):
    rate: int
    turn: int
    start: int
    visible: int


@lru_cache(maxsize=4)
def food_sets(game_map: Map, symmetry: Symmetry, viewradius2: int) -> FoodSets:
    torus = game_map.torus
    tables = [transform.images() for transform in symmetry]
    # On a board that is one square across, a step leads back to that square.
    steps = [torus.steps[way] for way, side in (("e", torus.cols), ("s", torus.rows)) if side > 1]
    taken = set(game_map.hills)
    sets = []
    for square, orbit in enumerate(zip(*tables, strict=True)):
        if square not in taken:
            images = set(orbit)
            taken |= images
            if images.isdisjoint([step[image] for step in steps for image in images]):
                sets.append(tuple(sorted(images)))

    near_bits = 0
    for hill in game_map.hills:
        near_bits |= torus.flood(1 << hill, torus.spread(1 << hill, viewradius2) & ~game_map.water_bits)
    near = set(torus.squares(near_bits))
    visible = [squares for squares in sets if len(squares) == game_map.seats and not near.isdisjoint(squares)]
    return FoodSets(tuple(sets), tuple(visible))


def draw_rates(options: AntsOptions, dice: Dice) -> Rates:
    """Draw the rates that the options leave open. All four are drawn, so setting one does not change the others."""
    drawn = dice.between(5, 11), dice.between(19, 37), dice.between(75, 175), dice.between(3, 5)
    given = options.food_rate, options.food_turn, options.food_start, options.food_visible
    return Rates(*(draw if choice is None else choice for draw, choice in zip(drawn, given, strict=True)))


class Deck:
    """Deals food sets in a random order, and is shuffled again whenever it runs out."""

    def __init__(self, sets: tuple[FoodSet, ...], dice: Dice) -> None:
        self._sets = list(sets)
        self._dice = dice
        self._drawn = 0
        self._pick_top()

    def _pick_top(self) -> None:
        """Choose the next set. The deck is shuffled one set at a time, because most games use only part of it."""
        if sets := self._sets:
            top, pick = self._drawn, self._dice.between(self._drawn, len(sets) - 1)
            sets[top], sets[pick] = sets[pick], sets[top]

    def deal(self, amount: int) -> list[int]:
        """Deal whole sets, with at most `amount` squares in all. The first set that does not fit stays on top."""
        squares: list[int] = []
        while self._sets and len(squares) + len(self._sets[self._drawn]) <= amount:
            squares += self._sets[self._drawn]
            self._drawn = (self._drawn + 1) % len(self._sets)
            self._pick_top()
        return squares

    def clone(self) -> Self:
        twin = copy(self)
        twin._sets = self._sets[:]
        twin._dice = self._dice.copy()
        return twin


class FoodSupply:
    """Adds new food to a board. Food for a square that holds an ant or food waits until the square is free."""

    def __init__(self, game_map: Map, options: AntsOptions, dice: Dice, sets: FoodSets | None = None) -> None:
        """Deal from `sets`, or without them from those of one of the map's symmetries."""
        self._map = game_map
        self.rates = draw_rates(options, dice)
        if sets is None:
            if not (choices := symmetries(game_map)):
                raise GameError(
                    "the map does not look the same from every seat's hills, so food cannot be dealt fairly. "
                    "Make it symmetric, or set the option food to none.",
                )
            sets = food_sets(game_map, dice.choice(choices), options.viewradius2)
        self._deck = Deck(sets.everywhere, Dice(dice.bits()))
        self._opening = Deck(sets.visible, Dice(dice.bits())).deal(self.rates.visible * game_map.seats)
        self.budget = 0
        """The food that is due but not yet dealt, times `rates.turn` so that it is a whole number."""
        self.pending: dict[int, int] = {}
        """The amount of food that is waiting for each square to become free."""

    def start(self, food: set[int], ants: Container[int]) -> None:
        self._place(self._opening, food, ants)
        land = self._map.torus.size - len(self._map.water)
        rest = land // self.rates.start - self.rates.visible * self._map.seats
        self._place(self._deck.deal(rest), food, ants)

    def replenish(self, food: set[int], ants: Container[int]) -> None:
        self.budget += self.rates.rate * self._map.seats
        dealt = self._deck.deal(self.budget // self.rates.turn)
        self.budget -= len(dealt) * self.rates.turn
        self._place(dealt, food, ants)

    def _place(self, dealt: list[int], food: set[int], ants: Container[int]) -> None:
        pending = self.pending
        for square in dealt:
            if square not in self._map.water:
                pending[square] = pending.get(square, 0) + 1
        for square in [square for square in pending if square not in food and square not in ants]:
            food.add(square)
            pending[square] -= 1
            if not pending[square]:
                del pending[square]

    def clone(self) -> Self:
        twin = copy(self)
        twin._deck = self._deck.clone()
        twin.pending = self.pending.copy()
        return twin
