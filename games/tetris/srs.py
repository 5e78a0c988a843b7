"""How pieces move and attack in the `guideline` preset: SRS turns, T-spins and the attack table.

The search moves all pivots of one rotation at once, as a bitboard in the field's layout.
"""

from arena.games.tetris.field import CELLS, FLOOR_MASKS, LEFT_COLUMN, ROW, STRIDE, WIDTH, Cells, height

__all__ = [
    "EVERYWHERE",
    "HEIGHT",
    "I_KICKS",
    "KICKS",
    "SPAWNS",
    "SPINS",
    "attack",
    "is_hard",
    "is_reachable",
    "piece_mask",
    "reachable",
    "spawn",
]

HEIGHT = 40
SPAWNS = ((4, 19), (4, 20))
SPINS = ("none", "mini", "full")

KICKS: dict[tuple[int, int], Cells] = {
    (0, 1): ((0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)),
    (1, 2): ((0, 0), (1, 0), (1, -1), (0, 2), (1, 2)),
    (2, 3): ((0, 0), (1, 0), (1, 1), (0, -2), (1, -2)),
    (3, 0): ((0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)),
}
"""Maps (old rotation, new rotation) to the shifts of the pivot that are tried in order until the piece fits."""
I_KICKS: dict[tuple[int, int], Cells] = {
    (0, 1): ((1, 0), (-1, 0), (2, 0), (-1, -1), (2, 2)),
    (1, 2): ((0, -1), (-1, -1), (2, -1), (-1, 1), (2, -2)),
    (2, 3): ((-1, 0), (1, 0), (-2, 0), (1, 1), (-2, -2)),
    (3, 0): ((0, 1), (1, 1), (-2, 1), (1, -1), (-2, 2)),
}
"""The same for the I. These include the pivot's own move, so they differ from tables for a 4 by 4 box."""
for _table in (KICKS, I_KICKS):  # Turning back tries the opposite shifts.
    _table |= {(new, old): tuple((-dx, -dy) for dx, dy in shifts) for (old, new), shifts in _table.items()}

_LINE_ATTACK = {"none": (0, 0, 1, 2, 4), "mini": (0, 0, 1, 2), "full": (0, 2, 4, 6)}
_COMBO_ATTACK = (0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5)
_PERFECT_ATTACK = 10

_COLUMN = LEFT_COLUMN & (1 << STRIDE * HEIGHT) - 1
EVERYWHERE = _COLUMN * ROW
_LOW_STACK = 15
"""Over a stack no higher than this, a piece reaches every rotation and column, and can still step down."""
_MARGIN = 2 * STRIDE + 2
"""The largest bit offset of a cell or kick from its pivot. Adding it to an offset avoids a negative shift."""


def _corner(cells: Cells) -> tuple[int, int, int]:
    """How far a piece reaches to the left of its pivot, below it and above it."""
    xs, ys = zip(*cells, strict=True)
    return -min(xs), -min(ys), max(ys)


def _turns(table: dict[tuple[int, int], Cells], rot: int) -> list[tuple[int, list[tuple[int, int]]]]:
    """List each rotation that `rot` can turn to, with its kicks as (bit offset, the pivots that stay in bounds)."""

    def kick(dx: int, dy: int) -> tuple[int, int]:
        return dx + STRIDE * dy, _COLUMN * sum(1 << x for x in range(WIDTH) if 0 <= x + dx < WIDTH)

    return [(new, [kick(*shift) for shift in shifts]) for (old, new), shifts in table.items() if old == rot]


_CORNERS = {piece: [_corner(cells) for cells in rotations] for piece, rotations in CELLS.items()}
_OFFSETS = {
    piece: [[_MARGIN + dx + STRIDE * dy for dx, dy in cells] for cells in rotations]
    for piece, rotations in CELLS.items()
}
_SHAPES = {piece: [sum(1 << bit for bit in bits) for bits in turns] for piece, turns in _OFFSETS.items()}
_TURNS = {
    piece: [_turns({"I": I_KICKS, "O": {}}.get(piece, KICKS), rot) for rot in range(4)] for piece in CELLS
}


def piece_mask(piece: str, rot: int, x: int, y: int) -> int | None:
    """The cells of a piece with its pivot at (x, y), or None if one is outside the field."""
    left, below, above = _CORNERS[piece][rot]
    masks = FLOOR_MASKS[piece][rot]
    if 0 <= x - left < len(masks) and below <= y < HEIGHT - above:
        return masks[x - left] << STRIDE * (y - below)
    return None


_SPAWN_MASKS = {
    piece: [(1 << x + STRIDE * y, _SHAPES[piece][0] << x + STRIDE * y >> _MARGIN) for x, y in SPAWNS]
    for piece in CELLS
}


def spawn(field: int, piece: str) -> int:
    """The bit of the pivot where the piece appears, or 0 if both starting positions are blocked."""
    for pivot, mask in _SPAWN_MASKS[piece]:
        if not mask & field:
            return pivot
    return 0


def reachable(field: int, piece: str) -> dict[tuple[int, str], tuple[int, int, int]]:
    """Map every legal resting place, as (cells, spin), to one (rot, x, y) that gives those cells."""
    places: dict[tuple[int, str], tuple[int, int, int]] = {}
    for rot, spin, pivots in _resting_pivots(field, piece):
        shape = _SHAPES[piece][rot]
        while pivots:
            bit = pivots.bit_length() - 1
            pivots ^= 1 << bit
            places.setdefault((shape << bit >> _MARGIN, spin), (rot, bit % STRIDE, bit // STRIDE))
    return places


def is_reachable(field: int, piece: str, mask: int, spin: str) -> bool:
    """Whether `(mask, spin)` is in `reachable`, for a `mask` from `piece_mask`. It is fast for straight drops."""
    if mask & field or not (mask & ROW or mask >> STRIDE & field):
        return False
    if spin == "none" and height(field) <= _LOW_STACK:
        above = mask | mask << STRIDE
        above |= above << 2 * STRIDE
        above |= above << 4 * STRIDE
        if not (above | above << 8 * STRIDE) & field:
            return True
    for rot, how, pivots in _resting_pivots(field, piece):
        shape = _SHAPES[piece][rot]
        pivot = mask.bit_length() + _MARGIN - shape.bit_length()
        if how == spin and pivot >= 0 and pivots >> pivot & 1 and shape << pivot >> _MARGIN == mask:
            return True
    return False


def _resting_pivots(field: int, piece: str) -> list[tuple[int, str, int]]:
    """List (rot, spin, pivots), where `pivots` is a bitboard of where the piece can rest in that rotation and spin."""
    top = height(field)
    low = top <= _LOW_STACK
    # Over a low stack the piece can get anywhere, so the search starts from two whole rows just above the stack.
    free = (EVERYWHERE & (1 << STRIDE * (top + 8)) - 1 if low else EVERYWHERE) & ~field
    lifted = free << _MARGIN
    fits = [lifted >> a & lifted >> b & lifted >> c & lifted >> d for a, b, c, d in _OFFSETS[piece]]
    if piece == "O":
        del fits[1:]
    if low:
        air = (ROW | ROW << STRIDE) << STRIDE * (top + 2)
        starts = [air & room for room in fits]
    else:
        starts = [spawn(field, piece), 0, 0, 0]

    fresh, reached = starts[:], [0] * 4
    turned, by_last_kick = [0] * 4, [0] * 4
    while any(fresh):
        for rot, room in enumerate(fits):
            pivots = front = fresh[rot] & ~reached[rot]
            fresh[rot] = 0
            if not pivots:
                continue
            unseen = room & ~(reached[rot] | pivots)
            while front := (front << 1 | front >> 1 | front >> STRIDE) & unseen:
                unseen ^= front
                pivots |= front
            reached[rot] |= pivots
            for new, kicks in _TURNS[piece][rot]:
                untried, target = pivots, fits[new]
                for number, (offset, inside) in enumerate(kicks):
                    if landed := (untried & inside) << _MARGIN + offset >> _MARGIN & target:
                        fresh[new] |= landed & ~reached[new]
                        (by_last_kick if number == 4 else turned)[new] |= landed
                        untried ^= landed << _MARGIN >> _MARGIN + offset
                        if not untried:
                            break

    resting = [reached[rot] & ~(room << STRIDE) for rot, room in enumerate(fits)]
    if piece != "T":
        return [(rot, "none", pivots) for rot, pivots in enumerate(resting)]

    # `closed` holds, for each diagonal clockwise from the upper left, the pivots where that diagonal is blocked.
    # A T in rotation `rot` points between diagonal `rot` and the next one.
    closed = [~(lifted >> _MARGIN + offset) for offset in (STRIDE - 1, STRIDE + 1, 1 - STRIDE, -1 - STRIDE)]
    a, b, c, d = closed
    wedged = a & b & (c | d) | c & d & (a | b)
    found = []
    for rot, pivots in enumerate(resting):
        seen, facing = reached[rot], closed[rot] & closed[(rot + 1) % 4]
        stepped = starts[rot] | seen << 1 | seen >> 1 | seen >> STRIDE
        found += [
            (rot, "none", pivots & (stepped | ~wedged)),
            (rot, "mini", pivots & wedged & turned[rot] & ~facing),
            (rot, "full", pivots & wedged & (turned[rot] & facing | by_last_kick[rot])),
        ]
    return found


def is_hard(lines: int, spin: str) -> bool:
    """Whether a clear counts towards back-to-back."""
    return lines == 4 or (lines > 0 and spin != "none")


def attack(lines: int, spin: str, combo: int, back_to_back: bool, perfect: bool) -> int:
    """The rows that a placement sends. `combo` and `back_to_back` are the seat's counters before it."""
    if not lines:
        return 0
    if perfect:
        return _PERFECT_ATTACK
    bonus = _COMBO_ATTACK[min(combo, len(_COMBO_ATTACK) - 1)] + (back_to_back and is_hard(lines, spin))
    return _LINE_ATTACK[spin][lines] + bonus
