"""Pacman's helpers, against the engine that they describe."""

import random

import pytest

from arena.games.pacman import MOVES, Beliefs, Maze, Pacman, best_moves, weigh

RULES = [{"preset": "carry"}, {"preset": "carry", "legacy_bugs": True}, {"preset": "classic"}]

# Starts on the border, and dots and capsules in the border columns: every odd rule happens here.
BRAWL = """\
%%%%%%%%%%%%%%%%%%%%%%%%
%1  ...  o.oo.o  ..   4%
% %%%%%%%% .. %%%%%%%% %
% . . o ...32... o . . %
%%%%%%%%%%%%%%%%%%%%%%%%"""

# Both teams start far from the fights, so a death takes an agent out of sight.
HALL = """\
%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%
%1 ... .. o .oo.. o  .. ... 4%
%3 ... .. o ..oo. o  .. ... 2%
%%%%%%%%%%%%%%%%%%%%%%%%%%%%%%"""

BEND = """\
%%%%%%%%
%1%. %2%
%3  % 4%
%%%%%%%%"""


def corridor(row):
    wall = "%" * (len(row) + 2)
    return f"{wall}\n%{row}%\n{wall}"


class Watched:
    """A game in which both seats keep beliefs."""

    def __init__(self, game, **options):
        self.game = game
        self.maze = Maze(game.setup(0))
        self.beliefs = [Beliefs(game.setup(seat), self.maze, **options) for seat in (0, 1)]
        self.last = [None, None]

    def look(self):
        (self.seat,) = self.game.to_move()
        observation = self.game.observe(self.seat)
        self.beliefs[self.seat].update(observation, self.last[self.seat])
        return observation

    def move(self, action):
        self.last[self.seat] = action
        self.game.step({self.seat: action})

    def play(self, rounds, plan):
        """Each agent repeats its action in the plan, or stops. Returns Red's beliefs at agent 0's next turn."""
        for turn in range(4 * rounds):
            if turn or self.last[0] is None:
                self.look()
            self.move(plan.get(turn % 4, "Stop"))
        self.look()
        return self.beliefs[0]

    def truth(self):
        return [tuple(agent["position"]) for agent in self.game.frame()["agents"]]


def watched(row, respawn=True, **options):
    return Watched(Pacman.create(map_text=corridor(row), start_agent=0, **options), respawn=respawn)


def test_the_maze_has_the_engines_moves():
    game, dice = Pacman.create(seed=3, max_turns=400), random.Random(0)
    maze = Maze(game.setup(0))
    while game.to_move():
        (seat,) = game.to_move()
        observation = game.observe(seat)
        me = observation["agents"][observation["agent"]]
        x, y = me["position"]
        assert list(maze.moves[x, y]) == observation["legal"]
        assert all(to == (x + MOVES[a][0], y + MOVES[a][1]) for a, to in maze.moves[x, y].items())
        game.step({seat: dice.choice(observation["legal"])})


def test_distances_go_round_walls():
    maze = Maze(Pacman.create(map_text=BEND).setup(0))
    assert maze.distance((1, 2), (3, 2)) == maze.distance((3, 2), (1, 2)) == 4
    assert maze.distances((1, 2))[1, 2] == 0
    assert maze.distance((1, 2), (6, 2)) == len(maze.cells) == 9


def test_a_border_is_the_cells_with_a_way_across():
    maze = Maze(Pacman.create(map_text=BEND).setup(0))
    assert (maze.border(0), maze.border(1)) == ([(3, 2)], [(4, 2)])
    assert (maze.side((3, 2)), maze.side((4, 2))) == (0, 1)


def test_the_middle_column_of_an_odd_width_is_blues():
    maze = Maze(Pacman.create(map_text=corridor("13 24")).setup(0))
    assert (maze.border(0), maze.border(1)) == ([(2, 1)], [(3, 1)])


def test_features_are_weighed():
    weights = {"food": 100, "distance": -1}
    moves = {
        "North": {"food": 1, "distance": 10},
        "South": {"food": 0, "distance": 1},
        "East": {"distance": 100},
        "West": {"food": 1, "distance": 5},
    }
    assert [weigh(features, weights) for features in moves.values()] == [90, -1, -100, 95]
    assert best_moves(moves, weights) == ["West"]
    assert best_moves(moves, {"food": 1, "distance": 0}) == ["North", "West"]
    assert best_moves({}, weights) == []
    with pytest.raises(KeyError, match="distance"):
        best_moves(moves, {"food": 1})


def check_beliefs(game, seed, respawn):
    """Play with agents that run at each other, at a random cell or nowhere. Returns the deaths seen."""
    match, dice, goals, deaths = Watched(game, respawn=respawn), random.Random(seed), {}, 0
    maze = match.maze
    for beliefs in match.beliefs:
        # Starting again from anywhere would hide a mistake in the model.
        beliefs._filter_by_observation = never_empty(beliefs._filter_by_observation)
    while game.to_move():
        observation, truth = match.look(), match.truth()
        for opponent in (1 - match.seat, 3 - match.seat):
            belief = match.beliefs[match.seat].of(opponent)
            assert belief.get(truth[opponent], 0) > 0, (seed, game.turn)
            assert abs(sum(belief.values()) - 1) < 1e-6
        agent = observation["agent"]
        if agent not in goals or dice.random() < 0.08:
            goals[agent] = dice.choice([dice.choice(maze.cells), truth[agent ^ 1], truth[agent ^ 3]])
        moves = maze.moves[truth[agent]]
        direct = min(moves, key=lambda action: maze.distance(goals[agent], moves[action]))
        match.move(direct if dice.random() < 0.85 else dice.choice(list(moves)))
        deaths += sum(maze.distance(a, b) > 1 for a, b in zip(truth, match.truth(), strict=True))
    return deaths


def never_empty(sensed):
    def checked(*arguments):
        belief = sensed(*arguments)
        assert belief
        return belief

    return checked


@pytest.mark.parametrize("respawn", [True, False])
@pytest.mark.parametrize("rules", RULES, ids=str)
def test_beliefs_never_lose_the_true_cell(rules, respawn):
    deaths = 0
    for seed, map_text in enumerate([BRAWL, HALL, None] * 3):
        game = Pacman.create(seed=seed, map_text=map_text, max_turns=600, **rules)
        deaths += check_beliefs(game, seed, respawn)
    assert deaths > 20


def test_without_fog_beliefs_are_the_truth():
    beliefs = watched("13" + " " * 26 + "24", fog=False).play(3, {1: "West"})
    assert (beliefs.of(1), beliefs.of(3)) == ({(26, 1): 1}, {(30, 1): 1})


def test_only_the_opponent_that_moved_spreads():
    match = watched("13" + " " * 24 + "2  4")
    match.look()
    match.move("Stop")
    match.look()
    match.move("Stop")
    match.look()
    assert match.beliefs[0].of(3) == {(30, 1): 1}
    assert {(27, 1)} < set(match.beliefs[0].of(1)) <= {(26, 1), (27, 1), (28, 1)}


def test_beliefs_fit_sonar_role_and_sight():
    match = watched("1" + " " * 9 + "3" + " " * 6 + "2" + " " * 11 + "4")
    for _ in range(30):
        belief = match.play(1, {}).of(1)
        reading = match.game.observe(0)["sonar"][1]
        assert all(abs(x - 1 - reading) <= 6 and x > 11 + 5 for x, _ in belief)


def test_an_eaten_dot_or_capsule_gives_the_eater_away():
    for bait in ".o":
        match = watched(f"13....     {bait}     2      ....   4")
        assert len(match.play(5, {1: "West"}).of(1)) > 1
        assert match.play(1, {1: "West"}).of(1) == {(12, 1): 1}


def test_a_dot_that_stays_was_not_passed():
    match = watched("13....     .     2      ....   4")
    match.play(3, {1: "West"})
    assert min(match.play(20, {}).of(1)) > (12, 1)


@pytest.mark.parametrize("respawn", [True, False])
def test_an_eaten_opponent_is_on_its_start(respawn):
    match = watched("3" + " " * 12 + "1" + " " * 12 + "2  4", respawn)
    beliefs = match.play(13, {1: "West"})
    assert match.truth()[1] == (27, 1)
    assert (27, 1) in beliefs.of(1)
    assert (len(beliefs.of(1)) == 1) == respawn


def test_beliefs_recover_from_skipped_turns():
    game = Pacman.create(map_text=corridor("13" + " " * 46 + "24"), start_agent=0)
    beliefs = Beliefs(game.setup(0), Maze(game.setup(0)))
    for turn in range(4 * 30):
        game.step({turn % 2: "West" if turn % 4 == 1 else "Stop"})
    beliefs.update(game.observe(0), None)
    assert (19, 1) in beliefs.of(1)


def test_the_cells_for_the_viewer_are_few_and_the_likeliest():
    match = Watched(Pacman.create(seed=1, start_agent=0))
    beliefs = match.play(60, {})
    shown = {(x, y): weight for x, y, weight in beliefs.cells()}
    assert len(shown) <= 16
    assert all(0.02 <= weight <= 1 and weight == round(weight, 2) for weight in shown.values())
    assert beliefs.likeliest(1) in shown
    assert beliefs.of(1)[beliefs.likeliest(1)] == max(beliefs.of(1).values())
