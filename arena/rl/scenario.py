"""A game with fixed seats, map and options, and its observations and actions as NumPy arrays.

A `PolicyBot` plays with this module alone, so it imports neither Gymnasium nor PettingZoo.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pkgutil import resolve_name
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from arena.errors import InputError
from arena.games.interface import Game, GameError, Json
from arena.games.spaces import ON, Encoded, Spaces
from arena.registry import engine_for, map_source, open_engine, read_map

Observation: TypeAlias = dict[str, NDArray[Any]]


class Scenario:
    def __init__(
        self, name: str, seats: int | None, map: str | PathLike[str] | None, options: Mapping[str, Json]
    ) -> None:
        self.name = name = open_engine(name)
        self._engine = engine_for(name)
        if self._engine.spaces is None:
            raise InputError(
                f"{name} declares no spaces, so it has no environment. Set `spaces` in its class."
            )
        if "seed" in options:
            raise InputError("an environment takes its seed later. Use reset(seed=...).")
        if "map_text" in options:
            raise InputError("an environment takes a map's text as `map`. Use map=...")
        self._spaces: type[Spaces] = resolve_name(self._engine.spaces)
        source = map_source(map)
        self.map_text = read_map(name, source, seats)[0] if source else None
        self._seats, self.options = seats, options
        game = self.start(0)
        self.seats = game.seats
        self.simultaneous = game.to_move() == game.playing()
        self._largest_board = None if self.map_text else self._spaces.largest_board(game.options, game.seats)
        sample = self.view(0, game.setup(0))
        self.shape, self.choices = sample.shape, np.array(sample.choices)
        self.mask_size = int(self.choices.sum())

    def start(self, seed: int) -> Game[Any]:
        try:
            game = self._engine.create(seats=self._seats, seed=seed, map_text=self.map_text, **self.options)
        except GameError as error:
            raise InputError(f"{self.name}: {error}") from None
        if not game.to_move():
            raise InputError(f"{self.name}: the game is over before its first step. Use another map.")
        return game

    def view(self, seat: int, setup: Json) -> Spaces:
        return self._spaces(seat, self.seats, setup, self._largest_board)

    def arrays(self, view: Spaces, *, may_act: bool = True) -> Observation:
        numbers = _floats((self.shape, view.encode()))
        return {"observation": numbers, "action_mask": self.mask(view, may_act=may_act)}

    def mask(self, view: Spaces, *, may_act: bool) -> NDArray[np.int8]:
        return np.frombuffer(bytearray(view.mask() if may_act else self.mask_size), np.int8)

    def state(self, game: Game[Any], views: Sequence[Spaces]) -> NDArray[np.float32]:
        """The whole position. If the game cannot encode that, it is the seats' observations, end to end."""
        if encoded := self.view(0, game.setup(0)).global_state(game):
            return _floats(encoded)
        return np.concatenate([_floats((self.shape, view.encode())) for view in views])

    def action(self, view: Spaces, choice: Any) -> Json:
        try:
            parts = np.ravel(choice)
        except ValueError:  # The list is ragged.
            parts = np.empty(0)
        if (
            parts.dtype.kind not in "iu"
            or parts.shape != self.choices.shape
            or ((parts < 0) | (parts >= self.choices)).any()
        ):
            raise InputError(
                f"{choice!r:.60} is not an action of seat {view.seat}. "
                f"Give whole numbers from its action_space: from 0, and below {self.choices}."
            )
        return view.action(parts.tolist())


def _floats(encoded: Encoded) -> NDArray[np.float32]:
    shape, data = encoded
    numbers = np.frombuffer(data, np.uint8).reshape(shape).astype(np.float32)
    numbers /= ON
    return numbers
