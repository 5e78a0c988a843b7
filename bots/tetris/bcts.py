"""A bot that weighs the eight features of Thiery and Scherrer's BCTS, for the current piece only.

It avoids a top-out if it can, and tries slides and spins only on a stack over 15 high.
"""

from operator import mul
from typing import Any

from arena import sdk
from arena.bots.tetris.quest import ceiling
from arena.games.tetris import (
    BctsFeatures,
    Placement,
    all_placements,
    bcts_features,
    field_after,
    height,
    read_rows,
)

PARAMS = {
    "landing_height": -12.63,
    "eroded_cells": 6.60,
    "row_transitions": -9.22,
    "column_transitions": -19.77,
    "holes": -13.08,
    "wells": -10.49,
    "hole_depth": -1.61,
    "rows_with_holes": -24.04,
}


class Bcts(sdk.Bot):
    def start(self) -> None:
        self.weights = [float(self.params[name]) for name in BctsFeatures._fields]
        self.ceiling = ceiling(self.setup)

    def act(self, observation: Any) -> Any:
        me, preset = observation["players"][self.seat], self.setup["preset"]
        field, _ = read_rows(me["field"])
        out_of_reach = height(field) + 4 <= self.ceiling

        def merit(option: Placement) -> tuple[bool, float]:
            survives = out_of_reach or height(field_after(field, option.mask)[0]) <= self.ceiling
            # The sum is rounded, because sum() adds floats differently from Python 3.12 on.
            return survives, round(sum(map(mul, self.weights, bcts_features(field, option.mask))), 6)

        return max(all_placements(field, me["piece"], preset, tucks=False), key=merit).action(preset)


if __name__ == "__main__":
    sdk.run(Bcts, params=PARAMS)
