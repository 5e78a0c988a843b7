"""A bot that searches with alpha-beta while it can reach a rival, and looks for the longest trail once cut off."""

from typing import Any

from arena import sdk
from arena.bots.budget import Budget, number_param
from arena.bots.tron.champion_fight import Fight
from arena.bots.tron.champion_fill import Fill
from arena.bots.tron.champion_work import Work
from arena.games.tron import Position

PARAMS = {
    "nodes": 1000,  # The work to do in a turn. A node takes about 10 microseconds.
    "think_ms": None,  # The time to use in a turn, instead of a number of nodes.
    "depth": 100,  # The most turns to look ahead in the fight.
    "contempt": 300,  # How far behind it plays on to avoid a draw, in thousandths of the log-odds of winning.
}


class Champion(sdk.Bot):
    def start(self) -> None:
        self.budget = Budget(self)
        self.fight = Fight(number_param(self, "depth"), number_param(self, "contempt"))
        self.fill = Fill()

    def act(self, observation: Any) -> str:
        position = Position(observation, self.seat)
        moves = {cell: move for move, cell in position.safe_moves().items()}
        if len(moves) < 2:
            return next(iter(moves.values()), "N")
        cells = list(moves)
        self.rng.shuffle(cells)
        work = Work(self.budget, position)
        if rival := position.nearest_rival():
            return moves[self.fight.choose(position, rival, cells, work)]
        return moves[self.fill.choose(position, cells, work)]


if __name__ == "__main__":
    sdk.run(Champion, params=PARAMS)
