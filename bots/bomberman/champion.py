"""A bot that mines for freeze pickups, bombs frozen and cornered enemies, and searches the endgame.

Between good bots nearly every hit lands on a frozen unit, so most of a match is a race for pickups. Each unit
pursues the goal that is worth the most for its time, by steps that no bomb can catch. Shortly before the last
cell burns, a search takes over. Only that search has a use for more nodes or time.
"""

from contextlib import suppress
from typing import Any

from arena import sdk
from arena.bots.bomberman.champion_endgame import Endgame
from arena.bots.bomberman.champion_field import HORIZON, Field, OutOfTimeError, Packet
from arena.bots.bomberman.champion_orders import Commander
from arena.bots.bomberman.position import Board
from arena.bots.budget import Budget
from arena.games.bomberman import parse_shared

PARAMS = {
    "nodes": 1000,  # The work to do in a turn of the endgame. A node is one simulated tick of one unit.
    "think_ms": None,  # If this is given, the endgame is searched for this long instead.
}

ENDGAME_TICKS = 20  # The search begins this many ticks before the last cell burns, when few cells are left.


class Champion(sdk.Bot):
    def start(self) -> None:
        self.budget = Budget(self)
        # The tables of a large board take longer to build than a turn lasts.
        settings = self.setup["settings"]
        size = {"width": settings["map_width"], "height": settings["map_height"]}
        blank = {"world": size, "config": settings}
        self.board = Board(blank, settings)
        self.board.horizon = HORIZON
        self.endgame = Endgame(blank, self.setup, self.rng, self.budget)
        self.aims: dict[str, int] = {}
        """The cell on which each unit meant to end the last tick."""

    def act(self, observation: Any) -> list[Packet]:
        if self.board.fire_tick(self.board.last_cell) - observation["tick"] < ENDGAME_TICKS:
            return self.endgame.packets(observation)
        packets: list[Packet] = []
        with suppress(OutOfTimeError):
            field = Field(self.board, observation, self.setup["agent_id"], self.budget)
            Commander(field, self.aims, self.rng).add_to(packets)
            self.aims = {unit.id: unit.cell for unit in field.friends}
        return packets


if __name__ == "__main__":
    sdk.run(Champion, params=PARAMS, parse=parse_shared)
