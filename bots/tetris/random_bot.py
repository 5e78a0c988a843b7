"""A bot that puts the current piece in any legal place."""

from typing import Any

from arena import sdk
from arena.games.tetris import all_placements, read_rows


class RandomBot(sdk.Bot):
    def act(self, observation: Any) -> Any:
        me, preset = observation["players"][self.seat], self.setup["preset"]
        field, _ = read_rows(me["field"])
        return self.rng.choice(all_placements(field, me["piece"], preset, tucks=False)).action(preset)


if __name__ == "__main__":
    sdk.run(RandomBot)
