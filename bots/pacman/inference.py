"""A bot that plays like reflex, but takes each hidden opponent to be on its likeliest cell."""

from typing import Any

from arena import sdk
from arena.bots.pacman import reflex
from arena.bots.pacman.reflex import Cell, Reflex
from arena.games.pacman import Beliefs

PARAMS = {**reflex.PARAMS, "respawn": True}


class Inference(Reflex):
    def start(self) -> None:
        super().start()
        self.beliefs = Beliefs(self.setup, self.maze, respawn=self.params["respawn"])
        self.last_action: str | None = None

    def locate(self, observation: Any) -> dict[int, Cell]:
        return {agent: self.beliefs.likeliest(agent) for agent in self.rivals}

    def act(self, observation: Any) -> str:
        self.beliefs.update(observation, self.last_action)
        self.debug(cells=self.beliefs.cells())
        self.last_action = super().act(observation)
        return self.last_action


if __name__ == "__main__":
    sdk.run(Inference, params=PARAMS)
