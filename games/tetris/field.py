"""A field as one integer: cell (x, y) is bit x + 11 * y, and the top bit of each row stays clear."""

from collections.abc import Sequence
from functools import lru_cache

__all__ = [
    "CELLS",
    "FLOOR_MASKS",
    "LEFT_COLUMN",
    "MAX_ROWS",
    "PIECES",
    "ROW",
    "STRIDE",
    "WIDTH",
    "Cells",
    "add_garbage",
    "drop",
    "full_rows",
    "height",
    "read_rows",
    "remove_rows",
    "rewrite_rows",
    "write_rows",
]

WIDTH = 10
STRIDE = WIDTH + 1
ROW = (1 << WIDTH) - 1
"""The cells of the bottom row."""
MAX_ROWS = 256
"""This is far above the largest `height` option, because a field can grow past its ceiling during a turn."""
LEFT_COLUMN = sum(1 << STRIDE * y for y in range(MAX_ROWS))
_CARRIES = LEFT_COLUMN << WIDTH

PIECES = "IOTSZJL"
Cells = tuple[tuple[int, int], ...]

_UNTURNED: dict[str, Cells] = {
    "I": ((-1, 0), (0, 0), (1, 0), (2, 0)),
    "O": ((0, 0), (1, 0), (0, 1), (1, 1)),
    "T": ((-1, 0), (0, 0), (1, 0), (0, 1)),
    "S": ((-1, 0), (0, 0), (0, 1), (1, 1)),
    "Z": ((-1, 1), (0, 1), (0, 0), (1, 0)),
    "J": ((-1, 1), (-1, 0), (0, 0), (1, 0)),
    "L": ((-1, 0), (0, 0), (1, 0), (1, 1)),
}


def _rotations(cells: Cells) -> tuple[Cells, ...]:
    turned = [cells]
    for _ in range(3):
        turned.append(tuple((y, -x) for x, y in turned[-1]))
    return tuple(turned)


def _floor_masks(cells: Cells) -> tuple[int, ...]:
    xs, ys = zip(*cells, strict=True)
    mask = sum(1 << x - min(xs) + STRIDE * (y - min(ys)) for x, y in cells)
    return tuple(mask << x for x in range(WIDTH - max(xs) + min(xs)))


CELLS = {piece: _rotations(cells) for piece, cells in _UNTURNED.items()}
"""`CELLS[piece][rot]` is the four (dx, dy) from the pivot."""
FLOOR_MASKS = {piece: tuple(map(_floor_masks, rotations)) for piece, rotations in CELLS.items()}
"""`FLOOR_MASKS[piece][rot][x]` is the piece on the floor with its leftmost cell in column x, for each legal x."""


def height(field: int) -> int:
    """The number of rows up to and including the highest block."""
    return (field.bit_length() + WIDTH) // STRIDE


def drop(field: int, piece: str, rot: int, x: int) -> int:
    """The cells where a piece rests after a straight fall, with its leftmost cell in column `x`."""
    mask = FLOOR_MASKS[piece][rot][x] << (field.bit_length() + WIDTH) // STRIDE * STRIDE
    while not mask & ROW and not (lower := mask >> STRIDE) & field:
        mask = lower
    return mask


def full_rows(field: int) -> int:
    """All cells of the full rows."""
    # Adding a row's lowest bit to it carries into the spare bit only if the row is full.
    carries = field + (field & LEFT_COLUMN) & _CARRIES
    return carries - (carries >> WIDTH)


def remove_rows(field: int, rows_mask: int) -> int:
    """The field without the whole rows in `rows_mask`. The rows above them move down."""
    while rows_mask:
        start = rows_mask.bit_length() - WIDTH
        below = (1 << start) - 1
        field = field >> start + STRIDE << start | field & below
        rows_mask &= below
    return field


def add_garbage(field: int, rows: int, hole: int) -> int:
    """The field lifted by `rows` rows that are full but for column `hole`."""
    lift = STRIDE * rows
    return field << lift | (LEFT_COLUMN & (1 << lift) - 1) * (ROW ^ 1 << hole)


_BLOCK_DIGITS = str.maketrans(".#*", "011")
_MANA_DIGITS = str.maketrans(".#*", "001")
_PLAIN_ROWS = tuple("".join(".#"[row >> x & 1] for x in range(WIDTH)) for row in range(ROW + 1))


def read_rows(rows: Sequence[str]) -> tuple[int, int]:
    """The blocks of an observation's `field`, and those of them that hold mana."""
    text = ".".join(rows)[::-1] or "."
    return int(text.translate(_BLOCK_DIGITS), 2), int(text.translate(_MANA_DIGITS), 2)


@lru_cache(maxsize=4096)
def _mana_row(blocks: int, mana: int) -> str:
    return "".join("*" if mana >> x & 1 else cell for x, cell in enumerate(_PLAIN_ROWS[blocks]))


def write_rows(blocks: int, mana: int = 0) -> list[str]:
    """Write a field as an observation shows it: rows of text, bottom row first, up to the highest block."""
    rows = []
    while mana:
        rows.append(_mana_row(blocks & ROW, mana & ROW) if mana & ROW else _PLAIN_ROWS[blocks & ROW])
        blocks >>= STRIDE
        mana >>= STRIDE
    while blocks:
        rows.append(_PLAIN_ROWS[blocks & ROW])
        blocks >>= STRIDE
    return rows


def rewrite_rows(rows: list[str], blocks: int, mana: int, changed: int) -> list[str]:
    """Like `write_rows`, but reuse the `rows` below the lowest `changed` cell. The field must not have got lower."""
    if not changed:
        return rows
    first = ((changed & -changed).bit_length() - 1) // STRIDE
    if first > len(rows):
        first = len(rows)
    return rows[:first] + write_rows(blocks >> STRIDE * first, mana >> STRIDE * first)
