"""A trained policy as a bot for tournaments."""

from typing import Any

from arena import sdk
from arena.errors import InputError
from arena.rl.environments import SimultaneousEnv, TurnEnv
from arena.rl.task import Observation


class PolicyBot(sdk.Bot):
    """Set `env` to an environment like the one of the training, and define `choose`."""

    env: TurnEnv | SimultaneousEnv

    def choose(self, observation: Observation) -> Any:
        """Return an action of the environment for one of its observations."""
        raise NotImplementedError(f"{type(self).__name__} must define choose(self, observation).")

    def act(self, observation: Any) -> Any:
        task = self.env.task
        if not hasattr(self, "_view"):  # not in `start`, which is the subclass's to define
            if (self.game, self.seats) != (task.name, task.seats):
                raise InputError(
                    f"this is {self.game} for {self.seats} seats, but `env` is {task.name} for {task.seats}. "
                    "Make it as the tournament plays."
                )
            self._view = task.view(self.seat, self.setup)
            if self._view.shape != task.shape:
                raise InputError(
                    f"this match has observations of shape {self._view.shape}, but `env` has {task.shape}. "
                    "Make it with the tournament's map and options."
                )
        self._view.see(observation)
        return task.action(self._view, self.choose(task.arrays(self._view)))
