"""What `Pacman.from_observation` makes of fog and of `Beliefs`. test_rebuilding.py has what all games promise."""

import json
import pickle
from collections import Counter
from copy import deepcopy
from functools import cache
from itertools import pairwise
from random import Random

import pytest

from arena.bots.pacman.reflex import PARAMS, Reflex
from arena.games.interface import GameError
from arena.games.pacman import Beliefs, Maze, Pacman

# Both teams start far from the fights, so a death takes an agent out of sight.
HALL = """\
%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
%1 ... .. o    ..  o .. ... 4%
%% %%% %%% %%%    %%% %%% %% %
%3 ... .. o ..     o .. ... 2%
%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%"""
SMALL = {"width": 20, "height": 9, "dots": 8, "capsules": 2}
CASES = {
    "carry": (1, SMALL),
    "classic": (1, {**SMALL, "preset": "classic", "max_turns": None}),
    "legacy": (1, {"map_text": HALL, "legacy_bugs": True, "max_turns": 200}),
}


def copy_beliefs(beliefs):
    twin = object.__new__(Beliefs)
    twin.__dict__ = {**vars(beliefs), "_beliefs": deepcopy(beliefs._beliefs)}
    return twin


@cache
def played(case):
    """Each position of a game between `reflex` teams that sometimes slip, with the mover's beliefs and action."""
    seed, options = CASES[case]
    game, rng, turns, last = Pacman.create(seed=seed, **options), Random(seed), [], [None, None]
    bots = [Reflex(), Reflex()]
    beliefs = [Beliefs(game.setup(seat), Maze(game.setup(seat))) for seat in (0, 1)]
    for seat, bot in enumerate(bots):
        start = {"game": "pacman", "seat": seat, "seats": 2, "seed": seat, "params": {}}
        bot._begin({**start, "limits": {"start_ms": 10**6}, "setup": game.setup(seat)}, PARAMS)
    while game.to_move():
        (seat,) = game.to_move()
        beliefs[seat].update(observation := game.observe(seat), last[seat])
        last[seat] = game.sample_action(seat, rng) if rng.random() < 0.2 else bots[seat].act(observation)
        turns.append((game.clone(), seat, copy_beliefs(beliefs[seat]), last[seat]))
        game.step({seat: last[seat]})
    return turns, game


def rebuild(game, seat, **keywords):
    told = json.loads(json.dumps([game.setup(seat), game.observe(seat)]))
    return Pacman.from_observation(*told, seat=seat, **keywords)


def places(game):
    return [tuple(agent["position"]) for agent in game.frame()["agents"]]


def unseen(game, seat):
    return [index for index, agent in enumerate(game.observe(seat)["agents"]) if not agent["position"]]


def without_facing(game):
    header, agents, *cells = game.integer_state()
    return header, [[cell, *rest] for cell, _, *rest in agents], cells


def test_the_games_reach_what_they_are_here_for():
    for case in CASES:
        turns, _ = played(case)
        hidden = [
            game.observe(seat)["agents"][index] for game, seat, *_ in turns for index in unseen(game, seat)
        ]
        assert any(agent["scared"] for agent in hidden), case
        assert any(agent["pacman"] for agent in hidden), case
        assert case == "classic" or any(agent["carrying"] for agent in hidden), case
        steps = [zip(places(one[0]), places(other[0]), strict=True) for one, other in pairwise(turns)]
        assert any(abs(a[0] - b[0]) > 1 for step in steps for a, b in step), f"nobody died in {case}"
    assert [played(case)[1].result().reason for case in CASES] == ["food", "food", "turn limit"]


@pytest.mark.parametrize("case", CASES)
def test_both_seats_are_told_the_same_again_in_every_turn(case):
    turns, last = played(case)
    for game in [*(turn[0] for turn in turns), last]:
        for seat in (0, 1):
            rebuilt = rebuild(game, seat, seed=game.turn, turn=game.turn + 1)
            assert (rebuilt.setup(seat), rebuilt.observe(seat)) == (game.setup(seat), game.observe(seat))
            assert (rebuilt.turn, rebuilt.to_move(), rebuilt.result()) == (
                game.turn,
                game.to_move(),
                game.result(),
            )


@pytest.mark.parametrize("case", CASES)
def test_memory_places_opponents_and_once_they_are_pinned_play_goes_on_alike(case):
    turns, pinned = played(case)[0], 0
    for game, seat, beliefs, _ in turns:
        rebuilt, hidden = rebuild(game, seat, seed=game.turn, memory=beliefs), unseen(game, seat)
        assert (rebuilt.turn, rebuilt.observe(seat)) == (game.turn, game.observe(seat))
        assert all(places(rebuilt)[index] in beliefs.of(index) for index in hidden)
        if all(len(beliefs.of(index)) == 1 for index in hidden):
            pinned += bool(hidden)
            for later, mover, _, action in turns[game.turn :][:12]:
                assert without_facing(rebuilt) == without_facing(later)
                assert hidden or rebuilt.integer_state() == later.integer_state()
                rebuilt.step({mover: action})
    assert pinned > 4


def fitting_cells(game, seat, index):
    """The cells that the rules allow for an unseen opponent, found one by one."""
    seen, maze = game.observe(seat), Maze(game.setup(seat))
    moves = sum((game.setup(seat)["start_agent"] + turn) % 4 == index for turn in range(game.turn))
    start, pacman = tuple(game.setup(seat)["starts"][index]), seen["agents"][index]["pacman"]
    own, mate = (seen["agents"][agent]["position"] for agent in (seen["agent"], seen["agent"] ^ 2))
    return {
        (x, y)
        for x, y in maze.cells
        if abs(abs(x - own[0]) + abs(y - own[1]) - seen["sonar"][index]) <= 6
        and all(abs(x - ours[0]) + abs(y - ours[1]) > 5 for ours in (own, mate))
        and (maze.side((x, y)) == seat) == pacman
        and maze.distance(start, (x, y)) <= moves
        and not (pacman and [x, y] in seen["food"] + seen["capsules"] and x - maze.width // 2 not in (-1, 0))
    }


@pytest.mark.parametrize("case", ["carry", "legacy"])
def test_without_memory_an_opponent_is_drawn_from_just_the_cells_that_fit(case):
    for game, seat, *_ in played(case)[0][::23]:
        told = game.setup(seat), game.observe(seat)
        drawn = [Pacman.from_observation(*told, seat=seat, seed=seed)._agents for seed in range(400)]
        for index in unseen(game, seat):
            cells = {divmod(agents[index].cell, told[0]["height"]) for agents in drawn}
            assert places(game)[index] in cells
            assert cells == fitting_cells(game, seat, index)


def test_memory_weighs_the_cells_and_stays_as_it_is():
    turns = [turn for turn in played("carry")[0] if turn[1] == 0 and 1 in unseen(turn[0], 0)]
    game, _, beliefs, _ = max(turns, key=lambda turn: len(turn[2].of(1)))
    before = pickle.dumps(beliefs)
    counts = Counter(places(rebuild(game, 0, seed=seed, memory=beliefs))[1] for seed in range(500))
    assert all(abs(counts[cell] / 500 - chance) < 0.06 for cell, chance in beliefs.of(1).items())
    assert max(beliefs.of(1).values()) > 0.06 + 1 / len(beliefs.of(1)), "an even draw would pass too"
    assert pickle.dumps(beliefs) == before


def test_the_noise_to_come_is_drawn_from_the_seed():
    game = Pacman.create(start_agent=0)

    def next_sonar(seed):
        rebuilt = rebuild(game, 0, seed=seed)
        rebuilt.step({0: "Stop"})
        return rebuilt.observe(0)["sonar"]

    assert next_sonar(1) == next_sonar(1) != next_sonar(2)


@pytest.mark.parametrize("preset", ["carry", "classic"])
@pytest.mark.parametrize("loser", [0, 1])
def test_a_forfeit_is_recognised(preset, loser):
    dropped, illegal = (Pacman.create(preset=preset, start_agent=loser) for _ in range(2))
    dropped.drop([loser])
    illegal.step({loser: "Up"})
    for game in dropped, illegal:
        for seat in (0, 1):
            rebuilt = rebuild(game, seat)
            assert (rebuilt.result(), rebuilt.observe(seat)) == (game.result(), game.observe(seat))


def test_classic_goes_on_when_a_defender_leaves_its_own_half_two_dots():
    rows = "%%%%%%%%%%%%", "%..3 1  ..2%", "%%%%%.  ..4%", "%%%%%%%%%%%%"
    game = Pacman.create(map_text="\n".join(rows), preset="classic", start_agent=0)
    for move in "East", "South", "West":
        for action in move, "Stop", "Stop", "Stop":
            game.step(dict.fromkeys((0, 1), action))
    assert game.result().scores == [1, -1]
    assert rebuild(game, 0).to_move() == game.to_move() == [0]


def test_what_does_not_belong_together_is_refused():
    turns = played("carry")[0]
    game, seat, *_ = turns[40]
    other_match = next(turn[2] for turn in played("legacy")[0][40:] if turn[1] == seat)
    fresh = Beliefs(game.setup(seat), Maze(game.setup(seat)))
    for memory in fresh, turns[38][2], turns[41][2], other_match:
        with pytest.raises(GameError, match="another turn, seat or match"):
            rebuild(game, seat, memory=memory)
    with pytest.raises(GameError, match="a Beliefs, not a dict"):
        rebuild(game, seat, memory={})
    with pytest.raises(GameError, match=f"not seat {1 - seat}'s"):
        Pacman.from_observation(game.setup(seat), game.observe(seat), seat=1 - seat)
    with pytest.raises(GameError, match="sonar"):
        Pacman.from_observation(game.setup(seat), {**game.observe(seat), "sonar": [9] * 4}, seat=seat)
    with pytest.raises(GameError, match="Check the turn"):
        rebuild(Pacman.create(max_turns=None, fog=False, start_agent=0), 0, turn=2)
