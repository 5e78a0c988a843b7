"""Map files and the generator."""

from hashlib import sha256
from itertools import product
from pathlib import Path
from random import Random

import pytest

from arena.games.interface import MAX_MAP_SIDE, GameError
from arena.games.tron import Position, Tron, best_chain, voronoi
from arena.games.tron.generator import generate_map
from arena.games.tron.options import TronOptions

CONTEST_MAPS = Path(__file__).parents[2].parent / "shared" / "games" / "tron" / "maps"


@pytest.mark.parametrize(
    "text",
    [
        "3 2\n1# \n 2 \n",
        "3 2\n1# \n 2 ",
        "3 2\n1# \n 2 \n\n\n",
        "3 2\r\n1# \r\n 2 \r\n",
        "3  2 \n1# \n 2 \n",
        "3 2\n1#  2 ",
        "3 2\n\n1\r#\n \n\n 2 \n",
        "3 2\n1# \n 2 notes, 1 and 3\nand more",
    ],
)
def test_spellings_of_one_map(text):
    assert Tron.create(map_text=text).observe(0) == {"board": ["## ", " # "], "heads": [[0, 0], [1, 1]]}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "begins with its size"),
        ("###\n#12\n", 1, "begins with its size"),
        ("3\n12 \n", 1, "begins with its size"),
        ("-3 1\n12 \n", 1, "begins with its size"),
        ("9" * 5000 + " 1\n12\n", 1, "begins with its size"),
        ("0 1\n12\n", 1, "from 1 to 1000"),
        ("2 1001\n12\n", 1, "from 1 to 1000"),
        ("3 2\n1  \n2. \n", 3, "'.' in column 2"),
        ("3 2\n1\t \n2  \n", 2, r"'\t' in column 2"),
        ("5 1\n12345\n", 2, "'5' in column 5"),
        ("3 3\n1  \n2\n###\n", 3, "editors strip"),
        ("3 3\n1  \n2  \n\n", 3, "ends after 2 of its 3 rows"),
        ("3 2\n1 #  \n2 #\n", 2, "extra spaces"),
        ("3 3", 1, "ends after 0 of its 3 rows"),
        ("3 2\n12 \n  1\n", 3, "start 1 appears twice"),
        ("3 1\n   \n", 1, "no start 1"),
        ("3 1\n1  \n", 1, "no start 2"),
        ("3 1\n124\n", 1, "no start 3"),
    ],
)
def test_a_bad_map_is_refused_with_its_line_and_cause(text, line, cause):
    with pytest.raises(GameError) as refusal:
        Tron.seats_on_map(text)
    assert refusal.value.line == line
    assert cause in str(refusal.value)
    assert len(str(refusal.value)) < 200


def test_the_starts_give_the_seat_count():
    assert Tron.create(map_text="4 1\n3 21").observe(0)["heads"] == [[3, 0], [2, 0], [0, 0]]
    with pytest.raises(GameError, match="for 3 seats"):
        Tron.create(seats=2, map_text="4 1\n3 21")


def test_the_largest_map_plays():
    side = MAX_MAP_SIDE
    game = Tron.create(map_text=f"{side} {side}\n1{' ' * (side * side - 2)}2")
    game.step({0: "S", 1: "W"})
    assert game.observe(0)["heads"] == [[0, 1], [side - 2, side - 1]]


@pytest.mark.skipif(not CONTEST_MAPS.is_dir(), reason="the contest's maps are not ours to ship")
def test_the_contests_maps_are_read_cell_for_cell_and_play():
    paths = sorted(CONTEST_MAPS.glob("*.txt"))
    assert paths
    for path in paths:
        text = path.read_text("utf-8")
        game, rng = Tron.create(map_text=text), Random(0)
        rows = text.splitlines()[1 : game.setup(0)["height"] + 1]
        assert game.observe(0)["board"] == [row.replace("1", "#").replace("2", "#") for row in rows]
        assert [rows[y][x] for x, y in game.observe(0)["heads"]] == ["1", "2"]
        while game.to_move():
            game.step({seat: game.sample_action(seat, rng) for seat in game.to_move()})
        assert game.turn > 1


def generated(count, **arguments):
    return [Tron.create(seed=seed, **arguments).observe(0) for seed in range(count)]


def assert_playable(start, seats):
    board = start["board"]
    assert set(board[0] + board[-1] + "".join(row[0] + row[-1] for row in board)) == {"#"}
    assert len({tuple(head) for head in start["heads"]}) == seats
    for seat in range(seats):
        position = Position(start, seat)
        assert len(list(position.grid.regions(position.floor))) == 1
        assert len(position.safe_moves()) >= 2


def is_even(start):
    """Whether some turn or reflection of the board keeps the walls and takes seat 0 to seat 1."""
    marked = [list(row) for row in start["board"]]
    (x0, y0), (x1, y1) = start["heads"][:2]
    swapped = [row[:] for row in marked]
    marked[y0][x0] = swapped[y1][x1] = "1"
    for _ in range(4):
        marked = [list(row) for row in zip(*marked[::-1], strict=True)]
        if swapped in (marked, marked[::-1]):
            return True
    return False


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_generated_maps_are_connected_varied_and_of_the_size_asked_for(seats):
    starts = generated(40, seats=seats)
    for start in starts:
        assert_playable(start, seats)
    assert len({str(start) for start in starts}) == len(starts)
    assert {len(start["board"]) for start in starts} == set(range(15, 22))
    assert len({"".join(start["board"]).count(" ") for start in starts}) > 25


@pytest.mark.parametrize(("seats", "uneven"), list(product([2, 3, 4], [0, 1])))
def test_the_generator_copes_with_the_smallest_and_most_crowded_maps(seats, uneven):
    for start in generated(15, seats=seats, uneven_starts=uneven, min_side=7, max_side=9, max_walls=0.3):
        assert_playable(start, seats)


@pytest.mark.parametrize(("seats", "uneven"), [(2, 0), (2, 1), (3, 1), (4, 1)])
def test_the_generator_copes_with_long_and_narrow_maps(seats, uneven):
    starts = generated(12, seats=seats, uneven_starts=uneven, min_side=7, max_side=45)
    shapes = [sorted([len(start["board"]), len(start["board"][0])]) for start in starts]
    assert any(long > 3 * short for short, long in shapes)
    for start in starts:
        assert_playable(start, seats)


@pytest.mark.parametrize(
    ("seats", "options", "digest"),
    [
        (2, {}, "ce316699e2df"),
        (3, {}, "3974ae7f48b3"),
        (4, {}, "caa5e5c5cd16"),
        (2, {"uneven_starts": 0}, "190b5e910542"),
        (4, {"uneven_starts": 0}, "0c6eecb6e07b"),
        (2, {"min_side": 7, "max_side": 9, "max_walls": 0.3}, "bc26918a1fd1"),
        (3, {"min_side": 7, "max_side": 30, "max_walls": 0.3}, "ae3e8d42d390"),
    ],
)
def test_seeds_give_the_maps_that_stored_matches_were_played_on(seats, options, digest):
    maps = [tuple(generate_map(seats, TronOptions(**options), seed)) for seed in range(20)]
    assert sha256(repr(maps).encode()).hexdigest().startswith(digest)


def test_no_walls_gives_an_empty_room():
    (start,) = generated(1, max_walls=0, min_side=50, max_side=50)
    assert "".join(start["board"]).count(" ") == 48 * 48 - 2


@pytest.mark.parametrize("seats", [2, 4])
def test_starts_are_even_on_request(seats):
    assert all(map(is_even, generated(20, seats=seats, uneven_starts=0)))


def test_starts_are_mostly_uneven_and_yet_a_contest():
    starts = generated(60)
    assert 1 <= sum(map(is_even, starts)) <= 15
    for start in starts:
        position = Position(start, 0)
        grid, heads = position.grid, (position.head, position.rivals)
        territories = voronoi(grid, position.floor, *heads)
        usable = [best_chain(grid, cells, head)[0] for cells, head in zip(territories, heads, strict=True)]
        assert min(usable) >= 0.8 * max(usable)


@pytest.mark.parametrize(
    "options",
    [{"min_side": 6}, {"min_side": 30}, {"max_side": 201}, {"max_walls": 0.5}, {"uneven_starts": 2}],
)
def test_generator_options_are_checked(options):
    with pytest.raises(GameError) as refusal:
        Tron.create(**options)
    assert refusal.value.option in options
