"""Each built-in bot does what its description says. Strength is measured in benchmarks/strength."""

import json
import random
import subprocess
import sys
import time
from importlib import import_module
from math import inf

import pytest

from arena.bots.tron import BOTS, champion, champion_evaluation, champion_fight, champion_weights
from arena.bots.tron.champion import Champion
from arena.bots.tron.quadrant import Quadrant
from arena.bots.tron.random_bot import RandomBot
from arena.bots.tron.regions import Regions
from arena.bots.tron.roomy import Roomy
from arena.games.tron import Position, Tron, best_chain, each_bit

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


@pytest.mark.parametrize(
    "rows",
    [
        ["   1 2", "#### #", "#### #", "#### #"],  # West is a dead end that loses by one cell.
        ["   1 2", "  ## #", *["#### #"] * 5],  # The same, with a room to fill.
    ],
)
def test_champion_takes_a_draw_rather_than_a_sure_loss(rows):
    assert first_moves(Champion, *rows) == first_moves(Champion, *rows, contempt=10**6) == {"E"}


def longest_trail(grid, floor, head):
    steps = each_bit(grid.neighbours(head, floor))
    return max((1 + longest_trail(grid, floor ^ cell, cell) for cell in steps), default=0)


def test_champion_finds_the_longest_trail_also_where_the_bound_is_loose():
    dice, loose = random.Random(0), 0
    for _ in range(30):
        cells = "1" + "".join(dice.choices(" #", [5, 1], k=24))
        room = [cells[i : i + 5] for i in range(0, 25, 5)]
        at = Position(start(*room, "#####", "2####").observe(0), 0)
        longest = longest_trail(at.grid, at.floor, at.head)
        loose += best_chain(at.grid, at.floor, at.head)[0] > longest
        assert cells_filled(Champion, *room) == longest
    assert loose


@pytest.mark.parametrize("opening", ["EEE", "SSS", "ESE", "SES"])
def test_champion_leaves_its_planned_trail_when_an_opening_moves_it_elsewhere(opening):
    game = start("1    #2", *["     # "] * 3, *["###### "] * 20)
    bot = seated(Champion, game)
    for move in opening:
        ask(bot, game)
        game.step({0: move, 1: "S"})
    at = Position(game.observe(0), 0)
    while game.to_move():
        game.step({0: ask(bot, game), 1: "S"})
    assert game.result().scores[0] == 3 + longest_trail(at.grid, at.floor, at.head)


def test_champion_does_not_look_for_chambers_in_a_huge_maze(monkeypatch):
    monkeypatch.delattr(champion_evaluation, "best_chain")
    game = start("1" + " " * 98, *[" #" * 49 + " ", " " * 99] * 48, " " * 98 + "2")
    assert ask(seated(Champion, game), game) in "ES"


def test_the_packed_network_computes_the_plain_sums():
    def strength(own, other, shared):
        rows = champion_weights.OWN + champion_weights.OTHER + champion_weights.SHARED
        units = zip(*rows, strict=True)
        return sum(max(0, sum(map(int.__mul__, own + other + shared, unit))) for unit in units)

    dice = random.Random(0)
    for most in 2, 100, 80_000:
        mine, theirs = ([dice.randrange(most) for _ in champion_weights.OWN] for _ in "12")
        shared = [1] * len(champion_weights.SHARED)
        lead = strength(mine, theirs, shared) - strength(theirs, mine, shared)
        assert champion_evaluation.network((*mine, *theirs, *shared)) == lead // champion_weights.UNIT


@pytest.fixture
def evaluated(monkeypatch):
    """The positions that the champion evaluates."""
    seen = []
    evaluate = champion_fight.evaluate
    monkeypatch.setattr(
        champion_fight, "evaluate", lambda *position: seen.append(position) or evaluate(*position)
    )
    return seen


def test_champion_keeps_to_its_nodes_its_depth_and_at_last_the_clock(evaluated):
    def work_done(side=15, turn_ms=10**6, **params):
        game = Tron.create(min_side=side, max_side=side)
        evaluated.clear()
        ask(seated(Champion, game, **params), game, turn_ms=turn_ms)
        return len(evaluated) * champion_fight.NETWORK_NODES

    assert 800 < work_done(nodes=1000) <= 1000
    assert 0 < work_done(side=25, nodes=1000) < 800
    assert 0 < work_done(depth=1) == work_done(nodes=1) <= 17 * champion_fight.NETWORK_NODES
    assert work_done(nodes=inf, turn_ms=0) == 0


def test_champion_reuses_the_last_turns_work(evaluated):
    game = Tron.create(min_side=15, max_side=15)
    bot = seated(Champion, game)
    game.step({0: ask(bot, game), 1: ask(seated(Champion, game, seat=1), game)})
    ask(bot, game)
    evaluated.clear()
    ask(seated(Champion, game, depth=1), game)
    assert evaluated
    bot.fight.max_turns = 1
    evaluated.clear()
    ask(bot, game)
    assert not evaluated


def test_champion_thinks_for_its_time_but_not_about_a_decided_game():
    def seconds(game, think_ms):
        began = time.perf_counter()
        ask(seated(Champion, game, think_ms=think_ms, nodes=1), game)
        return time.perf_counter() - began

    assert 0.05 < seconds(Tron.create(), 100) < 5
    assert seconds(start("2   #     ", "    #     ", "    1     ", "    #     "), 60_000) < 5
    assert seconds(start("2#       ", "##  1    ", *["         "] * 7), 60_000) < 5


@pytest.mark.parametrize("seats", [2, 4])
def test_champion_stops_before_its_clock_on_the_largest_map(monkeypatch, seats):
    """The clock is a count of the times that it is read, so that a busy machine cannot fail the test."""
    game = Tron.create(seats=seats, min_side=200, max_side=200, max_walls=0)
    bot = seated(Champion, game, think_ms=inf)
    bot.limits["turn_ms"] = 100
    bot.start()
    clock = [100]
    monkeypatch.setattr(bot, "time_left_ms", lambda: clock.append(clock[-1] - 20) or clock[-1])
    assert ask(bot, game) in Position(game.observe(0), 0).safe_moves()
    assert clock[-1] > 0


def minimax(fight, floor, rival, move, turns, before):
    """Return the value of a move by plain minimax, with no pruning or caching."""

    def outcome(reply):
        if reply == move:
            return fight.draw
        after = floor ^ move ^ reply
        node = fight.new_node(after, move, reply)
        if node.settled or turns == 1:
            return node.value if node.settled else (2 * node.value + before) // 3
        steps = each_bit(fight.grid.neighbours(move, after))
        return max(minimax(fight, after, reply, step, turns - 1, node.value) for step in steps)

    return min(map(outcome, each_bit(fight.grid.neighbours(rival, floor))))


def test_champion_that_is_not_selective_plays_minimax(monkeypatch):
    monkeypatch.setattr(champion_fight, "MARGIN", inf)
    monkeypatch.setattr(champion_fight, "MIN_REDUCED", inf)
    for seed in range(4):
        game = Tron.create(seed=seed, min_side=8, max_side=9)
        bot, rival = seated(Champion, game, nodes=inf, depth=2), seated(Regions, game, seat=1)
        while game.to_move() and (at := Position(game.observe(0), 0)).nearest_rival():
            move, cells, fight = ask(bot, game), at.safe_moves(), bot.fight
            if len(cells) > 1:
                before = fight.new_node(at.floor, at.head, at.rivals).value
                values = {
                    name: min(champion_fight.WIN, minimax(fight, at.floor, at.rivals, cell, 2, before))
                    for name, cell in cells.items()
                }
                assert values[move] == max(values.values()) or max(values.values()) <= -champion_fight.WIN
            game.step({0: move, 1: ask(rival, game)})


@pytest.mark.parametrize(
    "params", [{"nodes": "many"}, {"depth": 0}, {"depth": None}, {"think_ms": -1}, {"contempt": "x"}]
)
def test_champion_refuses_params_that_it_cannot_use(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        seated(Champion, start("1 2"), **params)
