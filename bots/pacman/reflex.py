"""One attacker and one defender that weigh their next step, and know only the opponents in sight."""

from typing import Any, NamedTuple

from arena import sdk
from arena.games.pacman import MOVES, Maze, best_moves

Cell = tuple[int, int]
Features = dict[str, float]

PARAMS: dict[str, Any] = {
    # The weights of a move's features.
    "food": 100,
    "distance": -1,
    "catch": 200,
    "caught": -1000,
    "ghost": -2,
    "away": -50,
    "stop": -3,
    # The attacker's choice of a goal.
    "contested": 3,
    "margin": 2,
    "berth": 8,
    "capsule_range": 4,
    "load": 8,
    "patience": 30,
    # Handicaps, for measuring what knowledge is worth.
    "patrol": True,
    "sight": None,
}

NEAR = 5
SPARED_DOTS = 2


class Opponent(NamedTuple):
    cell: Cell
    pacman: bool
    scared: int
    raider: bool
    """It invaded last, or no opponent has yet."""


class Reflex(sdk.Bot):
    def start(self) -> None:
        self.maze = maze = Maze(self.setup)
        self.rivals = self.raiders = [1 - self.seat, 3 - self.seat]
        # On a map whose halves do not meet, the start stands in for the border.
        self.border = maze.border(self.seat) or [tuple(self.setup["starts"][self.seat])]
        doors = [maze.distances(door) for door in self.border]
        self.to_border = {cell: min([door[cell] for door in doors]) for cell in maze.cells}
        self.post = min(self.border, key=lambda cell: sum(door[cell] for door in doors))
        self.search_goal: Cell | None = None
        self.detour: Cell | None = None
        self.stalled = self.dots_left = 0

    def locate(self, observation: Any) -> dict[int, Cell]:
        """Where the opponents are, as far as this bot knows."""
        positions = [agent["position"] for agent in observation["agents"]]
        cells = {agent: (at[0], at[1]) for agent, at in enumerate(positions) if at is not None}
        sight = self.params["sight"]
        return {
            agent: cells[agent]
            for agent in self.rivals
            if agent in cells
            and (
                sight is None
                or any(_manhattan(cells[agent], cells[own]) <= sight for own in self.setup["team"])
            )
        }

    def attacks(self, observation: Any, opponents: list[Opponent]) -> bool:
        """Whether the agent to move is the attacker."""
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
        for action, cell in self.maze.moves[here].items():
            moves[action].update(self._meetings(cell, me["scared"], opponents))
        return self.rng.choice(best_moves(moves, self.params))

    def _meetings(self, cell: Cell, scared: int, opponents: list[Opponent]) -> Features:
        """Whether a step to this cell eats an opponent, or lets one eat this agent."""
        at_home = self.maze.side(cell) == self.seat
        catch = caught = False
        for opponent in opponents:
            gap = self.maze.distance(opponent.cell, cell)
            if gap <= 1:
                loses = scared > 0 if at_home else opponent.scared <= gap
                caught = caught or loses
                catch = catch or (gap == 0 and not loses)
        return {"catch": catch, "caught": caught}

    def _attack(self, observation: Any, here: Cell, opponents: list[Opponent]) -> dict[str, Features]:
        maze = self.maze
        ghosts = [
            opponent.cell
            for opponent in opponents
            if not opponent.pacman and opponent.scared <= min(NEAR, maze.distance(here, opponent.cell))
        ]
        dots = self._in_half(observation["food"], 1 - self.seat)
        capsules = self._in_half(observation["capsules"], 1 - self.seat)
        capsule = self._capsule_to_take(here, capsules, ghosts)
        goal = capsule or self._attack_goal(observation, here, dots, ghosts)
        if self._late_for_home(observation, here):
            dots = []  # or a row of them would lead it on past the end of the game
        moves: dict[str, Features] = {}
        for action, cell in maze.moves[here].items():
            gap = min([maze.distance(ghost, cell) for ghost in ghosts], default=NEAR)
            exposed = maze.side(cell) != self.seat and gap < NEAR
            moves[action] = {
                "food": cell in (capsules if exposed else dots),
                "distance": maze.distance(goal, cell),
                "ghost": 1 / max(gap, 1) if exposed else 0,
                "stop": action == "Stop",
            }
        return moves

    def _capsule_to_take(self, here: Cell, capsules: list[Cell], ghosts: list[Cell]) -> Cell | None:
        """With a ghost about, the nearest capsule that this agent reaches first."""
        mine = self.maze.distances(here)
        if all(mine[ghost] > self.params["capsule_range"] for ghost in ghosts):
            return None
        won = [cell for cell in capsules if all(mine[cell] < self.maze.distance(g, cell) for g in ghosts)]
        return min(won, key=mine.__getitem__, default=None)

    def _attack_goal(self, observation: Any, here: Cell, dots: list[Cell], ghosts: list[Cell]) -> Cell:
        mine = self.maze.distances(here)
        theirs = [self.maze.distances(ghost) for ghost in ghosts]
        contested: float = self.params["contested"]
        margin: float = self.params["margin"]

        def cost(goal: Cell) -> float:
            """The walk, and more for each step missing from a lead over the ghosts. A deep goal needs more lead."""
            needed = mine[goal] + margin + self.to_border[goal] / 2
            missing = 0.0
            for ghost in theirs:
                missing = max(missing, needed - ghost[goal])
            return mine[goal] + contested * missing

        if not dots or self._should_bank(observation, here, len(dots)):
            return min(self.border, key=cost)
        return self._way_round(here, len(dots)) or self._by_a_quiet_door(here, min(dots, key=cost), ghosts)

    def _by_a_quiet_door(self, here: Cell, dot: Cell, ghosts: list[Cell]) -> Cell:
        """The dot, or first a border cell that is worth the longer walk because no ghost is near it."""
        if not ghosts or self.maze.side(here) != self.seat:
            return dot
        mine, onward = self.maze.distances(here), self.maze.distances(dot)

        def cost(door: Cell) -> float:
            missing = self.params["berth"] - min(self.maze.distance(ghost, door) for ghost in ghosts)
            return float(mine[door] + onward[door] + self.params["contested"] * max(0, missing))

        door = min(self.border, key=cost)
        return door if mine[door] + onward[door] > mine[dot] else dot

    def _should_bank(self, observation: Any, here: Cell, dots_left: int) -> bool:
        load = observation["agents"][observation["agent"]]["carrying"]
        enough = load >= self.params["load"] or dots_left <= SPARED_DOTS
        return bool(load and enough) or self._late_for_home(observation, here)

    def _late_for_home(self, observation: Any, here: Cell) -> bool:
        load, moves_left = observation["agents"][observation["agent"]]["carrying"], observation["moves_left"]
        return bool(load and moves_left is not None and moves_left // 4 <= self.to_border[here] + NEAR)

    def _way_round(self, here: Cell, dots_left: int) -> Cell | None:
        """Two agents can face each other across the border for ever. After a while, try another way in."""
        if dots_left != self.dots_left or self.to_border[here] > NEAR:
            self.dots_left, self.stalled = dots_left, 0
        self.stalled += 1
        if self.stalled > self.params["patience"]:
            self.stalled, self.detour = 0, self.rng.choice(self.border)
        if self.detour == here:
            self.detour = None
        return self.detour

    def _defend(self, observation: Any, here: Cell, opponents: list[Opponent]) -> dict[str, Features]:
        goal = self._defence_goal(observation, here, opponents)
        return {
            action: {"distance": self.maze.distance(goal, cell), "away": self.maze.side(cell) != self.seat}
            for action, cell in self.maze.moves[here].items()
        }

    def _defence_goal(self, observation: Any, here: Cell, opponents: list[Opponent]) -> Cell:
        searched, self.search_goal = self.search_goal, None
        if self.maze.side(here) != self.seat:
            return min(self.border, key=lambda door: self.maze.distance(door, here))
        if invaders := [opponent.cell for opponent in opponents if opponent.pacman]:
            return min(invaders, key=lambda invader: self.maze.distance(invader, here))
        raiders = [self.maze.distances(opponent.cell) for opponent in opponents if opponent.raider]
        if not raiders and not self.params["patrol"]:
            return self._wander(here, observation["agents"][observation["agent"]]["direction"])
        if any(observation["agents"][agent]["pacman"] for agent in self.rivals):
            # An invader is out of sight: make the rounds of the dots that it is after.
            if searched is None or searched == here:
                searched = self.rng.choice(self._in_half(observation["food"], self.seat) or self.border)
            self.search_goal = searched
            return searched
        # Wait where their attacker can come in soonest.
        doors = [(raider[door], door) for raider in raiders for door in self.border]
        return min(doors)[1] if doors else self.post

    def _wander(self, here: Cell, facing: str) -> Cell:
        """A random step at home that turns back only in a dead end."""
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
