"""The helpers for bot authors, against slow and plain versions on sets of (x, y)."""

from itertools import combinations
from random import Random

import pytest

from arena.games import tron
from arena.games.tron import MOVES, Grid, Position, best_chain, each_bit, voronoi
from arena.games.tron.starts import StartJudge
from arena.games.tron.territory import first_reached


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


def parts(floor):
    while floor:
        part = {min(floor), *distances(min(floor), floor)}
        yield part
        floor = floor - part


def nearer_to(heads, rivals, floor):
    def walks(heads):
        each = [distances(head, floor) for head in heads]
        return {cell: min((walk.get(cell, 999) for walk in each), default=999) for cell in floor}

    mine, theirs = walks(heads), walks(rivals)
    return {cell for cell in floor if mine[cell] < theirs[cell]}


def plain_chain(head, floor, front=frozenset()):
    """`best_chain`, with cut cells found by taking out each cell in turn."""
    most = 0
    for region in parts(floor):
        entries = around([head]) & region
        if len(entries) == 1:
            most = max(most, 1 + plain_chain(min(entries), region - entries, front))
        elif entries:
            rooms = [(cut, room) for cut in region for room in parts(region - {cut}) if not room & entries]
            chamber = region.difference(*(room for _, room in rooms))
            even = {cell for cell in chamber if (sum(cell) - sum(head)) % 2 == 0}
            odd = chamber - even
            to_odd, to_even = 2 * min(len(odd), len(even) + 1) - 1, 2 * min(len(odd), len(even))
            most = max(most, to_odd, to_even)
            for cut, room in rooms:
                if cut in chamber:
                    filled = to_odd if cut in odd else to_even
                    steps = distances(head, chamber)[cut] if room & front else filled
                    most = max(most, steps + plain_chain(cut, room, front))
    return most


def test_the_exported_names_are_the_promised_ones():
    assert tron.__all__ == [
        "MOVES",
        "Grid",
        "Position",
        "Tron",
        "best_chain",
        "count_forks",
        "each_bit",
        "voronoi",
    ]


@pytest.mark.parametrize(
    ("rows", "forks"),
    [
        (["     "] * 3, 0),
        (["#####", "     ", "#####"], 0),
        (["# ###", "     ", "# ###"], 1),
        (["# ###", "     ", "### #"], 2),
    ],
)
def test_only_junctions_of_corridors_count_as_forks(rows, forks):
    grid = tron.Grid(5, 3)
    assert tron.count_forks(grid, grid.read(rows)) == forks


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


def test_voronoi_takes_several_heads_a_side():
    rng = Random(0)
    for grid, floor, heads in random_boards(150, 8):
        more = rng.sample(sorted(floor), min(len(floor), 2))
        floor, heads, split = floor - set(more), heads + more, rng.randint(1, 3)
        mine, theirs = heads[:split], heads[split:]
        found = voronoi(grid, *(bits(grid, cells) for cells in [floor, mine, theirs]))
        assert found == (
            bits(grid, nearer_to(mine, theirs, floor)),
            bits(grid, nearer_to(theirs, mine, floor)),
        )
        found = first_reached(grid, *(bits(grid, cells) for cells in [floor, heads[:1], heads[1:]]))
        assert found == bits(grid, nearer_to(heads[:1], heads[1:], floor))


def test_the_best_chain_is_that_of_a_plain_search_for_cut_cells():
    rng = Random(0)
    for grid, floor, (head, _) in random_boards(150, 7):
        for front in set(), {cell for cell in sorted(distances(head, floor)) if rng.random() < 0.2}:
            found = best_chain(grid, bits(grid, floor), grid.bit(*head), front=bits(grid, front))
            assert found[0] == plain_chain(head, floor, front)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_start_may_go_where_all_have_a_choice_and_a_rival_near_but_not_next_door(seats):
    rng = Random(seats)
    for grid, floor, _ in random_boards(60, 8):
        if len(floor) >= seats:
            walks = {cell: distances(cell, floor) | {cell: 0} for cell in floor}
            farthest = max(4, 2 * (min(grid.width, grid.height) - 3) // (4 if seats == 2 else 2))
            others, places = rng.sample(sorted(floor), seats - 1), set()
            for place in floor:
                heads = [place, *others]
                gaps = {(a, b): walks[a].get(b, 999) for a, b in combinations(heads, 2)}
                nearest = [min(gap for pair, gap in gaps.items() if head in pair) for head in heads]
                if (
                    min(nearest) > 1
                    and max(nearest) <= farthest
                    and all(len(around([head]) & floor) > 1 for head in heads)
                ):
                    places.add(place)
            judge = StartJudge(grid, bits(grid, floor), seats)
            assert judge.places_beside(bits(grid, others)) == bits(grid, places)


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
