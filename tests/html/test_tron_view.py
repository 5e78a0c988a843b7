"""What the replay page draws of Tron."""

from canvas import colour_at, seat_colour, show
from harness import write
from scripted_page import scripted_page

from arena.games.tron import Tron

MAP = "7 5\n1 2    \n      #\n3      \n      #\n4      \n"


def test_a_head_on_collision_leaves_a_wall_that_is_drawn():
    game = Tron.create(map_text=MAP)
    game.step({0: "E", 1: "W", 2: "E", 3: "E"})
    assert game.draw().startswith("A # B .")


def test_a_living_head_is_not_hidden_by_a_wreck():
    game = Tron.create(map_text="4 3\n####\n1  2\n####\n", jar_seat_bias=True)
    for moves in ("EW", "EN"):
        game.step(dict(enumerate(moves)))
    assert game.draw().split("\n")[1] == "a a 1 b"


def test_a_fault_does_not_look_like_a_collision(page, tmp_path):
    script = [[{"action": move}] for move in ("N", "E", "nonsense", "E")]
    path = scripted_page(tmp_path, "tron", script, "--map", write(tmp_path / "map.txt", MAP))
    show(page, path, 2)
    collided, faulted = (colour_at(page, 0.5 + 0.52, y + 0.5, 7) for y in (0, 2))
    assert (collided, faulted) == ("#111827", seat_colour(page, 2))
