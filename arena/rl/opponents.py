"""The bots that a single learner plays against, and its matches with them."""

import warnings
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from arena.config.maps import load_map
from arena.config.tournament import EventSettings
from arena.entrants.finding import default_limits
from arena.games.interface import Json
from arena.match.player import FunctionPlayer, Player
from arena.match.referee import Referee
from arena.match.spec import MatchSpec, Seat
from arena.rl.episode import Episode, StepResult
from arena.rl.scenario import Scenario
from arena.runner.lineup import IN_PROCESS, BotLike, Lineup, find_lineup
from arena.runner.listener import Listener

_LEARNER = "learner"
_FAULT_FIELDS = ("seat", "status", "turn", "message", "stderr")


class _Warner(Listener):
    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)


class Opponents:
    """The bots are built once. Their processes end with `close`, or else with this object or the program."""

    def __init__(self, scenario: Scenario, bots: Sequence[BotLike], folder: Path) -> None:
        self._scenario = scenario
        self._map = load_map(scenario.name, scenario.map_text, scenario.seats, scenario.options)
        settings = EventSettings(game=scenario.name, maps=[self._map], folder=folder)
        listener = _Warner()
        self._lineup = Lineup(find_lineup(bots, settings, listener.warn), settings, listener)
        self._learner = Seat(_LEARNER, IN_PROCESS, {}, default_limits(scenario.name), None)
        self.close = weakref.finalize(self, self._lineup.close)

    def start(self, seed: int, seat: int, rng: np.random.Generator) -> "LearnerMatch":
        """The bots fill the other seats in order, and repeat if they are too few. If too many, some are drawn."""
        scenario, lineup = self._scenario, self._lineup
        others, count = [other for other in range(scenario.seats) if other != seat], len(lineup.seats)
        order = rng.permutation(count).tolist() if count > len(others) else range(count)
        bots = {other: order[place % count] for place, other in enumerate(others)}
        seats = [
            lineup.seats[bots[each]] if each in bots else self._learner for each in range(scenario.seats)
        ]
        # The rules rank a seat that has faulted, so the rewards are those of the PettingZoo environments.
        spec = MatchSpec("episode", scenario.name, self._map.options, scenario.map_text, seed, seats, "rules")
        return LearnerMatch(
            scenario, spec, seat, {each: lineup.player(bot, spec, each) for each, bot in bots.items()}
        )


class LearnerMatch:
    """One match, which waits whenever the learner is to move."""

    def __init__(self, scenario: Scenario, spec: MatchSpec, seat: int, bots: dict[int, Player]) -> None:
        self.seat, self._spec, self._bots = seat, spec, bots
        self._action: Json = None
        self._learner = FunctionPlayer(seat, lambda _game, _seat: self._action)
        self._referee = Referee(spec, [bots.get(each, self._learner) for each in range(scenario.seats)])
        self._steps = self._referee.steps()
        next(self._steps, None)  # This starts the bots.
        self.episode = Episode(scenario, self._referee.game)
        self.is_over = False
        self._play_until_learners_turn()

    def step(self, action: Json) -> StepResult:
        """Play the learner's action, and on to its next turn. A match that ended before its first turn ends here."""
        if not self.is_over:
            self._action = action
            self._play_step()
            self._play_until_learners_turn()
        return self._result

    def stop(self) -> None:
        """Tell the bots that the match is over, even if they could play on."""
        if not self.is_over:
            self.is_over = True
            self._referee.finish(stopped=bool(self._referee.game.to_move()))

    def line_up(self) -> dict[str, Any]:
        return {"seat": self.seat, "opponents": [self._spec.seats[seat].bot for seat in self._bots]}

    def faults(self) -> list[dict[str, Any]]:
        return [
            {"bot": self._spec.seats[seat].bot, **{key: getattr(bot.fault, key) for key in _FAULT_FIELDS}}
            for seat, bot in self._bots.items()
            if bot.fault
        ]

    def _play_until_learners_turn(self) -> None:
        while not self.is_over and self.seat not in self._referee.game.to_move():
            self._play_step()

    def _play_step(self) -> None:
        next(self._steps, None)
        forfeits = {self.seat: fault.message} if (fault := self._learner.fault) else {}
        # This overwrites no reward: one comes before the end only in a solo game, where each step is the learner's.
        self._result = self.episode.after_step(forfeits)[self.seat]
        if self._result.terminated or self._result.truncated:
            self.stop()
