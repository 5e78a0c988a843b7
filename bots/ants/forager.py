"""A bot that plans a path for each ant: to food, an enemy hill, or land out of sight. It ignores battles.

An ant keeps its path until it arrives, its task is pointless or the path is blocked. With `reserve`, every
ant has a path in one reservation table at all times, if only to stand still, so no two ever collide.
"""

from enum import Enum, auto
from typing import Any

from msgspec import Struct

from arena import sdk
from arena.games.ants import SEARCHES, Reservations, Route, World, find_path

PARAMS = {
    "search": "astar",  # The others are bfs and greedy.
    "reserve": True,  # Whether paths keep clear of each other.
    "nodes": 6000,  # The most squares to expand in a turn.
}

FOOD_RADIUS2 = 128  # No ant fetches food beyond this squared distance, which is up to 16 steps.
FOOD_NODES = 600  # This is enough for a breadth-first search to cover that range.
SIEGE_RANGE = 3  # Only one path can end on a hill, so the other ants gather this near.
SCOUT_SHARE = 0.25  # The share of idle ants that explore although an enemy hill is known.
# Lookouts are the squares that ants explore towards. They form a grid with this spacing.
LOOKOUT_SPACING = 4
LOOKOUTS_SAMPLED = 16
LOOKOUT_REST = 20  # So many turns must pass before another ant is sent to the same lookout.
PATHS_SHOWN, SQUARES_SHOWN = 6, 12


class Task(Enum):
    GATHER = auto()
    RAZE = auto()
    EXPLORE = auto()
    NONE = auto()


class Plan(Struct, frozen=True):
    path: list[int]
    task: Task = Task.NONE
    goal: int = -1


class Forager(sdk.Bot):
    def start(self) -> None:
        search, reserve, nodes = (self.params[name] for name in PARAMS)
        if search not in SEARCHES:
            raise ValueError(f"the param search cannot be {search!r}. Use {', '.join(SEARCHES)}.")
        if not isinstance(reserve, bool):
            raise ValueError(f"the param reserve cannot be {reserve!r}. Use true or false.")
        if not isinstance(nodes, int | float) or not nodes >= 1:
            raise ValueError(f"the param nodes cannot be {nodes!r}. Give a number of 1 or more.")
        self.world = world = World(self.setup)
        self.table = Reservations() if reserve else None
        self.plans: dict[int, Plan] = {}
        """Each ant's plan, under the square that the ant is on."""
        self.lookouts = {
            world.square(row, col): -LOOKOUT_REST
            for row in range(0, world.rows, LOOKOUT_SPACING)
            for col in range(0, world.cols, LOOKOUT_SPACING)
        }
        """The squares to explore, each with the turn in which it was last chosen."""

    def act(self, observation: Any) -> list[list[int | str]]:
        world = self.world
        world.update(observation)
        self.nodes_left = int(self.params["nodes"])
        self.avoid = world.food | world.hills  # No ant hatches while one stands on the hill.
        self.review_plans()
        self.gather()
        self.assign_idle_ants()
        paths = [plan.path for plan in self.plans.values() if len(plan.path) > 1]
        shown, cols = [path[:SQUARES_SHOWN] for path in paths[-PATHS_SHOWN:]], world.cols
        self.debug(paths=[[[square // cols, square % cols] for square in path] for path in shown])
        self.advance()
        return [world.order(path[0], path[1]) for path in paths]

    def review_plans(self) -> None:
        """Drop the plans of dead ants, give new ants one, and find new paths for ants that are blocked."""
        world = self.world
        for ant in self.plans.keys() - world.ants:
            self.forget(ant)
        for ant in sorted(world.ants - self.plans.keys()):
            self.halt(ant)
        for ant in list(self.plans):
            plan = self.plans[ant]
            if not self.is_worth_finishing(plan):
                plan = self.plans[ant] = Plan(plan.path)
            blocked = not world.water.isdisjoint(plan.path) or not self.avoid.isdisjoint(plan.path[1:2])
            if blocked and (plan.task is Task.NONE or not self.send(ant, plan.task, plan.goal)):
                self.halt(ant)

    def is_worth_finishing(self, plan: Plan) -> bool:
        if len(plan.path) == 1:
            return False
        if plan.task is Task.GATHER:
            return plan.goal in self.world.food
        if plan.task is Task.RAZE:
            return plan.goal in self.world.enemy_hills
        return plan.task is Task.EXPLORE and not self.world.in_sight(plan.goal)

    def gather(self) -> None:
        """Assign ants to the food that nobody is fetching, the nearest pairs first."""
        world = self.world
        fetched = {plan.goal for plan in self.plans.values() if plan.task is Task.GATHER}
        free = {
            ant
            for ant, plan in self.plans.items()
            if plan.task is not Task.GATHER and plan.path[-1] not in world.enemy_hills
        }
        pairs = sorted(
            (world.distance(ant, food), food, ant)
            for food in world.food - fetched
            for ant in world.among(free, food, FOOD_RADIUS2)
        )
        for _, food, ant in pairs:
            if ant in free and food not in fetched:
                fetched.add(food)
                if self.send(ant, Task.GATHER, food):
                    free.remove(ant)

    def assign_idle_ants(self) -> None:
        world = self.world
        idle = [ant for ant, plan in self.plans.items() if plan.task is Task.NONE]
        if not idle:
            return
        self.rng.shuffle(idle)
        idle.sort(key=lambda ant: ant not in world.hills)
        rested, water = world.turn - LOOKOUT_REST, world.water
        out_of_sight = world.out_of_sight(
            [square for square, chosen in self.lookouts.items() if chosen <= rested and square not in water]
        )
        for ant in idle:
            if self.nodes_left <= 0:
                break
            if world.enemy_hills:
                hill = min((world.distance(ant, hill), hill) for hill in world.enemy_hills)[1]
                scouts = (
                    out_of_sight
                    and world.distance(ant, hill) > SIEGE_RANGE
                    and self.rng.random() < SCOUT_SHARE
                )
                if not scouts and self.send(ant, Task.RAZE, hill):
                    continue
            if not (out_of_sight and self.explore(ant, out_of_sight)) and (steps := world.steps(ant)):
                self.send(ant, Task.NONE, self.rng.choice(steps))

    def explore(self, ant: int, out_of_sight: list[int]) -> bool:
        """Send the ant to the nearest of a few lookouts, preferring those that were never seen."""
        world = self.world
        some = self.rng.sample(out_of_sight, min(len(out_of_sight), LOOKOUTS_SAMPLED))
        lookout = min(some, key=lambda square: (world.was_seen(square), world.distance(ant, square)))
        out_of_sight.remove(lookout)
        self.lookouts[lookout] = world.turn
        return self.send(ant, Task.EXPLORE, lookout)

    def send(self, ant: int, task: Task, goal: int) -> bool:
        """Give the ant a path for the task, and return whether one was found. If not, the ant keeps its plan."""
        old = self.forget(ant)
        near, nodes = 0, self.params["nodes"] // 2  # One hopeless search must not use up all the nodes.
        if task is Task.GATHER:
            near, nodes = 1, FOOD_NODES
        elif task is Task.EXPLORE:
            near = 2
        elif task is Task.NONE:
            nodes = 5  # This covers the ant's square and its neighbours.
        elif self.table and not self.table.can_stay(goal, len(self.world.exits)):
            near = SIEGE_RANGE
        route = self.search(ant, goal, near, min(nodes, self.nodes_left))
        self.nodes_left -= route.expanded
        self.adopt(Plan(route.path, task, goal) if route.path else old)
        return bool(route.path)

    def search(self, ant: int, goal: int, near: int, nodes: int) -> Route:
        search = self.params["search"]
        return find_path(
            self.world, ant, goal, search, near=near, avoid=self.avoid, reservations=self.table, nodes=nodes
        )

    def halt(self, ant: int) -> None:
        """Stop the ant where it is, and also every ant whose path it then blocks."""
        halting = [ant]
        for square in halting:
            if square in self.plans:
                self.forget(square)
            if self.table and not self.table.can_stay(square, 0):
                blocked = [other for other, plan in self.plans.items() if square in plan.path]
                for other in blocked:
                    self.forget(other)
                halting += blocked
            self.adopt(Plan([square]))

    def adopt(self, plan: Plan) -> None:
        self.plans[plan.path[0]] = plan
        if self.table:
            self.table.reserve(plan.path)

    def forget(self, ant: int) -> Plan:
        plan = self.plans.pop(ant)
        if self.table:
            self.table.release(plan.path)
        return plan

    def advance(self) -> None:
        """Move the plans on by the step that is being ordered."""
        ahead = [Plan(plan.path[1:] or plan.path, plan.task, plan.goal) for plan in self.plans.values()]
        self.plans = {plan.path[0]: plan for plan in ahead}
        if self.table:
            self.table.advance()


if __name__ == "__main__":
    sdk.run(Forager, params=PARAMS)
