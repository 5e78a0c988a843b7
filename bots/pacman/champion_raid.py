"""The champion's attack: which dot or capsule to go for, and when to carry the load home."""

from collections import Counter
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from arena.bots.pacman.champion_pursuit import Board, Cell, PairSearch, Pursuit
from arena.bots.pacman.champion_routes import DISCOUNT, Routes

CHASE_MOVES = 7  # For this many moves, a ghost is assumed to head for wherever we go.
DRIFT_MOVES = 2  # After those, a ghost is assumed to be within this many moves of where it is now.
BLOCKED_RISK = 0.25  # The chance of losing the load to a ghost that could bar the way home.
# The chance of losing the load to a ghost that could force our death.
TRAPPED_RISK = 0.9
DEATH_COST = 2.0  # Walking back after a death costs as much as this many dots.
BANK_VALUE = 0.25  # Bringing a dot home now, rather than later, is worth this much.
CALM_RANGE, CALM_SHARE = 20, 0.2  # With no ghost within this range, going home has this share of its value.
CAPSULE_VALUE = 5.0
SPARE_CAPSULE_VALUE = 0.2  # With no ghost near, a capsule is worth only a little.
HOMING_SLACK = 12  # The raider starts home this many moves early, to allow for dodging on the way.
SCARED_SLACK = 3  # The raider may still be on its way home for this many moves after the ghosts recover.
# Two ghosts within this distance are searched together.
PAIR_RANGE = 9
FAR = 10**6


class Ghost(NamedTuple):
    cells: int
    """The cells where the ghost plausibly is, as bits."""
    likeliest: Cell


class Raid(NamedTuple):
    """What the raider needs to know about one agent's turn."""

    here: Cell
    load: int
    ghosts: list[Ghost]
    """The opponents that can kill now or soon."""
    food: frozenset[Cell]
    capsules: tuple[Cell, ...]
    moves_left: int
    """The moves that this agent has left before the game ends."""
    scared_moves: int
    """The number of moves until a ghost can kill again."""
    lead: int
    """Our points less theirs, counting what they carry."""
    must_bank: bool
    mate: Cell
    mate_goal: Cell | None
    """The teammate's goal, or None if the teammate is not raiding."""
    mate_tour: tuple[Cell, ...]


class Raider:
    def __init__(self, board: Board, seat: int, rng: Random, nodes: float, *, carries: bool) -> None:
        self._board, self._maze, self._seat = board, board.maze, seat
        self._rng, self._nodes = rng, nodes
        self._carries = carries
        self._border = board.maze.border(seat)
        self._food: frozenset[Cell] = frozenset()
        self._routes = Routes(board, board.maze.cells[0], (), nodes)
        self._homeward = board.distances(*self._border)
        self._wasted_moves = Counter[Cell]()
        """For each dot, the moves spent going for it or its neighbours without eating anything."""
        self.idle = 0
        """The number of moves since this agent last ate a dot."""
        self.goal: Cell | None = None
        self.tour: tuple[Cell, ...] = ()
        """The dots that this agent means to eat while the ghosts are scared."""

    def choose(self, raid: Raid, pursuit: Pursuit) -> Cell:
        """Return the cell to enter."""
        if raid.food != self._food:
            if raid.here in self._food - raid.food:
                self.idle = 0
                self._wasted_moves.clear()
            self._food, self._routes = raid.food, Routes(self._board, raid.here, raid.food, self._nodes)
        ghosts = 0
        for ghost in raid.ghosts:
            ghosts |= ghost.cells
        reach = [ghosts]
        while len(reach) <= CHASE_MOVES:
            reach.append(self._board.spread(reach[-1]))
        steps = self._safest_steps(raid, pursuit, ghosts)
        if raid.here in raid.food and raid.here in steps:
            return raid.here  # In `classic`, the step over the border left this dot uneaten.
        paths = self._paths(raid, steps, reach)
        self.tour = self._plan_tour(raid, paths) if self._carries and raid.scared_moves else ()
        options = self._options(raid, pursuit, paths, reach)
        _, self.goal = max(options, default=(0, None))
        self._count_wasted_moves(raid)
        if self.goal is not None:
            return paths[self.goal][1]
        return self._flee(raid, pursuit, steps, ghosts)

    def _safest_steps(self, raid: Raid, pursuit: Pursuit, ghosts: int) -> list[Cell]:
        steps = self._board.steps[raid.here][:]
        self._rng.shuffle(steps)
        likeliest = sum({self._board.bit[ghost.likeliest] for ghost in raid.ghosts})
        for danger in (likeliest, ghosts):
            beside = self._board.spread(danger)
            steps = [s for s in steps if pursuit.is_refuge(s) or not beside & self._board.bit[s]] or steps
            if self._carries:  # In `classic` a dot scores at once, so it may be worth dying for.
                steps = [
                    s for s in steps if not pursuit.after_entering(pursuit.caught_by, s) & danger
                ] or steps
        distance = self._board.distances(raid.here)
        near = [ghost.likeliest for ghost in raid.ghosts if distance[ghost.likeliest] <= PAIR_RANGE]
        if len(near) == 2 and self._maze.side(raid.here) != self._seat and self._carries:
            steps = PairSearch(self._board, pursuit, self._nodes).survivors(steps, *near)
        return steps

    def _paths(self, raid: Raid, steps: list[Cell], reach: list[int]) -> dict[Cell, tuple[int, Cell]]:
        """For each cell that no ghost can cut us off from, return the time to reach it and the first step."""
        board, side, seat = self._board, self._maze.side, self._seat
        # Scared timers do not add up, so a capsule is saved until the previous one has nearly worn off.
        avoided = {raid.here, *(raid.capsules if raid.scared_moves > CHASE_MOVES else ())}
        paths = {step: (1, step) for step in steps if step not in avoided}
        frontier, time = list(paths), 1
        while frontier:
            time += 1
            danger = reach[time if time <= CHASE_MOVES else DRIFT_MOVES]
            ring = []
            for cell in frontier:
                for step in board.steps[cell]:
                    if (
                        step not in paths
                        and step not in avoided
                        and not (danger & board.bit[step] and side(step) != seat)
                    ):
                        paths[step] = (time, paths[cell][1])
                        ring.append(step)
            frontier = ring
        return paths

    def _plan_tour(self, raid: Raid, paths: dict[Cell, tuple[int, Cell]]) -> tuple[Cell, ...]:
        """Return the dots to eat so as to be home, or at the next capsule, when the ghosts recover."""
        home_in = min(raid.scared_moves + SCARED_SLACK, raid.moves_left - HOMING_SLACK)
        to_capsule = self._board.distances(*raid.capsules)
        deadlines = {
            dot: max(home_in - self._way_home(dot), raid.scared_moves - to_capsule[dot])
            for dot in raid.food.difference(raid.mate_tour) & paths.keys()
        }
        return self._routes.best_tour(raid.here, deadlines, self.tour)

    def _options(
        self, raid: Raid, pursuit: Pursuit, paths: dict[Cell, tuple[int, Cell]], reach: list[int]
    ) -> Iterator[tuple[float, Cell]]:
        distance = self._board.distances(raid.here)
        threat = min((distance[ghost.likeliest] for ghost in raid.ghosts), default=FAR)
        exits = [(paths[cell][0], cell) for cell in self._border if cell in paths]
        hurry = raid.load and (raid.must_bank or raid.moves_left <= self._way_home(raid.here) + HOMING_SLACK)
        if raid.load and exits:
            time, cell = min(exits)
            worth = BANK_VALUE * raid.load * (2 if raid.lead <= 0 < raid.lead + raid.load else 1)
            if threat > CALM_RANGE:
                worth *= CALM_SHARE
            yield (FAR if hurry else worth * DISCOUNT ** (time / 2)), cell
        for cell in raid.capsules:
            # A capsule is wasted while the ghosts are scared, and is worth most when one is close behind.
            if cell in paths and raid.ghosts:
                worth = CAPSULE_VALUE + raid.load if threat <= CHASE_MOVES else SPARE_CAPSULE_VALUE
                yield worth * DISCOUNT ** paths[cell][0] * self._goal_bias(cell), cell
        if hurry:
            return
        if self.tour:
            yield FAR, self.tour[0]
            return
        if raid.load and raid.scared_moves:
            refuges = exits + [(paths[cell][0], cell) for cell in raid.capsules if cell in paths]
            if refuges:
                yield FAR, min(refuges)[1]
                return
        route_values = self._routes.values()
        for cell in raid.food & paths.keys():
            time = paths[cell][0]
            if raid.load and time + self._way_home(cell) + HOMING_SLACK > raid.moves_left:
                continue
            ghosts = reach[time if time <= CHASE_MOVES else DRIFT_MOVES]
            risk = TRAPPED_RISK if ghosts & pursuit.caught_by[cell] else 0
            if not risk and self._carries and ghosts & pursuit.blocked_by[cell]:
                risk = BLOCKED_RISK
            risk *= min(1.0, CHASE_MOVES / threat) ** 2 if threat else 1
            if raid.scared_moves > 0 and time + self._way_home(cell) > raid.scared_moves + SCARED_SLACK:
                risk = max(risk, BLOCKED_RISK)  # The ghosts will have recovered before we are home.
            gain = route_values.get(cell, 1) * DISCOUNT**time * self._goal_bias(cell) * (1 - risk)
            if raid.mate_goal and self._board.distances(raid.mate_goal)[cell] < 6:
                gain /= 3
            elif raid.mate_goal and self._carries and self._board.distances(raid.mate)[cell] < time:
                gain /= 2
            yield gain / (1 + risk * (raid.load + DEATH_COST)), cell

    def _goal_bias(self, cell: Cell) -> float:
        """Return a factor that favours the present goal, and penalises goals that have long been out of reach."""
        return (1.25 if cell == self.goal else 1) * 0.85 ** self._wasted_moves[cell]

    def _count_wasted_moves(self, raid: Raid) -> None:
        self.idle += 1
        if self.goal and raid.ghosts and self.idle > 8:
            near = self._board.distances(raid.here)
            if any(near[ghost.likeliest] <= CHASE_MOVES for ghost in raid.ghosts):
                around = self._board.distances(self.goal)
                self._wasted_moves.update(c for c in (*raid.food, *raid.capsules) if around[c] <= 5)

    def _way_home(self, cell: Cell) -> int:
        return self._homeward.get(cell, FAR)

    def _flee(self, raid: Raid, pursuit: Pursuit, steps: list[Cell], ghosts: int) -> Cell:
        """Choose a step when no goal is in reach. It leads home, by a way that cannot be barred if there is one."""
        return min(
            steps,
            key=lambda step: (
                bool(pursuit.after_entering(pursuit.blocked_by, step) & ghosts),
                step == raid.here,
                self._way_home(step),
            ),
        )
