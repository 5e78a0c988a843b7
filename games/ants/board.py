"""The board of Ants: its ants, hills, food and scores, and the phases of a turn that change them."""

from collections import Counter
from collections.abc import Collection, Mapping
from copy import copy
from typing import Self

from arena.games.ants.enemies import enemies_in_range
from arena.games.ants.maps import Map
from arena.games.ants.options import AntsOptions
from arena.games.dice import Dice

RAZE_REWARD = 2
HILL_COST = 1


class Board:
    def __init__(self, game_map: Map, options: AntsOptions) -> None:
        self.map = game_map
        self._options = options
        self.hills = dict(game_map.hills)
        """Maps the square of each standing hill to its owner, in reading order."""
        self.last_occupied = dict.fromkeys(self.hills, 0)
        """The last turn in which each hill had an ant of its owner on it."""
        self.ants = dict(game_map.ants if options.scenario and game_map.ants else game_map.hills)
        """Maps the square of each ant to its owner."""
        self.food = set(game_map.food if options.scenario else ())
        self.dead: list[tuple[int, int]] = []
        """The square and owner of each ant that died in the last turn, in reading order."""
        self._last_moves: tuple[Collection[int], Mapping[int, int]] = (), {}
        """The ants' squares before the last turn, and the moves that they made in it."""
        self.hives = [0] * game_map.seats
        """The food that each seat has gathered and not yet turned into ants."""
        self.scores = [self.hill_counts()[0]] * game_map.seats
        self.charged: frozenset[int] = frozenset()
        """The dropped seats. They have already lost the points for all their hills."""
        self.armies = game_map.torus.bits_by_owner(self.ants, game_map.seats)
        """A bitboard of each seat's ants, which always agrees with `ants`."""

    def clone(self) -> Self:
        twin = copy(self)
        twin.hills, twin.last_occupied, twin.ants = (
            self.hills.copy(),
            self.last_occupied.copy(),
            self.ants.copy(),
        )
        twin.food, twin.dead = self.food.copy(), self.dead[:]
        twin.hives, twin.scores, twin.armies = self.hives[:], self.scores[:], self.armies[:]
        return twin

    def hill_counts(self) -> list[int]:
        owners = list(self.hills.values())
        return [owners.count(seat) for seat in range(self.map.seats)]

    def ant_bits(self) -> int:
        everyone = 0
        for army in self.armies:
            everyone |= army
        return everyone

    def move(self, moves: Mapping[int, int]) -> None:
        """Move all ants at once. Ants that end on the same square die."""
        before = self.ants
        self._last_moves = before, moves
        targets = list(map(moves.get, before, before))
        self.ants = dict(zip(targets, before.values(), strict=True))
        self.dead = []
        if len(self.ants) < len(before):
            crowded = {square for square, count in Counter(targets).items() if count > 1}
            self.dead = [ant for ant in zip(targets, before.values(), strict=True) if ant[0] in crowded]
            for square in crowded:
                del self.ants[square]
        self.armies = self.map.torus.bits_by_owner(self.ants, self.map.seats)

    def last_steps(self) -> str:
        """A letter for each ant's direction in the last turn, or `-`, in reading order of the squares it began on."""
        squares, moves = self._last_moves
        taken = {
            square: direction
            for direction, targets in self.map.torus.steps.items()
            for square, target in moves.items()
            if targets[square] == target
        }
        return "".join([taken.get(square, "-") for square in sorted(squares)])

    def battle(self) -> None:
        """An ant dies if one of the enemies in its range has no more enemies in range than it has itself."""
        enemies = enemies_in_range(self.map.torus, self.ants, self.armies, self._options.attackradius2)
        for square, foes in enemies.items():
            if any(len(enemies[foe]) <= len(foes) for foe in foes):
                owner = self.ants.pop(square)
                self.armies[owner] ^= 1 << square
                self.dead.append((square, owner))
        self.dead.sort()

    def raze(self, turn: int) -> bool:
        """Raze every hill that has an enemy ant on it, and return whether there was one."""
        standing = len(self.hills)
        for square in [square for square in self.hills if square in self.ants]:
            if self.ants[square] == self.hills[square]:
                self.last_occupied[square] = turn
            else:
                self.raze_hill(square, self.ants[square])
        return len(self.hills) < standing

    def raze_hill(self, square: int, raider: int) -> None:
        owner = self.hills.pop(square)
        del self.last_occupied[square]
        self.scores[raider] += RAZE_REWARD
        if owner not in self.charged:
            self.scores[owner] -= HILL_COST

    def spawn(self, turn: int, dice: Dice) -> None:
        """Turn gathered food into ants on free hills, starting with the hill that has been empty longest."""
        free = [
            square for square, owner in self.hills.items() if self.hives[owner] and square not in self.ants
        ]
        dice.shuffle(free)  # The sort is stable, so this shuffle breaks its ties at random.
        for square in sorted(free, key=self.last_occupied.__getitem__):
            owner = self.hills[square]
            if self.hives[owner]:
                self.hives[owner] -= 1
                self.ants[square] = owner
                self.armies[owner] |= 1 << square
                self.last_occupied[square] = turn

    def gather(self) -> None:
        """Food next to one seat's ants goes to that seat. Food next to several seats' ants is destroyed."""
        ants, torus, radius2 = self.ants, self.map.torus, self._options.spawnradius2
        for square in torus.squares(torus.spread(self.ant_bits(), radius2) & torus.bits(self.food)):
            self.food.remove(square)
            gatherers = {ants[near] for near in torus.around(square, radius2) if near in ants}
            if len(gatherers) == 1:
                self.hives[gatherers.pop()] += 1

    def charge(self, seat: int) -> None:
        """Take the points for all of a dropped seat's hills now, and none when those hills are razed later."""
        self.scores[seat] -= HILL_COST * self.hill_counts()[seat]
        self.charged |= {seat}

    def award_bonus(self, survivor: int) -> None:
        """The last seat alive scores as if it had razed all the other seats' hills."""
        for square in [square for square, owner in self.hills.items() if owner != survivor]:
            self.raze_hill(square, survivor)
