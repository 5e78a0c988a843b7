"""The champion's evaluation of a field. Values are in points, and a row of attack is worth about 100."""

from functools import cache, lru_cache
from operator import mul

from arena.bots.tetris import bcts
from arena.games.tetris import STRIDE, BctsFeatures, bcts_features, field_after, hole_cells
from arena.games.tetris.field import LEFT_COLUMN, ROW, WIDTH

_BETWEEN_WALLS = LEFT_COLUMN * ROW
_T_POINTING_DOWN = 0b111 << STRIDE | 0b010
"""The cells of a T that points down. Its pivot is bit STRIDE + 1."""

TOP_OUT = 10_000_000
HOLE = 45
ROW_WITH_HOLES = 110
BLOCK_OVER_HOLE = 7
STEP = 13  # The penalty for each row of difference in height between neighbouring columns.
CLIFF = 12  # The further penalty for each row of such a difference beyond the second.
DEEP_PIT = 35
READY_ROW = 30  # The reward for each row, up to four, that lacks only the well's column.
HEIGHT = 6
DANGER = 14  # The penalty for the square of the stack's height above half the ceiling.
T_SLOT_VALUES = (110, 150, 300)
"""The values of a T-slot that would clear 0, 1 and 2 lines."""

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
    """The evaluation. With `builds` it rewards keeping a well for big clears, and with `spins` also a T-slot."""

    def __init__(self, ceiling: int, *, builds: bool, spins: bool) -> None:
        self.ceiling, self.spins = ceiling, spins
        self.ready_row = READY_ROW if builds else 0
        self.comfortable = ceiling // 2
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
        return -HEIGHT * top - DANGER * max(0, top - self.comfortable) ** 2

    def _shape(self, field: int) -> int:
        """Return the part of `value` that depends on holes, a T-slot, the well and the surface."""
        left, right, inside, spare = row_masks((field.bit_length() + WIDTH) // STRIDE + 1)
        value = 0
        holes = hole_cells(field)
        if holes and self.spins and (slot := self.t_slot(field, holes)):
            field, lines = field_after(field, slot)
            holes = hole_cells(field)
            value += T_SLOT_VALUES[lines]
        if holes:
            # Blocks far above a hole matter less than the first few, which are the next to dig out.
            over = holes << STRIDE | holes << 2 * STRIDE
            over |= over << 2 * STRIDE
            value -= (
                HOLE * holes.bit_count()
                + ROW_WITH_HOLES * (holes + inside & spare).bit_count()
                + BLOCK_OVER_HOLE * (over & field).bit_count()
            )

        # The lowest column is the well. Rows that lack only that column do not count towards the surface.
        sky = inside ^ (field | holes)
        well = (sky & -sky) * left & inside
        ready = ((field | well) + left & spare).bit_count()
        value += self.ready_row * (ready if ready < 4 else 4)
        beside = sky & ~well
        sky &= beside | beside << 1 | beside >> 1
        ground = inside ^ sky
        steps = (ground ^ ground >> 1) & (inside ^ right)
        pits = sky & (ground << 1 | left) & (ground >> 1 | right)
        return (
            value
            - STEP * steps.bit_count()
            - CLIFF * (steps & steps >> 2 * STRIDE).bit_count()
            - DEEP_PIT * (pits & pits >> STRIDE).bit_count()
        )
