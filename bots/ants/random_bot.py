"""A bot that moves each ant at random, but not onto water, food or another of its own ants."""

from typing import Any

from arena import sdk
from arena.games.ants import World


class RandomBot(sdk.Bot):
    def start(self) -> None:
        self.world = World(self.setup)

    def act(self, observation: Any) -> list[list[int | str]]:
        world = self.world
        world.update(observation)
        taken, orders = world.ants | world.food, []
        for ant in sorted(world.ants):
            if steps := [step for step in world.exits[ant] if step not in taken]:
                step = self.rng.choice(steps)
                taken ^= {ant, step}
                orders.append(world.order(ant, step))
        return orders


if __name__ == "__main__":
    sdk.run(RandomBot)
