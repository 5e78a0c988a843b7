"""Symmetric food: what one seat is dealt, every seat is dealt at the same place in its own view."""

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
"""A square and its images."""


class FoodSets(NamedTuple):
    everywhere: tuple[FoodSet, ...]
    """With those on water, which waste their share of the budget, as they did in the contest."""
    visible: tuple[FoodSet, ...]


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
    """All four are drawn even if they are set, so that setting one leaves the others as they were."""
    drawn = dice.between(5, 11), dice.between(19, 37), dice.between(75, 175), dice.between(3, 5)
    given = options.food_rate, options.food_turn, options.food_start, options.food_visible
    return Rates(*(draw if choice is None else choice for draw, choice in zip(drawn, given, strict=True)))


class Deck:
    """Sets in a random order, which is drawn anew each time that they run out."""

    def __init__(self, sets: tuple[FoodSet, ...], dice: Dice) -> None:
        self._sets = list(sets)
        self._dice = dice
        self._drawn = 0
        self._pick_top()

    def _pick_top(self) -> None:
        """One step of a shuffle. Most games never reach the bottom of the deck."""
        if sets := self._sets:
            top, pick = self._drawn, self._dice.between(self._drawn, len(sets) - 1)
            sets[top], sets[pick] = sets[pick], sets[top]

    def deal(self, amount: int) -> list[int]:
        """The squares of whole sets, up to the first that does not fit, which stays on top."""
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
    """Adds to a board's `food`, wherever there is neither food nor one of `ants`."""

    def __init__(self, game_map: Map, options: AntsOptions, dice: Dice) -> None:
        if not (choices := symmetries(game_map)):
            raise GameError(
                "the map does not look the same from every seat's hills, so food cannot be dealt fairly. "
                "Make it symmetric, or set the option food to none.",
            )
        self._map = game_map
        self.rates = draw_rates(options, dice)
        sets = food_sets(game_map, dice.choice(choices), options.viewradius2)
        self._deck = Deck(sets.everywhere, Dice(dice.bits()))
        self._opening = Deck(sets.visible, Dice(dice.bits())).deal(self.rates.visible * game_map.seats)
        self.budget = 0
        """In parts of which `rates.turn` make one food, so that it is exact."""
        self.pending: dict[int, int] = {}
        """The food that waits for each square to be free."""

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
