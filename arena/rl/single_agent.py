"""Gymnasium's environment, in which one learner plays against bots."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from numpy.typing import NDArray

from arena.errors import InputError
from arena.registry import engine_for
from arena.rl.base import NO_EPISODE, RENDER_MODES, BaseEnv
from arena.rl.scenario import Observation, Scenario

if TYPE_CHECKING:
    from arena.rl.opponents import LearnerMatch, Opponents
    from arena.runner.lineup import BotLike


class GymEnv(BaseEnv, gymnasium.Env[Observation, Any]):
    seat: int
    """The learner's seat in this episode."""

    def __init__(
        self, scenario: Scenario, bots: "Sequence[BotLike] | None", seat: int | None, render_mode: str | None
    ) -> None:
        super().__init__(scenario, render_mode)
        if bots is None:
            bots = ["baseline"] if scenario.seats > 1 else []
        if scenario.seats > 1 and not bots:
            raise InputError(
                f"a match of {scenario.seats} seats needs opponents. Name some, such as 'baseline'."
            )
        if scenario.seats == 1 and bots:
            raise InputError(
                "a match of 1 seat has no room for opponents. Leave them out, or give more seats."
            )
        if seat is not None and seat not in range(scenario.seats):
            raise InputError(
                f"there is no seat {seat!r}. Give one from 0 to {scenario.seats - 1}, or None to draw it."
            )
        self._bots, self._fixed_seat, self._folder = list(bots), seat, Path.cwd()
        self.observation_space, self.action_space = self._observation_space(), self._action_space()
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": engine_for(scenario.name).pace}
        keywords = {"opponents": self._bots, "seat": seat, "seats": scenario.seats, "map": scenario.map_text}
        self.spec = EnvSpec(
            "Arena",
            "arena.rl:gym_env",
            kwargs={"game": scenario.name, "render_mode": render_mode, **keywords, **scenario.options},
        )
        self._opponents: Opponents | None = None
        self._match: LearnerMatch | None = None
        self._warned_of: set[str] = set()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        match_seed = self._match_seed(seed)
        super().reset(seed=None if seed is None else abs(match_seed))
        seat = self._fixed_seat
        self.seat = int(self.np_random.integers(self.scenario.seats) if seat is None else seat)
        with self._closing_on_error():
            if self._match:
                self._match.stop()
            if not self._opponents:
                # A PolicyBot never gets here, so its Python need not have what the runner imports.
                from arena.rl.opponents import Opponents

                self._opponents = Opponents(self.scenario, self._bots, self._folder)
            self._match = match = self._opponents.start(match_seed, self.seat, self.np_random)
        self._latest = match.episode
        self._print_if_human()
        return match.episode.observe(self.seat), match.line_up() | self._faults(match)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not (match := self._match):
            raise InputError(NO_EPISODE)
        action = match.episode.action(self.seat, action)
        with self._closing_on_error():
            reward, terminated, truncated, info = match.step(action)
        if match.is_over:
            self._match, info = None, info | match.line_up()
        self._print_if_human()
        return match.episode.observe(self.seat), reward, terminated, truncated, info | self._faults(match)

    def action_masks(self) -> NDArray[np.bool_]:
        """The latest observation's `action_mask` as booleans. sb3-contrib's MaskablePPO calls this."""
        return self._episode().mask(self.seat).astype(bool)

    def close(self) -> None:
        """End the opponents' processes. A later `reset` starts them again."""
        opponents, self._opponents, self._match = self._opponents, None, None
        if opponents:
            opponents.close()

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        """After Ctrl-C or a bot's exception, a worker may still owe a reply. So the next `reset` starts afresh."""
        try:
            yield
        except BaseException:
            self.close()
            raise

    def _faults(self, match: "LearnerMatch") -> dict[str, Any]:
        """A broken opponent makes training useless, and few read `info`. So each bot's first fault also warns."""
        faults = match.faults()
        for fault in faults:
            if fault["bot"] not in self._warned_of:
                self._warned_of.add(fault["bot"])
                warnings.warn(
                    "the opponent {bot} has a fault, {status}: {message}".format(**fault), stacklevel=3
                )
        return {"faults": faults} if faults else {}
