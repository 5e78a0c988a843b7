"""The champion's solved chase, and the play that rests on it. Strength is measured in benchmarks/strength."""

import time
from itertools import cycle, pairwise, permutations, product

import pytest

from arena.bots.pacman.champion import PARAMS, Champion
from arena.bots.pacman.champion_pursuit import Board, PairSearch, Pursuit
from arena.bots.pacman.champion_routes import Routes
from arena.games.pacman import Maze, Pacman


def board_of(game):
    return Board(Maze(game.setup(0)))


def start(*rows, **options):
    return Pacman.create(map_text="\n".join(rows), start_agent=0, fog=False, **options)


@pytest.mark.parametrize("seed", range(3))
def test_the_solved_chase_agrees_with_plain_retrograde_analysis(seed):
    game = Pacman.create(seed=seed, width=16, height=9)
    board = board_of(game)
    pursuit = Pursuit(board, 0).solve(tuple(map(tuple, game.setup(0)["capsules"])))
    states = {(me, ghost) for me, ghost in product(board.bit, repeat=2) if me != ghost}

    def has_move(me, ghost, good):
        return any(
            pursuit.is_refuge(step)
            or (step != ghost and all((step, reply) in good for reply in board.steps[ghost]))
            for step in board.steps[me]
        )

    for table, good in ((pursuit.blocked_by, set()), (pursuit.caught_by, states)):
        while good != (good := {state for state in states if has_move(*state, good)}):
            pass
        assert good == {(me, ghost) for me, ghost in states if not table[me] & board.bit[ghost]}
        assert 0 < len(good) < len(states)


def test_a_chase_is_solved_over_many_turns_when_time_is_short():
    board = board_of(Pacman.create(seed=0, width=16, height=9))
    solved, pursuit = Pursuit(board, 0).solve(()), Pursuit(board, 0)
    board.has_time = cycle([True] * 20 + [False]).__next__
    assert not any(pursuit.solve(()).caught_by.values())
    for _ in range(100):
        pursuit.solve(())
    assert (pursuit.caught_by, pursuit.blocked_by) == (solved.caught_by, solved.blocked_by)


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_search_finds_the_longest_tour(seed):
    game = Pacman.create(seed=seed, width=16, height=9, dots=6)
    board = board_of(game)
    here, dots = board.maze.border(0)[0], [(x, y) for x, y in game.setup(0)["food"] if x >= 8]
    deadlines = {dot: 16 - board.maze.distance(here, dot) for dot in dots}

    def in_time(tour):
        moves = sum(map(board.maze.distance, (here, *tour), tour))
        return moves <= deadlines[tour[-1]]

    longest = max(n for n in range(1, 7) if any(map(in_time, permutations(dots, n))))
    tour = Routes(board, here, dots, 10**9).best_tour(here, deadlines, ())
    assert in_time(tour)
    assert len(set(tour)) == longest < 6


def test_two_ghosts_can_close_a_loop_that_one_cannot():
    game = start(
        "%%%%%%%%%%%%%%%%",
        "%13%%%%%%     2%",
        "%  %%%%%% %%% 4%",
        "%%%%%%%%%     %%",
        "%%%%%%%%%%%%%%%%",
    )
    board = board_of(game)
    pursuit = Pursuit(board, 0).solve(())
    me, ghosts = (9, 2), [(13, 3), (13, 1)]
    assert not any(pursuit.after_entering(pursuit.caught_by, me) & board.bit[ghost] for ghost in ghosts)
    assert not PairSearch(board, pursuit, 1000).survives(me, *ghosts, depth=8)
    assert PairSearch(board, pursuit, 1000).survives(me, (14, 3), (14, 2), depth=3)


def play(game, rival=lambda observation: "Stop", moves=200, turn_ms=10**6, **params):
    """Play the champion as Red, and yield each of its observations."""
    bot = Champion()
    limits = {"start_ms": 10**6, "turn_ms": turn_ms, "bank_ms": 0}
    facts = {"game": "pacman", "seat": 0, "seats": 2, "seed": 1, "setup": game.setup(0)}
    bot._begin({**facts, "limits": limits, "params": params}, PARAMS)
    while game.to_move() and game.turn < moves:
        (seat,) = game.to_move()
        observation = game.observe(seat)
        if seat == 0:
            yield observation
            reply = bot._answer({"turn": game.turn + 1, "turn_ms": turn_ms, "observation": observation})
        assert game.step({seat: reply["action"] if seat == 0 else rival(observation)}) == {}


def test_it_stays_out_of_a_dead_end_that_a_ghost_could_close():
    game = start(
        "%%%%%%%%%%%%%%%%",
        "%1        2%%%4%",
        "%3%%%%%%% %%%%%%",
        "%.......%....%%%",
        "%%%%%%%%%%%%%%%%",
    )
    visited = {tuple(agent["position"]) for seen in play(game) for agent in seen["agents"][::2]}
    assert max(x for x, _ in visited) >= 7
    assert all(y > 1 for x, y in visited if x >= 8)


def test_it_brings_its_load_home_before_time_runs_out():
    game = start(
        "%" * 42,
        "%" + "." * 17 + " 31" + "." * 20 + "%",
        "%" * 42,
        "%" * 39 + "24%",
        "%" * 42,
        max_turns=100,
    )
    loads = [seen["agents"][0]["carrying"] for seen in play(game)]
    assert game.result().scores[0] >= max(loads) > 1


def test_it_takes_the_capsule_when_a_ghost_guards_the_dots():
    game = start(
        "%%%%%%%%%%%%%%%%%%",
        "%......31 o  2...%",
        "%%%%%%%%%%%%%%%%%%",
        "%%%%%%%%%%%%%%%%4%",
        "%%%%%%%%%%%%%%%%%%",
    )
    assert any(seen["agents"][1]["scared"] for seen in play(game))


def test_it_leaves_the_capsule_while_no_ghost_is_near():
    game = start(
        "%%%%%%%%%%%%%%%%%%",
        "%......31 .....%2%",
        "%%%%%%%%%o%%%%%%4%",
        "%%%%%%%%%%%%%%%%%%",
    )
    assert all(seen["capsules"] for seen in play(game))
    assert game.result().scores[0] >= 4


def test_its_guard_kills_an_invader():
    game = start(
        "%%%%%%%%%%%%%%%%%%",
        "%.1      2%%%%%%4%",
        "%..3%%%%%%%%%%%%.%",
        "%%%%%%%%%%%%%%%%%%",
    )
    seen = list(play(game, lambda observation: "West" if "West" in observation["legal"] else "Stop"))
    assert len(seen) == 100
    assert all(len(each["food"]) == 4 for each in seen)
    assert any(each["agents"][1]["pacman"] for each in seen)


def test_a_guard_holds_one_door_by_standing_in_it_and_two_only_from_midway():
    def denied(*rows):
        board = board_of(start("%" * 12, *rows, "%" * 12))
        _, table = Pursuit(board, 1).solve(()).guard_tables([(4, 1), (4, 5)])
        return {cell for cell, bit in board.bit.items() if table[7, 3] & bit}

    assert (5, 3) in denied("%13 .%%   2%", "%%% %%% %%4%", "%%%     %%%%", "%%% %%% %%%%", "%%% .%% %%%%")
    assert denied("%13 .     2%", "% %%%%% %%4%", "% %%%%% %%%%", "% %%%%% %%%%", "%   .   %%%%") == {(1, 3)}


def test_its_guard_raids_too_while_the_ghosts_are_scared():
    def most_raiders(mark):
        game = start(
            "%" * 30,
            f"%.............1{mark}.............%",
            "%%%%%%%%%%%%3  ..............%",
            "%" * 30,
            "%" * 27 + "24%",
            "%" * 30,
        )
        return max(sum(agent["pacman"] for agent in seen["agents"][::2]) for seen in play(game, moves=60))

    assert (most_raiders("."), most_raiders("o")) == (1, 2)


def test_it_is_home_with_its_load_when_the_ghosts_recover():
    game = start(
        "%" * 100,
        "%" + "." * 47 + "31o" + "." * 48 + "%",
        "%" * 100,
        "%" * 97 + "24%",
        "%" * 100,
    )
    seen = [each["agents"] for each in play(game, moves=184)]
    assert any(agents[1]["scared"] for agents in seen)
    assert seen[-1][0]["returned"] >= 20


@pytest.mark.parametrize("params", [{}, {"nodes": 10**9}, {"think_ms": 10**9}])
def test_it_keeps_its_clock_on_a_maze_that_takes_long_to_solve(params):
    game = Pacman.create(width=80, height=60, dots=300)
    times = [time.process_time() for _ in play(game, moves=6, turn_ms=150, **params)]
    assert max(later - earlier for earlier, later in pairwise(times)) < 0.15
