"""A bot that plays like inference, but attacks with its nearer agent, and lets either chase a close invader."""

from typing import Any

from arena import sdk
from arena.bots.pacman import inference
from arena.bots.pacman.inference import Inference
from arena.bots.pacman.reflex import Cell, Opponent

PARAMS = {
    **inference.PARAMS,
    "chase": 5,  # The attacker chases invaders within these steps.
    "lead": 5,  # The roles are swapped when the defender is nearer by more than this.
}


class OffDef(Inference):
    def start(self) -> None:
        super().start()
        self.attacker = self.seat

    def attacks(self, observation: Any, opponents: list[Opponent]) -> bool:
        agents = observation["agents"]
        cells = {agent: tuple(agents[agent]["position"]) for agent in self.setup["team"]}
        defender = self.attacker ^ 2
        lead = self._steps_to_enemy(cells[self.attacker]) - self._steps_to_enemy(cells[defender])
        # Without a minimum lead, two agents by the border would trade roles at every step.
        if lead > self.params["lead"]:
            self.attacker = defender
        agent = observation["agent"]
        if not agents[agent]["pacman"] and not agents[agent]["scared"]:
            steps = self.maze.distances(cells[agent])
            if any(other.pacman and steps[other.cell] <= self.params["chase"] for other in opponents):
                return False
        return bool(agent == self.attacker)

    def _steps_to_enemy(self, cell: Cell) -> int:
        if self.maze.side(cell) != self.seat:
            return 0
        return 1 + self.to_border[cell]


if __name__ == "__main__":
    sdk.run(OffDef, params=PARAMS)
