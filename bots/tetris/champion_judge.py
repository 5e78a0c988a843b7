"""How the champion values a field. Values are in points, where a row of attack is worth about 100."""

from functools import cache, lru_cache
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

REMEMBERED = 1 << 13
"""The answers that a cache keeps. A turn's search meets many fields of the last one's again."""

_BCTS_WEIGHTS = [round(100 * bcts.PARAMS[name]) for name in BctsFeatures._fields]


def survival(field: int, mask: int) -> tuple[int, int]:
    """For solo play, where only lasting counts: BCTS's terms for the landing, and for the field that it leaves."""
    landing, eroded, *rest = map(mul, _BCTS_WEIGHTS, bcts_features(field, mask))
    return int(landing + eroded), int(sum(rest))


@cache
def outline(rows: int) -> tuple[int, int, int, int]:
    """For so many rows: the left column, the right one, all cells, and the spare bits."""
    left = LEFT_COLUMN & (1 << STRIDE * rows) - 1
    return left, left << WIDTH - 1, left * ROW, left << WIDTH


class Judge:
    """Values fields under a ceiling. One that `builds` likes a well, and with `spins` also a T-slot."""

    def __init__(self, ceiling: int, *, builds: bool, spins: bool) -> None:
        self.ceiling, self.spins = ceiling, spins
        self.ready_row = READY_ROW if builds else 0
        self.comfortable = ceiling // 2
        self.shape = lru_cache(REMEMBERED)(self._shape)
        self.headroom = cache(self._headroom)

    def t_slot(self, field: int, holes: int) -> int:
        """The cells of the lowest place where a T can drop in upright and turn under a roof, or 0."""
        covered, slits = field | holes, holes & field >> STRIDE & field << STRIDE
        beside = slits << 1 | slits >> 1
        if beside & covered << STRIDE == beside:  # Most holes are walled in.
            return 0
        sky = ~covered
        roofed = slits << 1 & field << STRIDE - 1 & sky >> 1 | slits >> 1 & field << STRIDE + 1 & sky << 1
        pivots = roofed & sky << STRIDE & _BETWEEN_WALLS
        return (pivots & -pivots) * _T_POINTING_DOWN >> STRIDE + 1

    def value(self, field: int, lift: int = 0) -> int:
        """The worth of a field that is about to be lifted by so many rows of garbage."""
        return self.shape(field) + self.headroom((field.bit_length() + WIDTH) // STRIDE + lift)

    def _headroom(self, top: int) -> int:
        """The part of `value` that depends only on how high the stack is."""
        return -HEIGHT * top - DANGER * max(0, top - self.comfortable) ** 2

    def _shape(self, field: int) -> int:
        """The rest: holes, a T-slot, the well and the surface."""
        left, right, inside, spare = outline((field.bit_length() + WIDTH) // STRIDE + 1)
        value = 0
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
