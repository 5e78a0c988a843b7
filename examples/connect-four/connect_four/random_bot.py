"""Drops into any open column."""

from arena import sdk
from connect_four.rules import open_columns


class RandomBot(sdk.Bot):
    def act(self, observation):
        return self.rng.choice(open_columns(observation["columns"], self.setup["height"]))


if __name__ == "__main__":
    sdk.run(RandomBot)
