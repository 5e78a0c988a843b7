"""Learns during the match how each enemy colony moves near our ants, and draws scenarios of its next move.

A move has a few traits, and each trait has a weight. An ant is taken to choose among its moves in proportion
to the products of their weights, which is Luce's choice model.
"""

from collections import defaultdict
from collections.abc import Hashable
from math import prod
from random import Random
from typing import NamedTuple

from arena.bots.ants.battle import Scenarios
from arena.bots.ants.contact import Side
from arena.games.ants import World

# The scenarios come in blocks. In the first ones all enemies are bold or shy together, and in the rest each alone.
BLOCK, BLOCKS, BLOCKS_TOGETHER = 32, 4, 2
PRIOR = 2.0  # A trait starts with the weight 1, as if that had been learned from this many choices.
# Before any learning, a move into reach has this weight, by the lead in numbers that the enemy would have there.
WEIGHT_BY_LEAD = {-2: 0.1, -1: 0.15, 0: 0.4, 1: 3.0, 2: 3.0}
# A colony's rate of blunders is a running mean. Its skill falls from 1 as that rate exceeds the usual one.
FIRST_BLUNDER_RATE, USUAL_BLUNDER_RATE, BLUNDER_PACE = 0.25, 0.15, 0.05
SKILL_SLOPE, MIN_SKILL = 3, 0.4
CROWD2 = 26  # The enemies within this squared distance of one are its crowd.


class Move(NamedTuple):
    square: int
    traits: list[Hashable]
    chance: float
    blunder: bool
    """Whether our ants could outnumber the enemy there."""


class Predictor:
    def __init__(self, world: World, rng: Random) -> None:
        self.world, self.rng = world, rng
        self.taken: dict[Hashable, float] = defaultdict(lambda: PRIOR)
        self.expected: dict[Hashable, float] = defaultdict(lambda: PRIOR)
        """How often moves with each trait were taken, and how often they would have been at the weight 1."""
        self.choices: list[tuple[int, list[Move]]] = []
        """The owner and moves of each enemy that was in contact when scenarios were last drawn."""
        self.blunder_rates: dict[int, float] = defaultdict(lambda: FIRST_BLUNDER_RATE)
        """How often each colony has lately made a blunder, when it could."""
        self.still: dict[int, int] = {}
        """For how many turns an enemy has been on each square."""

    def weight(self, trait: Hashable) -> float:
        return self.taken[trait] / self.expected[trait]

    def skill(self, enemy: int) -> float:
        excess = self.blunder_rates[self.world.enemies[enemy]] - USUAL_BLUNDER_RATE
        return max(MIN_SKILL, min(1 - SKILL_SLOPE * excess, 1))

    def learn(self, dead: list[list[int]]) -> None:
        """Compare last turn's choices with where the enemies are now, or died."""
        world = self.world
        self.still = {enemy: self.still.get(enemy, -1) + 1 for enemy in world.enemies}
        entered = set(world.enemies)
        for row, col, owner in dead:
            square = world.square(row, col)
            if owner:
                entered.add(square)
            elif not world.in_sight(square):  # The killer is hidden, but it was in range.
                entered.update(world.within(square, world.attackradius2))
        claims: dict[int, float] = defaultdict(float)
        for _, moves in self.choices:
            for move in moves:
                claims[move.square] += move.chance
        for owner, moves in self.choices:
            # Ants cannot be told apart, so an entered square is shared among those that could have come.
            shares = [move.chance / claims[move.square] * (move.square in entered) for move in moves]
            if total := sum(shares):
                for move, share in zip(moves, shares, strict=True):
                    for trait in move.traits:
                        self.expected[trait] += move.chance / self.weight(trait)
                        self.taken[trait] += share / total
                if blunders := [share for move, share in zip(moves, shares, strict=True) if move.blunder]:
                    self.blunder_rates[owner] += BLUNDER_PACE * (
                        sum(blunders) / total - self.blunder_rates[owner]
                    )
        self.choices = []

    def scenarios(self, ours: Side, theirs: Side) -> Scenarios:
        self.choices = [
            (self.world.enemies[enemy], self.moves_of(enemy, ours, theirs)) for enemy in theirs.moves
        ]
        occupied = dict.fromkeys(theirs.targets, 0)
        for _, moves in self.choices:
            offsets = [self.rng.randrange(BLOCK) * (block >= BLOCKS_TOGETHER) for block in range(BLOCKS)]
            placed, chance = 0, 0.0
            for move in moves:
                chance += move.chance
                # Where the square is taken, the ant makes its next move instead.
                arrived = _share_of_blocks(chance, offsets) & ~placed & ~occupied[move.square]
                occupied[move.square] |= arrived
                placed |= arrived
        return Scenarios(occupied, BLOCK * BLOCKS)

    def moves_of(self, enemy: int, ours: Side, theirs: Side) -> list[Move]:
        """Return the enemy's moves, the boldest first."""
        world = self.world
        owner = world.enemies[enemy]
        crowd = len(world.enemies.keys() & world.within(enemy, CROWD2)).bit_length()
        options = []
        for square in sorted(theirs.moves[enemy], key=lambda at: -len(theirs.targets[at])):
            targets, threats = theirs.targets[square], len(theirs.threats[square])
            support = min([len(ours.threats[at]) for at in targets], default=0)
            lead = max(-2, min(support - threats, 2))
            boldness = (
                "out of reach" if not targets else "near" if world.ants.isdisjoint(targets) else "attack"
            )
            staying = min(self.still[enemy].bit_length(), 3) if square == enemy else None
            traits: list[Hashable] = [
                (owner, boldness, "odds", min(threats, 3), lead),
                (owner, boldness, "crowd", crowd),
                (owner, boldness, "staying", staying),
            ]
            weight = prod(map(self.weight, traits)) * (WEIGHT_BY_LEAD[lead] if targets else 1)
            options.append((square, traits, weight, lead < 0))
        total = sum([weight for _, _, weight, _ in options])
        return [Move(square, traits, weight / total, bad) for square, traits, weight, bad in options]


def _share_of_blocks(share: float, offsets: list[int]) -> int:
    """Return that share of each block's scenarios, from its offset on and wrapping round."""
    scenarios = 0
    for block, offset in enumerate(offsets):
        # Each block rounds differently, so that small chances are not lost.
        run = (1 << int(share * BLOCK + (block + 0.5) / BLOCKS)) - 1 << offset
        scenarios |= ((run | run >> BLOCK) & (1 << BLOCK) - 1) << block * BLOCK
    return scenarios
