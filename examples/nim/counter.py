"""Leaves a multiple of four, which wins, once at most `sight` stones are left."""

from arena import sdk


class Counter(sdk.Bot):
    def act(self, observation):
        stones = observation["stones"]
        surplus = stones % (self.setup["most"] + 1)
        return surplus if surplus and stones <= self.params["sight"] else 1


sdk.run(Counter, params={"sight": 99})
