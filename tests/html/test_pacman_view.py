"""What the replay page is told of Pacman, and what it draws."""

from random import Random

import pytest
from canvas import colour_at, seat_colour, show
from harness import arena, write
from scripted_page import scripted_page

from arena.games.pacman import Pacman

LAYOUT = """\
%%%%%%%%%%%%%%%%%%%%
%1  ...      ...  4%
% %%%%%%    %%%%%% %
%      3   2      .%
%%%%%%%%%%%%%%%%%%%%
"""
BELIEVER = """
    from arena import sdk

    class Believer(sdk.Bot):
        def act(self, observation):
            self.debug(cells=[(9, 3, 0.9), (10, 3, 0.1)])
            return "Stop"

    sdk.run(Believer)
"""


def test_sight_is_what_the_seat_observed():
    game, rng, cases = Pacman.create(map_text=LAYOUT, max_turns=200), Random(1), set()
    while game.to_move():
        (mover,) = game.to_move()
        agents = game.frame()["agents"]
        for seat in (0, 1):
            seen, sight = game.observe(seat), game.sight(seat)
            assert sight["hidden"] == [agent["position"] is None for agent in seen["agents"]]
            assert sight["sonar"] == (seen["sonar"] if seat == mover else None)
            for hidden, (x, y) in zip(sight["hidden"], (agent["position"] for agent in agents), strict=True):
                gap = min(abs(x - a) + abs(y - b) for a, b in (own["position"] for own in agents[seat::2]))
                assert hidden == (gap > sight["range"]), "the shading agrees with the rules"
            cases.add(sum(sight["hidden"]))
        game.step({mover: game.sample_action(mover, rng)})
    assert {1, 2} <= cases


def test_without_fog_a_seat_sees_all():
    assert Pacman.create(map_text=LAYOUT, fog=False).sight(0) is None


@pytest.mark.parametrize(("action", "words"), [("North", "North"), (None, "null"), ({"a": [1]}, '{"a":[1]}')])
def test_an_action_is_described_with_its_agent(action, words):
    assert Pacman.create(map_text=LAYOUT, start_agent=1).describe(action) == f"agent 1: {words}"


def test_the_page_draws_beliefs_and_no_hidden_opponent(page, tmp_path):
    bot, path = write(tmp_path / "believer.py", BELIEVER), tmp_path / "match.html"
    options = ["--option=start_agent=0", "--option=max_turns=4", "--map", write(tmp_path / "a.lay", LAYOUT)]
    arena("play", "pacman", bot, bot, *options, "--html", path)

    def at(x, y):
        strip = page.evaluate("view.strip(['.'.repeat(20)])")
        return colour_at(page, x + 0.5, strip + 4 - y + 0.7, 20)

    show(page, path, 1)
    red, blue, floor = seat_colour(page, 0), seat_colour(page, 1), at(9, 1)
    assert [at(1, 3), at(7, 1), at(11, 1), at(18, 3)] == [red, red, blue, blue]
    assert page.locator(".stats").all_inner_texts() == [
        "4 dots left to eat · 0 carried",
        "3 dots left to eat · 0 carried",
    ]
    likely, unlikely, unbelieved = (int(colour[5:], 16) for colour in (at(9, 3), at(10, 3), floor))
    assert likely < unlikely < unbelieved, "Red's heat map takes the blue out of the light floor"

    show(page, path, 1, seat=0)
    assert [at(1, 3), at(7, 1), at(11, 1)] == [red, red, blue]
    assert at(18, 3) == at(17, 3) != blue
    assert at(17, 3) != floor, "fog"


def test_agents_on_one_cell_are_all_drawn(page, tmp_path):
    layout, options = "%%%%%%%%\n%1.. ..%\n%3.. 24%\n%%%%%%%%\n", {"start_agent": 0, "max_turns": 4}
    game = Pacman.create(map_text=layout, **options)
    for move in ("East", "Stop", "East", "West"):
        game.step(dict.fromkeys((0, 1), move))
    assert game.draw().split("\n")[2] == "%   3 .   24  %"
    assert "3: Red ghost at (2, 1), on a dot\n4: Blue ghost at (5, 1), with 2" in game.draw()
    controls = Pacman.controls(1, game.setup(1))
    controls.see(game.observe(1))
    assert controls.draw().split("\n")[2] == "%   3 .   @4  %"

    script = [[{"action": "East"}], [{"action": move} for move in ("Stop", "Stop", "Stop", "West")]]
    flags = [f"--option={key}={value}" for key, value in options.items()]
    path = scripted_page(tmp_path, "pacman", script, "--map", write(tmp_path / "a.lay", layout), *flags)
    show(page, path, 5)
    strip, blue = page.evaluate("view.strip(['.'.repeat(8)])"), seat_colour(page, 1)
    across = [colour_at(page, 5.5 + aside, strip + 2.65, 8) == blue for aside in (-0.36, 0, 0.36)]
    assert across == [True, False, True]
    assert colour_at(page, 2.5, strip + 2.95, 8) == colour_at(page, 3.5, strip + 2.5, 8), (
        "the dot under agent 2"
    )
