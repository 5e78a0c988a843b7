"""A bot with one attacker and one defender, which weigh their next step and know only the opponents in sight."""

from typing import Any, NamedTuple

from arena import sdk
from arena.games.pacman import MOVES, Maze, best_moves

Cell = tuple[int, int]
Features = dict[str, float]

PARAMS: dict[str, Any] = {
    # These are the weights of a move's features.
    "food": 100,  # The attacker eats a dot, or only a capsule with a ghost under 5 steps away.
    "distance": -1,  # The steps left to the goal.
    "catch": 200,  # It eats an opponent.
    "caught": -1000,  # It ends on or beside an opponent that can eat it.
    "ghost": -2,  # 1 over the attacking Pacman's steps to a ghost under 5 away.
    "away": -50,  # The defender is outside its half.
    "stop": -3,  # The attacker stands still.
    # These steer the attacker's choice of a goal.
    "contested": 3,  # The detour that it accepts for each step missing from `margin` and `berth`.
    "margin": 2,  # Its wanted lead over ghosts at a goal, plus half the goal's depth.
    "berth": 8,  # Its wanted steps between a ghost and its border crossing.
    "capsule_range": 4,  # A ghost this close sends it to a capsule.
    "load": 8,  # The dots that send it home.
    "patience": 30,  # Its moves near the border without a dot, before it tries another way in.
    # These are handicaps, for measuring what knowledge of the opponents is worth.
    "patrol": True,  # With false, a defender that knows of no attacker wanders.
    "sight": None,  # `reflex` ignores opponents beyond this Manhattan distance.
}

NEAR = 5
SPARED_DOTS = 2


class Opponent(NamedTuple):
    cell: Cell
    pacman: bool
    scared: int
    raider: bool
    """Whether this opponent was the last to invade. It is true of both until one has invaded."""


class Reflex(sdk.Bot):
    def start(self) -> None:
        self.maze = maze = Maze(self.setup)
        self.rivals = self.raiders = [1 - self.seat, 3 - self.seat]
        # On a map whose halves do not meet, the starting cell stands in for the border.
        self.border = maze.border(self.seat) or [tuple(self.setup["starts"][self.seat])]
        entrances = [maze.distances(entrance) for entrance in self.border]
        self.to_border = {cell: min([entrance[cell] for entrance in entrances]) for cell in maze.cells}
        self.post = min(self.border, key=lambda cell: sum(entrance[cell] for entrance in entrances))
        self.search_goal: Cell | None = None
        self.detour: Cell | None = None
        self.stalled = self.dots_left = 0
        self.food: list[list[int]] = []
        self.dots: list[Cell] = []
        """The part of `food` that this team can eat."""
        self.best_dots: dict[tuple[Cell, ...], Cell] = {}
        """The best of `dots`, by the cells of the attacker and the ghosts. A stand-off repeats them often."""

    def locate(self, observation: Any) -> dict[int, Cell]:
        """Return the cells of the opponents whose position this bot knows."""
        agents, sight = observation["agents"], self.params["sight"]
        cells = {agent: (at[0], at[1]) for agent in self.rivals if (at := agents[agent]["position"])}
        if sight is None:
            return cells
        own = [agents[agent]["position"] for agent in self.setup["team"]]
        return {
            agent: cell for agent, cell in cells.items() if any(_manhattan(cell, at) <= sight for at in own)
        }

    def attacks(self, observation: Any, opponents: list[Opponent]) -> bool:
        """Return whether the agent to move is the attacker."""
        return bool(observation["agent"] == self.seat)

    def act(self, observation: Any) -> str:
        agents = observation["agents"]
        self.raiders = [agent for agent in self.rivals if agents[agent]["pacman"]] or self.raiders
        opponents = [
            Opponent(cell, agents[agent]["pacman"], agents[agent]["scared"], agent in self.raiders)
            for agent, cell in self.locate(observation).items()
        ]
        me = agents[observation["agent"]]
        here = (me["position"][0], me["position"][1])
        role = self._attack if self.attacks(observation, opponents) else self._defend
        moves = role(observation, here, opponents)
        if close := [each for each in opponents if _manhattan(each.cell, here) <= 2]:
            for action, cell in self.maze.moves[here].items():
                moves[action].update(self._collisions(cell, me["scared"], close))
        return self.rng.choice(best_moves(moves, self.params))

    def _collisions(self, cell: Cell, scared: int, opponents: list[Opponent]) -> Features:
        """Return whether a step to this cell eats an opponent, and whether it lets one eat this agent."""
        at_home = self.maze.side(cell) == self.seat
        catch = caught = False
        for opponent in opponents:
            gap = _manhattan(opponent.cell, cell)
            if gap <= 1:
                loses = scared > 0 if at_home else opponent.scared <= gap
                caught = caught or loses
                catch = catch or (gap == 0 and not loses)
        return {"catch": catch, "caught": caught}

    def _attack(self, observation: Any, here: Cell, opponents: list[Opponent]) -> dict[str, Features]:
        maze = self.maze
        ghosts = [
            cell
            for cell, pacman, scared, _ in opponents
            if not pacman and (not scared or scared <= min(NEAR, maze.distance(cell, here)))
        ]
        if observation["food"] != self.food:
            self.food, self.best_dots = observation["food"], {}
            self.dots = self._in_half(self.food, 1 - self.seat)
        dots, near = self.dots, [ghost for ghost in ghosts if _manhattan(ghost, here) <= NEAR]
        capsules = self._in_half(observation["capsules"], 1 - self.seat) if ghosts else []
        capsule = self._capsule_to_take(here, capsules, ghosts) if capsules else None
        goal = capsule or self._attack_goal(observation, here, dots, ghosts)
        if self._late_for_home(observation, here):
            dots = []  # Otherwise a row of dots would lead it on until the game ends.
        moves: dict[str, Features] = {}
        to_goal = maze.distances(goal)
        for action, cell in maze.moves[here].items():
            abroad = near and maze.side(cell) != self.seat
            gap = min([maze.distance(ghost, cell) for ghost in near]) if abroad else NEAR
            exposed = gap < NEAR
            moves[action] = {
                "food": cell in (capsules if exposed else dots),
                "distance": to_goal[cell],
                "ghost": 1 / max(gap, 1) if exposed else 0,
                "stop": action == "Stop",
            }
        return moves

    def _capsule_to_take(self, here: Cell, capsules: list[Cell], ghosts: list[Cell]) -> Cell | None:
        """If a ghost is near, return the nearest capsule that this agent reaches before any ghost."""
        distance, reach = self.maze.distance, self.params["capsule_range"]
        if all(_manhattan(ghost, here) > reach or distance(ghost, here) > reach for ghost in ghosts):
            return None
        reachable = [
            cell for cell in capsules if all(distance(cell, here) < distance(cell, g) for g in ghosts)
        ]
        return min(reachable, key=lambda cell: distance(cell, here), default=None)

    def _attack_goal(self, observation: Any, here: Cell, dots: list[Cell], ghosts: list[Cell]) -> Cell:
        if not dots or self._should_bank(observation, here, len(dots)):
            return self._cheapest(self.border, here, ghosts)
        if detour := self._detour_if_stalled(here, len(dots)):
            return detour
        if (cells := (here, *ghosts)) not in self.best_dots:
            self.best_dots[cells] = self._via_unguarded_entrance(
                here, self._cheapest(dots, here, ghosts), ghosts
            )
        return self.best_dots[cells]

    def _cheapest(self, goals: list[Cell], here: Cell, ghosts: list[Cell]) -> Cell:
        """A goal costs its distance, plus a penalty for too small a lead over the ghosts. Deep goals need more."""
        contested, margin = self.params["contested"], self.params["margin"]
        # Distances are measured from the goals, which stay put, because each new origin takes a search.
        tables = list(map(self.maze.distances, goals))
        costs: list[float] = [steps[here] for steps in tables]
        if ghosts:
            for index, steps in enumerate(tables):
                theirs = min(steps[ghosts[0]], steps[ghosts[-1]])  # There are at most two.
                if (missing := costs[index] + margin + self.to_border[goals[index]] / 2 - theirs) > 0:
                    costs[index] += contested * missing
        return goals[costs.index(min(costs))]

    def _via_unguarded_entrance(self, here: Cell, dot: Cell, ghosts: list[Cell]) -> Cell:
        """Return the dot, or a border cell on the way that is worth a longer walk because no ghost is near it."""
        if not ghosts or self.maze.side(here) != self.seat:
            return dot
        onward = self.maze.distances(dot)

        def cost(entrance: Cell) -> float:
            steps = self.maze.distances(entrance)
            missing = self.params["berth"] - min(map(steps.__getitem__, ghosts))
            return float(steps[here] + steps[dot] + self.params["contested"] * max(0, missing))

        entrance = min(self.border, key=cost)
        return entrance if self.maze.distance(entrance, here) + onward[entrance] > onward[here] else dot

    def _should_bank(self, observation: Any, here: Cell, dots_left: int) -> bool:
        load = observation["agents"][observation["agent"]]["carrying"]
        enough = load >= self.params["load"] or dots_left <= SPARED_DOTS
        return bool(load and enough) or self._late_for_home(observation, here)

    def _late_for_home(self, observation: Any, here: Cell) -> bool:
        load, moves_left = observation["agents"][observation["agent"]]["carrying"], observation["moves_left"]
        return bool(load and moves_left is not None and moves_left // 4 <= self.to_border[here] + NEAR)

    def _detour_if_stalled(self, here: Cell, dots_left: int) -> Cell | None:
        """Return another border cell to try after a long stall. Two agents could face each other for ever."""
        if dots_left != self.dots_left or self.to_border[here] > NEAR:
            self.dots_left, self.stalled = dots_left, 0
        self.stalled += 1
        if self.stalled > self.params["patience"]:
            self.stalled, self.detour = 0, self.rng.choice(self.border)
        if self.detour == here:
            self.detour = None
        return self.detour

    def _defend(self, observation: Any, here: Cell, opponents: list[Opponent]) -> dict[str, Features]:
        to_goal = self.maze.distances(self._defence_goal(observation, here, opponents))
        return {
            action: {"distance": to_goal[cell], "away": self.maze.side(cell) != self.seat}
            for action, cell in self.maze.moves[here].items()
        }

    def _defence_goal(self, observation: Any, here: Cell, opponents: list[Opponent]) -> Cell:
        searched, self.search_goal = self.search_goal, None
        if self.maze.side(here) != self.seat:
            return min(self.border, key=lambda entrance: self.maze.distance(entrance, here))
        if invaders := [opponent.cell for opponent in opponents if opponent.pacman]:
            return min(invaders, key=lambda invader: self.maze.distance(invader, here))
        raiders = [opponent.cell for opponent in opponents if opponent.raider]
        if not raiders and not self.params["patrol"]:
            return self._wander(here, observation["agents"][observation["agent"]]["direction"])
        if any(observation["agents"][agent]["pacman"] for agent in self.rivals):
            # An invader is out of sight, so the defender patrols the dots that it is after.
            if searched is None or searched == here:
                searched = self.rng.choice(self._in_half(observation["food"], self.seat) or self.border)
            self.search_goal = searched
            return searched
        # The defender waits where their attacker can come in soonest.
        entrances = [
            (self.maze.distance(entrance, raider), entrance) for raider in raiders for entrance in self.border
        ]
        return min(entrances)[1] if entrances else self.post

    def _wander(self, here: Cell, facing: str) -> Cell:
        """Return a random step within the home half, which turns back only in a dead end."""
        behind = (here[0] - MOVES[facing][0], here[1] - MOVES[facing][1])
        home = [cell for cell in self.maze.moves[here].values() if self.maze.side(cell) == self.seat]
        onward = [cell for cell in home if cell not in (here, behind)]
        return self.rng.choice(onward or [cell for cell in home if cell != here] or home)

    def _in_half(self, cells: list[list[int]], seat: int) -> list[Cell]:
        half = self.maze.width // 2
        return [(x, y) for x, y in cells if (x >= half) == seat]


def _manhattan(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


if __name__ == "__main__":
    sdk.run(Reflex, params=PARAMS)
