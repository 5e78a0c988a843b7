"""One match as a learner meets it: observations, rewards, and who is done. Both APIs are built on it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from arena.games.interface import TURN_LIMIT, Json
from arena.rl.task import Observation, Task


class Outcome(NamedTuple):
    """What a step brought one seat."""

    reward: float
    terminated: bool
    truncated: bool
    info: dict[str, Any]


class Episode:
    def __init__(self, task: Task, seed: int) -> None:
        self._task = task
        self.game = game = task.start(seed)
        self._views = [task.view(seat, game.setup(seat)) for seat in range(game.seats)]
        for view in self._views:
            view.see(game.observe(view.seat))
        self._present = self._views[:]
        """Those who still wait for their result."""
        self._terminated: set[int] = set()
        self._forfeits: dict[int, str] = {}
        self._solo_score = game.result().scores[0]

    def observe(self, seat: int) -> Observation:
        waits = seat in self.game.playing() and seat not in self.game.to_move()
        return self._task.arrays(self._views[seat], may_act=not waits and seat not in self._terminated)

    def action(self, seat: int, choice: Any) -> Json:
        return self._task.action(self._views[seat], choice)

    def step(self, actions: Mapping[int, Json]) -> dict[int, Outcome]:
        playing = self.game.playing()
        self._forfeits |= self.game.step(actions)
        over, outcomes = not self.game.to_move(), {}
        for view in self._present[:]:
            seat = view.seat
            view.see(self.game.observe(seat))
            if not over and not view.finished():
                outcomes[seat] = Outcome(self._solo_gain(), False, False, {})
                continue
            self._present.remove(view)
            outcomes[seat] = self._last_outcome(seat, out=view.finished() or seat not in playing)
        return outcomes

    def _solo_gain(self) -> float:
        if self.game.seats > 1:
            return 0.0
        before, self._solo_score = self._solo_score, self.game.result().scores[0]
        return float(self._solo_score - before)

    def _last_outcome(self, seat: int, *, out: bool) -> Outcome:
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
        return Outcome(reward, not truncated, truncated, info)
