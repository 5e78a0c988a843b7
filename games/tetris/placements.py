"""Where a piece can come to rest, and the field that it leaves."""

from functools import cache
from typing import NamedTuple

from arena.games.interface import Json
from arena.games.tetris.field import CELLS, STRIDE, WIDTH, full_rows, height, remove_rows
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
            return {"rot": self.rot, "x": self.x + min(dx for dx, _ in CELLS[self.piece][self.rot])}
        return {"piece": self.piece, "rot": self.rot, "x": self.x, "y": self.y, "spin": self.spin}


class _Pose(NamedTuple):
    """A piece in one rotation and column, standing on the floor."""

    placement: Placement
    underside: tuple[int, ...]
    """Four times a column and the row of the piece's lowest cell in it; narrow pieces repeat a column."""


@cache
def _poses(piece: str) -> list[_Pose]:
    poses: dict[int, _Pose] = {}
    for rot in range(4):
        offsets = CELLS[piece][rot]
        across = [dx for dx, _ in offsets]
        y = -min(dy for _, dy in offsets)
        for x in range(-min(across), WIDTH - max(across)):
            cells = [(x + dx, y + dy) for dx, dy in offsets]
            mask = sum(1 << column + STRIDE * row for column, row in cells)
            lowest = [min(cell for cell in cells if cell[0] == column) for column, _ in cells]
            underside = tuple(number for cell in lowest for number in cell)
            poses.setdefault(mask, _Pose(Placement(piece, rot, x, y, "none", mask), underside))
    return list(poses.values())


@cache
def _columns(rows: int) -> list[int]:
    left = sum(1 << STRIDE * y for y in range(rows))
    return [left << x for x in range(WIDTH)]


def column_heights(field: int) -> list[int]:
    """The height of each column, from the left."""
    return [((field & column).bit_length() + WIDTH) // STRIDE for column in _columns(height(field))]


def drop_masks(field: int, piece: str) -> list[int]:
    """Only the masks of `drops`, in the same order. This is the quick one, for search."""
    tops = column_heights(field)
    masks = []
    for placement, (x0, y0, x1, y1, x2, y2, x3, y3) in _poses(piece):
        # Comparisons take half the time of a call to max().
        lift = tops[x0] - y0
        if tops[x1] - y1 > lift:
            lift = tops[x1] - y1
        if tops[x2] - y2 > lift:
            lift = tops[x2] - y2
        if tops[x3] - y3 > lift:
            lift = tops[x3] - y3
        masks.append(placement.mask << STRIDE * lift)
    return masks


def drops(field: int, piece: str) -> list[Placement]:
    """Each distinct straight drop from above the stack, by `rot` and then by `x`."""
    found = []
    for ((_, rot, x, y, spin, on_floor), _), mask in zip(
        _poses(piece), drop_masks(field, piece), strict=True
    ):
        lift = (mask.bit_length() - on_floor.bit_length()) // STRIDE
        found.append(Placement(piece, rot, x, y + lift, spin, mask))
    return found


def all_placements(field: int, piece: str, preset: str = "quest", *, tucks: bool = True) -> list[Placement]:
    """Each distinct legal placement, by `rot` and then by `x`.

    In `guideline`, `tucks=False` leaves out slides under overhangs and spins, which saves the path search.
    A stack near the spawn point needs that search anyway, and then nothing is left out.
    """
    if preset not in ("quest", "guideline"):
        raise ValueError(f"unknown preset {preset!r}. Use quest or guideline.")
    if preset == "quest" or (not tucks and height(field) <= _CLEAR_OF_SPAWN):
        return drops(field, piece)
    paths = reachable(field, piece)
    return sorted(Placement(piece, rot, x, y, spin, mask) for (mask, spin), (rot, x, y) in paths.items())


def field_after(field: int, mask: int) -> tuple[int, int]:
    """The field once a piece has landed on `mask` and the full rows are gone, and the number of those."""
    field |= mask
    if full := full_rows(field):
        return remove_rows(field, full), full.bit_count() // WIDTH
    return field, 0
