"""Pacman's `.lay` reader and maze generator."""

from collections import Counter
from pathlib import Path
from random import Random

import pytest

from arena.games.interface import GameError
from arena.games.pacman import MOVES, Pacman

REAL_MAPS = Path(__file__).parents[3] / "shared" / "games" / "pacman" / "maps"
SMALL = "%%%%%%%\n%1.o.2%\n%3 % 4%\n%%%%%%%\n"


def read(text):
    return Pacman.create(map_text=text).setup(0)


def cells(setup, key):
    return {tuple(cell) for cell in setup[key]}


def floor_of(setup):
    return {(x, y) for x in range(setup["width"]) for y in range(setup["height"])} - cells(setup, "walls")


def neighbours(cell, floor):
    return {(cell[0] + dx, cell[1] + dy) for dx, dy in MOVES.values() if dx or dy} & floor


def reachable(start, floor):
    found, edge = {start}, {start}
    while edge := {other for cell in edge for other in neighbours(cell, floor)} - found:
        found |= edge
    return found


def test_the_origin_is_bottom_left():
    setup = read(SMALL)
    assert (setup["width"], setup["height"], setup["layout"]) == (7, 4, SMALL.splitlines())
    assert setup["starts"] == [[1, 2], [5, 2], [1, 1], [5, 1]]
    assert (setup["food"], setup["capsules"]) == ([[2, 2], [4, 2]], [[3, 2]])
    assert floor_of(setup) == {(x, y) for x in range(1, 6) for y in (1, 2)} - {(3, 1)}


@pytest.mark.parametrize(
    "text",
    [
        SMALL.replace("\n", "\r\n"),
        SMALL.rstrip(),
        SMALL + "\n  \n",
        SMALL.replace("\n", " \n\t"),
        SMALL.replace("2%", "2%1 cut off"),
        SMALL.replace("3 % 4", "35%G4"),
    ],
    ids=["crlf", "no-final-newline", "blank-lines-after", "padded", "long-line", "other-marks"],
)
def test_oddities_of_real_files_are_read(text):
    assert read(text) == read(SMALL)


def test_a_map_needs_neither_dots_nor_a_way_across():
    assert read("%%%%%%%\n%13%24%\n%%%%%%%")["food"] == []


def test_the_middle_column_of_an_odd_width_is_blues():
    assert read(SMALL.replace("o.2", "2.o"))["starts"][1] == [3, 2]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        ("\n" + SMALL, 1, "empty"),
        (SMALL.replace("%", "#"), 1, "outer wall is open in column 1"),
        (SMALL.replace("2%", "2."), 2, "outer wall is open in column 7"),
        (SMALL[:-4] + " %%", 4, "outer wall is open in column 5"),
        (SMALL.replace("3 %", "3%"), 3, "has 6 cells"),
        (SMALL.replace("4", "G"), 1, "no start 4"),
        (SMALL.replace("3 ", "31"), 3, "start 1 appears more than once"),
        (SMALL.replace("1.o", "o.1"), 2, "Red's half, columns 1 to 3"),
        (SMALL.replace(" % 4", "4%  "), 3, "Blue's half, columns 4 to 7"),
    ],
)
def test_a_bad_map_is_refused_with_its_line(text, line, cause):
    with pytest.raises(GameError, match=cause) as refusal:
        Pacman.seats_on_map(text)
    assert refusal.value.line == line


@pytest.mark.skipif(not REAL_MAPS.is_dir(), reason="Berkeley's maps are not part of this repository")
@pytest.mark.parametrize(
    ("name", "size", "dots", "capsules"),
    [
        ("default", (32, 16), (20, 20), 2),
        ("tiny", (20, 7), (11, 11), 0),
        ("blox", (18, 20), (37, 37), 0),
        ("strategic", (44, 13), (37, 36), 2),
        ("crowded", (36, 14), (64, 65), 0),
        ("office", (36, 22), (129, 130), 0),
        ("jumbo", (46, 26), (158, 158), 4),
        ("test", (12, 6), (0, 0), 1),
        ("contest01", (34, 18), (30, 30), 0),
    ],
)
def test_real_maps_are_read_and_played(name, size, dots, capsules):
    text = (REAL_MAPS / f"{name}Capture.lay").read_bytes().decode()
    setup = read(text)
    in_red = sum(x < size[0] // 2 for x, _ in setup["food"])
    assert (setup["width"], setup["height"]) == size
    assert (in_red, len(setup["food"]) - in_red) == dots
    assert len(setup["capsules"]) == capsules
    for preset in Pacman.presets:
        game, rng = Pacman.create(map_text=text, preset=preset), Random(0)
        while game.to_move():
            assert game.step({seat: game.sample_action(seat, rng) for seat in game.to_move()}) == {}
        assert game.result().reason in ("food", "turn limit")


@pytest.fixture(scope="module")
def mazes():
    return [Pacman.create(seed=seed).setup(0) for seed in range(200)]


def assert_sound(setup):
    right, top, floor = setup["width"] - 1, setup["height"] - 1, floor_of(setup)
    assert reachable((1, 1), floor) == floor
    for key in ("walls", "food", "capsules"):
        assert {(right - x, top - y) for x, y in setup[key]} == cells(setup, key)
    assert setup["starts"] == [[1, 2], [right - 1, top - 2], [1, 1], [right - 1, top - 1]]
    assert read("\n".join(setup["layout"]))["walls"] == setup["walls"]


def test_mazes_are_of_the_contests_kind(mazes):
    assert len({tuple(setup["layout"]) for setup in mazes}) == len(mazes)
    for setup in mazes:
        assert_sound(setup)
        assert (setup["width"], setup["height"], len(setup["food"]), len(setup["capsules"])) == (
            34,
            18,
            60,
            4,
        )
        assert not [x for x, _ in setup["food"] + setup["capsules"] if 15 <= x <= 18]


def test_mazes_have_loops_and_dead_ends_full_of_dots(mazes):
    dead_ends = with_dots = 0
    for setup in mazes:
        floor = floor_of(setup)
        sides = {cell: len(neighbours(cell, floor)) for cell in floor}
        assert sum(sides.values()) // 2 >= len(floor), "a maze without a loop"
        ends = {cell for cell in floor if sides[cell] == 1 and 1 < cell[0] < 15}
        dead_ends += len(ends)
        with_dots += len(ends & cells(setup, "food"))
    assert dead_ends > 5 * len(mazes)
    assert with_dots > 0.95 * dead_ends


def test_up_to_three_walls_make_a_winding_exit_without_dots(mazes):
    counts = Counter()
    for setup in mazes:
        floor, walls = floor_of(setup), 0
        while {y for x, y in floor if x == 2 * walls + 2} == {1 if walls % 2 else 16}:
            walls += 1
        counts[walls] += 1
        assert min(x for x, _ in setup["food"]) > 2 * walls
    assert [counts[walls] / len(mazes) for walls in range(4)] == pytest.approx([0.2, 0.5, 0.2, 0.1], abs=0.08)


@pytest.mark.parametrize(("width", "height"), [(12, 7), (12, 40), (16, 8), (60, 7), (40, 21)])
def test_mazes_of_other_sizes(width, height):
    for seed in range(20):
        setup = Pacman.create(seed=seed, width=width, height=height, dots=4, capsules=1).setup(0)
        assert_sound(setup)
        assert (setup["width"], setup["height"]) == (width, height)
        assert (len(setup["food"]), len(setup["capsules"])) == (8, 2)


def test_a_maze_takes_as_many_dots_and_capsules_as_fit():
    crammed = Pacman.create(dots=10_000).setup(0)
    assert_sound(crammed)
    assert len(crammed["food"]) > 100
    assert len(crammed["capsules"]) == 4
    assert len(Pacman.create(capsules=10_000).setup(0)["capsules"]) == len(crammed["food"]) + 4
    bare = Pacman.create(dots=0, capsules=0).setup(0)
    assert bare["food"] == bare["capsules"] == []
