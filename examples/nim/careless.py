"""Takes any number of stones."""

from arena import sdk


class Careless(sdk.Bot):
    def act(self, observation):
        return self.rng.randint(1, min(self.setup["most"], observation["stones"]))


sdk.run(Careless)
