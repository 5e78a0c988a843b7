"""Sets of grid cells as integers, so that one operation moves or tests a whole board.

Each row has one spare bit, which is never set, so a step sideways cannot wrap into the next row.
The bits of a grid 3 wide and 2 high:

    0 1 2 (3)
    4 5 6 (7)

The code uses three idioms for speed:

- `a + a` stands for `a << 1`, which moves the cells one step east.
- `a ^ a & b` stands for `a & ~b`, the cells of `a` that are not in `b`. It avoids a negative number.
- All four neighbours are found with two shifts. `pair = cells | cells << width` adds the cell to the south-west
  of each cell, and the neighbours lie north and east of that pair: `pair >> stride | pair + pair`.
"""

from collections.abc import Iterator, Sequence

__all__ = ["Grid", "each_bit"]

_DIGITS = bytes.maketrans(b" #", b"10")


def each_bit(cells: int) -> Iterator[int]:
    """Yield each cell as a bitboard of its own, in reading order."""
    while cells:
        cell = cells & -cells
        yield cell
        cells ^= cell


class Grid:
    """The geometry of a board whose edges do not wrap. (0, 0) is top left."""

    __slots__ = ("black", "everywhere", "height", "stride", "width")

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self.stride = width + 1
        """The shift that moves a cell one row down."""
        self.everywhere = self.read([" " * width] * height)
        """The set of all cells."""
        stripes = " #" * width
        self.black = self.read([stripes[y % 2 :][:width] for y in range(height)])
        """The cells that would have the same colour as (0, 0) on a chessboard."""

    def read(self, rows: Sequence[str]) -> int:
        """Read rows of spaces and `#`, and return the cells that are spaces."""
        return int("#".join(rows).encode()[::-1].translate(_DIGITS), 2)

    def bit(self, x: int, y: int) -> int:
        """The bitboard of the cell (x, y), or 0 if that is off the grid."""
        return 1 << y * self.stride + x if 0 <= x < self.width and 0 <= y < self.height else 0

    def xy(self, cell: int) -> tuple[int, int]:
        """The coordinates of one cell."""
        y, x = divmod(cell.bit_length() - 1, self.stride)
        return x, y

    def neighbours(self, cells: int, within: int) -> int:
        """The cells of `within` that share a side with any of `cells`."""
        pair = cells | cells << self.width
        return (pair >> self.stride | pair + pair) & within

    def rings(self, start: int, floor: int) -> Iterator[int]:
        """Yield the floor cells that are one step from `start`, then those that are two steps away, and so on."""
        width, stride = self.width, self.stride
        floor ^= floor & start
        ring = start
        while ring := ((pair := ring | ring << width) >> stride | pair + pair) & floor:
            floor ^= ring
            yield ring

    def flood(self, start: int, floor: int) -> int:
        """The floor cells that are in `start` or can be reached from it."""
        width, stride = self.width, self.stride
        unseen = floor ^ floor & start
        ring = start
        while ring := ((pair := ring | ring << width) >> stride | pair + pair) & unseen:
            unseen ^= ring
        return floor ^ unseen

    def regions(self, floor: int) -> Iterator[int]:
        """The connected parts of the floor."""
        while floor:
            region = self.flood(floor & -floor, floor)
            yield region
            floor ^= region

    def open_sides(self, cells: int) -> int:
        """The number of pairs of `cells` that share a side."""
        return (cells & cells >> 1).bit_count() + (cells & cells >> self.stride).bit_count()
