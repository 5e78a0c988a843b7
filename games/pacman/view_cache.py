"""The parts of Pacman's observations, kept from move to move. This file is only for speed, and holds no rules."""

from bisect import bisect_left
from copy import copy
from typing import Self

from msgspec.structs import replace

from arena.games.interface import Json
from arena.games.pacman.agent import Agent
from arena.games.pacman.maps import Cell, Layout

_NOTHING: frozenset[int] = frozenset()


class ViewCache:
    """Holds the agents, food and capsules as JSON values. Call `refresh` before reading them.

    Earlier observations share these values, so one that is out of date is replaced and never edited.
    """

    def __init__(self, layout: Layout) -> None:
        self.positions: list[Cell] = [(0, 0)] * 4
        self.visible: list[Json] = [{}] * 4
        self.hidden: list[Json] = [None] * 4
        """Each agent as it appears to a seat that cannot see it."""
        self.food: list[list[int]] = []
        self.capsules: list[list[int]] = []
        self._layout = layout
        # The values above were made from this state, so a comparison with it shows what has changed.
        # No real agent is like this one, so the first `refresh` builds all four.
        self._agents = [Agent(0, scared=-1)] * 4
        self._food = self._capsules = _NOTHING

    def clone(self) -> Self:
        twin = copy(self)
        twin.positions, twin.visible, twin.hidden = self.positions[:], self.visible[:], self.hidden[:]
        twin._agents = [replace(agent) for agent in self._agents]
        return twin

    def refresh(
        self, agents: list[Agent], mover: int, food: frozenset[int], capsules: frozenset[int]
    ) -> None:
        """Bring the values up to date with this state, in which agent `mover` moves next."""
        # Most moves change only the cell and the direction of the agent that moved, so try that first.
        last = (mover + 3) % 4
        agent, cached, height = agents[last], self._agents[last], self._layout.height
        cached.cell, cached.direction = agent.cell, agent.direction
        x, y = agent.cell // height, agent.cell % height
        self.positions[last] = x, y
        self.visible[last] = view = self.visible[last].copy()
        view["position"], view["direction"] = [x, y], agent.direction
        if agents != self._agents:
            for index in range(4):
                if agents[index] != self._agents[index]:
                    self._rebuild_agent(index, agents[index])
        if food is not self._food:
            self._refresh_food(food)
        if capsules is not self._capsules:
            self._capsules, self.capsules = capsules, self._layout.pairs(capsules)

    def _rebuild_agent(self, index: int, agent: Agent) -> None:
        self._agents[index] = replace(agent)
        self.positions[index] = x, y = divmod(agent.cell, self._layout.height)
        self.hidden[index] = {
            "position": None,
            "direction": None,
            "pacman": agent.pacman,
            "scared": agent.scared,
            "carrying": agent.carrying,
            "returned": agent.returned,
        }
        self.visible[index] = view = self.hidden[index].copy()
        view["position"], view["direction"] = [x, y], agent.direction

    def _refresh_food(self, food: frozenset[int]) -> None:
        eaten = self._food - food
        if len(food) + len(eaten) == len(self._food):  # No dot was added, so the list only loses items.
            self.food = self.food.copy()
            for pair in self._layout.pairs(eaten):
                del self.food[bisect_left(self.food, pair)]
        else:
            self.food = self._layout.pairs(food)
        self._food = food
