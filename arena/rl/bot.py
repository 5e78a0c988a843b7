"""A trained policy as a bot for tournaments."""

from typing import TYPE_CHECKING, Any

from arena import sdk
from arena.errors import InputError
from arena.rl.scenario import Observation

if TYPE_CHECKING:
    from arena.rl.base import BaseEnv


class PolicyBot(sdk.Bot):
    """Set `env` to an environment like the one that the policy was trained in, and define `choose`."""

    env: "BaseEnv"

    def choose(self, observation: Observation) -> Any:
        """Return an action of the environment for one of its observations."""
        raise NotImplementedError(f"{type(self).__name__} must define choose(self, observation).")

    def act(self, observation: Any) -> Any:
        scenario = self.env.scenario
        if not hasattr(self, "_view"):  # This is not done in `start`, which a subclass may override.
            if (self.game, self.seats) != (scenario.name, scenario.seats):
                raise InputError(
                    f"this is {self.game} for {self.seats} seats, but `env` is {scenario.name} for {scenario.seats}. "
                    "Make it with the tournament's game and seats."
                )
            self._view = scenario.view(self.seat, self.setup)
            if self._view.shape != scenario.shape:
                raise InputError(
                    f"this match has observations of shape {self._view.shape}, but `env` has {scenario.shape}. "
                    "Make it with the tournament's map and options."
                )
        self._view.see(observation)
        return scenario.action(self._view, self.choose(scenario.arrays(self._view)))
