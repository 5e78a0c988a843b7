"""Wins if it can, else blocks, else drops anywhere."""

from arena import sdk
from connect_four.rules import open_columns, wins

PARAMS = {"blocks": True}


class Lookahead(sdk.Bot):
    def act(self, observation):
        columns = observation["columns"]
        legal = open_columns(columns, self.setup["height"])
        winning = [x for x in legal if wins(columns, x, self.seat)]
        blocking = [x for x in legal if self.params["blocks"] and wins(columns, x, 1 - self.seat)]
        self.debug(cells=[(x, len(columns[x]), 1) for x in winning + blocking])
        return self.rng.choice(winning or blocking or legal)


if __name__ == "__main__":
    sdk.run(Lookahead, params=PARAMS)
