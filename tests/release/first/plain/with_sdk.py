"""Plays any game, with the SDK."""

from arena import sdk


class Mine(sdk.Bot):
    def act(self, observation):
        self.debug(f"turn {self.turn}")
        if self.game == "pacman":
            return observation["legal"][int(self.rng.random() * len(observation["legal"]))]
        return {"tetris": {"rot": 0, "x": self.turn % 6}, "tron": self.params["move"]}.get(self.game, [])


sdk.run(Mine, params={"move": "N"})
