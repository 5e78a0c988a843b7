"""Shares out food, defence and scouting by multi-source search, and forecasts battles before it moves.

Each turn every ant gets one job, the most urgent first. A job only says what each of the ant's moves is
worth. Ants in contact with the enemy then weigh that against the battle, and the rest take their best move.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil
from typing import Any

from arena import sdk
from arena.bots.ants.combat import FAR, Combat, Wishes
from arena.bots.ants.waves import call_ants, prospects
from arena.games.ants import World, distances

PARAMS = {
    "nodes": 24000,  # The squares to search and the ants to forecast in a turn.
}

# The shares of the nodes. Reinforcements and sentries get `DEFENCE_NODES` each.
DEFENCE_NODES, FOOD_NODES, SCOUT_NODES, MARCH_NODES, COMBAT_NODES = 0.05, 0.15, 0.35, 0.1, 0.3

# What a step is worth in each job, where a kill is worth 1.
DEFEND, RAZE, GATHER, GUARD, MARCH, SCOUT = 0.2, 0.1, 0.1, 0.1, 0.05, 0.03
# An ant on its own hill stops the hatching. Crossing it must cost less than any job's step is worth.
CROSS_HILL, SIT_ON_HILL = 0.02, 0.25

# What an own ant is worth. Even trades waste the edge that forecasts give, except to storm a hill.
DEAR, CHEAP = 2.0, 0.7

HOME_RANGE = 16  # An enemy within this walk of a hill is an intruder.
HEAD_START = 2  # A defender turns home when it is only this much nearer than the intruder.
TOO_LATE = 4  # From this much farther away, it could not even fight on the hill in time.
REINFORCE_RANGE = 10
DEFENDERS_EACH = 2
POST = 0.6  # Reinforcements wait this far along an intruder's way.
ANTS_PER_SENTRY = 8
FOOD_RANGE = 24
SCOUT_RANGE = 16
STALE_ENOUGH = 6  # The least prospect that keeps an ant from the march.
RAID_RANGE = 6  # An ant within this walk of an enemy hill does nothing else.
SUPERIORITY = 2.0  # With this many ants for each enemy in sight, and an army, trades bring the end nearer.
ARMY = 20
LAST_TURNS = 80  # From this near the turn limit, ants are of use only to raze.
CLOCK_RESERVE = 0.3  # With this share of the turn's time left forecasts stop, whatever nodes remain.
PATHS_SHOWN, SQUARES_SHOWN = 6, 12


class Champion(sdk.Bot):
    def start(self) -> None:
        self.nodes = self.params["nodes"]
        if not isinstance(self.nodes, int | float) or not self.nodes >= 1:
            raise ValueError(f"the param nodes cannot be {self.nodes!r}. Give a number of 1 or more.")
        self.world = World(self.setup)
        self.home: dict[int, int] = {}
        """The distances to own hills, within `HOME_RANGE`."""
        self.approaches: dict[int, dict[int, int]] = {}
        """The same for single hills, as they are needed."""
        self.front: dict[int, int] = {}
        """The distances to where spare ants march."""
        self.front_facts: tuple[list[int], int] | None = None
        """The goals, and how much water was known, when `front` was searched."""
        self.front_hills: set[int] = set()
        self.front_due = 0.0

    def act(self, observation: Any) -> list[list[int | str]]:
        world = self.world
        hills = world.hills
        world.update(observation)
        if observation["new_water"] or hills != world.hills:
            self.home = distances(world, sorted(world.hills), steps=HOME_RANGE)
            self.approaches.clear()
        self.survey_front()
        self.idle = set(world.ants)
        self.wishes: dict[int, Wishes] = {}
        self.walkers: list[tuple[int, dict[int, int]]] = []
        self.defend()
        self.raid()
        self.gather()
        self.reinforce()
        self.post_sentries()
        self.scout()
        for ant in sorted(self.idle):
            self.follow(ant, self.front, MARCH)
        combat = Combat(world, self.wishes, self.home, self.price)
        moves = self.settle(combat.choose(self.nodes * COMBAT_NODES, self.short_of_time))
        self.show_paths()
        return [world.order(ant, square) for square, ant in moves.items() if square != ant]

    def short_of_time(self) -> bool:
        return self.time_left_ms() < CLOCK_RESERVE * self.limits["turn_ms"]

    def survey_front(self) -> None:
        """March on enemy hills, else into the unknown. A large map is searched less often, to fit the nodes."""
        world = self.world
        if world.turn < self.front_due and self.front_hills == world.enemy_hills.keys():
            return
        self.front_hills = set(world.enemy_hills)
        goals = list(world.enemy_hills) or self.unknown() or list(world.enemies)
        if (facts := (goals, len(world.water))) != self.front_facts:
            self.front, self.front_facts = distances(world, goals), facts
        self.front_due = world.turn + len(self.front) / (self.nodes * MARCH_NODES)

    def unknown(self) -> list[int]:
        return [square for square, seen in enumerate(self.world.last_seen) if not seen]

    def intruders(self) -> list[int]:
        """The enemies near own hills, the nearest first."""
        return sorted(
            self.world.enemies.keys() & self.home.keys(), key=lambda enemy: (self.home[enemy], enemy)
        )

    def defend(self) -> None:
        """Mark each intruder with the ant nearest its hill, which works on until it only just wins the race home."""
        ways = [self.descend(enemy, self.home) for enemy in self.intruders()]
        threats = defaultdict(list)
        for way in ways:
            threats[way[-1]].append(len(way) - 1)
        for hill, gaps in threats.items():
            if hill not in self.approaches:
                self.approaches[hill] = distances(self.world, [hill], steps=HOME_RANGE)
            field = self.approaches[hill]
            markers = sorted(self.idle & field.keys(), key=lambda ant: (field[ant], ant))
            for ant, gap in zip(markers, gaps, strict=False):
                if gap - HEAD_START <= field[ant] <= gap + TOO_LATE:
                    self.follow(ant, field, DEFEND)

    def reinforce(self) -> None:
        """Call spare ants to each intruder's way to the hill, where they can meet it together."""
        ways = [
            self.descend(enemy, self.home)
            for enemy in self.intruders()
            if self.home[enemy] <= REINFORCE_RANGE
        ]
        posts = [way[int(len(way) * POST)] for way in ways for _ in range(DEFENDERS_EACH)]
        self.call(posts, GUARD, HOME_RANGE, DEFENCE_NODES)

    def raid(self) -> None:
        if self.world.enemy_hills:
            for ant in sorted(self.idle):
                if self.front.get(ant, FAR) <= RAID_RANGE:
                    self.follow(ant, self.front, RAZE)

    def gather(self) -> None:
        self.call(sorted(self.world.food), GATHER, FOOD_RANGE, FOOD_NODES, chain=True)

    def post_sentries(self) -> None:
        """Hills give no sight, so an ant stays beside each, as far as the colony can spare them."""
        world = self.world
        posts = [step for hill in sorted(world.hills) for step in world.steps(hill)[:1]]
        self.call(posts[: len(world.ants) // ANTS_PER_SENTRY], GUARD, HOME_RANGE, DEFENCE_NODES)

    def scout(self) -> None:
        if not self.idle or (self.is_late() and self.world.enemy_hills):
            return
        found = prospects(self.world, self.world.ants, steps=SCOUT_RANGE, nodes=self.nodes * SCOUT_NODES)
        for ant, ways in found.items():
            if ant in self.idle and (best := max(ways.values())) >= STALE_ENOUGH:
                self.employ(ant, {square: SCOUT * worth / best for square, worth in ways.items()})

    def call(
        self, targets: Iterable[int], worth: float, steps: int, share: float, chain: bool = False
    ) -> None:
        nodes = self.nodes * share
        for ant, field in call_ants(self.world, targets, self.idle, steps=steps, nodes=nodes, chain=chain):
            self.follow(ant, field, worth)

    def follow(self, ant: int, field: dict[int, int], worth: float) -> None:
        """Give the ant the job of walking down a field of distances."""
        here = field.get(ant, FAR)
        self.employ(ant, {at: worth if field.get(at, FAR) < here else -worth for at in self.world.exits[ant]})
        if 0 < here < FAR:
            self.walkers.append((ant, field))

    def show_paths(self) -> None:
        """A sample from all jobs. The most urgent alone would be a few steps around the hill."""
        sample = self.walkers[:: ceil(len(self.walkers) / PATHS_SHOWN) or 1]
        ways = (self.descend(ant, field)[:SQUARES_SHOWN] for ant, field in sample)
        self.debug(paths=[[*map(self.world.row_col, way)] for way in ways])

    def employ(self, ant: int, worth: dict[int, float]) -> None:
        world, chance = self.world, self.rng.random
        self.idle.remove(ant)
        self.wishes[ant] = {
            square: worth.get(square, 0) - CROSS_HILL * (square in world.hills) + chance() / 1000
            for square in (ant, *world.steps(ant))
        }
        if ant in world.hills:
            self.wishes[ant][ant] -= SIT_ON_HILL

    def descend(self, square: int, field: dict[int, int]) -> list[int]:
        exits, way = self.world.exits, [square]
        for square in way:
            here = field.get(square, FAR)
            for step in exits[square]:
                if field.get(step, FAR) < here:
                    way.append(step)
                    break
        return way

    def is_late(self) -> bool:
        limit = self.setup["max_turns"]
        return limit is not None and limit - self.turn < min(LAST_TURNS, limit // 3)

    def price(self, ant: int) -> float:
        world = self.world
        superior = len(world.ants) >= max(ARMY, SUPERIORITY * len(world.enemies))
        storming = (
            world.enemy_hills and self.front.get(ant, FAR) <= HOME_RANGE and (superior or self.is_late())
        )
        return CHEAP if storming else DEAR

    def settle(self, fighters: dict[int, int]) -> dict[int, int]:
        """By square, the ant that ends the turn on it. The fighters choose first, then the others by job."""
        moves: dict[int, int] = {}
        for ant in [*fighters, *(ant for ant in self.wishes if ant not in fighters)]:
            mover: int | None = ant
            while mover is not None:
                wishes = self.wishes[mover]
                # An ant with nowhere to go stays, and the one that wanted its square chooses again.
                square = max((at for at in wishes if at not in moves), key=wishes.__getitem__, default=mover)
                if mover in fighters and fighters[mover] not in moves:
                    square = fighters[mover]
                moves[square], mover = mover, moves.get(square)
        return moves


if __name__ == "__main__":
    sdk.run(Champion, params=PARAMS)
