"""The champion's battles: squads choose their moves together, against several guesses at the enemy's."""

from collections.abc import Callable, Iterator
from math import inf, isqrt

from arena.games.ants import Forecast, World

Wishes = dict[int, float]
"""The squares that an ant can end the turn on, each with its worth apart from battle. A kill is worth 1."""

SQUAD_SIZE = 8  # The work for a squad grows with the square of its size.
CAUTION = 0.2  # The weight of the worst guess. The mean of all has the rest.
HILL = 20.0  # What a hill is worth, in kills.
SETUP_NODES = 20  # What it costs to place one enemy in a forecast.
FAR = 10**6


class Combat:
    """One turn's fighting. A node is one ant in one forecast."""

    def __init__(
        self, world: World, wishes: dict[int, Wishes], home: dict[int, int], price: Callable[[int], float]
    ) -> None:
        """`home` has the distances to own hills, and `price` says what the ant on a square is worth."""
        self.world, self.wishes, self.home, self.price = world, wishes, home, price
        self.moves: dict[int, int] = {}
        self.gaps: dict[tuple[int, int], int] = {}
        self.nodes = 0
        radius2 = world.attackradius2
        contact2 = radius2 + isqrt(16 * radius2) + 4  # (radius + 2)², as each side may take a step.
        self.foes: dict[int, list[int]] = {}
        """By own ant, the enemies that it might fight this turn."""
        self.opponents: dict[int, list[int]] = {}
        """The same by enemy."""
        for enemy in world.enemies:
            self.opponents[enemy] = sorted(world.ants.intersection(world.within(enemy, contact2)))
            for ant in self.opponents[enemy]:
                self.foes.setdefault(ant, []).append(enemy)

    def choose(self, nodes: float, short_of_time: Callable[[], bool]) -> dict[int, int]:
        """Where each ant that is in contact goes. Those that the budget leaves out only shun danger."""
        waiting = len(self.foes)
        for squad in self.squads():
            if self.nodes < nodes and not short_of_time():
                share = (nodes - self.nodes) * min(1, 2 * len(squad) / waiting)
                plan = Skirmish(self, squad).best_plan(self.nodes + share)
            else:
                plan = self.line_up(squad, self.safety)
            self.moves.update(zip(squad, plan, strict=True))
            waiting -= len(squad)
        return self.moves

    def squads(self) -> Iterator[list[int]]:
        """Ants that share enemies, those nearest home first."""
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

    def line_up(self, squad: list[int], merit: Callable[[int, int], float]) -> list[int]:
        """Let each ant in turn take its best square that is still free."""
        taken, plan = set(self.moves.values()), []
        for ant in squad:
            free = [(merit(ant, square), square) for square in self.wishes[ant] if square not in taken]
            plan.append(max(free)[1] if free else ant)
            taken.add(plan[-1])
        return plan

    def gap(self, ant: int, square: int) -> int:
        if (ant, square) not in self.gaps:
            self.gaps[ant, square] = min([self.world.distance2(square, foe) for foe in self.foes[ant]])
        return self.gaps[ant, square]

    def safety(self, ant: int, square: int) -> float:
        radius2 = self.world.attackradius2
        out_of_reach = radius2 + isqrt(4 * radius2) + 2  # Just over (radius + 1)².
        return min(self.gap(ant, square), out_of_reach) + self.wishes[ant][square]

    def charge(self, ant: int, square: int) -> float:
        return self.wishes[ant][square] - self.gap(ant, square)

    def hold(self, ant: int, square: int) -> float:
        return square == ant


class Skirmish:
    """One squad's choice: it climbs from a few plain plans by changing one ant's move at a time."""

    def __init__(self, combat: Combat, squad: list[int]) -> None:
        self.combat, self.squad, self.world = combat, squad, combat.world
        self.enemies = list(dict.fromkeys(foe for ant in squad for foe in combat.foes[ant]))
        others = {ant for enemy in self.enemies for ant in combat.opponents[enemy]}.difference(squad)
        self.taken = set(combat.moves.values())
        self.support = [combat.moves[ant] for ant in sorted(others) if ant in combat.moves]
        self.price = min(map(combat.price, squad))
        squares = {square for ant in squad for square in (ant, *combat.wishes[ant])}
        self.bits = {square: 1 << index for index, square in enumerate(squares)}
        """A bit for each square that the squad can end on."""
        self.guesses = [Guess(self, enemies) for enemies in dict.fromkeys(self.guess_moves())]
        combat.nodes += SETUP_NODES * len(self.enemies) * len(self.guesses)

    def guess_moves(self) -> Iterator[tuple[tuple[int, int], ...]]:
        """The enemies stand, close in by the best or the next best way, or make for a hill."""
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
            return self.climb(combat.line_up(self.squad, combat.hold), inf)[1]
        starts = [combat.line_up(self.squad, merit) for merit in (combat.safety, combat.charge, combat.hold)]
        starts.sort(key=self.value, reverse=True)
        return max(self.climb(plan, node_limit) for plan in starts)[1]

    def climb(self, plan: list[int], node_limit: float) -> tuple[float, list[int]]:
        best, improved = self.value(plan), True
        while improved:
            improved = False
            for index, ant in enumerate(self.squad):
                if self.combat.nodes >= node_limit:
                    return best, plan
                for square in self.combat.wishes[ant]:
                    if square not in plan and square not in self.taken:
                        changed = [*plan[:index], square, *plan[index + 1 :]]
                        if (value := self.value(changed)) > best:
                            best, plan, improved = value, changed, len(plan) > 1
        return best, plan

    def value(self, plan: list[int]) -> float:
        self.combat.nodes += (len(plan) + len(self.support) + 2) * len(self.guesses)
        squares = sum(map(self.bits.__getitem__, plan))
        if squares.bit_count() < len(plan):  # Ants collide, which the bits cannot show.
            outcomes = [guess.forecast(plan) for guess in self.guesses]
        else:
            outcomes = [guess.outcome(plan, squares) for guess in self.guesses]
        wishes = self.combat.wishes
        wished = sum([wishes[ant][square] for ant, square in zip(self.squad, plan, strict=True)])
        return wished + CAUTION * min(outcomes) + (1 - CAUTION) * sum(outcomes) / len(outcomes)


class Guess:
    """Where a skirmish's enemies may end the turn, and what the squad's plans are worth if they do."""

    def __init__(self, skirmish: Skirmish, enemies: tuple[tuple[int, int], ...]) -> None:
        self.world = world = skirmish.world
        self.support, self.price = skirmish.support, skirmish.price
        self.battle = Forecast(world, enemies)
        self.trodden = world.hills.intersection([square for square, _ in enemies])
        in_range = [world.within(square, world.attackradius2) for square, _ in enemies]
        eventful = {*world.enemy_hills, *self.support}.union(*in_range)
        self.eventful = sum([bit for square, bit in skirmish.bits.items() if square in eventful])
        self.known: dict[int, float] = {}

    def outcome(self, plan: list[int], squares: int) -> float:
        """Most plans differ from an earlier one only in ants that are out of the fight."""
        if (engaged := squares & self.eventful) not in self.known:
            self.known[engaged] = self.forecast(plan)
        return self.known[engaged]

    def forecast(self, plan: list[int]) -> float:
        lost, killed = self.battle.deaths(plan + self.support)
        outcome = len(killed) - self.price * len(lost)
        razing = self.world.enemy_hills.keys() & plan
        if razing or self.trodden:
            outcome += HILL * (len(razing - lost) - len(self.trodden - killed))
        return outcome
