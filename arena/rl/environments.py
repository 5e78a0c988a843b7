"""PettingZoo's two kinds of environment, AEC and parallel."""

from typing import Any

from gymnasium.spaces import Space
from pettingzoo import AECEnv, ParallelEnv

from arena.errors import InputError
from arena.games.interface import Json
from arena.rl.base import NO_EPISODE, RENDER_MODES, BaseEnv
from arena.rl.episode import Episode
from arena.rl.scenario import Observation, Scenario


class _MultiAgentEnv(BaseEnv):
    """What the two APIs have in common."""

    def __init__(self, scenario: Scenario, render_mode: str | None) -> None:
        super().__init__(scenario, render_mode)
        self.metadata = {
            "name": scenario.name,
            "render_modes": RENDER_MODES,
            "is_parallelizable": scenario.simultaneous,
        }
        self._seat_of = {f"player_{seat}": seat for seat in range(scenario.seats)}
        self.possible_agents = list(self._seat_of)
        self.agents: list[str] = []
        self.observation_spaces: dict[str, Space[Any]] = {
            each: self._observation_space() for each in self._seat_of
        }
        self.action_spaces = {each: self._action_space() for each in self._seat_of}

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def close(self) -> None:
        """There is nothing to release."""

    def _begin(self, seed: int | None) -> None:
        self._latest = Episode(self.scenario, self.scenario.start(self._match_seed(seed)))
        self.agents = self.possible_agents[:]
        self._print_if_human()


class TurnEnv(_MultiAgentEnv, AECEnv[str, Observation, Any]):
    """Seats that move at once are asked one by one, and see nothing of each other's choice."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._actions: dict[int, Json] = {}
        self._select()

    def observe(self, agent: str) -> Observation:
        return self._episode().observe(self._seat_of[agent])

    def step(self, action: Any) -> None:
        if not self.agents:
            raise InputError(NO_EPISODE)
        agent, episode = self.agent_selection, self._episode()
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
        else:
            seat = self._seat_of[agent]
            self._actions[seat] = episode.action(seat, action)
            self._cumulative_rewards[agent] = 0.0
            self.rewards = dict.fromkeys(self.agents, 0.0)
            if len(self._actions) == len(episode.game.to_move()):
                self._play()
        self._select()

    def _play(self) -> None:
        actions, self._actions = self._actions, {}
        for seat, step_result in self._episode().step(actions).items():
            agent = self.possible_agents[seat]
            self.rewards[agent], self.terminations[agent], self.truncations[agent], self.infos[agent] = (
                step_result
            )
        self._accumulate_rewards()
        self._print_if_human()

    def _select(self) -> None:
        """Choose the next agent. One that is done comes first, so that it gets its final reward."""
        done = [agent for agent in self.agents if self.terminations[agent] or self.truncations[agent]]
        due = [self.possible_agents[seat] for seat in self.game.to_move() if seat not in self._actions]
        if done or due:
            self.agent_selection = (done or due)[0]


class SimultaneousEnv(_MultiAgentEnv, ParallelEnv[str, Observation, Any]):
    def __init__(self, scenario: Scenario, render_mode: str | None) -> None:
        if not scenario.simultaneous:
            raise InputError(f"in {scenario.name} the seats take turns. Use arena.rl.env({scenario.name!r}).")
        super().__init__(scenario, render_mode)

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], dict[str, dict[str, Any]]]:
        self._begin(seed)
        return self._observe(), {agent: {} for agent in self.agents}

    def step(
        self, actions: dict[str, Any]
    ) -> tuple[
        dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], dict[str, dict[str, Any]]
    ]:
        if not self.agents:
            raise InputError(NO_EPISODE)
        episode = self._episode()
        due = {self.possible_agents[seat]: seat for seat in episode.game.to_move()}
        if missing := [agent for agent in due if agent not in actions]:
            raise InputError(
                f"there is no action for {' or '.join(missing)}. Give one for each of env.agents."
            )
        by_seat = episode.step({seat: episode.action(seat, actions[agent]) for agent, seat in due.items()})
        self._print_if_human()
        observations = self._observe()
        results = {self.possible_agents[seat]: step_result for seat, step_result in by_seat.items()}
        self.agents = [agent for agent, each in results.items() if not (each.terminated or each.truncated)]
        return (
            observations,
            {agent: each.reward for agent, each in results.items()},
            {agent: each.terminated for agent, each in results.items()},
            {agent: each.truncated for agent, each in results.items()},
            {agent: each.info for agent, each in results.items()},
        )

    def _observe(self) -> dict[str, Observation]:
        return {agent: self._episode().observe(self._seat_of[agent]) for agent in self.agents}
