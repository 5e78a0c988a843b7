"""A bot that assigns food, defence and scouting by multi-source search, and forecasts battles before it moves.

Each turn every ant gets one job, the most urgent first. A job gives a value to each of the ant's moves. Ants
in contact with the enemy then weigh those values against the battle, and the rest take their best move.
"""

from collections import defaultdict
from collections.abc import Iterable
from math import ceil
from typing import Any

from arena import sdk
from arena.bots.ants.combat import FAR, Combat, MoveValues
from arena.bots.ants.searches import assign_ants, scouting_values
from arena.games.ants import World, distances

PARAMS = {
    "nodes": 24000,  # The work to do in a turn. A node is one square searched, or one ant in one forecast.
}

# Each task gets this share of the nodes. Reinforcements and sentries get `DEFENCE_NODES` each.
DEFENCE_NODES, FOOD_NODES, SCOUT_NODES, MARCH_NODES, COMBAT_NODES = 0.05, 0.15, 0.35, 0.1, 0.3

# These are the values of one step in each job, on a scale where a kill is worth 1.
DEFEND, RAZE, GATHER, GUARD, MARCH, SCOUT = 0.2, 0.1, 0.1, 0.1, 0.05, 0.03
# No ant hatches while one stands on the hill, so both crossing it and staying on it have a cost. Crossing
# must cost less than any job's step is worth.
CROSS_HILL, SIT_ON_HILL = 0.02, 0.25

# These are the costs of losing an ant, in kills. An even trade wastes the advantage that forecasts give, so
# it is only worth making when storming a hill.
USUAL_LOSS_COST, STORMING_LOSS_COST = 2.0, 0.7

HOME_RANGE = 16  # An enemy within this many steps of one of our hills is an intruder.
HEAD_START = 2  # A defender turns home when it is only this many steps nearer the hill than the intruder.
TOO_LATE = 4  # A defender that is more steps than this behind the intruder cannot reach the fight in time.
# Intruders within this many steps of a hill draw reinforcements.
REINFORCE_RANGE = 10
DEFENDERS_EACH = 2
POST_FRACTION = 0.6  # Reinforcements wait at this fraction of an intruder's path to the hill.
ANTS_PER_SENTRY = 8
FOOD_RANGE = 24
SCOUT_RANGE = 16
MIN_SCOUT_VALUE = 6  # An ant scouts only if a direction has at least this value. Otherwise it marches.
RAID_RANGE = 6  # An ant within this many steps of an enemy hill does nothing but attack it.
# With `ARMY` ants or more, and this many for each enemy in sight, even trades hasten the win.
SUPERIORITY = 2.0
ARMY = 20
LAST_TURNS = 80  # Within this many turns of the limit, ants are only of use for razing hills.
CLOCK_RESERVE = 0.3  # Forecasts stop when this share of the turn's time is left, even if nodes remain.
PATHS_SHOWN, SQUARES_SHOWN = 6, 12


class Champion(sdk.Bot):
    def start(self) -> None:
        self.nodes = self.params["nodes"]
        if not isinstance(self.nodes, int | float) or not self.nodes >= 1:
            raise ValueError(f"the param nodes cannot be {self.nodes!r}. Give a number of 1 or more.")
        self.world = World(self.setup)
        self.home: dict[int, int] = {}
        """The distance from each square within `HOME_RANGE` to the nearest of our hills."""
        self.approaches: dict[int, dict[int, int]] = {}
        """For each of our hills, the distances to that hill alone. They are computed when needed."""
        self.front: dict[int, int] = {}
        """The distance from each square to the front, which is where spare ants march."""
        self.front_key: tuple[list[int], int] | None = None
        """The goals and the count of known water squares at the time when `front` was computed."""
        self.front_hills: set[int] = set()
        self.front_due = 0.0

    def act(self, observation: Any) -> list[list[int | str]]:
        world = self.world
        hills = world.hills
        world.update(observation)
        if observation["new_water"] or hills != world.hills:
            self.home = distances(world, sorted(world.hills), steps=HOME_RANGE)
            self.approaches.clear()
        self.update_front()
        self.idle = set(world.ants)
        self.move_values: dict[int, MoveValues] = {}
        self.walkers: list[tuple[int, dict[int, int]]] = []
        self.defend()
        self.raid()
        self.gather()
        self.reinforce()
        self.post_sentries()
        self.scout()
        for ant in sorted(self.idle):
            self.follow(ant, self.front, MARCH)
        combat = Combat(world, self.move_values, self.home, self.loss_cost)
        moves = self.resolve_moves(combat.choose(self.nodes * COMBAT_NODES, self.short_of_time))
        self.draw_paths()
        return [world.order(ant, square) for square, ant in moves.items() if square != ant]

    def short_of_time(self) -> bool:
        return self.time_left_ms() < CLOCK_RESERVE * self.limits["turn_ms"]

    def update_front(self) -> None:
        """Put the front at enemy hills, or else at unseen land. To save nodes, a large map is searched seldom."""
        world = self.world
        if world.turn < self.front_due and self.front_hills == world.enemy_hills.keys():
            return
        self.front_hills = set(world.enemy_hills)
        goals = list(world.enemy_hills) or self.unknown() or list(world.enemies)
        if (key := (goals, len(world.water))) != self.front_key:
            self.front, self.front_key = distances(world, goals), key
        self.front_due = world.turn + len(self.front) / (self.nodes * MARCH_NODES)

    def unknown(self) -> list[int]:
        return [square for square, seen in enumerate(self.world.last_seen) if not seen]

    def intruders(self) -> list[int]:
        """Return the enemies near our hills, the nearest first."""
        return sorted(
            self.world.enemies.keys() & self.home.keys(), key=lambda enemy: (self.home[enemy], enemy)
        )

    def defend(self) -> None:
        """Pair each intruder with the free ant nearest its hill.

        That ant goes on with other work until it can only just win the race home.
        """
        ways = [self.path_down(enemy, self.home) for enemy in self.intruders()]
        threats = defaultdict(list)
        for way in ways:
            threats[way[-1]].append(len(way) - 1)
        for hill, gaps in threats.items():
            if hill not in self.approaches:
                self.approaches[hill] = distances(self.world, [hill], steps=HOME_RANGE)
            field = self.approaches[hill]
            defenders = sorted(self.idle & field.keys(), key=lambda ant: (field[ant], ant))
            for ant, gap in zip(defenders, gaps, strict=False):
                if gap - HEAD_START <= field[ant] <= gap + TOO_LATE:
                    self.follow(ant, field, DEFEND)

    def reinforce(self) -> None:
        """Send spare ants to a square on each intruder's path to the hill, where they can meet it together."""
        ways = [
            self.path_down(enemy, self.home)
            for enemy in self.intruders()
            if self.home[enemy] <= REINFORCE_RANGE
        ]
        posts = [way[int(len(way) * POST_FRACTION)] for way in ways for _ in range(DEFENDERS_EACH)]
        self.assign(posts, GUARD, HOME_RANGE, DEFENCE_NODES)

    def raid(self) -> None:
        if self.world.enemy_hills:
            for ant in sorted(self.idle):
                if self.front.get(ant, FAR) <= RAID_RANGE:
                    self.follow(ant, self.front, RAZE)

    def gather(self) -> None:
        self.assign(sorted(self.world.food), GATHER, FOOD_RANGE, FOOD_NODES, chain=True)

    def post_sentries(self) -> None:
        """Keep an ant beside each hill, if the colony can spare one, because hills give no sight."""
        world = self.world
        posts = [step for hill in sorted(world.hills) for step in world.steps(hill)[:1]]
        self.assign(posts[: len(world.ants) // ANTS_PER_SENTRY], GUARD, HOME_RANGE, DEFENCE_NODES)

    def scout(self) -> None:
        if not self.idle or (self.is_late() and self.world.enemy_hills):
            return
        found = scouting_values(
            self.world, self.world.ants, steps=SCOUT_RANGE, nodes=self.nodes * SCOUT_NODES
        )
        for ant, ways in found.items():
            if ant in self.idle and (best := max(ways.values())) >= MIN_SCOUT_VALUE:
                self.give_job(ant, {square: SCOUT * worth / best for square, worth in ways.items()})

    def assign(
        self, targets: Iterable[int], worth: float, steps: int, share: float, chain: bool = False
    ) -> None:
        """Give each target the nearest idle ant within `steps`, searching with that `share` of the nodes."""
        nodes = self.nodes * share
        for ant, field in assign_ants(self.world, targets, self.idle, steps=steps, nodes=nodes, chain=chain):
            self.follow(ant, field, worth)

    def follow(self, ant: int, field: dict[int, int], worth: float) -> None:
        """Give the ant the job of walking to where the distances in `field` are 0."""
        here = field.get(ant, FAR)
        self.give_job(
            ant, {at: worth if field.get(at, FAR) < here else -worth for at in self.world.exits[ant]}
        )
        if 0 < here < FAR:
            self.walkers.append((ant, field))

    def draw_paths(self) -> None:
        """Draw an even sample of the ants' paths. The most urgent ones alone would all be short, near a hill."""
        sample = self.walkers[:: ceil(len(self.walkers) / PATHS_SHOWN) or 1]
        ways = (self.path_down(ant, field)[:SQUARES_SHOWN] for ant, field in sample)
        self.debug(paths=[[*map(self.world.row_col, way)] for way in ways])

    def give_job(self, ant: int, worth: dict[int, float]) -> None:
        """Take the ant off the idle list, and record the value of each square that it can end the turn on."""
        world, chance = self.world, self.rng.random
        self.idle.remove(ant)
        self.move_values[ant] = {
            square: worth.get(square, 0) - CROSS_HILL * (square in world.hills) + chance() / 1000
            for square in (ant, *world.steps(ant))
        }
        if ant in world.hills:
            self.move_values[ant][ant] -= SIT_ON_HILL

    def path_down(self, square: int, field: dict[int, int]) -> list[int]:
        """Return the path from the square to where the distances in `field` are 0."""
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

    def loss_cost(self, ant: int) -> float:
        world = self.world
        superior = len(world.ants) >= max(ARMY, SUPERIORITY * len(world.enemies))
        storming = (
            world.enemy_hills and self.front.get(ant, FAR) <= HOME_RANGE and (superior or self.is_late())
        )
        return STORMING_LOSS_COST if storming else USUAL_LOSS_COST

    def resolve_moves(self, fighters: dict[int, int]) -> dict[int, int]:
        """Return the ant that ends the turn on each square. Fighters choose first, then the most urgent jobs."""
        moves: dict[int, int] = {}
        for ant in [*fighters, *(ant for ant in self.move_values if ant not in fighters)]:
            mover: int | None = ant
            while mover is not None:
                move_values = self.move_values[mover]
                # An ant with nowhere to go stays, and the one that wanted its square chooses again.
                square = max(
                    (at for at in move_values if at not in moves), key=move_values.__getitem__, default=mover
                )
                if mover in fighters and fighters[mover] not in moves:
                    square = fighters[mover]
                moves[square], mover = mover, moves.get(square)
        return moves


if __name__ == "__main__":
    sdk.run(Champion, params=PARAMS)
