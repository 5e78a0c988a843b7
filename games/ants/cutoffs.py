"""The rules that end a game of Ants before its turn limit."""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from arena.games.ants.board import HILL_COST, RAZE_REWARD, Board

EXTERMINATION = "extermination"
LONE_SURVIVOR = "lone survivor"
FOOD_NOT_GATHERED = "food not being gathered"
HILLS_NOT_RAZED = "ants not razing hills"
RANK_STABILIZED = "rank stabilized"
ENDINGS = {
    EXTERMINATION: "No colony was left.",
    LONE_SURVIVOR: "Only one colony was left.",
    FOOD_NOT_GATHERED: "The colonies left the food lying for too long.",
    HILLS_NOT_RAZED: "One colony had most of the ants, but went too long without razing a hill.",
    RANK_STABILIZED: "No colony with a hill could still improve its place.",
}


class Dominance(NamedTuple):
    """Tracks whether one seat, or the food, has made up nearly all of the population, and for how many turns."""

    holder: int | Literal["food"] | None = None
    turns: int = 0

    def after_turn(self, board: Board, share: float, besieged: Collection[int]) -> "Dominance":
        """Count one more turn. `besieged` holds the owners of the hills on which an ant died in it."""
        populations = [
            army.bit_count() + hive * hills
            for army, hive, hills in zip(board.armies, board.hives, board.hill_counts(), strict=True)
        ]
        return self.after_count(populations, len(board.food), share, besieged)

    def after_count(
        self, populations: Sequence[int], food: int, share: float, besieged: Collection[int]
    ) -> "Dominance":
        needed = (sum(populations) + food) * share
        holder: int | Literal["food"]
        if max(populations) >= needed:
            holder = populations.index(max(populations))
        elif food >= needed:
            holder = "food"
        else:
            return Dominance()
        if holder != self.holder:
            return Dominance(holder, 1)
        stalled = any(owner != holder for owner in besieged)
        return self if stalled else Dominance(holder, self.turns + 1)


def cutoff_reason(board: Board, living: Sequence[int], dominance: Dominance, cutoff_turn: int) -> str | None:
    if len(living) < 2:
        return LONE_SURVIVOR if living else EXTERMINATION
    if dominance.turns >= cutoff_turn:
        return FOOD_NOT_GATHERED if dominance.holder == "food" else HILLS_NOT_RAZED
    return None if _ranks_can_change(board, living) else RANK_STABILIZED


def _ranks_can_change(board: Board, living: Sequence[int]) -> bool:
    scores, hills = board.scores, board.hill_counts()
    for seat in living:
        if not hills[seat]:
            continue
        best = scores[seat] + RAZE_REWARD * (len(board.hills) - hills[seat])
        for other, score in enumerate(scores):
            worst = score - HILL_COST * hills[other]
            if scores[seat] < score and best >= worst:
                return True
            if other != seat and scores[seat] == score and best > worst:
                return True
    return False
