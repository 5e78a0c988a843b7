"""A bot that makes any legal move."""

from typing import Any

import msgspec  # noqa: F401 (With it, the SDK parses faster.)

from arena import sdk


class RandomBot(sdk.Bot):
    def act(self, observation: Any) -> str:
        action: str = self.rng.choice(observation["legal"])
        return action


if __name__ == "__main__":
    sdk.run(RandomBot)
