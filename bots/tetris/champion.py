"""A bot that searches through the preview, builds attacks, and casts the spell that gains most for its mana."""

import gc
from typing import Any

from arena import sdk
from arena.bots.budget import Budget
from arena.bots.tetris.champion_evaluation import GUIDELINE, QUEST, Evaluator
from arena.bots.tetris.champion_search import MOST_NODES, Search
from arena.bots.tetris.champion_spells import Caster
from arena.bots.tetris.quest import ceiling
from arena.games.tetris import drop_masks, field_after, read_rows

PARAMS = {"nodes": 1200, "think_ms": None}
# Some fields take longer to evaluate than those of a `quest` duel, and so count as this many nodes.
SOLO_COST, GUIDELINE_COST = 2, 1.5


class Champion(sdk.Bot):
    def start(self) -> None:
        self.preset, versus, budget = self.setup["preset"], self.seats > 1, Budget(self)
        spins = versus and self.preset == "guideline"
        cost = GUIDELINE_COST if spins else 1 if versus else SOLO_COST
        self.nodes = int(min(budget.nodes, MOST_NODES) / cost)
        evaluator = Evaluator(ceiling(self.setup), GUIDELINE if spins else QUEST, spins=spins)
        self.search = Search(evaluator, self.preset, budget, versus=versus)
        self.caster = Caster(self.setup, self.seat, self.seed)

    def act(self, observation: Any) -> Any:
        """Choose with the garbage collector paused. A beam has no cycles, and walking a wide one takes long."""
        if not gc.isenabled():
            return self.choose(observation)
        gc.disable()
        try:
            return self.choose(observation)
        finally:
            gc.enable()

    def choose(self, observation: Any) -> Any:
        players = observation["players"]
        incoming = observation["rising"] + self.threat(players)
        first = self.search.best(players[self.seat], incoming, self.nodes)
        action = first.action(self.preset)
        if cast := self.caster.choose(players, first.mask, incoming):
            action["cast"] = cast
        return action

    def end(self, result: dict[str, Any], observation: Any) -> None:
        """Free the caches. They are in reference cycles, and would pile up for one slow garbage collection."""
        for cached in self.search.promising, self.search.evaluator.shape, self.caster.evaluator.shape:
            cached.cache_clear()

    def threat(self, players: list[Any]) -> int:
        """Return the most rows that rivals can send this turn. It is 0 in `guideline`, which announces garbage."""
        rows = 0
        for seat, rival in enumerate(players):
            if self.preset == "quest" and seat != self.seat and rival["alive"]:
                field, _ = read_rows(rival["field"])
                rows += (
                    max(1, *(field_after(field, mask)[1] for mask in drop_masks(field, rival["piece"]))) - 1
                )
        return rows


if __name__ == "__main__":
    sdk.run(Champion, params=PARAMS)
