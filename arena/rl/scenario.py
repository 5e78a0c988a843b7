"""A game with fixed seats, map and options, and its observations and actions as NumPy arrays."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from arena.errors import InputError
from arena.games.interface import Game, GameError, Json
from arena.games.spaces import ON, Spaces
from arena.registry import game_class, read_map
from arena.rl.task import Choices

Observation: TypeAlias = dict[str, NDArray[Any]]


class Scenario:
    def __init__(
        self, name: str, seats: int | None, map: str | PathLike[str] | None, options: Mapping[str, Json]
    ) -> None:
        self.name = name.lower()
        self._engine = game_class(name)
        if self._engine.spaces is None:
            raise InputError(
                f"{name} declares no spaces, so it has no environment. Set `spaces` in its class."
            )
        if "seed" in options:
            raise InputError("an environment takes its seed later. Use reset(seed=...).")
        self._spaces: type[Spaces] = resolve_name(self._engine.spaces)
        self._map_text = None if map in (None, "random") else read_map(name, Path(map or ""), seats)[0]
        self._seats, self._options = seats, options
        game = self.start(0)
        self.seats = game.seats
        self.simultaneous = game.to_move() == game.playing()
        self._largest_board = None if self._map_text else self._spaces.largest_board(game.options, game.seats)
        sample = self.view(0, game.setup(0))
        self.shape, self._choices = sample.shape, np.array(sample.choices)
        self._mask_size = int(self._choices.sum())

    def start(self, seed: int) -> Game[Any]:
        try:
            game = self._engine.create(seats=self._seats, seed=seed, map_text=self._map_text, **self._options)
        except GameError as error:
            raise InputError(f"{self.name}: {error}") from None
        if not game.to_move():
            raise InputError(f"{self.name}: the game is over before its first step. Use another map.")
        return game

    def view(self, seat: int, setup: Json) -> Spaces:
        return self._spaces(seat, self.seats, setup, self._largest_board)

    def observation_space(self) -> spaces.Dict:
        return spaces.Dict(
            observation=spaces.Box(0, 1, self.shape, np.float32),
            action_mask=spaces.Box(0, 1, (self._mask_size,), np.int8),
        )

    def action_space(self) -> spaces.Space[Any]:
        return Choices(self._choices) if len(self._choices) > 1 else spaces.Discrete(self._mask_size)

    def arrays(self, view: Spaces, *, may_act: bool = True) -> Observation:
        numbers = np.frombuffer(view.encode(), np.uint8).reshape(self.shape).astype(np.float32)
        numbers /= ON
        mask = bytearray(view.mask() if may_act else self._mask_size)
        return {"observation": numbers, "action_mask": np.frombuffer(mask, np.int8)}

    def action(self, view: Spaces, choice: Any) -> Json:
        try:
            parts = np.ravel(choice)
        except ValueError:  # The list is ragged.
            parts = np.empty(0)
        if (
            parts.dtype.kind not in "iu"
            or parts.shape != self._choices.shape
            or ((parts < 0) | (parts >= self._choices)).any()
        ):
            raise InputError(
                f"{choice!r:.60} is not an action of seat {view.seat}. "
                f"Give whole numbers from its action_space, {self.action_space()}."
            )
        return view.action(parts.tolist())
