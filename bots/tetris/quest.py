"""A bot that weighs touching edges, lines, rise and holes, for this piece and the next."""

from math import inf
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
from arena.games.tetris.field import LEFT_COLUMN, ROW, STRIDE, WIDTH

PARAMS = {"edges": 10, "lines": 6, "rise": 3, "holes": 10, "lookahead": 1}
GUIDELINE_SPAWN_ROW = 19


def ceiling(setup: Any) -> int:
    """Return the greatest height of a stack that is sure not to top out."""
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
        """For each landing, return the pieces survived and the total score with the best play of `coming`."""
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
                survived, later = self.best_merit(after, coming)
                merits.append((1 + survived, score + later))
            else:
                merits.append((1, score))
        return merits

    def best_merit(self, field: int, coming: list[str]) -> tuple[int, float]:
        """Return the best of the `merits` of the next piece's straight drops. The field must not have topped out."""
        masks, before = drop_masks(field, coming[0]), height(field)
        if coming[1:]:
            return max(self.merits(field, masks, coming[1:]))

        # Nearly all the time goes here, so what the drops have in common is worked out once.
        per_edge, _, per_rise, per_hole = self.weights
        left = LEFT_COLUMN & (1 << STRIDE * (before + 4)) - 1
        spare, old_holes, above_stack = left << WIDTH, hole_cells(field), 1 << STRIDE * before
        sky, old_count = left * ROW ^ (field | old_holes), old_holes.bit_count()
        on_left, on_right, below = field << 1 | left, field >> 1 | spare >> 1, field << STRIDE | ROW
        carrying = field + left  # With a mask added, a full row carries into its spare bit.
        best, unusual, too_high = -inf, [], 1 << STRIDE * self.ceiling
        for mask in masks:
            if carrying + mask & spare or mask >= too_high:
                unusual.append(mask)
                continue
            holes, gaps = old_count, mask >> STRIDE & (sky ^ mask)
            while gaps:
                holes += gaps.bit_count()
                gaps = gaps >> STRIDE & sky
            edges = (mask & on_left).bit_count() + (mask & on_right).bit_count() + (mask & below).bit_count()
            score = per_edge * edges - per_hole * holes
            if mask >= above_stack:
                score -= per_rise * ((mask.bit_length() + WIDTH) // STRIDE - before)
            if score > best:
                best = score
        merits = self.merits(field, unusual, []) if unusual else []
        return max(merits if len(unusual) == len(masks) else [(1, best), *merits])


if __name__ == "__main__":
    sdk.run(Quest, params=PARAMS)
