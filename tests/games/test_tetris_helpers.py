"""The placement and feature helpers, against a plain list-of-rows model."""

from itertools import count, pairwise
from random import Random

import pytest

from arena.games.tetris import (
    STRIDE,
    all_placements,
    bcts_features,
    column_heights,
    drop_masks,
    drops,
    field_after,
    hole_cells,
    quest_features,
    read_rows,
)
from arena.games.tetris.field import CELLS, drop
from arena.games.tetris.srs import piece_mask, reachable

PIECES = "IOTSZJL"


def random_rows(rng, tallest):
    """A ragged stack with holes, a well and now and then an empty row."""
    edge, rows = rng.randrange(10), []
    well = range(edge, edge + rng.randint(1, 2))
    for _ in range(rng.randint(0, tallest)):
        density = rng.choice([0, 0.3, 0.7, 0.9, 1, 1])
        rows.append([x not in well and rng.random() < density for x in range(10)])
    return trimmed(rows)


def trimmed(rows):
    while rows and not any(rows[-1]):
        rows = rows[:-1]
    return rows


def packed(rows):
    return sum(1 << x + STRIDE * y for y, row in enumerate(rows) for x in range(10) if row[x])


def cells_of(mask):
    return {(bit % STRIDE, bit // STRIDE) for bit in range(mask.bit_length()) if mask >> bit & 1}


def solid(rows, x, y):
    return not 0 <= x < 10 or y < 0 or (y < len(rows) and rows[y][x])


def model_drops(rows, piece):
    found = []
    for rot in range(4):
        for x in range(10):
            cells = {(x + dx, len(rows) + 3 + dy) for dx, dy in CELLS[piece][rot]}
            if all(0 <= column < 10 for column, _ in cells):
                while not any(solid(rows, column, y - 1) for column, y in cells):
                    cells = {(column, y - 1) for column, y in cells}
                if cells not in found:
                    found.append(cells)
    return found


def model_features(rows, cells):
    landed = [[solid(rows, x, y) or (x, y) in cells for x in range(10)] for y in range(len(rows) + 4)]
    full = [y for y, row in enumerate(landed) if all(row)]
    after = trimmed([row for row in landed if not all(row)])
    grid = [(x, y) for x in range(10) for y in range(len(after))]
    holes = {(x, y) for x, y in grid if not after[y][x] and any(row[x] for row in after[y:])}
    sides = [(1, 0), (-1, 0), (0, 1), (0, -1)]
    edges = sum(solid(rows, x + dx, y + dy) for x, y in cells for dx, dy in sides)
    wells = 0
    for x, y in grid:
        if solid(after, x - 1, y) and solid(after, x + 1, y):
            wells += next(depth for depth in count() if solid(after, x, y - depth))
    quest = edges, len(full), max(0, len(after) - len(rows)), len(holes)
    bcts = (
        (min(y for _, y in cells) + max(y for _, y in cells)) / 2,
        len(full) * sum(y in full for _, y in cells),
        sum(a != b for row in after for a, b in pairwise([True, *row, True])) - 2 * len(after),
        sum(a != b for x in range(10) for a, b in pairwise([True, *(row[x] for row in after), False])),
        len(holes),
        wells,
        sum(after[y][x] and any((x, below) in holes for below in range(y)) for x, y in grid),
        len({y for _, y in holes}),
    )
    return after, holes, quest, bcts


@pytest.mark.parametrize("piece", PIECES)
def test_drops_and_features_match_the_model(piece):
    rng, cleared = Random(piece), 0
    for tallest in [3, 6, 12] * 8 + [70]:
        rows = random_rows(rng, tallest)
        field = packed(rows)
        masks = drop_masks(field, piece)
        assert [cells_of(mask) for mask in masks] == model_drops(rows, piece)
        tops = [max((y + 1 for y, row in enumerate(rows) if row[x]), default=0) for x in range(10)]
        assert column_heights(field) == tops
        for mask in masks:
            after, holes, quest, bcts = model_features(rows, cells_of(mask))
            assert field_after(field, mask) == (packed(after), quest[1])
            assert cells_of(hole_cells(packed(after))) == holes
            assert quest_features(field, mask) == quest
            assert bcts_features(field, mask) == bcts
            cleared += quest[1]
    assert cleared


def test_the_number_of_distinct_drops():
    assert [len(drops(0, piece)) for piece in PIECES] == [17, 9, 34, 17, 17, 34, 34]


@pytest.mark.parametrize("piece", PIECES)
def test_actions_name_the_same_cells_to_the_engine(piece):
    rng = Random(piece)
    for tallest in [8, 19] * 10:
        field = packed(random_rows(rng, tallest))
        for option in all_placements(field, piece):
            assert drop(field, piece, **option.action("quest")) == option.mask
        legal = reachable(field, piece)
        assert {(option.mask, option.spin) for option in all_placements(field, piece, "guideline")} == set(
            legal
        )
        for option in all_placements(field, piece, "guideline", tucks=False):
            action = option.action("guideline")
            assert (
                piece_mask(action["piece"], action["rot"], action["x"], action["y"]),
                action["spin"],
            ) in legal


def test_spins_are_found_only_with_tucks():
    field, _ = read_rows(["####.#####", "###...####", "####......"])
    spins = [option for option in all_placements(field, "T", "guideline") if option.spin == "full"]
    assert max(field_after(field, option.mask)[1] for option in spins) == 2
    assert {option.spin for option in all_placements(field, "T", "guideline", tucks=False)} == {"none"}


def test_an_unknown_preset_is_refused():
    with pytest.raises(ValueError, match="quest or guideline"):
        all_placements(0, "T", "classic")
