"""A bot that weighs touching edges, lines, rise and holes, for this piece and the next.

`rise` and `holes` are subtracted. It avoids a top-out if it can, and tries slides and spins only on a stack over
15 high.
"""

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
MOST_EDGES = {"I": 9, "O": 6, "T": 8, "S": 8, "Z": 8, "J": 8, "L": 8}
"""A piece that falls straight touches nothing with its top."""

Merit = tuple[int, float]
"""The pieces survived, and the total score."""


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
        self.prunes = all(0 <= weight < inf for weight in self.weights)
        """The bounds in `promising` hold only for such weights."""

    def act(self, observation: Any) -> Any:
        me, preset = observation["players"][self.seat], self.setup["preset"]
        field, _ = read_rows(me["field"])
        options = all_placements(field, me["piece"], preset, tucks=False)
        masks = [option.mask for option in options]
        _, choice = self.best_landing(field, masks, me["preview"][: self.lookahead])
        return options[choice].action(preset)

    def best_landing(self, field: int, masks: list[int], coming: list[str]) -> tuple[Merit, int]:
        """Return the best merit, with the best play of `coming`, and the index of the first landing that has it."""
        merits = self.merits(field, masks)
        if not coming:
            return (best := max(merits)), merits.index(best)
        best, choice = (-1, 0.0), 0
        # The likeliest landings come first, so that most of the others need no closer look.
        for index in sorted(range(len(masks)), key=merits.__getitem__, reverse=True):
            survived, score = merit = merits[index]
            if survived:
                after, _ = field_after(field, masks[index])
                if self.prunes and len(coming) == 1 and best[0] == 2:
                    sequels = self.promising(after, coming[0], best[1] - score)
                else:
                    sequels = drop_masks(after, coming[0])
                if not sequels:
                    continue
                (more, later), _ = self.best_landing(after, sequels, coming[1:])
                merit = 1 + more, score + later
            if merit > best or (merit == best and index < choice):
                best, choice = merit, index
        return best, choice

    def merit(self, field: int, mask: int) -> Merit:
        per_edge, per_line, per_rise, per_hole = self.weights
        after, lines = field_after(field, mask)
        score = per_edge * touching_edges(field, mask) + per_line * lines
        score -= per_hole * hole_cells(after).bit_count()
        if (rise := height(after) - height(field)) > 0:
            score -= per_rise * rise
        return int(height(after) <= self.ceiling), score

    def merits(self, field: int, masks: list[int]) -> list[Merit]:
        """Return each landing's `merit`. What the plain landings have in common is worked out once."""
        per_edge, _, per_rise, per_hole = self.weights
        before, old_holes = height(field), hole_cells(field)
        left, on_left, on_right, below = _surroundings(field)
        spare, above_stack, too_high = left << WIDTH, 1 << STRIDE * before, 1 << STRIDE * self.ceiling
        sky, old_count = left * ROW ^ (field | old_holes), old_holes.bit_count()
        carrying = field + left  # With a mask added, a full row carries into its spare bit.
        merits = []
        for mask in masks:
            if carrying + mask & spare or mask & old_holes or mask | field >= too_high:
                merits.append(self.merit(field, mask))
                continue
            holes, gaps = old_count, mask >> STRIDE & (sky ^ mask)
            while gaps:
                holes += gaps.bit_count()
                gaps = gaps >> STRIDE & sky
            edges = (mask & on_left).bit_count() + (mask & on_right).bit_count() + (mask & below).bit_count()
            score = per_edge * edges - per_hole * holes
            if mask >= above_stack:
                score -= per_rise * ((mask.bit_length() + WIDTH) // STRIDE - before)
            merits.append((1, score))
        return merits

    def promising(self, field: int, piece: str, needed: float) -> list[int]:
        """Return the piece's straight drops, without most of those that score less than `needed`."""
        per_edge, per_line, _, per_hole = self.weights
        needed -= sum(self.weights) * 1e-6  # This allows for rounding.
        most = per_edge * MOST_EDGES[piece]
        if most + per_line * (4 if piece == "I" else 3) < needed:
            return []
        left, on_left, on_right, below = _surroundings(field)
        holes, inside, spare = hole_cells(field), left * ROW, left << WIDTH
        # A drop can clear a row only if that has no hole, and a single gap that is no wider than the piece.
        empty = inside ^ field
        gaps, two_wide = empty & on_left, empty & empty >> 1
        too_wide = two_wide & two_wide >> 2 & (two_wide >> 3 if piece == "I" else inside)
        staying = (holes | gaps & gaps - left | too_wide) + inside & spare
        old_holes = holes.bit_count()
        if staying == spare:
            most -= per_hole * old_holes
        else:
            lasting_holes = holes & hole_cells(field & staying - (staying >> WIDTH))
            most += per_line * (spare ^ staying).bit_count() - per_hole * lasting_holes.bit_count()
        if most < needed:
            return []
        needed += per_hole * old_holes
        fewest, carrying = needed / per_edge if per_edge else 0, field + left
        odd, double = on_left ^ on_right ^ below, on_left & on_right | (on_left | on_right) & below
        return [
            mask
            for mask in drop_masks(field, piece)
            if (mask & odd).bit_count() + 2 * (mask & double).bit_count() >= fewest or carrying + mask & spare
        ]


def _surroundings(field: int) -> tuple[int, int, int, int]:
    """The left column as high as a piece can land, and the cells with a block or wall on the left, right and below."""
    left = LEFT_COLUMN & (1 << STRIDE * (height(field) + 4)) - 1
    return left, field << 1 | left, field >> 1 | left << WIDTH - 1, field << STRIDE | ROW


if __name__ == "__main__":
    sdk.run(Quest, params=PARAMS)
