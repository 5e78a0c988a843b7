"""Ants' map files, their symmetries and food sets, and generated maps."""

from pathlib import Path
from random import Random

import pytest

from arena.games.ants import MOVES, Ants
from arena.games.ants.food import food_sets
from arena.games.ants.generator import generate_map
from arena.games.ants.maps import read_map
from arena.games.ants.symmetry import symmetries
from arena.games.interface import GameError

REAL_MAPS = Path(__file__).parents[3] / "shared/games/ants/maps"

# The contest engine's counts for each symmetry: all sets, those on water, and the visible ones.
REAL_FOOD_SETS = {
    "tutorial1": [(818, 215, 217), (836, 225, 222)],
    "maze_02p_02": [(2627, 949, 154)],
    "maze_p04_33": [(1055, 163, 193)],
    "maze_07p_01": [(1004, 342, 448)],
    "random_walk_p03_21": [(1457, 171, 221)],
    "random_walk_10p_01": [(1099, 265, 212)],
    "cell_maze_p02_06": [(959, 235, 132)],
    "cell_maze_p02_08": [(1435, 313, 691)],
    "cell_maze_p10_02": [(1402, 132, 404)],
}

SMALL = """\
rows 5
cols 10
players 2
m 0....1....
m ..%....%..
m .*a...*b..
m ..........
m ..........
"""


def text_of(rows, seats):
    return f"rows {len(rows)}\ncols {len(rows[0])}\nplayers {seats}\n" + "".join(f"m {row}\n" for row in rows)


@pytest.mark.skipif(not REAL_MAPS.is_dir(), reason="the contest's maps are not part of this repository")
@pytest.mark.parametrize("name", REAL_FOOD_SETS)
def test_a_real_map_has_the_contests_food_sets_and_plays(name):
    text = (REAL_MAPS / f"{name}.map").read_text("utf-8")
    game_map = read_map(text)
    counts = [
        (len(everywhere), sum(squares[0] in game_map.water for squares in everywhere), len(visible))
        for everywhere, visible in (food_sets(game_map, symmetry, 77) for symmetry in symmetries(game_map))
    ]
    assert sorted(counts) == REAL_FOOD_SETS[name]

    game, rng = Ants.create(map_text=text, max_turns=5, strict=True), Random(0)
    while game.to_move():
        assert game.step({seat: game.sample_action(seat, rng) for seat in game.to_move()}) == {}
    assert game.turn == 5


def test_a_file_may_be_untidy():
    header = "# players 3\r\n\r\n PLAYERS 2 \r\nauthor me\r\nCols 10\r\nscore 1 -1\r\nhive 0 0\r\n"
    untidy = header + SMALL.split("\n", 3)[3].replace("\n", "  \r\n") + "rows 5"
    assert Ants.create(map_text=untidy).frame() == Ants.create(map_text=SMALL).frame()


def test_only_a_scenario_keeps_the_files_ants_and_food():
    normal = Ants.create(map_text=SMALL, food="none").frame()
    assert (normal["ants"], normal["food"]) == ([[0, 0, 0], [0, 5, 1]], [])
    kept = Ants.create(map_text=SMALL, food="none", scenario=True).frame()
    assert (kept["ants"], kept["food"]) == ([[2, 2, 0], [2, 7, 1]], [[2, 1], [2, 6]])
    antless = SMALL.replace("*a", "*.").replace("*b", "*.")
    assert Ants.create(map_text=antless, food="none", scenario=True).frame()["ants"] == normal["ants"]


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("rows 5\n", "", 1, "no `rows` line"),
        ("rows 5", "rows 6", 8, "5 `m` lines"),
        ("rows 5", "rows five", 1, "cannot be 'five'"),
        ("cols 10", "cols 1001", 2, "1 to 1000"),
        ("cols 10", "cols 9", 4, "10 squares"),
        ("cols 10\n", "", 3, "too early"),
        ("players 2", "players 1", 3, "2 to 10"),
        ("players 2", "players 11", 3, "2 to 10"),
        ("b..\n", "b..\ncols 11\n", 7, "changes"),
        ("players 2", "players 2\nscore 1", 4, "one integer"),
        ("players 2", "players 2\nhive 1 x", 4, "one integer"),
        *(("*b", f"*{mark}", 6, "in column 7") for mark in "!?2cC "),
        ("%....%", "%.....", None, "does not look the same"),
        ("....1", ".....", None, "does not look the same"),
        ("0....", ".....", None, "does not look the same"),
    ],
)
def test_a_bad_map_is_refused(old, new, line, words):
    with pytest.raises(GameError, match=words) as refusal:
        Ants.create(map_text=SMALL.replace(old, new))
    assert refusal.value.line == line


def test_a_lopsided_map_plays_without_new_food():
    assert Ants.create(map_text=SMALL.replace("%....%", "%....."), food="none").to_move() == [0, 1]


def test_both_sides_must_exceed_the_span_of_an_attack():
    assert Ants.create(map_text=SMALL, attackradius2=8).to_move() == [0, 1]
    with pytest.raises(GameError, match="too small"):
        Ants.create(map_text=SMALL, attackradius2=9)


def test_sets_on_a_mirror_are_small_and_those_that_straddle_one_are_left_out():
    game_map = read_map(text_of(["..0.1..", ".%...%.", ".......", ".......", "......."], 2))
    (symmetry,) = symmetries(game_map)
    everywhere, visible = food_sets(game_map, symmetry, 1)
    pairs = [(1, 5), (2, 4), (3,)]  # Columns 0 and 6 are neighbours.
    expected = {tuple(row * 7 + col for col in pair) for row in range(5) for pair in pairs}
    assert set(everywhere) == expected - {(2, 4)}
    assert set(visible) == {(1, 5), (9, 11), (30, 32)}


def test_quarter_turns_are_a_symmetry():
    marks = {}
    for seat in range(4):
        for (row, col), mark in [((1, 2), str(seat)), ((2, 2), "%"), ((1, 3), "%")]:
            for _ in range(seat):
                row, col = col, 9 - row
            marks[row, col] = mark
    rows = ["".join(marks.get((row, col), ".") for col in range(10)) for row in range(10)]
    game_map = read_map(text_of(rows, 4))
    (symmetry,) = symmetries(game_map)
    assert [transform.transposed for transform in symmetry] == [False, True, False, True]
    assert (0 * 10 + 4, 4 * 10 + 9, 5 * 10 + 0, 9 * 10 + 5) in food_sets(game_map, symmetry, 77).everywhere


def test_a_plain_map_for_ten_seats_does_not_try_every_combination():
    rows = ["".join(f"{seat}......" for seat in range(10)), *["." * 70] * 6]
    found = symmetries(read_map(text_of(rows, 10)))
    assert found
    assert all(len({transform.image(72) for transform in symmetry}) == 10 for symmetry in found)


def reachable(game_map, start):
    torus = game_map.torus
    seen, queue = {start}, [start]
    for square in queue:
        for down, across in MOVES.values():
            near = torus.square(square // torus.cols + down, square + across)
            if near not in seen and near not in game_map.water:
                seen.add(near)
                queue.append(near)
    return seen


@pytest.mark.parametrize("terrain", ["maze", "random_walk"])
@pytest.mark.parametrize("seats", range(2, 11))
def test_generated_maps_are_symmetric_and_connected(seats, terrain):
    for seed, given in enumerate([{}, {}, {"hills": 4, "min_area": 400, "max_area": 400}]):
        options = Ants.resolve_options({"terrain": terrain, **given}, seats)
        game_map = generate_map(seats, options, seed)
        torus, hills = game_map.torus, game_map.hills
        assert symmetries(game_map)
        assert sorted(hills.values()) == sorted(list(range(seats)) * options.hills)
        land = set(range(torus.size)) - game_map.water
        assert reachable(game_map, min(hills)) == land >= set(hills)
        assert 0.6 < len(land) / torus.size < 0.97
        assert 0.75 * options.min_area <= torus.size / seats <= 1.3 * options.max_area
        if not given:
            assert not any(set(torus.around(hill, 77)) & set(hills) - {hill} for hill in hills)


def test_each_seed_has_its_own_map():
    assert len({tuple(Ants.create(seed=seed).frame()["terrain"]) for seed in range(20)}) == 20
