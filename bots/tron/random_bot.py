"""A bot that makes any move that does not crash at once."""

from typing import Any

from arena import sdk
from arena.games.tron import MOVES, Position


class RandomBot(sdk.Bot):
    def act(self, observation: Any) -> str:
        return self.rng.choice(list(Position(observation, self.seat).safe_moves() or MOVES))


if __name__ == "__main__":
    sdk.run(RandomBot)
