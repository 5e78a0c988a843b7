"""Weighs touching edges, lines, rise and holes, for this piece and the next."""

from typing import Any

from arena import sdk
from arena.games.tetris import (
    all_placements,
    drop_masks,
    field_after,
    height,
    hole_cells,
    read_rows,
    touching_edges,
)

PARAMS = {"edges": 10, "lines": 6, "rise": 3, "holes": 10, "lookahead": 1}
GUIDELINE_SPAWN_ROW = 19


def ceiling(setup: Any) -> int:
    """The greatest height of a stack that is sure not to top out."""
    return int(
        setup["height"] if setup["preset"] == "quest" else min(setup["height"], GUIDELINE_SPAWN_ROW + 1)
    )


class Quest(sdk.Bot):
    def start(self) -> None:
        self.weights = [float(self.params[name]) for name in ("edges", "lines", "rise", "holes")]
        self.lookahead = max(0, int(self.params["lookahead"]))
        self.ceiling = ceiling(self.setup)

    def act(self, observation: Any) -> Any:
        me, preset = observation["players"][self.seat], self.setup["preset"]
        field, _ = read_rows(me["field"])
        options = all_placements(field, me["piece"], preset, tucks=False)
        merits = self.merits(field, [option.mask for option in options], me["preview"][: self.lookahead])
        return options[merits.index(max(merits))].action(preset)

    def merits(self, field: int, masks: list[int], coming: list[str]) -> list[tuple[int, float]]:
        """For each landing, the pieces survived and the sum of scores, at best play of the `coming` pieces."""
        per_edge, per_line, per_rise, per_hole = self.weights
        before = height(field)
        merits = []
        for mask in masks:
            after, lines = field_after(field, mask)
            top = height(after)
            score = per_edge * touching_edges(field, mask) + per_line * lines
            score -= per_hole * hole_cells(after).bit_count()
            if top > before:
                score -= per_rise * (top - before)
            if top > self.ceiling:
                merits.append((0, score))
            elif coming:
                survived, later = max(self.merits(after, drop_masks(after, coming[0]), coming[1:]))
                merits.append((1 + survived, score + later))
            else:
                merits.append((1, score))
        return merits


if __name__ == "__main__":
    sdk.run(Quest, params=PARAMS)
