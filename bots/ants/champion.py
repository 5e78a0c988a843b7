"""A bot that shares out its ants among goals, learns how its enemies fight, and searches for the best reply.

Each turn every ant gets one goal, which gives a value to each of its moves. Ants in contact with the enemy
then weigh those values against the battle, and the rest take their best move.
"""

from math import ceil, inf
from typing import Any

from arena import sdk
from arena.bots.ants.assignment import Goal, Spend, assign
from arena.bots.ants.combat import Army, MoveValues, choose_moves
from arena.bots.ants.contact import sides_in_contact
from arena.bots.ants.goals import Goals
from arena.bots.ants.prediction import Predictor
from arena.bots.ants.retreat import retreats
from arena.bots.budget import Budget
from arena.games.ants import World, distances

PARAMS = {
    "nodes": 40000,  # The work to do in a turn. A node is about one square searched.
    "think_ms": None,
}

# The goals' searches end when this share of the budget is used, and the march's at this. Combat has the rest.
GOAL_SHARE, MARCH_SHARE = 0.4, 0.6
MIN_MARCH_VALUE = 0.2  # Ants that are left over march to the nearest goal of at least this value.

# Values are on a scale where a kill is worth 1. A step is worth a share of its goal's urgency, within limits.
STEP_SHARE, MIN_STEP, MAX_STEP, DEFENDING_STEP = 0.3, 0.03, 0.12, 0.2
ENEMY_ADVANCE = 0.01  # An enemy is taken to value each square of ours that it has in range this much.
# No ant hatches while one stands on the hill, so both crossing it and staying on it have a cost. Crossing
# must cost less than any step is worth.
CROSS_HILL, SIT_ON_HILL = 0.02, 0.25
HILL_VALUE = 20.0
# An ant of ours is worth one kill even with many seats, because a colony that shuns even trades loses its land.
# In a crowd it is soon replaced, so each ant within the squared distance makes it cheaper, up to a limit.
CROWD2, CROWD_DISCOUNT, MAX_DISCOUNT = 36, 0.02, 0.3

RACE_RANGE = 14  # An enemy within this many steps of one of our hills is an intruder.
HEAD_START = 2  # A defender turns home when it is only this many steps nearer the hill than the intruder.
TOO_LATE = 4  # A defender that is more steps than this behind the intruder cannot reach the fight in time.
LOOKOUT = (9, 0), (8, 4), (8, -4), (6, 7), (6, -7)  # A step reveals about these squares, ahead and aside.
PATHS_SHOWN, SQUARES_SHOWN = 6, 12


class Champion(sdk.Bot):
    def start(self) -> None:
        self.budget = Budget(self)
        self.world = World(self.setup)
        self.goals = Goals(self.world)
        self.predictor = Predictor(self.world, self.rng)

    def act(self, observation: Any) -> list[list[int | str]]:
        world = self.world
        world.update(observation)
        self.goals.update([world.square(row, col) for row, col in observation["new_water"]])
        self.predictor.learn(observation["dead"])
        self.nodes = 0
        self.idle = set(world.ants)
        self.move_values: dict[int, MoveValues] = {}
        self.defend()
        self.share_out_goals()
        for ant, safeties in retreats(world):
            for square, safety in safeties.items():  # Near a hill there is nowhere to retreat to.
                self.move_values[ant][square] += safety * (1 - self.goals.nearness(ant))
        moves = self.resolve_moves(self.fight())
        return [world.order(ant, square) for square, ant in moves.items() if square != ant]

    def spend(self, nodes: int) -> float:
        self.nodes += nodes
        return max(self.nodes / self.budget.nodes, self.time_used())

    def time_used(self) -> float:
        ms_left = self.budget.ms_left()
        return 1 - ms_left / self.budget.ms if ms_left > 0 else inf

    def defend(self) -> None:
        """Pair each intruder with the free ant nearest its hill.

        That ant goes on with other work until it can only just win the race home.
        """
        world, home = self.world, self.goals.home
        intruders = [enemy for enemy in world.enemies if home.get(enemy, inf) <= RACE_RANGE]
        for hill in sorted(world.hills):
            if any(world.distance(hill, enemy) <= home[enemy] for enemy in intruders):
                field = distances(world, [hill], steps=RACE_RANGE + TOO_LATE)
                gaps = sorted(home[enemy] for enemy in intruders if field.get(enemy) == home[enemy])
                defenders = sorted((field[ant], ant) for ant in self.idle & field.keys())
                for (steps, ant), gap in zip(defenders, gaps, strict=False):
                    if gap - HEAD_START <= steps <= gap + TOO_LATE:
                        homeward = {at for at in world.exits[ant] if field.get(at, inf) < steps}
                        self.idle.remove(ant)
                        self.value_moves(ant, homeward, DEFENDING_STEP)

    def share_out_goals(self) -> None:
        goals = self.goals
        places = [*goals.raids(), *goals.fights(), *goals.scouting()]
        walkers = self.pursue([*goals.food(), *places], self.spend, GOAL_SHARE)
        # One search serves all ants that are left, so only the clock limits it.
        wanted = [goal.squares for goal in places if goal.value > MIN_MARCH_VALUE or goal.decay]
        march = Goal(set().union(*wanted), value=MIN_STEP, lag=0, decay=1)
        walkers += self.pursue([march], lambda _: self.time_used(), MARCH_SHARE)
        for ant in sorted(self.idle):
            self.value_moves(ant, set(), 0)
        # The sample is even, because the most urgent paths alone would all be short.
        self.debug(paths=[self.path(*each) for each in walkers[:: ceil(len(walkers) / PATHS_SHOWN) or 1]])

    def pursue(self, goals: list[Goal], spend: Spend, limit: float) -> list[tuple[int, list[set[int]]]]:
        """Give idle ants to the goals. Return them, each with the next rings on its way."""
        walkers = []
        for ant, goal in assign(self.world, goals, self.idle, spend, limit):
            ahead = goal.rings[-2 : -SQUARES_SHOWN - 1 : -1]
            worth = max(MIN_STEP, min(STEP_SHARE * goal.urgency(), MAX_STEP))
            self.value_moves(ant, ahead[0] if ahead else goal.squares, worth)
            walkers.append((ant, ahead))
        return walkers

    def path(self, ant: int, rings: list[set[int]]) -> list[tuple[int, int]]:
        squares = [ant]
        for ring in rings:
            squares.append(min(ring.intersection(self.world.exits[squares[-1]]), default=squares[-1]))
        return [*map(self.world.row_col, squares)]

    def value_moves(self, ant: int, wanted: set[int], worth: float) -> None:
        """Record the value of each square that the ant can end the turn on, if `wanted` are on its way."""
        world = self.world
        values = self.move_values[ant] = {
            square: (worth if square in wanted else 0 if square == ant else -worth)
            - CROSS_HILL * (square in world.hills)
            + HILL_VALUE * (square in world.enemy_hills)
            + self.rng.random() / 1000
            for square in (ant, *world.steps(ant))
        }
        if ant in world.hills:
            values[ant] -= SIT_ON_HILL
        if len(ways := [square for square in values if square in wanted]) > 1:
            values[max(ways, key=lambda way: self.staleness_ahead(ant, way))] += 2 / 1000

    def staleness_ahead(self, ant: int, step: int) -> int:
        """Return for how long the land that the step reveals has been out of sight."""
        world = self.world
        (row, col), (to_row, to_col) = world.row_col(ant), world.row_col(step)
        down, right = to_row - row, to_col - col
        revealed = {
            world.square(row + down * ahead + right * aside, col + right * ahead + down * aside)
            for ahead, aside in LOOKOUT
        }
        return sum([world.turn - (world.last_seen[square] or -100) for square in revealed - world.water])

    def fight(self) -> dict[int, int]:
        """Return the square on which each ant in contact with the enemy should end the turn."""
        if self.budget.out_of_time():
            return {}
        hills = self.world.hills
        ours, theirs = sides_in_contact(self.world)
        predicted = self.predictor.scenarios(ours, theirs)
        if not ours.moves:
            return {}
        their_values = {
            enemy: {
                at: ENEMY_ADVANCE * len(theirs.targets[at]) + HILL_VALUE * (at in hills) for at in squares
            }
            for enemy, squares in theirs.moves.items()
        }
        our_worths = {at: self.loss_cost(at) for at, near in ours.targets.items() if near}
        their_worths = {
            at: self.kill_value(enemy, at) for enemy, squares in theirs.moves.items() for at in squares
        }
        armies = Army(ours, self.move_values, our_worths), Army(theirs, their_values, their_worths)
        skill = max(map(self.predictor.skill, theirs.moves))
        return choose_moves(*armies, predicted, skill * skill, self.rng, self.spend)

    def kill_value(self, enemy: int, square: int) -> float:
        """A colony that blunders can be beaten without loss, so its ants are not worth a trade."""
        return (
            self.predictor.skill(enemy)
            + self.goals.nearness(square)
            + HILL_VALUE * (square in self.world.hills)
        )

    def loss_cost(self, square: int) -> float:
        world = self.world
        crowd = len(world.ants.intersection(world.within(square, CROWD2)))
        return 1 - min(CROWD_DISCOUNT * crowd, MAX_DISCOUNT) + HILL_VALUE * (square in world.enemy_hills)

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
