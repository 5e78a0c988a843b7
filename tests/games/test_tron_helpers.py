"""The helpers for bot authors, against slow and plain versions on sets of (x, y)."""

from random import Random

import pytest

from arena.games import tron
from arena.games.tron import MOVES, Grid, Position, best_chain, each_bit, voronoi


def position(*rows, seat=0):
    game = tron.Tron.create(map_text=f"{len(rows[0])} {len(rows)}\n" + "\n".join(rows))
    return Position(game.observe(seat), seat)


def random_boards(count, longest_side):
    """A grid, its floor, and two heads that are not on the floor."""
    rng = Random(0)
    for _ in range(count):
        grid = Grid(rng.randint(2, longest_side), rng.randint(2, longest_side))
        cells = [(x, y) for x in range(grid.width) for y in range(grid.height)]
        heads, openness = rng.sample(cells, 2), rng.uniform(0.6, 0.95)
        yield grid, {cell for cell in cells if rng.random() < openness} - set(heads), heads


def bits(grid, cells):
    return sum(grid.bit(*cell) for cell in cells)


def around(cells):
    return {(x + dx, y + dy) for x, y in cells for dx, dy in MOVES.values()}


def distances(start, floor):
    found, ring, steps = {}, {start}, 0
    while ring := (around(ring) & floor) - set(found):
        steps += 1
        found |= dict.fromkeys(ring, steps)
    return found


def longest_trail(head, floor):
    return max((1 + longest_trail(cell, floor - {cell}) for cell in around([head]) & floor), default=0)


def test_the_exported_names_are_the_promised_ones():
    assert tron.__all__ == ["MOVES", "Grid", "Position", "Tron", "best_chain", "each_bit", "voronoi"]


def test_cells_and_bits_convert_both_ways():
    grid = Grid(3, 2)
    assert [grid.xy(cell) for cell in each_bit(grid.read(["# #", "  #"]))] == [(1, 0), (0, 1), (1, 1)]
    assert [grid.xy(cell) for cell in each_bit(grid.black)] == [(0, 0), (2, 0), (1, 1)]
    assert grid.everywhere.bit_count() == 6
    assert [grid.bit(*cell) for cell in [(-1, 0), (3, 0), (0, -1), (0, 2)]] == [0, 0, 0, 0]


def test_walks_agree_with_breadth_first_search():
    for grid, floor, (head, _) in random_boards(150, 9):
        steps = distances(head, floor)
        floor_bits, head_bit = bits(grid, floor), grid.bit(*head)
        rings = enumerate(grid.rings(head_bit, floor_bits), start=1)
        assert {grid.xy(cell): n for n, ring in rings for cell in each_bit(ring)} == steps
        assert grid.flood(head_bit, floor_bits) == bits(grid, steps)
        assert 2 * grid.open_sides(floor_bits) == sum(len(around([cell]) & floor) for cell in floor)
        regions = {bits(grid, {cell, *distances(cell, floor)}) for cell in floor}
        assert sorted(grid.regions(floor_bits)) == sorted(regions)


def test_voronoi_gives_each_cell_to_the_nearer_head():
    for grid, floor, heads in random_boards(150, 9):
        mine, theirs = (distances(head, floor) for head in heads)
        nearer = [{c for c in a if a[c] < b.get(c, 999)} for a, b in [(mine, theirs), (theirs, mine)]]
        found = voronoi(grid, bits(grid, floor), *(grid.bit(*head) for head in heads))
        assert list(found) == [bits(grid, cells) for cells in nearer]


def test_no_trail_beats_the_chain_bound_and_most_reach_it():
    exact = 0
    for grid, floor, (head, _) in random_boards(400, 5):
        bound, cells = best_chain(grid, bits(grid, floor), grid.bit(*head))
        longest = longest_trail(head, floor)
        assert longest <= bound <= cells.bit_count()
        assert cells & ~bits(grid, distances(head, floor)) == 0
        exact += longest == bound
    assert exact > 360


@pytest.mark.parametrize(
    ("rows", "moves"),
    [
        (["1#2"], 0),
        (["  1   #2"], 3),  # One way or the other.
        (["  #1#   2", "        #"], 8),  # One room or the other.
        (["  ####2", "    1##", "#   ###", "#  # ##"], 10),
        ([" 1 2", "   #", "   #"], 7),  # Four cells of one colour against five of the other.
    ],
)
def test_the_chain_bound_knows_cut_cells_and_colours(rows, moves):
    at = position(*rows)
    floor = {at.grid.xy(cell) for cell in each_bit(at.floor)}
    assert best_chain(at.grid, at.floor, at.head)[0] == longest_trail(at.grid.xy(at.head), floor) == moves


def test_a_chamber_on_the_way_to_the_front_is_crossed_and_not_filled():
    at = position("       2", "   #####", "1  #####")
    assert best_chain(at.grid, at.floor, at.head)[0] == 12
    assert best_chain(at.grid, at.floor, at.head, front=at.grid.bit(6, 0))[0] == 8


def test_a_position_knows_safe_moves_and_contested_cells():
    at = position("1 2", " ##")
    assert at.safe_moves() == {"E": at.grid.bit(1, 0), "S": at.grid.bit(0, 1)}
    assert at.contested() == at.grid.bit(1, 0)


def test_the_nearest_rival_is_the_nearest_on_foot():
    at = position("2#1   3", " #     ", "       ")
    assert at.grid.xy(at.nearest_rival()) == (6, 0)
    assert position(" 12 ").nearest_rival() == 0


def test_a_crashed_seat_has_no_head_and_no_moves():
    at = Position({"board": ["# #"], "heads": [None, [2, 0]]}, 0)
    assert (at.head, at.safe_moves(), at.nearest_rival()) == (0, {}, 0)
