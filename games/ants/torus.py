"""A grid that wraps on both axes.

A square is the number `row * cols + col`, so ascending order is reading order. A set of squares can be a
bitboard: an integer in which those bits are set.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache
from math import isqrt
from types import MappingProxyType
from typing import NamedTuple

MOVES: Mapping[str, tuple[int, int]] = MappingProxyType(
    {"n": (-1, 0), "e": (0, 1), "s": (1, 0), "w": (0, -1)}
)
"""Each direction's step as (drow, dcol). (0, 0) is top left."""

_FEW_SQUARES = 40
_IS_SET = bytes([0] + [1] * 255)
_BITS_OF_BYTE = tuple(tuple(bit for bit in range(8) if byte >> bit & 1) for byte in range(256))


class _Layer(NamedTuple):
    """The rows of a disc that are equally far from its middle."""

    widenings: list[tuple[int, int, int]]
    """The steps that widen the previous layer into this one.

    Each is a distance to spread to both sides, with masks of the columns that then wrap at the left and right edge.
    """
    shifts: list[int]
    """The bit shifts that move the widened set to this layer's rows."""


class Torus:
    def __init__(self, rows: int, cols: int) -> None:
        self.rows, self.cols = rows, cols
        self.size = rows * cols
        self.everywhere = (1 << self.size) - 1
        self._byte_count = (self.size + 7) // 8
        self._first_col = self.bits(range(0, self.size, cols))
        self._layers: dict[int, list[_Layer]] = {}
        self._top_discs: dict[int, dict[int, int]] = {}
        """For each radius, the discs around squares of the top row."""

    def square(self, row: int, col: int) -> int:
        return row % self.rows * self.cols + col % self.cols

    def gaps(self, one: int, other: int) -> tuple[int, int]:
        """The rows and the columns between two squares, each the shorter way round."""
        down = (one // self.cols - other // self.cols) % self.rows
        across = (one - other) % self.cols
        return min(down, self.rows - down), min(across, self.cols - across)

    @cached_property
    def steps(self) -> dict[str, list[int]]:
        """`steps[direction][square]` is where that move leads."""
        squares = list(range(self.size))
        lines = [squares[start : start + self.cols] for start in range(0, self.size, self.cols)]
        return {
            "n": squares[-self.cols :] + squares[: -self.cols],
            "e": [square for line in lines for square in line[1:] + line[:1]],
            "s": squares[self.cols :] + squares[: self.cols],
            "w": [square for line in lines for square in line[-1:] + line[:-1]],
        }

    def around(self, square: int, radius2: int) -> list[int]:
        """The squares within a radius, the centre included."""
        rows, cols = self.rows, self.cols
        row, col = divmod(square, cols)
        return [
            (row + down) % rows * cols + (col + across) % cols for down, across in _disc(radius2, rows, cols)
        ]

    def bits(self, squares: Iterable[int]) -> int:
        packed = bytearray(self._byte_count)
        for square in squares:
            packed[square >> 3] |= 1 << (square & 7)
        return int.from_bytes(packed, "little")

    def bits_by_owner(self, owners: Mapping[int, int], seats: int) -> list[int]:
        """Turn a mapping from squares to their owners into a bitboard for each seat."""
        packed = [bytearray(self._byte_count) for _ in range(seats)]
        for square, owner in owners.items():
            packed[owner][square >> 3] |= 1 << (square & 7)
        return [int.from_bytes(each, "little") for each in packed]

    def packed(self, bits: int) -> bytes:
        """A bitboard as bytes, in which testing a square is fast: it is bit `square & 7` of byte `square >> 3`."""
        return bits.to_bytes(self._byte_count, "little")

    def squares(self, bits: int) -> list[int]:
        """A bitboard's squares, in reading order."""
        if not bits:
            return []
        packed = self.packed(bits)
        find = packed.translate(_IS_SET).find
        found = []
        index = find(1)
        while index >= 0:
            for bit in _BITS_OF_BYTE[packed[index]]:
                found.append(index * 8 + bit)
            index = find(1, index + 1)
        return found

    def spread(self, bits: int, radius2: int) -> int:
        """The squares within a radius of any square in `bits`.

        A disc is a stack of rows that get wider towards its middle. So the set is widened step by step, and
        each width is shifted up and down to its rows. What passes the top or bottom edge is wrapped at the end.
        """
        if radius2 not in self._layers:
            self._layers[radius2] = self._layers_of_disc(radius2)
        layers, cols, stacked = self._layers[radius2], self.cols, 0
        for widenings, shifts in layers:
            for step, left_cols, right_cols in widenings:
                left_edge, right_edge = bits & left_cols, bits & right_cols
                bits |= (bits ^ right_edge) << step | (bits ^ left_edge) >> step
                if left_edge or right_edge:
                    bits |= left_edge << cols - step | right_edge >> cols - step
            for shift in shifts:
                stacked |= bits << shift
        margin = layers[-1].shifts[-1]
        above, below = stacked & (1 << margin) - 1, stacked >> margin + self.size
        return stacked >> margin & self.everywhere | above << self.size - margin | below

    def covered_by(self, squares: Collection[int], radius2: int) -> int:
        """The same as `spread(bits(squares), radius2)`. For a few squares, it is faster to shift a disc to each."""
        if len(squares) > _FEW_SQUARES:
            return self.spread(self.bits(squares), radius2)
        cols, stacked, discs = self.cols, 0, self._top_discs.setdefault(radius2, {})
        for square in squares:
            if (col := square % cols) not in discs:
                discs[col] = self.spread(1 << col, radius2)
            stacked |= discs[col] << square - col
        return stacked & self.everywhere | stacked >> self.size

    def _layers_of_disc(self, radius2: int) -> list[_Layer]:
        """The layers of a disc, from its outermost rows to its middle row."""
        cols, widths = self.cols, _half_widths(radius2, self.rows, self.cols)
        middle, width, layers = len(widths) - 1, 0, []
        for down in reversed(range(len(widths))):
            widenings = []
            while width < widths[down]:
                step = min(widths[down] - width, 2 * width + 1)  # A longer step would leave gaps.
                left_cols = self._first_col * ((1 << step) - 1)
                widenings.append((step, left_cols, left_cols << cols - step))
                width += step
            layers.append(_Layer(widenings, [(middle + rows) * cols for rows in {down, -down}]))
        return layers

    def flood(self, start: int, within: int) -> int:
        """The squares that can be walked to from those of `start`, without leaving `within`."""
        reached = 0
        while start != reached:
            reached, start = start, start | self.spread(start, 1) & within
        return reached


@lru_cache(maxsize=4)
def torus_of(rows: int, cols: int) -> Torus:
    """A shared torus, whose tables are built once."""
    return Torus(rows, cols)


@lru_cache(maxsize=512)
def gaps_from(line: int, lines: int) -> tuple[int, ...]:
    """The distance from this row to every row, or from this column to every column, on a board that wraps."""
    from_first, split = (*range(lines // 2 + 1), *range((lines - 1) // 2, 0, -1)), -line % lines
    return from_first[split:] + from_first[:split]


@lru_cache(maxsize=16)
def _half_widths(radius2: int, rows: int, cols: int) -> tuple[int, ...]:
    """How far a disc reaches sideways in each row, from the middle row outwards, up to half way round the torus."""
    reach = min(isqrt(radius2), rows // 2)
    return tuple(min(isqrt(radius2 - down * down), cols // 2) for down in range(reach + 1))


@lru_cache(maxsize=16)
def _disc(radius2: int, rows: int, cols: int) -> tuple[tuple[int, int], ...]:
    widths = _half_widths(radius2, rows, cols)
    offsets = {
        (down % rows, across % cols)
        for down in range(1 - len(widths), len(widths))
        for across in range(-widths[abs(down)], widths[abs(down)] + 1)
    }
    return tuple(sorted(offsets))
