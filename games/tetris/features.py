"""The features by which well-known Tetris bots judge a placement. Each is computed by bit operations on the field."""

from functools import cache
from typing import NamedTuple

from arena.games.tetris.field import ROW, STRIDE, WIDTH, full_rows, height
from arena.games.tetris.placements import field_after


class QuestFeatures(NamedTuple):
    edges: int
    """The number of the landed piece's sides that touch a block, a wall or the floor, before clearing."""
    lines: int
    rise: int
    """How much higher the stack is after clearing than before the piece, or 0."""
    holes: int
    """The number of empty cells with a block anywhere above them, after clearing."""


class BctsFeatures(NamedTuple):
    """Dellacherie's six features, and the two that BCTS adds. All but the first two are measured after clearing."""

    landing_height: float
    """The y of the middle of the landed piece."""
    eroded_cells: int
    """The lines cleared, times the piece's own cells in them."""
    row_transitions: int
    """The changes between full and empty along each row, less the 2 of an empty row. The walls count as full."""
    column_transitions: int
    """The changes between full and empty up each column. The floor counts as full, and the space above as empty."""
    holes: int
    wells: int
    """For each empty cell with both sides full, the empty cells from it down to the next block."""
    hole_depth: int
    """The number of blocks with a hole anywhere below them."""
    rows_with_holes: int


@cache
def _walls(rows: int) -> tuple[int, int]:
    """Masks of the leftmost and the rightmost column, this many rows high."""
    left = sum(1 << STRIDE * y for y in range(rows))
    return left, left << WIDTH - 1


def hole_cells(field: int) -> int:
    """The empty cells that have a block anywhere above them, as a field."""
    shade, reach = field, STRIDE
    while lower := shade >> reach:
        shade |= lower
        reach *= 2
    return shade ^ field


def touching_edges(field: int, mask: int) -> int:
    """The sides of a piece on `mask` that touch a block, a wall or the floor."""
    left, right = _walls(mask.bit_length() // STRIDE + 1)
    return (
        (mask & (field << 1 | left)).bit_count()
        + (mask & (field >> 1 | right)).bit_count()
        + (mask & (field << STRIDE | ROW)).bit_count()
        + (mask & field >> STRIDE).bit_count()
    )


def quest_features(field: int, mask: int) -> QuestFeatures:
    """The four features of a piece that lands on `mask`."""
    after, lines = field_after(field, mask)
    rise = max(0, height(after) - height(field))
    return QuestFeatures(touching_edges(field, mask), lines, rise, hole_cells(after).bit_count())


def bcts_features(field: int, mask: int) -> BctsFeatures:
    """The eight features of a piece that lands on `mask`."""
    after, lines = field_after(field, mask)
    rows = height(after)
    left, right = _walls(rows)
    inside = left * ROW
    empty = inside ^ after
    full_on_left, full_on_right = after << 1 | left, after >> 1 | right

    wells, deeper = 0, empty & full_on_left & full_on_right
    while deeper:
        wells += deeper.bit_count()
        deeper = deeper >> STRIDE & empty

    holes = above_holes = hole_cells(after)
    reach = STRIDE
    while holes and reach < STRIDE * rows:
        above_holes |= above_holes << reach
        reach *= 2

    # Adding a full row to a row carries into its spare bit unless it is empty.
    spare = right << 1
    return BctsFeatures(
        (height(mask) + height(mask & -mask)) / 2 - 1,
        lines and lines * (mask & full_rows(field | mask)).bit_count(),
        2 * ((empty & full_on_left).bit_count() - rows),  # Each gap in a row makes two transitions.
        (after ^ (after << STRIDE | ROW)).bit_count(),
        holes.bit_count(),
        wells,
        (above_holes & after).bit_count(),
        (holes + inside & spare).bit_count(),
    )
