"""Finds where a piece can come to rest, and the field that results."""

from functools import cache
from typing import NamedTuple

from arena.games.interface import Json
from arena.games.tetris.field import CELLS, ROW, STRIDE, WIDTH, full_rows, height, remove_rows
from arena.games.tetris.srs import reachable

_CLEAR_OF_SPAWN = 15
"""Up to this height a new piece turns and slides freely, so every straight drop is legal under SRS."""


class Placement(NamedTuple):
    """A piece at rest. `x` and `y` are its pivot, and `mask` is its four cells as a field."""

    piece: str
    rot: int
    x: int
    y: int
    spin: str
    mask: int

    def action(self, preset: str) -> dict[str, Json]:
        """The action that plays this placement."""
        if preset == "quest":
            return {"rot": self.rot, "x": self.x + min(CELLS[self.piece][self.rot])[0]}
        return {"piece": self.piece, "rot": self.rot, "x": self.x, "y": self.y, "spin": self.spin}


@cache
def _poses(piece: str) -> list[Placement]:
    """The piece in each distinct rotation and column, standing on the floor."""
    poses: dict[int, Placement] = {}
    for rot, offsets in enumerate(CELLS[piece]):
        across = [dx for dx, _ in offsets]
        y = -min(dy for _, dy in offsets)
        for x in range(-min(across), WIDTH - max(across)):
            mask = sum(1 << x + dx + STRIDE * (y + dy) for dx, dy in offsets)
            poses.setdefault(mask, Placement(piece, rot, x, y, "none", mask))
    return list(poses.values())


_POSES = {pose.mask: pose for piece in CELLS for pose in _poses(piece)}


@cache
def _undersides(piece: str) -> list[tuple[int, ...]]:
    """Describe the underside of each pose as (mask, x0, low0, x1, low1, x2, low2, x3, low3).

    Each x is a column that the piece covers, and its low is the bit length of the piece's lowest cell in that
    column. A piece that covers fewer than four columns is padded with zeros.
    """
    undersides = []
    for pose in _poses(piece):
        parts = [(x, part) for x, column in enumerate(_columns(4)) if (part := pose.mask & column)]
        numbers = [number for x, part in parts for number in (x, (part & -part).bit_length())]
        undersides.append((pose.mask, *numbers, *[0] * (8 - len(numbers))))
    return undersides


@cache
def _columns(rows: int) -> list[int]:
    left = sum(1 << STRIDE * y for y in range(rows))
    return [left << x for x in range(WIDTH)]


def column_heights(field: int) -> list[int]:
    """The height of each column, from the left."""
    return [((field & column).bit_length() + WIDTH) // STRIDE for column in _columns(height(field))]


def drop_masks(field: int, piece: str) -> list[int]:
    """The masks of `drops`, in the same order. This is faster than `drops`, so use it in a search."""
    # With the floor as a row of its own, a column's bit length is that of its lowest free cell.
    raised = field << STRIDE | ROW
    free = [(raised & column).bit_length() for column in _columns(raised.bit_length() // STRIDE + 1)]
    masks = []
    for mask, x0, low0, x1, low1, x2, low2, x3, low3 in _undersides(piece):
        # Comparisons take half the time of a call to max().
        lift = free[x0] - low0
        if low1 and free[x1] - low1 > lift:
            lift = free[x1] - low1
        if low2 and free[x2] - low2 > lift:
            lift = free[x2] - low2
        if low3 and free[x3] - low3 > lift:
            lift = free[x3] - low3
        masks.append(mask << lift)
    return masks


def drops(field: int, piece: str) -> list[Placement]:
    """Each distinct straight drop from above the stack, by `rot` and then by `x`."""
    return list(map(_dropped, drop_masks(field, piece)))


@cache
def _dropped(mask: int) -> Placement:
    """The straight drop that ends on these cells. Looking it up is several times faster than making it."""
    lift = ((mask & -mask).bit_length() - 1) // STRIDE
    piece, rot, x, y, spin, _ = _POSES[mask >> STRIDE * lift]
    return Placement(piece, rot, x, y + lift, spin, mask)


def all_placements(field: int, piece: str, preset: str = "quest", *, tucks: bool = True) -> list[Placement]:
    """Each distinct legal placement, by `rot` and then by `x`.

    In `guideline`, `tucks=False` leaves out slides under overhangs and spins, which saves the path search.
    If the stack is near the spawn point, the search is needed anyway, and nothing is left out.
    """
    if preset not in ("quest", "guideline"):
        raise ValueError(f"unknown preset {preset!r}. Use quest or guideline.")
    if preset == "quest" or (not tucks and height(field) <= _CLEAR_OF_SPAWN):
        return drops(field, piece)
    paths = reachable(field, piece)
    return sorted(Placement(piece, rot, x, y, spin, mask) for (mask, spin), (rot, x, y) in paths.items())


def field_after(field: int, mask: int) -> tuple[int, int]:
    """Land a piece on `mask` and clear the full rows. Return the new field and the number of rows cleared."""
    field |= mask
    if full := full_rows(field):
        return remove_rows(field, full), full.bit_count() // WIDTH
    return field, 0
