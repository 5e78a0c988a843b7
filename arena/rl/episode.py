"""One match as observations, rewards and flags for who is done. Every environment is built on it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from numpy.typing import NDArray

from arena.games.interface import TURN_LIMIT, Game, Json
from arena.rl.scenario import Observation, Scenario


class StepResult(NamedTuple):
    """What one seat gets from a step."""

    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class Episode:
    def __init__(self, scenario: Scenario, game: Game[Any]) -> None:
        self._scenario, self.game = scenario, game
        self._views = [scenario.view(seat, game.setup(seat)) for seat in range(game.seats)]
        for view in self._views:
            view.see(game.observe(view.seat))
        self._unfinished = self._views[:]
        """The views of the seats that have not been given their final result."""
        self._terminated: set[int] = set()
        self._playing = game.playing()
        self._forfeits: dict[int, str] = {}
        self._solo_score = game.result().scores[0]

    def observe(self, seat: int) -> Observation:
        return self._scenario.arrays(self._views[seat], may_act=self._may_act(seat))

    def mask(self, seat: int) -> NDArray[Any]:
        return self._scenario.mask(self._views[seat], may_act=self._may_act(seat))

    def _may_act(self, seat: int) -> bool:
        waits = seat in self.game.playing() and seat not in self.game.to_move()
        return not waits and seat not in self._terminated

    def state(self) -> NDArray[Any]:
        return self._scenario.state(self.game, self._views)

    def action(self, seat: int, choice: Any) -> Json:
        return self._scenario.action(self._views[seat], choice)

    def step(self, actions: Mapping[int, Json]) -> dict[int, StepResult]:
        return self.after_step(self.game.step(actions))

    def after_step(self, forfeits: Mapping[int, str]) -> dict[int, StepResult]:
        """Take in a step that has been played. A referee that steps the game itself calls this after each."""
        playing, self._playing = self._playing, self.game.playing()
        self._forfeits |= forfeits
        over, results = not self.game.to_move(), {}
        for view in self._unfinished[:]:
            seat = view.seat
            view.see(self.game.observe(seat))
            if not over and not view.finished():
                results[seat] = StepResult(self._solo_gain(), False, False, {})
                continue
            self._unfinished.remove(view)
            results[seat] = self._final_result(seat, out=view.finished() or seat not in playing)
        return results

    def _solo_gain(self) -> float:
        if self.game.seats > 1:
            return 0.0
        before, self._solo_score = self._solo_score, self.game.result().scores[0]
        return float(self._solo_score - before)

    def _final_result(self, seat: int, *, out: bool) -> StepResult:
        result = self.game.result()
        rank = result.ranks[seat]
        margin = sum((other > rank) - (other < rank) for other in result.ranks)
        reward = margin / (self.game.seats - 1) if self.game.seats > 1 else self._solo_gain()
        info: dict[str, Any] = {"rank": rank, "score": result.scores[seat], "reason": result.reason}
        if seat in self._forfeits:
            info["forfeit"] = self._forfeits[seat]
        truncated = result.reason == TURN_LIMIT and not out
        if not truncated:
            self._terminated.add(seat)
        return StepResult(reward, not truncated, truncated, info)
