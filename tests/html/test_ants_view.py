"""What the replay page is told of Ants, and what it draws."""

from itertools import pairwise
from random import Random

import pytest
from canvas import colour_at, seat_colour, show
from harness import arena, write
from scripted_page import scripted_page

from arena.games.ants import MOVES, Ants, World

ROWS, COLS, MARGIN = 14, 30, 2
MARKS = {(3, 4): "A", (3, 7): "b", (10, 20): "B", (7, 29): "b", (5, 4): "%", (10, 15): "%"}
PLANNER = """
    from arena import sdk

    class Planner(sdk.Bot):
        def act(self, observation):
            self.debug(paths=[[(12, 28), (12, 29), (12, 0), (12, 1), (12, 2)]])
            return []

    sdk.run(Planner)
"""


def map_with(marks, seats=2):
    lines = ["m " + "".join(marks.get((row, col), ".") for col in range(COLS)) for row in range(ROWS)]
    return "\n".join([f"rows {ROWS}", f"cols {COLS}", f"players {seats}", *lines])


def melee(seed):
    """The positions of a crowded match of three seats, with little sight."""
    rng = Random(seed)
    marks = {(rng.randrange(ROWS), rng.randrange(COLS)): mark for mark in "%" * 40 + "abc" * 14 + "*" * 20}
    marks |= {(1, 1): "A", (6, 12): "B", (11, 22): "C"}
    game = Ants.create(
        seed=seed, map_text=map_with(marks, 3), scenario=True, food="none", viewradius2=8, max_turns=30
    )
    yield game
    while game.to_move():
        game.step({seat: game.sample_action(seat, rng) for seat in game.to_move()})
        yield game


def shown(game, seat, kind):
    marks = game.sight(seat)[kind]
    return [thing for thing, mark in zip(game.frame()[kind], marks, strict=True) if mark == "1"]


@pytest.mark.parametrize("seed", range(3))
def test_sight_is_what_the_seat_observed(seed):
    worlds, hidden = {}, set()
    for game in melee(seed):
        frame = game.frame()
        for seat in (seat for seat in range(3) if frame["player_turns"][seat] == game.turn):
            seen, owners = game.observe(seat), frame["owners"][seat]
            assert shown(game, seat, "food") == seen["food"]
            for kind in ("ants", "hills", "dead"):
                assert shown(game, seat, kind) == [[row, col, owners[who]] for row, col, who in seen[kind]]
            hidden |= {kind for kind in ("ants", "hills", "dead", "food") if "0" in game.sight(seat)[kind]}
            world = worlds.setdefault(seat, World(game.setup(seat)))
            world.update(seen)
            assert "".join(game.sight(seat)["explored"]) == "".join("01"[at > 0] for at in world.last_seen)
    assert hidden == {"ants", "hills", "dead", "food"}


def test_a_dropped_seat_sees_nothing_more():
    game = next(melee(0))
    before = game.sight(2)
    game.step({}, dropped=[2])
    assert 2 in [owner for _, _, owner in game.frame()["ants"]]
    assert [shown(game, 2, kind) for kind in ("ants", "hills", "dead", "food")] == [[]] * 4
    assert game.sight(2)["explored"] == before["explored"]


def test_steps_lead_each_ant_to_where_it_lives_or_died():
    frames = [game.frame() for game in melee(1)]
    for before, after in pairwise(frames):
        arrived = []
        for (row, col, owner), step in zip(before["ants"], after["steps"], strict=True):
            down, right = MOVES.get(step, (0, 0))
            arrived.append([(row + down) % ROWS, (col + right) % COLS, owner])
        assert all(ant in after["ants"] + after["dead"] for ant in arrived)
        assert all(ant in arrived + after["hills"] for ant in after["ants"])
    assert set("".join(frame["steps"] for frame in frames)) == set("nesw-")


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (None, "no orders"),
        (["# a remark", ""], "no orders"),
        ([[1, 2, "n"]], "1 order: ↑1"),
        ([[1, 2, "W"], "o 3 4 w", [5, 6, "e"]], "3 orders: →1 ←2"),
        ([[], {}, 7, [1, 2, ["n"]], "up"], "5 orders: ?5"),
        ({"a": 1}, "{'a': 1} is not a list of orders."),
    ],
)
def test_any_action_is_described(action, words):
    assert next(melee(0)).describe(action) == words


def test_the_page_draws_only_what_a_seat_saw(page, tmp_path):
    options = ["scenario=true", "food=none", "viewradius2=10", "max_turns=2"]
    bot, path = write(tmp_path / "planner.py", PLANNER), tmp_path / "match.html"
    flags = [f"--option={option}" for option in options]
    arena(
        "play", "ants", bot, bot, "--map", write(tmp_path / "a.map", map_with(MARKS)), *flags, "--html", path
    )

    def at(row, col):
        return colour_at(page, col + MARGIN + 0.5, row + MARGIN + 0.6, COLS + 2 * MARGIN)

    show(page, path, 1)
    enemy, land, water = seat_colour(page, 1), at(0, 12), at(10, 15)
    assert [at(3, 7), at(10, 20), at(7, 29)] == [enemy] * 3
    assert at(7, -1) != at(8, -1), "the margin repeats the far edge"
    assert at(5, 4) == water != land
    assert page.locator(".stats").all_inner_texts() == ["1 ant · 1 hill · hive 0", "3 ants · 1 hill · hive 0"]
    trail = [colour_at(page, col + MARGIN + 0.5, 12.5 + MARGIN, COLS + 2 * MARGIN) for col in (1, 12)]
    assert trail[0] != trail[1] == land, "a path goes round the torus, not across it"

    show(page, path, 1, seat=0)
    assert [each.is_visible() for each in page.locator(".stats").all()] == [True, False]
    unknown = at(0, 12)
    assert [at(3, 7), at(5, 4), at(3, 1)] == [enemy, water, land]
    assert [at(10, 20), at(7, 29), at(10, 15)] == [unknown] * 3
    assert unknown not in (enemy, land, water)


def test_ants_that_collide_each_leave_a_cross(page, tmp_path):
    board = write(tmp_path / "a.map", map_with({(3, 4): "a", (3, 6): "b", (9, 2): "A", (9, 20): "B"}))
    script = [[{"action": [order]}, {"action": []}] for order in ([3, 4, "e"], [3, 6, "w"])]
    options = [f"--option={each}" for each in ("scenario=true", "food=none", "max_turns=2")]
    show(page, scripted_page(tmp_path, "ants", script, "--map", board, *options), 2)
    crosses = [
        colour_at(page, MARGIN + 5.5 + aside, MARGIN + 3.5, COLS + 2 * MARGIN) for aside in (-0.32, 0.32)
    ]
    assert sorted(crosses) == sorted(seat_colour(page, seat) for seat in (0, 1))
