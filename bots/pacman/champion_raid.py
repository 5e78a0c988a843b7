"""The champion's attack: which dot or capsule to go for, and when to carry the load home."""

import math
from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from arena.bots.pacman.champion_pursuit import Board, Cell, PairSearch, Pursuit

DISCOUNT = 0.93  # What a dot is worth for each move that it is further away.
ROUTE_DOTS = 6  # The dots of one planned route. It is fixed, so that more nodes do not outweigh banking.
FORESIGHT = 7  # For this many moves a ghost is taken to head for wherever we go.
LINGERING = 2  # Beyond that, it is taken to be within this many moves of where it is now.
BLOCKED_RISK = 0.25  # The chance of losing the load to a ghost that could bar the way home.
TRAPPED_RISK = 0.9
DEATH_COST = 2.0  # The walk back, in dots.
BANK_VALUE = 0.25  # What bringing a dot home now adds, over bringing it later.
CALM_RANGE, CALM_SHARE = 20, 0.2  # With no ghost within so many moves, it adds only this share of that.
CAPSULE_VALUE = 5.0
SPARE_CAPSULE_VALUE = 0.2  # With no ghost near, it is only better than nothing.
HOMING_SLACK = 12  # Moves kept in hand at the end, for dodging on the way home.
FEAR_SLACK = 3
PAIR_RANGE = 9
FAR = 10**6


class Ghost(NamedTuple):
    cells: int
    """Where it may well be."""
    likeliest: Cell


class Raid(NamedTuple):
    """One agent's turn, as its attack sees it."""

    here: Cell
    load: int
    ghosts: list[Ghost]
    """The opponents that can kill now or soon."""
    food: frozenset[Cell]
    capsules: tuple[Cell, ...]
    spare_moves: int
    """This agent's moves until the game ends."""
    fear: int
    """The moves until a ghost can kill."""
    lead: int
    """Our points less theirs, counting what they carry."""
    must_bank: bool
    mate: Cell
    mate_goal: Cell | None
    """None unless the mate raids too."""


class Raider:
    def __init__(self, board: Board, seat: int, rng: Random, nodes: int, *, carries: bool) -> None:
        self._board, self._maze, self._seat = board, board.maze, seat
        self._rng, self._nodes = rng, nodes
        self._carries = carries
        self._border = board.maze.border(seat)
        self._food: frozenset[Cell] = frozenset()
        self._route_values: dict[Cell, float] = {}
        self._nearest: dict[Cell, list[tuple[float, Cell]]] = {}
        doors = [board.maze.distances(door) for door in self._border]
        self._homeward = {cell: min([door[cell] for door in doors], default=FAR) for cell in board.bit}
        self._frustration = Counter[Cell]()
        """By dot: the moves spent near it without getting anything."""
        self.idle = 0
        """Moves since it last ate."""
        self.goal: Cell | None = None

    def choose(self, raid: Raid, pursuit: Pursuit) -> Cell:
        """The cell to enter."""
        if raid.food != self._food:
            if raid.here in self._food - raid.food:
                self.idle = 0
                self._frustration.clear()
            self._food, self._route_values, self._nearest = raid.food, {}, {}
        ghosts = 0
        for ghost in raid.ghosts:
            ghosts |= ghost.cells
        reach = [ghosts]
        while len(reach) <= FORESIGHT:
            reach.append(self._board.spread(reach[-1]))
        steps = self._safest_steps(raid, pursuit, ghosts)
        if raid.here in raid.food and raid.here in steps:
            return raid.here  # In `classic`, the step over the border eats nothing.
        paths = self._paths(raid, steps, reach)
        options = self._options(raid, pursuit, paths, reach)
        _, self.goal = max(options, default=(0, None))
        self._note_frustration(raid)
        if self.goal is not None:
            return paths[self.goal][1]
        return self._flee(raid, pursuit, steps, ghosts)

    def _safest_steps(self, raid: Raid, pursuit: Pursuit, ghosts: int) -> list[Cell]:
        steps = self._board.steps[raid.here][:]
        self._rng.shuffle(steps)
        likeliest = sum({self._board.bit[ghost.likeliest] for ghost in raid.ghosts})
        for danger in (likeliest, ghosts):
            beside = self._board.spread(danger)
            steps = [s for s in steps if s in pursuit.refuges or not beside & self._board.bit[s]] or steps
            if self._carries:  # Where a dot scores at once, it may be worth a life.
                steps = [
                    s for s in steps if not pursuit.after_entering(pursuit.caught_by, s) & danger
                ] or steps
        distance = self._maze.distances(raid.here)
        near = [ghost.likeliest for ghost in raid.ghosts if distance[ghost.likeliest] <= PAIR_RANGE]
        if len(near) == 2 and self._maze.side(raid.here) != self._seat and self._carries:
            steps = PairSearch(self._board, pursuit, self._nodes).survivors(steps, *near)
        return steps

    def _paths(self, raid: Raid, steps: list[Cell], reach: list[int]) -> dict[Cell, tuple[int, Cell]]:
        """The time to each cell that no ghost can cut us off from, and the first step there."""
        board, side, seat = self._board, self._maze.side, self._seat
        # Timers do not add up, so a capsule is kept until the last one has nearly worn off.
        shunned = {raid.here, *(raid.capsules if raid.fear > FORESIGHT else ())}
        paths = {step: (1, step) for step in steps if step not in shunned}
        frontier, time = list(paths), 1
        while frontier:
            time += 1
            danger = reach[time if time <= FORESIGHT else LINGERING]
            ring = []
            for cell in frontier:
                for step in board.steps[cell]:
                    if (
                        step not in paths
                        and step not in shunned
                        and not (danger & board.bit[step] and side(step) != seat)
                    ):
                        paths[step] = (time, paths[cell][1])
                        ring.append(step)
            frontier = ring
        return paths

    def _options(
        self, raid: Raid, pursuit: Pursuit, paths: dict[Cell, tuple[int, Cell]], reach: list[int]
    ) -> Iterator[tuple[float, Cell]]:
        distance = self._maze.distances(raid.here)
        threat = min((distance[ghost.likeliest] for ghost in raid.ghosts), default=FAR)
        exits = [(paths[cell][0], cell) for cell in self._border if cell in paths]
        hurry = raid.load and (raid.must_bank or raid.spare_moves <= self._way_home(raid.here) + HOMING_SLACK)
        if raid.load and exits:
            time, cell = min(exits)
            worth = BANK_VALUE * raid.load * (2 if raid.lead <= 0 < raid.lead + raid.load else 1)
            if threat > CALM_RANGE:
                worth *= CALM_SHARE
            yield (FAR if hurry else worth * DISCOUNT ** (time / 2)), cell
        for cell in raid.capsules:
            # A capsule is wasted while the ghosts are scared, and worth most with one on our heels.
            if cell in paths and raid.ghosts:
                worth = CAPSULE_VALUE + raid.load if threat <= FORESIGHT else SPARE_CAPSULE_VALUE
                yield worth * DISCOUNT ** paths[cell][0] * self._appeal(cell), cell
        if hurry:
            return
        for cell in raid.food & paths.keys():
            time = paths[cell][0]
            if raid.load and time + self._way_home(cell) + HOMING_SLACK > raid.spare_moves:
                continue
            ghosts = reach[time if time <= FORESIGHT else LINGERING]
            risk = TRAPPED_RISK if ghosts & pursuit.caught_by[cell] else 0
            if not risk and self._carries and ghosts & pursuit.blocked_by[cell]:
                risk = BLOCKED_RISK
            risk *= min(1.0, FORESIGHT / threat) ** 2 if threat else 1
            if raid.fear > 0 and time + self._way_home(cell) > raid.fear + FEAR_SLACK:
                risk = max(risk, BLOCKED_RISK)  # The ghosts will have recovered before we are home.
            gain = self._route_value(cell) * DISCOUNT**time * self._appeal(cell) * (1 - risk)
            if raid.mate_goal and self._maze.distance(cell, raid.mate_goal) < 6:
                gain /= 3
            elif raid.mate_goal and self._carries and self._maze.distance(cell, raid.mate) < time:
                gain /= 2
            yield gain / (1 + risk * (raid.load + DEATH_COST)), cell

    def _appeal(self, cell: Cell) -> float:
        """Keep to a goal, unless it has long led nowhere."""
        return (1.25 if cell == self.goal else 1) * 0.85 ** self._frustration[cell]

    def _note_frustration(self, raid: Raid) -> None:
        self.idle += 1
        if self.goal and raid.ghosts and self.idle > 8:
            near = self._maze.distances(raid.here)
            if any(near[ghost.likeliest] <= FORESIGHT for ghost in raid.ghosts):
                around = self._maze.distances(self.goal)
                self._frustration.update(c for c in (*raid.food, *raid.capsules) if around[c] <= 5)

    def _route_value(self, cell: Cell) -> float:
        """The discounted dots of the best route that begins with this one."""
        if cell not in self._route_values:
            nodes = self._nodes // len(self._food)
            self._route_values[cell] = self._best_route((cell,), nodes)
        return self._route_values[cell]

    def _best_route(self, route: tuple[Cell, ...], nodes: int) -> float:
        """Try the nearest dots next, as many of them as the nodes allow at each of the steps to come."""
        dots, left = ROUTE_DOTS - len(route), len(self._food) - len(route)
        if not dots or not left:
            return 1.0
        width = min(left, max(1, math.ceil((nodes / dots) ** (1 / dots))))
        share = max(0, nodes - 1) // width
        best = 0.0
        for discount, dot in self._dots_from(route[-1]):
            if dot not in route:
                if dots == 1:
                    return 1 + discount
                best = max(best, discount * self._best_route((*route, dot), share))
                if not (width := width - 1):
                    break
        return 1 + best

    def _dots_from(self, cell: Cell) -> list[tuple[float, Cell]]:
        """The dots with their discounts, the nearest first."""
        if cell not in self._nearest:
            distance = self._maze.distances(cell)
            gaps = sorted([(distance[dot], dot) for dot in self._food])
            self._nearest[cell] = [(DISCOUNT**gap, dot) for gap, dot in gaps]
        return self._nearest[cell]

    def _way_home(self, cell: Cell) -> int:
        return self._homeward.get(cell, FAR)

    def _flee(self, raid: Raid, pursuit: Pursuit, steps: list[Cell], ghosts: int) -> Cell:
        """With nothing in reach: towards home, by a way that cannot be barred if there is one."""
        return min(
            steps,
            key=lambda step: (
                bool(pursuit.after_entering(pursuit.blocked_by, step) & ghosts),
                step == raid.here,
                self._way_home(step),
            ),
        )
