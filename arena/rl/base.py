"""What the environments of PettingZoo and Gymnasium have in common: spaces, seeds, the state and rendering."""

import operator
import secrets
from functools import cached_property
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from arena.errors import InputError
from arena.games.dice import Dice
from arena.games.interface import Game
from arena.rl.episode import Episode
from arena.rl.scenario import Scenario
from arena.rl.task import Choices

RENDER_MODES = ["ansi", "human"]
NO_EPISODE = "no episode is in progress. Call reset() first."
_SEEDS = 10**15


class BaseEnv:
    def __init__(self, scenario: Scenario, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise InputError(f"unknown render_mode {render_mode!r}. Use 'ansi' or 'human', or leave it out.")
        self.scenario, self.render_mode = scenario, render_mode
        self._seeds = Dice(secrets.randbits(64))
        self._latest: Episode | None = None

    @property
    def game(self) -> Game[Any]:
        """The game that is being played, including what is hidden from the seats."""
        return self._episode().game

    @cached_property
    def state_space(self) -> spaces.Box:
        return spaces.Box(0, 1, Episode(self.scenario, self.scenario.start(0)).state().shape, np.float32)

    def state(self) -> NDArray[Any]:
        """The whole position, for a central critic."""
        return self._episode().state()

    def render(self) -> str | None:
        self._print_if_human()
        return self.game.draw() if self.render_mode == "ansi" else None

    def _print_if_human(self) -> None:
        if self.render_mode == "human":
            print(self.game.draw(), end="\n\n")

    def _episode(self) -> Episode:
        if self._latest is None:
            raise InputError(NO_EPISODE)
        return self._latest

    def _match_seed(self, seed: int | None) -> int:
        """The seed that `reset` was given, or else the next one in the series that the last such seed began."""
        if seed is None:
            return self._seeds.below(_SEEDS)
        if not isinstance(seed, SupportsIndex):
            raise InputError(f"the seed must be a whole number, not {seed!r}.")
        self._seeds = Dice(seed := operator.index(seed))
        return seed

    def _observation_space(self) -> spaces.Space[Any]:
        return spaces.Dict(
            observation=spaces.Box(0, 1, self.scenario.shape, np.float32),
            action_mask=spaces.Box(0, 1, (self.scenario.mask_size,), np.int8),
        )

    def _action_space(self) -> spaces.Space[Any]:
        choices = self.scenario.choices
        return Choices(choices) if len(choices) > 1 else spaces.Discrete(self.scenario.mask_size)
