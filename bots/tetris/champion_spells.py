"""The champion's choice of spell. It tries each on the real fields, and saves for the best gain per mana."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from arena.bots.tetris.champion_evaluation import QUEST, TOP_OUT, Evaluator
from arena.games.dice import Dice
from arena.games.tetris import height, read_rows, spells
from arena.games.tetris.field import STRIDE, WIDTH, add_garbage, full_rows, remove_rows
from arena.games.tetris.spells import Field

SAMPLES = 3
"""The number of outcomes that are sampled for a spell with a random effect."""
MIN_POINTS_PER_MANA = 70
"""A spell that gains fewer points per mana than this is not cast, unless the mana store is full."""
URGENT_HEADROOM = 5
"""With fewer free rows than this, any spell that helps is cast at once."""
MAX_MANA_TO_SAVE = 3
"""The bot saves for a spell if it lacks at most this much mana."""
RANDOM_SPELLS = {"bomb": spells.bomb, "erode": spells.erode, "quake": spells.quake}
REPAIRS = ("nuke", "clear_line", "gravity")
ATTACKS = ("wipe_mana", "bomb", "erode", "quake", "add_line")
MANA_BLOCK = 20


class Caster:
    def __init__(self, setup: Any, seat: int, seed: int) -> None:
        self.costs: dict[str, int] = setup["spells"]
        self.ceiling: int = setup["height"]
        self.max_mana, self.seat = setup["max_mana"], seat
        self.evaluator = Evaluator(self.ceiling, replace(QUEST, ready_row=0), spins=False)
        self.dice = Dice(seed)

    def choose(self, players: list[Any], landing: int, incoming: int) -> dict[str, Any] | None:
        """Return the spell, if any, to cast with a piece that lands on `landing` before `incoming` rows rise."""
        store = players[self.seat]["mana"]
        if not any(cost <= store for cost in self.costs.values()):
            return None
        blocks, mana = read_rows(players[self.seat]["field"])
        mine = _cleared(blocks | landing, mana)
        urgent = height(mine[0]) + incoming + URGENT_HEADROOM > self.ceiling
        budget = store if urgent else min(self.max_mana, store + MAX_MANA_TO_SAVE)
        within = [spell for spell, cost in self.costs.items() if cost <= budget]
        rated = [
            (gain / max(1, self.costs[spell]), spell, target)
            for gain, spell, target in self._gains(players, mine, incoming, within)
        ]
        rate, spell, target = max(rated, default=(0, "", 0))
        enough = 0 if urgent or store >= self.max_mana else MIN_POINTS_PER_MANA
        return {"spell": spell, "target": target} if rate > enough and self.costs[spell] <= store else None

    def _gains(
        self, players: list[Any], mine: Field, incoming: int, within: list[str]
    ) -> Iterator[tuple[float, str, int]]:
        my_worth = self._worth(mine, incoming)
        for spell in REPAIRS:
            if spell in within:
                yield self._worth(self._outcome(spell, mine), incoming) - my_worth, spell, self.seat
        rivals = [seat for seat, player in enumerate(players) if player["alive"] and seat != self.seat]
        for seat in rivals:
            theirs = read_rows(players[seat]["field"])
            their_worth = self._worth(theirs)
            # Harm to one rival helps the others as much as it helps us.
            for spell in ATTACKS:
                if spell in within:
                    samples = SAMPLES if spell in RANDOM_SPELLS else 1
                    left = sum(self._worth(self._outcome(spell, theirs)) for _ in range(samples)) / samples
                    yield (their_worth - left) / len(rivals), spell, seat
            if "switch" in within:
                won = self._worth(spells.after_switch(*theirs, self.ceiling), incoming) - my_worth
                harm = their_worth - self._worth(spells.after_switch(*mine, self.ceiling))
                yield won + harm / len(rivals), "switch", seat

    def _outcome(self, spell: str, field: Field) -> Field:
        if spell == "add_line":
            return add_garbage(field[0], 1, self.dice.below(WIDTH)), field[1] << STRIDE
        if spell in RANDOM_SPELLS:
            return _cleared(*RANDOM_SPELLS[spell](*field, self.ceiling, self.dice))
        return _cleared(*spells.CERTAIN[spell](*field))

    def _worth(self, field: Field, incoming: int = 0) -> int:
        blocks, mana = field
        lost = height(blocks) + incoming > self.ceiling
        return self.evaluator.value(blocks, incoming) + MANA_BLOCK * mana.bit_count() - TOP_OUT * lost


def _cleared(blocks: int, mana: int) -> Field:
    full = full_rows(blocks)
    return remove_rows(blocks, full), remove_rows(mana, full)
