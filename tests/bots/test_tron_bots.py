"""Each built-in bot does what its description says. Strength is measured in benchmarks/strength."""

import json
import subprocess
import sys
from importlib import import_module
from math import inf

import pytest

from arena.bots.tron import BOTS, champion
from arena.bots.tron.champion import Champion
from arena.bots.tron.quadrant import Quadrant
from arena.bots.tron.random_bot import RandomBot
from arena.bots.tron.regions import Regions
from arena.bots.tron.roomy import Roomy
from arena.games.tron import Position, Tron, each_bit

EVERY_BOT = [RandomBot, Roomy, Regions, Quadrant, Champion]
SMALL = {"min_side": 9, "max_side": 11}


def start(*rows):
    return Tron.create(map_text=f"{len(rows[0])} {len(rows)}\n" + "\n".join(rows))


def start_message(game, seat, seed, params):
    limits = {"start_ms": 10**6, "turn_ms": 10**6, "bank_ms": 0}
    facts = {"seat": seat, "seats": game.seats, "seed": seed, "setup": game.setup(seat)}
    return {"type": "start", "game": "tron", "limits": limits, "params": params, **facts}


def turn_message(game, seat, turn_ms=10**6):
    return {"type": "turn", "turn": game.turn + 1, "turn_ms": turn_ms, "observation": game.observe(seat)}


def seated(kind, game, seat=0, seed=0, **params):
    bot = kind()
    bot._begin(start_message(game, seat, seed, params), champion.PARAMS)
    return bot


def ask(bot, game, **clock):
    return bot._answer(turn_message(game, bot.seat, **clock))["action"]


def first_moves(kind, *rows, **params):
    """Return the moves that seat 0 opens with, over many seeds."""
    game = start(*rows)
    return {ask(seated(kind, game, seed=seed, **params), game) for seed in range(20)}


def moves_against(kind, game, script, **params):
    """Return seat 0's moves while seat 1 follows the script."""
    bot, moves = seated(kind, game, **params), ""
    for reply in script:
        moves += ask(bot, game)
        game.step({0: moves[-1], 1: reply})
    return moves


def play(game, kinds, **params):
    bots = [seated(kind, game, seat, game.seed + seat, **params) for seat, kind in enumerate(kinds)]
    while game.to_move():
        actions = {seat: ask(bots[seat], game) for seat in game.to_move()}
        for seat, action in actions.items():
            safe = Position(game.observe(seat), seat).safe_moves()
            assert action in safe or not safe
        assert game.step(actions) == {}
    return game


def cells_filled(kind, *room, **params):
    """Return how long seat 0 lasts in a room of its own."""
    width = len(room[0])
    game = start(*(f"{row}#{' ' * 60}" for row in room), "#" * (width + 1) + "2" + " " * 59)
    bot = seated(kind, game, **params)
    while game.to_move():
        game.step({0: ask(bot, game), 1: "E"})
    return game.result().scores[0]


@pytest.mark.parametrize("kind", EVERY_BOT)
@pytest.mark.parametrize("seats", [2, 3, 4])
def test_bots_never_crash_needlessly_and_repeat_for_a_seed(kind, seats):
    for seed in range(3):
        first, second = (
            play(Tron.create(seats=seats, seed=seed, **SMALL), [kind] * seats, nodes=100) for _ in "12"
        )
        assert first.frame() == second.frame()


@pytest.mark.parametrize("kind", EVERY_BOT)
@pytest.mark.parametrize("rows", [["12"], ["1 2"], ["1#2 "], ["1  ", "   ", "  2"], [*"1   2"]])
def test_bots_cope_with_tiny_and_open_maps(kind, rows):
    assert play(start(*rows), [kind, kind]).result().reason == "crash"


@pytest.mark.parametrize("module", sorted(set(BOTS.values())))
def test_each_module_describes_itself_and_plays_as_a_script(module):
    source, game = import_module(module), start("#1 ", "###", "2  ")
    lines = "".join(
        json.dumps(line) + "\n" for line in [start_message(game, 0, 0, {}), turn_message(game, 0)]
    )
    process = subprocess.run([sys.executable, source.__file__], input=lines, capture_output=True, text=True)
    assert json.loads(process.stdout.splitlines()[-1])["action"] == "E", process.stderr
    assert source.__doc__.splitlines()[0].endswith(".")


def test_baseline_is_regions():
    assert BOTS["baseline"] == BOTS["regions"]


def test_random_makes_every_safe_move():
    assert first_moves(RandomBot, " # ", " 1 ", "  2") == {"W", "E", "S"}


def test_roomy_runs_to_the_nearest_edge_and_then_takes_the_longest_line():
    game = start(*["       #"] * 2, "    1  #", *["       #"] * 3, "########", "2       ")
    assert moves_against(Roomy, game, "EEE") == "NNW"


def test_roomy_breaks_ties_by_seed():
    assert first_moves(Roomy, "  1  ", " ### ", "  2  ") == {"W", "E"}


@pytest.mark.parametrize("kind", [Roomy, Regions, Quadrant])
def test_a_cell_that_a_rival_can_enter_is_the_last_resort(kind):
    assert first_moves(kind, "1 2    ", "       ") == {"S"}
    assert first_moves(kind, "1 2") == {"E"}


def test_regions_enters_the_largest_region_where_roomy_takes_the_longest_line():
    rows = ["    1  ", "#####  ", "#####  ", "#####  ", "#####2 "]
    assert first_moves(Roomy, *rows) == {"W"}
    assert first_moves(Regions, *rows) == {"E"}


def test_regions_hugs_walls_once_cut_off():
    rows = ["   # #2", "  1  # ", "     # ", "     # ", "     # "]
    assert first_moves(Regions, *rows) == {"N"}
    assert cells_filled(Regions, "1     ", *["      "] * 5) == 35


@pytest.mark.parametrize(
    ("rival", "script", "dash"),
    [
        ((14, 0), "SSSWNNNWSSSWNNNW", "E"),
        ((0, 14), "EEENWWWNEEENWWWN", "S"),
        ((14, 14), "NNNWSSSWNNNWSSSW", None),
    ],
)
def test_quadrant_goes_from_the_edge_to_the_middle_and_cuts_off_a_neighbour(rival, script, dash):
    cells = [[" "] * 15 for _ in range(15)]
    cells[1][5], cells[rival[1]][rival[0]] = "1", "2"
    game = start(*map("".join, cells))
    bot, moves = seated(Quadrant, game), ""
    for reply in script:
        moves += ask(bot, game)
        if game.turn == 10:
            assert game.observe(0)["heads"][0] == [7, 7]
            assert bot.heading == dash
        game.step({0: moves[-1], 1: reply})
    assert moves[0] == "N"
    if dash:
        assert moves[10:] == dash * 6


def test_champion_shuts_a_rival_into_the_smaller_room():
    game = start("2   #     ", "    #     ", "     1    ", "    #     ", "    #     ")
    result = play(game, [Champion, Champion]).result()
    assert result.ranks == [1, 2]
    assert result.scores[1] <= 20


def test_champion_does_not_risk_a_draw_when_it_is_ahead():
    assert first_moves(Champion, "     1 2 ") == {"W"}


def test_champion_keeps_clear_of_a_rival_that_it_does_not_search():
    assert first_moves(Champion, "2 1 3", "## ##", "## ##") == {"S"}


def test_champion_prefers_one_long_corridor_to_more_cells_in_dead_ends():
    rows = ["# # # ########", "#     1       ", "# # # ########", "2#############"]
    assert first_moves(Regions, *rows) == {"W"}
    assert first_moves(Champion, *rows) == {"E"}


def test_champion_fills_an_awkward_room_better_than_wall_hugging():
    room = ["1   #   ", "        ", "  # #   ", "    # # ", "        "]
    assert cells_filled(Champion, *room) > cells_filled(Regions, *room)


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_champion_wins_well_over_its_share_against_baselines(seats):
    games = [Tron.create(seats=seats, seed=seed, max_side=15) for seed in range(10)]
    ranks = [play(game, [Champion] + [Regions] * (seats - 1), nodes=150).result().ranks for game in games]
    assert sum(rank[0] == 1 and rank.count(1) == 1 for rank in ranks) >= 1.5 * len(games) / seats


def work_done(monkeypatch, game, turn_ms=10**6, **params):
    """Return the nodes that one turn spends on territories and chambers."""
    costs = []

    def counted(function, cost):
        return lambda *arguments, **keywords: (costs.append(cost), function(*arguments, **keywords))[1]

    with monkeypatch.context() as patch:
        patch.setattr(champion, "voronoi", counted(champion.voronoi, 1))
        patch.setattr(champion, "best_chain", counted(champion.best_chain, champion.CHAIN_NODES))
        ask(seated(Champion, game, **params), game, turn_ms=turn_ms)
    return sum(costs)


def test_champion_keeps_to_its_nodes_its_depth_and_at_last_the_clock(monkeypatch):
    game = Tron.create(min_side=15, max_side=15)
    assert 400 < work_done(monkeypatch, game, nodes=500) <= 500
    assert work_done(monkeypatch, Tron.create(min_side=50, max_side=50), nodes=1500) < 500
    one_turn_ahead = work_done(monkeypatch, game, depth=1)
    assert 0 < one_turn_ahead <= 1 + 16 * (1 + 2 * champion.CHAIN_NODES)
    assert work_done(monkeypatch, game, nodes=1) == one_turn_ahead
    assert work_done(monkeypatch, game, nodes=inf, turn_ms=0) == one_turn_ahead


def minimax(fight, node, move, depth, before=None):
    """Return the value of a move by plain minimax, with no pruning or caching."""

    def steps(node, head):
        return map(champion.bit_index, each_bit(fight.grid.neighbours(1 << head, node.floor)))

    def outcome(reply):
        if reply == move:
            return fight.draw
        child = fight.make_node(node.floor ^ 1 << move ^ 1 << reply, move, reply)
        if child.settled:
            return child.value
        value = fight.evaluate(child)
        if depth == 1:
            return value if before is None else (value + before) // 2
        return max(minimax(fight, child, step, depth - 1, value) for step in steps(child, move))

    return min(map(outcome, steps(node, node.rival)))


def test_champion_that_trusts_no_estimate_plays_minimax_from_its_kept_tree(monkeypatch):
    monkeypatch.setattr(champion, "ESTIMATE_ERROR", inf)
    for seed in range(4):
        game = Tron.create(seed=seed, min_side=8, max_side=9)
        bot, rival = seated(Champion, game, nodes=inf, depth=2), seated(Regions, game, seat=1)
        while game.to_move() and (position := Position(game.observe(0), 0)).nearest_rival():
            fresh = champion.Fight(seated(Champion, game, nodes=inf), position, position.rivals)
            cells = position.safe_moves()
            values = {move: minimax(fresh, fresh.root, champion.bit_index(cells[move]), 2) for move in cells}
            move = ask(bot, game)
            assert values[move] == max(values.values())
            game.step({0: move, 1: ask(rival, game)})


def test_champion_saves_work_by_estimates_and_by_its_kept_tree(monkeypatch):
    game = Tron.create(min_side=15, max_side=15)
    with_estimates = work_done(monkeypatch, game, nodes=inf, depth=4)
    monkeypatch.setattr(champion, "ESTIMATE_ERROR", inf)
    assert with_estimates < work_done(monkeypatch, game, nodes=inf, depth=4)

    bot = seated(Champion, game)
    move, first_root = ask(bot, game), bot.tree
    game.step({0: move, 1: ask(seated(Champion, game, seat=1), game)})
    ask(bot, game)
    assert bot.tree in first_root.children.values()


@pytest.mark.parametrize("params", [{"nodes": "many"}, {"depth": 0}, {"depth": None}])
def test_champion_refuses_params_that_it_cannot_use(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        seated(Champion, start("1 2"), **params)
