"""What Pacman's traces cannot show: chance, secrets, forfeits, options and a drop without room."""

from collections import Counter
from itertools import combinations

import pytest
from scipy.stats import chisquare

from arena.games.interface import GameError
from arena.games.pacman import MOVES, Pacman

HALL = """\
%%%%%%%%%%%%%%%%%%%%
%1 ...        ...  %
%3              2  %
%                 4%
%%%%%%%%%%%%%%%%%%%%
"""
NOISES = range(-6, 7)


def start(map_text=HALL, **options):
    return Pacman.create(map_text=map_text, **{"start_agent": 0, **options})


def walk(game, agent, *actions):
    """Let one agent play, while the others stand still."""
    for action in actions:
        while (mover := game.frame()["agent"]) != agent:
            game.step({mover % 2: "Stop"})
        assert game.step({agent % 2: action}) == {}
    return game


def noise(game, seat):
    seen = game.observe(seat)
    cells = [agent["position"] for agent in game.frame()["agents"]]
    x, y = cells[seen["agent"]]
    return tuple(
        reading - abs(a - x) - abs(b - y) for reading, (a, b) in zip(seen["sonar"], cells, strict=True)
    )


@pytest.fixture(scope="module")
def noises():
    """For each step: Red's four noises, Blue's four, and Red's four under the next seed."""
    game, other = start(seed=1, max_turns=None), start(seed=2, max_turns=None)
    rows = []
    for turn in range(5000):
        rows.append(noise(game, 0) + noise(game, 1) + noise(other, 0))
        for each in (game, other):
            each.step({turn % 2: "Stop"})
    return rows


def test_sonar_noise_is_uniform_from_minus_six_to_six(noises):
    for column in zip(*noises, strict=True):
        counts = Counter(column)
        assert sorted(counts) == list(NOISES)
        assert chisquare(list(counts.values())).pvalue > 1e-4


def test_sonar_noise_is_independent_between_agents_seats_seeds_and_steps(noises):
    columns = list(zip(*noises, strict=True))
    lagged = [(column, column[lag:]) for column in columns[:4] for lag in (1, 2, 4)]
    blue_then_red = [(columns[4 + agent], columns[agent][1:]) for agent in range(4)]
    for first, second in [*combinations(columns, 2), *lagged, *blue_then_red]:
        counts = Counter(zip(first, second, strict=False))
        assert chisquare([counts[a, b] for a in NOISES for b in NOISES]).pvalue > 1e-5


def test_sonar_is_not_clamped():
    assert min(start(seed=seed).observe(0)["sonar"][0] for seed in range(100)) == -6


def test_the_seed_tosses_a_fair_coin_unless_the_start_agent_is_given():
    heads = 0
    for seed in range(1000):
        game = start(seed=seed, start_agent=None)
        first = game.setup(0)["start_agent"]
        assert game.to_move() == [first] == [game.observe(first)["agent"]]
        assert start(seed=seed, start_agent=1 - first).to_move() == [1 - first]
        heads += first
    assert 450 < heads < 550


def test_a_waiting_seat_observes_as_its_next_agent():
    game, order = start(start_agent=1), []
    for _ in range(4):
        order.append([game.observe(seat)["agent"] for seat in (0, 1)])
        assert game.playing() == [0, 1]
        game.step({game.to_move()[0]: "Stop"})
    assert order == [[2, 1], [2, 3], [0, 3], [0, 1]]


@pytest.mark.parametrize(
    ("seat", "opponent", "one_way", "other_way"),
    [
        (0, 1, ["South", "Stop"], ["North", "Stop"]),
        (0, 1, ["North", "South"], ["Stop", "Stop"]),
        (1, 2, ["South", "Stop"], ["East", "Stop"]),
    ],
)
def test_states_that_differ_only_in_secrets_look_the_same(seat, opponent, one_way, other_way):
    """The unseen opponent ends on another cell, or facing another way, but as far from the observer."""
    one, other = (walk(start(), opponent, *way) for way in (one_way, other_way))
    assert one.frame()["agents"] != other.frame()["agents"]
    assert one.observe(1 - seat) != other.observe(1 - seat)
    assert one.observe(seat) == other.observe(seat)
    assert one.setup(seat) == other.setup(seat)


def test_only_the_sonar_is_chance():
    assert start().has_chance()
    assert not start(fog=False).has_chance()
    assert start(fog=False).integer_state() != start(fog=False, start_agent=1).integer_state()


def test_a_load_with_too_few_free_cells_loses_the_rest():
    game = start("%%%%%%%%%%\n%3  1...2%\n%%%%%%%%4%\n%%%%%%%%%%\n")
    walk(game, 0, "East", "East", "East")
    assert game.frame()["agents"][0]["carrying"] == 3
    walk(game, 3, "North")
    walk(game, 2, "East", "East", "East", "East")
    walk(game, 1, "West")
    frame = game.frame()
    # Of Blue's five cells, three hold agents.
    assert frame["food"] == [[6, 2], [8, 1]]
    assert (frame["agents"][0]["position"], frame["agents"][0]["carrying"], frame["score"]) == ([4, 2], 0, 0)


@pytest.mark.parametrize(
    ("action", "problem"),
    [("North", "'North' leads into a wall"), ("east", "'east' is not a move"), (None, "None is not a move")],
)
def test_an_illegal_action_forfeits_and_names_the_legal_ones(action, problem):
    game = start()
    before = game.frame()["agents"]
    assert game.step({0: action}) == {0: f'{problem}. Agent 0 at (1, 3) may answer "South", "East", "Stop".'}
    assert game.frame()["agents"] == before
    assert (game.result().scores, game.result().reason) == ([-1, 1], "forfeit")


@pytest.mark.parametrize(("seats", "score"), [([0], -1), ([1], 1), ([1, 0], -1)])
def test_a_drop_replaces_the_score_and_red_loses_if_both_go(seats, score):
    game = walk(start(HALL.replace("...  %", ".....%"), preset="classic"), 0, *["East"] * 14)
    assert game.result().scores == [2, -2]
    game.drop(seats)
    assert (game.result().scores, game.result().reason) == ([score, -score], "forfeit")
    assert game.result().ranks == ([1, 2] if score > 0 else [2, 1])


def test_presets():
    for options, expected in [({}, ["carry", False, 1200]), ({"preset": "classic"}, ["classic", True, 3000])]:
        setup = start(**options).setup(1)
        assert [setup["preset"], setup["legacy_bugs"], setup["max_turns"]] == expected
        assert (setup["team"], setup["fog"]) == ([1, 3], True)
    assert start(max_turns=None).observe(0)["moves_left"] is None


@pytest.mark.parametrize(
    "options",
    [
        {"legacy_bugs": False, "preset": "classic"},
        {"start_agent": 2},
        {"fog": "no"},
        {"width": 33},
        {"dots": -1},
    ],
)
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(GameError) as refusal:
        Pacman.create(**options)
    assert refusal.value.option == next(iter(options))


def test_moves_are_in_the_contests_order_and_read_only():
    assert list(MOVES) == ["North", "South", "East", "West", "Stop"]
    assert list(MOVES.values()) == [(0, 1), (0, -1), (1, 0), (-1, 0), (0, 0)]
    with pytest.raises(TypeError):
        MOVES["Jump"] = (0, 2)
