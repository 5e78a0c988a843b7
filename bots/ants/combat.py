"""The champion's combat. Each squad chooses its moves together, against several guesses at the enemy's moves."""

from collections.abc import Callable, Iterator
from math import inf, isqrt

from arena.games.ants import Forecast, World

MoveValues = dict[int, float]
"""The squares that an ant can end the turn on, each with its value apart from combat. A kill is worth 1."""

SQUAD_SIZE = 8  # The work for a squad grows with the square of its size.
# A plan's value is this share of its worst outcome over the guesses, and the rest of its mean outcome.
WORST_CASE_WEIGHT = 0.2
HILL_VALUE = 20.0  # A hill is worth this many kills.
SETUP_NODES = 20  # Placing one enemy in a forecast costs this many nodes.
FAR = 10**6


class Combat:
    """One turn's combat. Its work is counted in nodes, each of which is one ant in one forecast."""

    def __init__(
        self,
        world: World,
        move_values: dict[int, MoveValues],
        home: dict[int, int],
        loss_cost: Callable[[int], float],
    ) -> None:
        """`home` has the distances to our hills, and `loss_cost` gives the cost of losing the ant on a square."""
        self.world, self.move_values, self.home, self.loss_cost = world, move_values, home, loss_cost
        self.moves: dict[int, int] = {}
        self.gaps: dict[tuple[int, int], int] = {}
        self.nodes = 0
        radius2 = world.attackradius2
        contact2 = radius2 + isqrt(16 * radius2) + 4  # This is (radius + 2)², as each side may take a step.
        self.foes: dict[int, list[int]] = {}
        """For each of our ants, the enemies that it might fight this turn."""
        self.opponents: dict[int, list[int]] = {}
        """For each enemy, our ants that it might fight this turn."""
        for enemy in world.enemies:
            self.opponents[enemy] = sorted(world.ants.intersection(world.within(enemy, contact2)))
            for ant in self.opponents[enemy]:
                self.foes.setdefault(ant, []).append(enemy)

    def choose(self, nodes: float, short_of_time: Callable[[], bool]) -> dict[int, int]:
        """Return the destination of each ant in contact. Once the budget is spent, squads merely avoid danger."""
        waiting = len(self.foes)
        for squad in self.squads():
            if self.nodes < nodes and not short_of_time():
                share = (nodes - self.nodes) * min(1, 2 * len(squad) / waiting)
                plan = SquadSearch(self, squad).best_plan(self.nodes + share)
            else:
                plan = self.greedy_plan(squad, self.safety)
            self.moves.update(zip(squad, plan, strict=True))
            waiting -= len(squad)
        return self.moves

    def squads(self) -> Iterator[list[int]]:
        """Yield groups of ants that face the same enemies, those nearest home first."""
        placed = set()
        for leader in sorted(self.foes, key=lambda ant: (self.home.get(ant, FAR), ant)):
            if leader in placed:
                continue
            squad = [leader]
            placed.add(leader)
            for member in squad:
                for ant in (ant for foe in self.foes[member] for ant in self.opponents[foe]):
                    if ant not in placed and len(squad) < SQUAD_SIZE:
                        placed.add(ant)
                        squad.append(ant)
            yield squad

    def greedy_plan(self, squad: list[int], merit: Callable[[int, int], float]) -> list[int]:
        """Return a plan in which each ant in turn takes the free square with the highest `merit`."""
        taken, plan = set(self.moves.values()), []
        for ant in squad:
            free = [(merit(ant, square), square) for square in self.move_values[ant] if square not in taken]
            plan.append(max(free)[1] if free else ant)
            taken.add(plan[-1])
        return plan

    def gap(self, ant: int, square: int) -> int:
        """Return the squared distance from the square to the nearest enemy that the ant might fight."""
        if (ant, square) not in self.gaps:
            self.gaps[ant, square] = min([self.world.distance2(square, foe) for foe in self.foes[ant]])
        return self.gaps[ant, square]

    def safety(self, ant: int, square: int) -> float:
        radius2 = self.world.attackradius2
        out_of_reach = radius2 + isqrt(4 * radius2) + 2  # This is just over (radius + 1)².
        return min(self.gap(ant, square), out_of_reach) + self.move_values[ant][square]

    def charge(self, ant: int, square: int) -> float:
        return self.move_values[ant][square] - self.gap(ant, square)

    def hold(self, ant: int, square: int) -> float:
        return square == ant


class SquadSearch:
    """The search for one squad's plan. It hill-climbs from a few simple plans, changing one ant's move at a time."""

    def __init__(self, combat: Combat, squad: list[int]) -> None:
        self.combat, self.squad, self.world = combat, squad, combat.world
        self.enemies = list(dict.fromkeys(foe for ant in squad for foe in combat.foes[ant]))
        others = {ant for enemy in self.enemies for ant in combat.opponents[enemy]}.difference(squad)
        self.taken = set(combat.moves.values())
        self.support = [combat.moves[ant] for ant in sorted(others) if ant in combat.moves]
        self.loss_cost = min(map(combat.loss_cost, squad))
        squares = {square for ant in squad for square in (ant, *combat.move_values[ant])}
        self.bits = {square: 1 << index for index, square in enumerate(squares)}
        """A bit for each square that the squad can end on."""
        self.guesses = [Guess(self, enemies) for enemies in dict.fromkeys(self.guess_moves())]
        combat.nodes += SETUP_NODES * len(self.enemies) * len(self.guesses)

    def guess_moves(self) -> Iterator[tuple[tuple[int, int], ...]]:
        """Yield four guesses: the enemies stand, approach by their best or next-best step, or head for a hill."""
        world, combat = self.world, self.combat
        closing, flanking, homing = {}, {}, {}
        for enemy in self.enemies:
            squares = [enemy, *world.steps(enemy)]
            gaps = {at: min([world.distance2(at, ant) for ant in combat.opponents[enemy]]) for at in squares}
            closing[enemy] = ranked = sorted(squares, key=gaps.__getitem__)
            two_ways = len(ranked) > 1 and gaps[ranked[1]] < gaps[enemy]
            flanking[enemy] = ranked[1:] if two_ways else ranked
            homing[enemy] = sorted(ranked, key=lambda square: combat.home.get(square, FAR))
        for choices in ({enemy: [enemy] for enemy in self.enemies}, closing, flanking, homing):
            guess: dict[int, int] = {}
            for enemy, squares in choices.items():
                guess[next((at for at in squares if at not in guess), enemy)] = world.enemies[enemy]
            yield tuple(guess.items())

    def best_plan(self, node_limit: float) -> list[int]:
        combat = self.combat
        if len(self.squad) == 1:  # A lone ant has five plans at most, and all are tried.
            return self.climb(combat.greedy_plan(self.squad, combat.hold), inf)[1]
        starts = [
            combat.greedy_plan(self.squad, merit) for merit in (combat.safety, combat.charge, combat.hold)
        ]
        starts.sort(key=self.value, reverse=True)
        return max(self.climb(plan, node_limit) for plan in starts)[1]

    def climb(self, plan: list[int], node_limit: float) -> tuple[float, list[int]]:
        best, improved = self.value(plan), True
        while improved:
            improved = False
            for index, ant in enumerate(self.squad):
                if self.combat.nodes >= node_limit:
                    return best, plan
                for square in self.combat.move_values[ant]:
                    if square not in plan and square not in self.taken:
                        changed = [*plan[:index], square, *plan[index + 1 :]]
                        if (value := self.value(changed)) > best:
                            best, plan, improved = value, changed, len(plan) > 1
        return best, plan

    def value(self, plan: list[int]) -> float:
        self.combat.nodes += (len(plan) + len(self.support) + 2) * len(self.guesses)
        squares = sum(map(self.bits.__getitem__, plan))
        if squares.bit_count() < len(plan):  # Two ants share a square, which a set of bits cannot express.
            outcomes = [guess.forecast(plan) for guess in self.guesses]
        else:
            outcomes = [guess.outcome(plan, squares) for guess in self.guesses]
        move_values = self.combat.move_values
        job_value = sum([move_values[ant][square] for ant, square in zip(self.squad, plan, strict=True)])
        return (
            job_value
            + WORST_CASE_WEIGHT * min(outcomes)
            + (1 - WORST_CASE_WEIGHT) * sum(outcomes) / len(outcomes)
        )


class Guess:
    """One guess at where the enemies end the turn. It values the squad's plans on that assumption."""

    def __init__(self, search: SquadSearch, enemies: tuple[tuple[int, int], ...]) -> None:
        self.world = world = search.world
        self.support, self.loss_cost = search.support, search.loss_cost
        self.battle = Forecast(world, enemies)
        self.invaded_hills = world.hills.intersection([square for square, _ in enemies])
        in_range = [world.within(square, world.attackradius2) for square, _ in enemies]
        relevant = {*world.enemy_hills, *self.support}.union(*in_range)
        self.relevant = sum([bit for square, bit in search.bits.items() if square in relevant])
        self.cache: dict[int, float] = {}

    def outcome(self, plan: list[int], squares: int) -> float:
        """Return the cached forecast, since most plans differ from an earlier one only in ants outside the fight."""
        if (engaged := squares & self.relevant) not in self.cache:
            self.cache[engaged] = self.forecast(plan)
        return self.cache[engaged]

    def forecast(self, plan: list[int]) -> float:
        lost, killed = self.battle.deaths(plan + self.support)
        outcome = len(killed) - self.loss_cost * len(lost)
        razing = self.world.enemy_hills.keys() & plan
        if razing or self.invaded_hills:
            outcome += HILL_VALUE * (len(razing - lost) - len(self.invaded_hills - killed))
        return outcome
