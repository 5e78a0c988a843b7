from arena.games.dice import Dice
from arena.games.interface import Game, Result, ranks_by


class Nim(Game):
    """Take 1 to 3 stones in turn; whoever takes the last one wins"""

    def __init__(self, **match):
        super().__init__(**match)
        self.stones = Dice(self.seed).between(20, 99)
        self.scores = [0, 0]

    def setup(self, seat):
        return {"most": 3}

    def to_move(self):
        return [self.turn % 2] if self.stones else []

    def observe(self, seat):
        return {"stones": self.stones}

    def _step(self, actions, dropped):
        [(seat, take)] = actions.items()
        most = min(3, self.stones)
        if type(take) is not int or not 1 <= take <= most:
            return {seat: f"take 1 to {most} stones, not {take!r}"}
        self.stones -= take
        if self.stones == 0:
            self.scores[seat] = 1
        return {}

    def result(self):
        return Result(ranks_by(self.scores), self.scores)
