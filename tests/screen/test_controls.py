"""The games' keyboard controls, which are pure code."""

from contextlib import suppress
from random import Random

import pytest

from arena import make_game
from arena.games.interface import GameError
from arena.views.screen.keys import KeyReader
from arena.views.screen.layout import Content, Layout

KEYS = [*"wasdzxvct0123456789?²", "up", "down", "left", "right", "left", "right", "space"]


def seated(game, seat=0, **own):
    controls = game.controls(seat, game.setup(seat))
    observation = game.observe(seat)
    if own:
        observation = {**observation, "players": [{**each, **own} for each in observation["players"]]}
    controls.see(observation)
    return controls


def press(controls, keys):
    return [controls.press(key) for key in keys.split()][-1]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("tron", {"seats": 3}),
        ("pacman", {"max_turns": 60}),
        ("tetris", {"seats": 3}),
        ("tetris", {"seats": 1, "height": 6, "preview": 0}),
        ("tetris", {"preset": "guideline"}),
        ("tetris", {"preset": "guideline", "seats": 1, "preview": 0}),
    ],
)
def test_no_keys_lead_to_a_forfeit(name, settings):
    for seed in range(3):
        game, rng = make_game(name, seed=seed, **settings), Random(seed)
        while game.to_move():
            actions = {}
            for seat in game.to_move():
                controls = seated(game, seat)
                while actions.get(seat) is None:
                    with suppress(GameError):
                        actions[seat] = controls.press(rng.choice(KEYS))
                assert "@" in controls.draw()
            assert game.step(actions) == {}


def test_every_spell_is_cast_on_its_target_and_only_if_it_is_paid_for():
    game = make_game("tetris", seats=3)
    for number, (spell, cost) in enumerate(game.setup(0)["spells"].items(), 1):
        with pytest.raises(GameError, match=f"{spell} costs {cost} mana"):
            seated(game, mana=cost - 1).press(str(number))
        target = 1 if spell in ("nuke", "clear_line", "gravity") else 2
        assert press(seated(game, mana=cost), f"{number} t space")["cast"] == {
            "spell": spell,
            "target": target,
        }
    assert "cast" not in press(seated(game, mana=20), "1 0 space")


def test_the_ghost_is_where_the_piece_lands():
    game = make_game("tetris", seats=1)
    controls = seated(game)
    press(controls, "up left")
    ghost = [line[:22].replace("::", "[]") for line in controls.draw().split("\n")[-5:]]
    game.step({0: controls.press("space")})
    assert [line[:22].replace("::", " .") for line in seated(game).draw().split("\n")[-5:]] == ghost


def test_hold_and_a_t_spin():
    game = make_game("tetris", preset="guideline")
    controls = seated(game, piece="I", hold="T", field=["####.#####", "###...####", "...#......"])
    assert press(controls, "c up v up space") == {"piece": "T", "rot": 2, "x": 4, "y": 1, "spin": "full"}


def test_pacman_shows_no_unseen_opponent():
    game = make_game("pacman")
    board = "".join(line for line in seated(game).draw().split("\n") if line.endswith("%"))
    assert not {"2", "4"} & set(board)


def test_an_arrow_that_comes_in_pieces_is_no_letter():
    reader = KeyReader()
    assert [reader.read(data) for data in (b"W\x1b", b"[", b"A\x1b[15~ ")] == [["w"], [], ["up", "space"]]


@pytest.mark.parametrize("size", [(1, 1), (20, 6), (40, 12), (80, 24), (300, 20), (30, 300)])
def test_a_large_board_is_cut_to_the_terminal_around_its_focus(size):
    board = ["." * 200] * 90 + ["." * 150 + "@" + "." * 49] + ["." * 200] * 9
    content = Content(board, {"@": 0}, "title", "status", [], {"q": "quit"}, "w")
    lines = [line.plain for line in Layout().arrange(content, size, (90, 150))]
    assert len(lines) <= size[1]
    assert max(map(len, lines)) <= size[0]
    assert size == (1, 1) or ("@" in "".join(lines) and "q quit" in "".join(lines))
