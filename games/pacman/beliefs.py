"""Tracks where the opponents may be, with a hidden Markov model for each that is updated every turn.

An opponent at home is expected to step towards the border four times as often as another way.
"""

from collections.abc import Mapping
from heapq import nlargest
from typing import Any

from arena.games.pacman.maps import Cell
from arena.games.pacman.maze import Maze
from arena.games.pacman.rules import SIGHT
from arena.games.pacman.sonar import SONAR_NOISE

Belief = dict[Cell, float]

# Opponents do not walk at random, so a cell that is possible must never round down to impossible.
_MIN_CHANCE = 1e-9
_BORDER_STEP_WEIGHT = 4
"""In its own half, an opponent is taken to step towards the border this many times as often as another way."""
_CELLS_SHOWN = 8
_MIN_CHANCE_SHOWN = 0.02


class Beliefs:
    """One seat's beliefs about both opponents. The true cell always keeps a chance above 0.

    With `respawn=False`, an opponent that was eaten is looked for all over its half, not on its start.
    """

    def __init__(self, setup: Mapping[str, Any], maze: Maze, respawn: bool = True) -> None:
        self._maze = maze
        self._team: list[int] = list(setup["team"])
        self._seat = self._team[0] % 2
        self._starts: list[Cell] = [(x, y) for x, y in setup["starts"]]
        self._start_agent: int = setup["start_agent"]
        self._eats_late = setup["preset"] == "classic"
        self._motion = _motion_model(maze, 1 - self._seat)
        self._home = {cell for cell in maze.cells if maze.side(cell) == self._seat}
        opponents = (1 - self._seat, 3 - self._seat)
        self._beliefs: dict[int, Belief] = {agent: {self._starts[agent]: 1.0} for agent in opponents}
        their_half = [cell for cell in maze.cells if cell not in self._home]
        self._respawn_beliefs: dict[int, Belief] = {
            agent: {self._starts[agent]: 1.0} if respawn else dict.fromkeys(their_half, 1 / len(their_half))
            for agent in opponents
        }
        self.latest: Mapping[str, Any] | None = None
        """The observation of the last `update`."""
        self.updates = 0
        self._last_listed_food = [*setup["food"], *setup["capsules"]]
        self._edible = {(x, y) for x, y in self._last_listed_food}
        # With `legacy_bugs`, a capsule in Blue's first column is not eaten by the Pacman that stands on it.
        self._border_capsules = {(x, y) for x, y in setup["capsules"] if x == maze.width // 2}

    def of(self, agent: int) -> Mapping[Cell, float]:
        """The cells where this opponent may be, with probabilities that sum to 1."""
        return self._beliefs[agent]

    def likeliest(self, agent: int) -> Cell:
        belief = self._beliefs[agent]
        return max(belief, key=belief.__getitem__)

    def cells(self) -> list[tuple[int, int, float]]:
        """Each opponent's eight likeliest cells as (x, y, chance), for `debug.cells`. None is under 2%."""
        shown: Belief = {}
        for belief in self._beliefs.values():
            likely = [cell for cell, chance in belief.items() if chance >= _MIN_CHANCE_SHOWN]
            if len(likely) > _CELLS_SHOWN:
                likely = nlargest(_CELLS_SHOWN, likely, key=belief.__getitem__)
            for cell in likely:
                shown[cell] = shown.get(cell, 0.0) + belief[cell]
        return [(x, y, round(min(chance, 1.0), 2)) for (x, y), chance in shown.items()]

    def update(self, observation: Mapping[str, Any], last_action: str | None) -> None:
        """Update the beliefs for a turn of the seat. `last_action` is its previous answer, or None at first.

        Since that turn, one of the seat's agents has moved, and then exactly one opponent.
        """
        previous, self.latest = self.latest, observation
        self.updates += 1
        mover: int | None = (observation["agent"] - 1) % 4
        if previous is None and observation["agent"] == self._start_agent:
            mover = None
        eaten = self._newly_eaten(observation)
        attacked: set[Cell] = set()
        guarded = {self._starts[agent] for agent in self._team}
        if previous is not None:
            ours = {agent: _cell(previous["agents"][agent]) for agent in self._team}
            own_mover = previous["agent"]
            left = ours[own_mover]
            landing = ours[own_mover] = self._maze.moves[left].get(last_action or "Stop", left)
            eaten.discard(landing)
            guarded = set(ours.values())
            attacked = {landing}
            if _cell(observation["agents"][own_mover]) != landing:
                # Our agent was eaten, and may also have collided with an opponent on its start cell.
                attacked.add(self._starts[own_mover])
                guarded.add(self._starts[own_mover])

        for agent, belief in self._beliefs.items():
            now = observation["agents"][agent]
            if now["position"] is not None:
                self._beliefs[agent] = {_cell(now): 1.0}
                continue
            belief = self._after_collisions(agent, belief, attacked, previous, observation)
            if agent == mover:
                belief = self._after_step(belief, eaten)
                belief = self._after_collisions(agent, belief, guarded, previous, observation)
            # If no cell is left, turns were skipped or `last_action` was wrong. Tracking then restarts from all cells.
            self._beliefs[agent] = self._filter_by_observation(
                agent, belief, observation
            ) or self._filter_by_observation(agent, dict.fromkeys(self._maze.cells, 1.0), observation)

    def _newly_eaten(self, observation: Mapping[str, Any]) -> set[Cell]:
        listed = [*observation["food"], *observation["capsules"]]
        if listed == self._last_listed_food:
            return set()
        before, self._edible = self._edible, {(x, y) for x, y in listed}
        self._last_listed_food = listed
        return before - self._edible

    def _after_step(self, belief: Belief, eaten: set[Cell]) -> Belief:
        """Apply one step of the motion model. A cell whose dot is still there cannot have been entered."""
        if eaten:
            return dict.fromkeys(eaten, 1.0)
        motion, home = self._motion, self._home
        moved: Belief = {}
        for cell, chance in belief.items():
            for there, share in motion[cell]:
                moved[there] = moved.get(there, 0.0) + chance * share
        for cell in self._edible.intersection(moved):
            if cell not in home or cell in self._border_capsules:
                continue
            # In `classic` the step across the border eats nothing.
            if not (self._eats_late and any(near not in home for near, _ in motion[cell])):
                del moved[cell]
        return moved

    def _after_collisions(
        self,
        agent: int,
        belief: Belief,
        meetings: set[Cell],
        previous: Mapping[str, Any] | None,
        observation: Mapping[str, Any],
    ) -> Belief:
        """Add the chance that the opponent was eaten on one of these cells.

        The chance that it survived on that cell is kept. If our agent is still there, sight removes it later.
        """
        lost = 0.0
        for cell in meetings:
            if cell in belief and self._could_be_eaten(agent, cell, previous, observation):
                lost += belief[cell]
        if not lost:
            return belief
        belief = dict(belief)
        for cell, chance in self._respawn_beliefs[agent].items():
            belief[cell] = belief.get(cell, 0.0) + lost * chance
        return belief

    def _could_be_eaten(
        self, agent: int, cell: Cell, previous: Mapping[str, Any] | None, observation: Mapping[str, Any]
    ) -> bool:
        if previous is None:
            return cell in self._home
        if cell not in self._home:
            capsule_eaten = len(observation["capsules"]) < len(previous["capsules"])
            return capsule_eaten or bool(previous["agents"][agent]["scared"])
        # Our agent's scared timer may have run out with its move, or with its respawn.
        return any(previous["agents"][own]["scared"] <= 1 or cell == self._starts[own] for own in self._team)

    def _filter_by_observation(self, agent: int, belief: Belief, observation: Mapping[str, Any]) -> Belief:
        """Keep the cells that fit an unseen opponent's role and sonar. Uniform noise favours none of them."""
        agents = observation["agents"]
        own_x, own_y = agents[observation["agent"]]["position"]
        mate_x, mate_y = agents[observation["agent"] ^ 2]["position"]
        reading = observation["sonar"][agent]
        nearest, farthest = max(reading - SONAR_NOISE, SIGHT + 1), reading + SONAR_NOISE
        half = self._maze.width // 2
        in_red_half = agents[agent]["pacman"] == (self._seat == 0)
        kept: Belief = {}
        for cell, chance in belief.items():
            x, y = cell
            if (
                nearest <= abs(x - own_x) + abs(y - own_y) <= farthest
                and (x < half) == in_red_half
                and abs(x - mate_x) + abs(y - mate_y) > SIGHT
            ):
                kept[cell] = chance
        total = sum(kept.values())
        least = total * _MIN_CHANCE
        return {cell: chance / total if chance > least else _MIN_CHANCE for cell, chance in kept.items()}


def _motion_model(maze: Maze, seat: int) -> dict[Cell, list[tuple[Cell, float]]]:
    """For each cell, where an agent of this seat steps next, and how likely that is.

    Both attackers and defenders head for the border, so a plain random walk would lag far behind them.
    """
    doors = [maze.distances(door) for door in maze.border(seat)]
    depth = {cell: min([door[cell] for door in doors], default=0) for cell in maze.cells}
    model = {}
    for cell, moves in maze.moves.items():
        at_home = maze.side(cell) == seat
        odds = {
            to: _BORDER_STEP_WEIGHT if at_home and depth[to] < depth[cell] else 1 for to in moves.values()
        }
        total = sum(odds.values())
        model[cell] = [(to, odd / total) for to, odd in odds.items()]
    return model


def _cell(agent: Mapping[str, Any]) -> Cell:
    x, y = agent["position"]
    return x, y
