"""A bot that searches through the preview, builds attacks, and casts the spell that gains most for its mana."""

from typing import Any

from arena import sdk
from arena.bots.tetris.champion_evaluation import Evaluator
from arena.bots.tetris.champion_search import Search
from arena.bots.tetris.champion_spells import Caster
from arena.bots.tetris.quest import ceiling
from arena.games.tetris import drop_masks, field_after, read_rows

PARAMS = {"nodes": 1200}
SOLO_COST = 2  # In solo play, evaluating a field by the features of `bcts` costs this many nodes.
# The search stops when this share of the turn's time is left, even if nodes remain.
CLOCK_RESERVE = 0.2


class Champion(sdk.Bot):
    def start(self) -> None:
        self.preset, versus = self.setup["preset"], self.seats > 1
        self.nodes = int(self.params["nodes"]) // (1 if versus else SOLO_COST)
        evaluator = Evaluator(ceiling(self.setup), builds=versus, spins=versus and self.preset == "guideline")
        self.search = Search(evaluator, self.preset, versus=versus)
        self.caster = Caster(self.setup, self.seat, self.seed)

    def act(self, observation: Any) -> Any:
        players = observation["players"]
        incoming = observation["rising"] + self.threat(players)
        reserve_ms = CLOCK_RESERVE * self.limits["turn_ms"]
        first = self.search.best(
            players[self.seat], incoming, self.nodes, lambda: self.time_left_ms() > reserve_ms
        )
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
