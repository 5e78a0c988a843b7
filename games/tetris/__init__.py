"""Tetris, solo and versus, and helpers for its bots.

The names in `__all__` are public, and so are the modules that docs/games/tetris.md lists.
"""

from arena.games.tetris.features import (
    BctsFeatures,
    QuestFeatures,
    bcts_features,
    hole_cells,
    quest_features,
    touching_edges,
)
from arena.games.tetris.field import STRIDE, height, read_rows
from arena.games.tetris.placements import (
    Placement,
    all_placements,
    column_heights,
    drop_masks,
    drops,
    field_after,
)
from arena.games.tetris.rules import Tetris

__all__ = [
    "STRIDE",
    "BctsFeatures",
    "Placement",
    "QuestFeatures",
    "Tetris",
    "all_placements",
    "bcts_features",
    "column_heights",
    "drop_masks",
    "drops",
    "field_after",
    "height",
    "hole_cells",
    "quest_features",
    "read_rows",
    "touching_edges",
]
