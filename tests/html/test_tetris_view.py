import pytest
from scripted_page import blueness, colour_at, scripted_page, show

from arena import make_game
from arena.games.tetris.field import add_garbage, read_rows, remove_rows
from arena.games.tetris.placements import drops, field_after

DYES = {"I": "#2cc7e6", "O": "#f5cf2e", "T": "#a763e8", "S": "#55c65a", "Z": "#ee5566", "J": "#4478f0"}
DYES |= {"L": "#f7922e", "#": "#868fa1", ".": "#eef1f7"}
HEIGHT, TURNS = 10, 8
PANEL_WIDTH, PANEL_HEIGHT, FLOOR = 15.2, HEIGHT + 7, HEIGHT + 5.1


def tidy_action(player, preset="quest"):
    field, _ = read_rows(player["field"])

    def mess(place):
        after, _ = field_after(field, place.mask)
        return (after >> 11 & ~after).bit_count(), place.mask

    return min(drops(field, player["piece"]), key=mess).action(preset)


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    """The page and its frames. Seat 0 sends three lines, seat 1 sheds one, and seat 2 forfeits."""
    game = make_game(
        "tetris", seats=3, height=HEIGHT, max_turns=TURNS, spells={"add_line": 0, "clear_line": 0}
    )
    script, frames = [[], [], []], [game.frame()]
    while game.to_move():
        actions = {seat: tidy_action(frames[-1]["players"][seat]) for seat in game.to_move()}
        if game.turn in (1, 2, 3):
            actions[0]["cast"] = {"spell": "add_line", "target": 1}
        if game.turn == 2:
            actions[2] = None
        if game.turn == 4:
            actions[1]["cast"] = {"spell": "clear_line", "target": 1}
        for seat, action in actions.items():
            script[seat].append({"action": action})
        game.step(actions)
        frames.append(game.frame())
    script[0][0]["debug"] = {"cells": [[7, 5, 1], [20, 5, 1]]}
    script[2][0]["debug"] = {"paths": [[[1, 6], [3, 6]]]}
    options = (f"height={HEIGHT}", f"max_turns={TURNS}", 'spells={"add_line": 0, "clear_line": 0}')
    folder = tmp_path_factory.mktemp("tetris")
    return scripted_page(folder, "tetris", script, *(f"--option={each}" for each in options)), frames


def colour(page, seat, x, y, across=3):
    """In the middle of a cell of the seat's field, with `across` panels in a row."""
    row, column = divmod(seat, across)
    left = (column + max(0, (row + 1) * across - 3) / 2) * PANEL_WIDTH + 1
    down = row * PANEL_HEIGHT + FLOOR - y - 0.5
    return colour_at(page, (left + x + 0.5) / (across * PANEL_WIDTH), down / (-(-3 // across) * PANEL_HEIGHT))


def test_blocks_keep_their_colours_as_garbage_comes_and_goes(page, match):
    path, frames = match
    blocks = {}
    for frame in frames[1:6]:
        move = frame["moves"][1]
        blocks |= dict.fromkeys(map(tuple, move["cells"]), move["piece"])
        lift = move["garbage"] - bool(move["cast"])
        blocks = {
            (x, y + lift - sum(row < y for row in move["cleared"])): piece
            for (x, y), piece in blocks.items()
            if y not in move["cleared"]
        }
    bottom = frames[5]["players"][1]["field"][0]
    assert bottom.count(".") == 1
    assert len(set(blocks.values())) > 1
    blocks |= {(x, 0): cell for x, cell in enumerate(bottom)}
    plain = {(x, y): dye for (x, y), dye in blocks.items() if frames[5]["players"][1]["field"][y][x] != "*"}
    show(page, path, 5)
    assert {cell: colour(page, 1, *cell) for cell in plain} == {
        cell: DYES[dye] for cell, dye in plain.items()
    }
    assert [text.startswith("out") for text in page.locator(".stats").all_text_contents()] == [0, 0, 1]


def test_a_piece_falls_and_its_line_flashes(page, match):
    path, frames = match
    turn = next(turn for turn, frame in enumerate(frames[1:]) if frame["moves"][0]["cleared"])
    move = frames[turn + 1]["moves"][0]
    x, y = move["cells"][0]
    show(page, path, turn)
    assert colour(page, 0, 4, HEIGHT + 0.5) == DYES[move["piece"]] != colour(page, 0, x, y)
    show(page, path, turn + 0.7)
    assert colour(page, 0, 4, HEIGHT + 0.5) != DYES[move["piece"]]
    assert {colour(page, 0, x, move["cleared"][0]) for x in range(10)} == {"#fff3a0"}


def test_a_spell_and_its_garbage_show_at_the_target(page, match):
    show(page, match[0], 1)
    assert [colour(page, seat, -0.97, 0) == "#f0503c" for seat in range(3)] == [False, True, False]
    assert [colour(page, seat, 4.5, HEIGHT - 1.15) == "#32128f" for seat in range(3)] == [False, True, False]


@pytest.mark.parametrize(("width", "across"), [(1280, 3), (390, 2)])
def test_thoughts_are_on_the_seats_own_field_in_any_layout(page, match, width, across):
    page.set_viewport_size({"width": width, "height": 800})
    show(page, match[0], 0)
    assert blueness(colour(page, 0, 7, 5, across)) > 100
    assert colour(page, 2, 2, 6, across) != DYES["."]
    assert {colour(page, 1, x, y, across) for x, y in [(7, 5), (2, 6), (4.8, 5)]} == {DYES["."]}


@pytest.mark.parametrize("preset", ["quest", "guideline"])
def test_a_reported_move_leads_to_the_next_field(preset):
    game, seen = make_game("tetris", seed=2, preset=preset, max_turns=100), set()
    while game.to_move():
        before = game.frame()["players"]
        game.step({seat: tidy_action(before[seat], preset) for seat in game.to_move()})
        frame = game.frame()
        for seat, move in enumerate(frame["moves"]):
            if move is None:
                assert not frame["players"][seat]["alive"]
                continue
            field = read_rows(before[seat]["field"])[0] | sum(1 << x + 11 * y for x, y in move["cells"])
            field = remove_rows(field, sum(1023 << 11 * y for y in move["cleared"]))
            outcomes = [add_garbage(field, move["garbage"], hole) for hole in range(10)]
            assert read_rows(frame["players"][seat]["field"])[0] in outcomes
            seen |= {key for key in ("cleared", "garbage") if move[key]}
    assert seen == {"cleared", "garbage"}


@pytest.mark.parametrize(
    ("preset", "action", "words"),
    [
        ("quest", {"rot": 1, "x": 4}, "? to column 4, turned right"),
        (
            "quest",
            {"rot": 0, "x": 0, "cast": {"spell": "bomb", "target": 1}},
            "? to column 0; bomb on seat 1",
        ),
        ("quest", {"rot": 3, "x": 2, "cast": [1]}, "? to column 2, turned left; malformed cast"),
        ("quest", {"rot": 4, "x": 2}, '{"rot":4,"x":2}'),
        (
            "guideline",
            {"piece": "T", "rot": 2, "x": 4, "y": 1, "spin": "full"},
            "T to (4, 1), turned twice, spin",
        ),
        ("guideline", {"piece": [], "rot": 0, "x": 4, "y": 1}, '{"piece":[],"rot":0,"x":4,"y":1}'),
        ("guideline", None, "null"),
    ],
)
def test_actions_in_words(preset, action, words):
    game = make_game("tetris", preset=preset)
    assert game.describe(action) == words.replace("?", game.observe(0)["players"][0]["piece"])
