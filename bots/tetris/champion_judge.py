"""How the champion values a field. Values are in points, where a row of attack is worth about 100."""

from operator import mul

from arena.bots.tetris import bcts
from arena.games.tetris import STRIDE, BctsFeatures, bcts_features, field_after, hole_cells
from arena.games.tetris.field import LEFT_COLUMN, ROW, WIDTH

_BETWEEN_WALLS = LEFT_COLUMN * ROW
_T_POINTING_DOWN = 0b111 << STRIDE | 0b010
"""Its pivot is bit STRIDE + 1."""

TOP_OUT = 10_000_000
HOLE = 45
ROW_WITH_HOLES = 110
BLOCK_OVER_HOLE = 7
STEP = 13
CLIFF = 12
DEEP_PIT = 35
READY_ROW = 30
HEIGHT = 6
DANGER = 14
SLOT = (110, 150, 300)
"""For a T-slot that would clear 0, 1 or 2 lines."""

_BCTS_WEIGHTS = [round(100 * bcts.PARAMS[name]) for name in BctsFeatures._fields]


def survival(field: int, mask: int) -> tuple[int, int]:
    """For solo play, where only lasting counts: BCTS's terms for the landing, and for the field that it leaves."""
    landing, eroded, *rest = map(mul, _BCTS_WEIGHTS, bcts_features(field, mask))
    return int(landing + eroded), int(sum(rest))


class Judge:
    """Values fields under a ceiling. One that `builds` likes a well, and with `spins` also a T-slot."""

    def __init__(self, ceiling: int, *, builds: bool, spins: bool) -> None:
        self.ceiling, self.spins = ceiling, spins
        self.ready_row = READY_ROW if builds else 0
        self.comfortable = ceiling // 2

    def t_slot(self, field: int, holes: int) -> int:
        """The cells of the lowest place where a T can drop in upright and turn under a roof, or 0."""
        sky = ~(field | holes)
        roofed = holes << 1 & field >> STRIDE - 1 & sky >> 1 | holes >> 1 & field >> STRIDE + 1 & sky << 1
        pivots = roofed & sky << STRIDE & field << STRIDE + 1 & field << STRIDE - 1
        if pivots:
            pivots &= _BETWEEN_WALLS
        return (pivots & -pivots) * _T_POINTING_DOWN >> STRIDE + 1

    def value(self, field: int, lift: int = 0) -> int:
        """The worth of a field that is about to be lifted by so many rows of garbage."""
        rows = (field.bit_length() + WIDTH) // STRIDE
        top = rows + lift
        value = -HEIGHT * top
        if top > self.comfortable:
            value -= DANGER * (top - self.comfortable) ** 2
        left = LEFT_COLUMN & (1 << STRIDE * (rows + 1)) - 1
        inside, right, spare = left * ROW, left << WIDTH - 1, left << WIDTH

        holes = hole_cells(field)
        if holes and self.spins and (slot := self.t_slot(field, holes)):
            field, lines = field_after(field, slot)
            holes = hole_cells(field)
            value += SLOT[lines]
        if holes:
            # Blocks far above a hole matter less than the first few, which are the next to dig out.
            over = holes << STRIDE | holes << 2 * STRIDE
            over |= over << 2 * STRIDE
            value -= (
                HOLE * holes.bit_count()
                + ROW_WITH_HOLES * (holes + inside & spare).bit_count()
                + BLOCK_OVER_HOLE * (over & field).bit_count()
            )

        # The lowest column is the well. Rows that lack only that column are no part of the surface.
        sky = inside ^ (field | holes)
        well = (sky & -sky) * left & inside
        value += self.ready_row * min(4, ((field | well) + left & spare).bit_count())
        sky &= ~well | (sky & ~well) << 1 | (sky & ~well) >> 1
        ground = inside ^ sky
        steps = (ground ^ ground >> 1) & (inside ^ right)
        pits = sky & (ground << 1 | left) & (ground >> 1 | right)
        return (
            value
            - STEP * steps.bit_count()
            - CLIFF * (steps & steps >> 2 * STRIDE).bit_count()
            - DEEP_PIT * (pits & pits >> STRIDE).bit_count()
        )
