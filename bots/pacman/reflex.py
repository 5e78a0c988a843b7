"""One attacker and one defender that weigh their next step, and know only the opponents in sight."""

from typing import Any, NamedTuple

from arena import sdk
from arena.games.pacman import Maze, best_moves

Cell = tuple[int, int]
Features = dict[str, float]

PARAMS = {
    # The weights of a move's features.
    "food": 100,
    "distance": -1,
    "catch": 200,
    "caught": -1000,
    "ghost": -2,
    "away": -50,
    "stop": -3,
    # The choice of a goal.
    "contested": 3,
    "load": 5,
    "patience": 30,
}

NEAR = 5
"""A ghost within this many steps is a threat."""


class Opponent(NamedTuple):
    cell: Cell
    pacman: bool
    scared: int


class Reflex(sdk.Bot):
    def start(self) -> None:
        self.maze = Maze(self.setup)
        self.border = self.maze.border(self.seat) or [tuple(self.setup["starts"][self.seat])]
        self.post = min(self.border, key=self._walk_to_border)
        self.errands: dict[int, Cell] = {}
        """Where an agent is going for want of a better goal."""
        self.stalled = dict.fromkeys(self.setup["team"], 0)

    def locate(self, observation: Any) -> dict[int, Cell]:
        """Where the opponents are, as far as this bot knows."""
        agents = observation["agents"]
        seen = {agent: agents[agent]["position"] for agent in (1 - self.seat, 3 - self.seat)}
        return {agent: (cell[0], cell[1]) for agent, cell in seen.items() if cell is not None}

    def attacks(self, observation: Any, opponents: list[Opponent]) -> bool:
        """Whether the agent to move is the attacker."""
        return bool(observation["agent"] == self.seat)

    def act(self, observation: Any) -> str:
        agents = observation["agents"]
        opponents = [
            Opponent(cell, agents[agent]["pacman"], agents[agent]["scared"])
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
        catch = caught = 0
        for opponent in opponents:
            gap = self.maze.distance(opponent.cell, cell)
            if gap <= 1:
                if scared if at_home else opponent.scared <= gap:
                    caught = 1
                elif gap == 0:
                    catch = 1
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
        goal = self._attack_goal(observation, here, dots, capsules, ghosts)
        moves: dict[str, Features] = {}
        for action, cell in maze.moves[here].items():
            gap = min([maze.distance(ghost, cell) for ghost in ghosts], default=NEAR)
            exposed = maze.side(cell) != self.seat and gap < NEAR
            moves[action] = {
                "food": cell in capsules if exposed else cell in dots,
                "distance": maze.distance(goal, cell),
                "ghost": 1 / max(gap, 1) if exposed else 0,
                "stop": action == "Stop",
            }
        return moves

    def _attack_goal(
        self, observation: Any, here: Cell, dots: list[Cell], capsules: list[Cell], ghosts: list[Cell]
    ) -> Cell:
        agent = observation["agent"]
        me = observation["agents"][agent]
        mine = self.maze.distances(here)
        theirs = [self.maze.distances(ghost) for ghost in ghosts]
        contested = self.params["contested"]

        def cost(goal: Cell) -> float:
            """The walk, and more for each step by which a ghost would be there first."""
            late = 0
            for ghost in theirs:
                late = max(late, mine[goal] + 2 - ghost[goal])
            return float(mine[goal] + contested * late)

        if me["pacman"]:
            self.errands.pop(agent, None)
            if any(mine[ghost] < NEAR for ghost in ghosts):
                return min(self.border + capsules, key=cost)
        if not dots or me["carrying"] and self._should_bank(observation, here, dots):
            self.stalled[agent] = 0
            return min(self.border, key=cost)
        # Two agents can face each other across the border for ever. Try another way in.
        self.stalled[agent] = 0 if min(mine[dot] for dot in dots) <= 1 else self.stalled[agent] + 1
        if self.stalled[agent] > self.params["patience"] and ghosts and here in self.border:
            self.stalled[agent] = 0
            self.errands[agent] = self.rng.choice(self.border)
        if self.errands.get(agent) == here:
            del self.errands[agent]
        return self.errands.get(agent) or min(dots, key=cost)

    def _should_bank(self, observation: Any, here: Cell, dots: list[Cell]) -> bool:
        if observation["agents"][observation["agent"]]["carrying"] >= self.params["load"] or len(dots) <= 2:
            return True
        way_home = min(self.maze.distance(here, cell) for cell in self.border)
        moves_left = observation["moves_left"]
        return moves_left is not None and moves_left // 4 <= way_home + NEAR

    def _defend(self, observation: Any, here: Cell, opponents: list[Opponent]) -> dict[str, Features]:
        goal = self._defence_goal(observation, here, opponents)
        return {
            action: {"distance": self.maze.distance(goal, cell), "away": self.maze.side(cell) != self.seat}
            for action, cell in self.maze.moves[here].items()
        }

    def _defence_goal(self, observation: Any, here: Cell, opponents: list[Opponent]) -> Cell:
        agent, mine = observation["agent"], self.maze.distances(here)
        if observation["agents"][agent]["pacman"]:
            return min(self.border, key=mine.__getitem__)
        if invaders := [opponent.cell for opponent in opponents if opponent.pacman]:
            self.errands.pop(agent, None)
            return min(invaders, key=mine.__getitem__)
        if any(observation["agents"][other]["pacman"] for other in (1 - self.seat, 3 - self.seat)):
            # An invader is out of sight: make the rounds of the dots that it is after.
            if self.errands.get(agent, here) == here:
                dots = self._in_half(observation["food"], self.seat)
                self.errands[agent] = self.rng.choice(dots or self.border)
            return self.errands[agent]
        self.errands.pop(agent, None)
        # Wait where the next opponent can come in soonest.
        doors = [(self.maze.distance(door, other.cell), door) for other in opponents for door in self.border]
        return min(doors)[1] if doors else self.post

    def _walk_to_border(self, cell: Cell) -> int:
        return sum(self.maze.distance(door, cell) for door in self.border)

    def _in_half(self, cells: list[list[int]], seat: int) -> list[Cell]:
        half = self.maze.width // 2
        return [(x, y) for x, y in cells if (x >= half) == seat]


if __name__ == "__main__":
    sdk.run(Reflex, params=PARAMS)
