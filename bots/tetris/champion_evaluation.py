"""The champion's evaluation of a field. Values are in points, and a row of attack is worth about 100."""

from dataclasses import dataclass
from functools import cache, lru_cache
from operator import mul

from arena.bots.tetris import bcts
from arena.games.tetris import STRIDE, BctsFeatures, bcts_features, field_after, hole_cells
from arena.games.tetris.field import LEFT_COLUMN, ROW, WIDTH

_BETWEEN_WALLS = LEFT_COLUMN * ROW
_T_POINTING_DOWN = 0b111 << STRIDE | 0b010
"""The cells of a T that points down. Its pivot is bit STRIDE + 1."""
_AT_WALLS = LEFT_COLUMN | LEFT_COLUMN << WIDTH - 1

TOP_OUT = 10_000_000
DANGER = 14  # The penalty for the square of the stack's height above half the ceiling.
T_SLOT_VALUES = (50, 65, 285)
"""The values of a T-slot that would clear 0, 1 and 2 lines."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Weights:
    """The weights that differ between the presets. Those in points are penalties, but for `ready_row`."""

    hole: int
    block_over_hole: int
    step: int  # For each row of difference in height between neighbouring columns.
    cliff: int  # For each row of such a difference beyond the second.
    deep_pit: int  # For each cell of a pit, which is one column wide, below its first.
    ready_row: int  # The reward for each row, up to four, that lacks only the well's column.
    wasted_line: int  # For each cleared line that sends nothing, while the stack can wait for a better clear.
    waits_below: int  # The stack can wait while it is below this percentage of the ceiling.
    pit: int = 0  # For each cell of a pit.
    row_with_holes: int = 0
    roof: int = 0  # For each run of holes in a column. Garbage with one gap is dug out by a single piece.
    well_at_wall: int = 0  # Such a well cannot become a T-slot.
    height: int = 0


QUEST = Weights(
    hole=45,
    block_over_hole=7,
    step=13,
    cliff=12,
    deep_pit=35,
    ready_row=30,
    wasted_line=60,
    waits_below=50,
    row_with_holes=110,
    height=6,
)
GUIDELINE = Weights(
    hole=45,
    block_over_hole=18,
    step=36,
    cliff=28,
    deep_pit=10,
    ready_row=11,
    wasted_line=160,
    waits_below=35,
    pit=50,
    roof=130,
    well_at_wall=60,
)

CACHE_SIZE = 1 << 13
"""The number of results that a cache keeps. A turn's search meets many fields of the previous turn again."""

_BCTS_WEIGHTS = [round(100 * bcts.PARAMS[name]) for name in BctsFeatures._fields]


def bcts_values(field: int, mask: int) -> tuple[int, int]:
    """Return BCTS's values of the landing and of the field that it leaves. They serve in solo play."""
    landing, eroded, *rest = map(mul, _BCTS_WEIGHTS, bcts_features(field, mask))
    return int(landing + eroded), int(sum(rest))


@cache
def row_masks(rows: int) -> tuple[int, int, int, int]:
    """Return four masks for this many rows: the left column, the right column, all cells, and the spare bits."""
    left = LEFT_COLUMN & (1 << STRIDE * rows) - 1
    return left, left << WIDTH - 1, left * ROW, left << WIDTH


class Evaluator:
    """The evaluation. With `spins` it rewards a T-slot."""

    def __init__(self, ceiling: int, weights: Weights, *, spins: bool) -> None:
        self.ceiling, self.weights, self.spins = ceiling, weights, spins
        self.comfortable = ceiling // 2
        self.waits_below = ceiling * weights.waits_below // 100
        self.shape = lru_cache(CACHE_SIZE)(self._shape)
        self.headroom = cache(self._headroom)

    def t_slot(self, field: int, holes: int) -> int:
        """Return the cells of the lowest place where a T can drop in upright and turn under a roof, or 0."""
        covered, slits = field | holes, holes & field >> STRIDE & field << STRIDE
        beside = slits << 1 | slits >> 1
        if beside & covered << STRIDE == beside:  # This is a quick exit, since most holes are walled in.
            return 0
        sky = ~covered
        roofed = slits << 1 & field << STRIDE - 1 & sky >> 1 | slits >> 1 & field << STRIDE + 1 & sky << 1
        pivots = roofed & sky << STRIDE & _BETWEEN_WALLS
        return (pivots & -pivots) * _T_POINTING_DOWN >> STRIDE + 1

    def value(self, field: int, lift: int = 0) -> int:
        """Return the value of a field that is about to be lifted by `lift` rows of garbage."""
        return self.shape(field) + self.headroom((field.bit_length() + WIDTH) // STRIDE + lift)

    def _headroom(self, top: int) -> int:
        """Return the part of `value` that depends only on the height of the stack."""
        return -self.weights.height * top - DANGER * max(0, top - self.comfortable) ** 2

    def _shape(self, field: int) -> int:
        """Return the part of `value` that depends on holes, a T-slot, the well and the surface."""
        left, right, inside, spare = row_masks((field.bit_length() + WIDTH) // STRIDE + 1)
        weights, value = self.weights, 0
        holes = hole_cells(field)
        if holes and self.spins and (slot := self.t_slot(field, holes)):
            field, lines = field_after(field, slot)
            holes = hole_cells(field)
            value += T_SLOT_VALUES[lines]
        if holes:
            # Blocks far above a hole matter less than the first few, which are the next to dig out.
            roofs = holes << STRIDE
            over = roofs | roofs << STRIDE
            over |= over << 2 * STRIDE
            value -= (
                weights.hole * holes.bit_count()
                + weights.row_with_holes * (holes + inside & spare).bit_count()
                + weights.roof * (roofs & field).bit_count()
                + weights.block_over_hole * (over & field).bit_count()
            )

        # The lowest column is the well. Rows that lack only that column do not count towards the surface.
        sky = inside ^ (field | holes)
        well = (sky & -sky) * left & inside
        ready = ((field | well) + left & spare).bit_count()
        value += weights.ready_row * (ready if ready < 4 else 4)
        if well & _AT_WALLS:
            value -= weights.well_at_wall
        beside = sky & ~well
        sky &= beside | beside << 1 | beside >> 1
        ground = inside ^ sky
        steps = (ground ^ ground >> 1) & (inside ^ right)
        pits = sky & (ground << 1 | left) & (ground >> 1 | right)
        return (
            value
            - weights.step * steps.bit_count()
            - weights.cliff * (steps & steps >> 2 * STRIDE).bit_count()
            - weights.pit * pits.bit_count()
            - weights.deep_pit * (pits & pits >> STRIDE).bit_count()
        )
