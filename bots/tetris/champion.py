"""Searches through the preview, builds attacks, and casts the spell that gains most for its mana."""

from typing import Any

from arena import sdk
from arena.bots.tetris.champion_judge import Judge
from arena.bots.tetris.champion_search import Search
from arena.bots.tetris.champion_spells import Caster
from arena.bots.tetris.quest import ceiling
from arena.games.tetris import drop_masks, field_after, read_rows

PARAMS = {"nodes": 1200}
SOLO_COST = 2  # Judging a field by the features of `bcts` counts as so many nodes.
CLOCK_RESERVE = 0.2


class Champion(sdk.Bot):
    def start(self) -> None:
        self.preset, versus = self.setup["preset"], self.seats > 1
        self.nodes = int(self.params["nodes"]) // (1 if versus else SOLO_COST)
        judge = Judge(ceiling(self.setup), builds=versus, spins=versus and self.preset == "guideline")
        self.search = Search(judge, self.preset, versus=versus)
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
        """The caches refer to their owners, so those of many matches would else wait for one long collection."""
        for cached in self.search.promising, self.search.judge.shape, self.caster.judge.shape:
            cached.cache_clear()

    def threat(self, players: list[Any]) -> int:
        """The most rows that the rivals' clears can send this turn. `guideline` gives a turn's warning instead."""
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
