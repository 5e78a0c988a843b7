"""Each built-in bot does what its description says. Strength is measured in benchmarks/strength."""

import gc
import json
import subprocess
import sys
import time
from itertools import product
from random import Random

import pytest

from arena.bots.tetris import BOTS, bcts, champion, quest
from arena.bots.tetris.bcts import Bcts
from arena.bots.tetris.champion import Champion
from arena.bots.tetris.champion_evaluation import GUIDELINE, Evaluator
from arena.bots.tetris.champion_search import PlayerState
from arena.bots.tetris.quest import Quest
from arena.bots.tetris.random_bot import RandomBot
from arena.games.tetris import (
    Tetris,
    drop_masks,
    drops,
    field_after,
    height,
    hole_cells,
    quest_features,
    read_rows,
)
from arena.games.tetris.field import STRIDE, drop
from arena.games.tetris.srs import reachable

DEFAULTS = {RandomBot: {}, Quest: quest.PARAMS, Bcts: bcts.PARAMS, Champion: champion.PARAMS}
PRESETS = ["quest", "guideline"]
T_SLOT = ["####.#####", "###...####", "####......"]
RUINS = ["#.###.####", "###.###.##", ".####.####", "##.#####.#"] * 4


def start_message(game, seat, params, turn_ms=10**6):
    limits = {"start_ms": 10**6, "turn_ms": turn_ms, "bank_ms": 0}
    facts = {"seat": seat, "seats": game.seats, "seed": game.seed + seat, "setup": game.setup(seat)}
    return {"type": "start", "game": "tetris", "limits": limits, "params": params, **facts}


def turn_message(observation, turn_ms=10**6):
    return {"type": "turn", "turn": 1, "turn_ms": turn_ms, "observation": observation}


def seated(kind, game, seat=0, turn_ms=10**6, **params):
    bot = kind()
    bot._begin(start_message(game, seat, params, turn_ms), DEFAULTS[kind])
    return bot


def ask(bot, observation, **clock):
    return bot._answer(turn_message(observation, **clock))["action"]


def play(game, kinds, **params):
    bots = [seated(kind, game, seat, **params) for seat, kind in enumerate(kinds)]
    while game.to_move():
        assert game.step({seat: ask(bots[seat], game.observe(seat)) for seat in game.to_move()}) == {}
    return game


def answer(kind, mine, theirs=(), preset="quest", **params):
    """Seat 0's action in a duel, where the two players' entries have these changes."""
    game = Tetris.create(preset=preset)
    observation = game.observe(0)
    me, rival = observation["players"]
    players = [{**me, **mine}, {**rival, **dict(theirs)}]
    return ask(seated(kind, game, **params), {**observation, "players": players})


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seats", [1, 3])
@pytest.mark.parametrize("kind", DEFAULTS)
def test_bots_play_legally_and_repeat_themselves(kind, seats, preset):
    def final_state():
        game = Tetris.create(seats=seats, seed=3, preset=preset, max_turns=30)
        return play(game, [kind, RandomBot, Bcts][:seats], nodes=150, lookahead=0).integer_state()

    assert final_state() == final_state()


@pytest.mark.parametrize("name", sorted(set(BOTS) - {"baseline"}))
def test_bots_run_as_scripts(name):
    game = Tetris.create(seats=1)
    messages = [start_message(game, 0, {}), turn_message(game.observe(0))]
    text = "".join(json.dumps(message) + "\n" for message in messages)
    done = subprocess.run(
        [sys.executable, "-m", BOTS[name]], input=text, text=True, capture_output=True, check=True
    )
    assert game.step({0: json.loads(done.stdout.splitlines()[1])["action"]}) == {}


@pytest.mark.parametrize("lookahead", [0, 1])
def test_quest_takes_the_first_highest_weighted_sum(lookahead):
    rng = Random(lookahead)
    weights = {"edges": 3, "lines": 7, "rise": 2, "holes": 5}

    def total(field, mask, coming):
        edges, lines, rise, holes = quest_features(field, mask)
        after, _ = field_after(field, mask)
        later = max(total(after, option.mask, []) for option in drops(after, coming[0])) if coming else 0
        return 3 * edges + 7 * lines - 2 * rise - 5 * holes + later

    for piece in "IOTSZJL":
        rows = ["".join(rng.choices("####.", k=8)) + ".." for _ in range(4)]
        field, preview = read_rows(rows)[0], [rng.choice("IOTSZJL")]
        best = max(drops(field, piece), key=lambda option: total(field, option.mask, preview[:lookahead]))
        mine = {"field": rows, "piece": piece, "preview": preview}
        assert answer(Quest, mine, lookahead=lookahead, **weights) == best.action("quest")


def ragged_fields(rng, count):
    """Stacks with holes, overhangs and rows that one piece can fill."""
    for _ in range(count):
        gap = rng.randrange(10)
        rows = [
            "".join(".#"[not gap <= x <= gap + y // 3 and rng.random() < 1.1 - y / 15] for x in range(10))
            for y in range(rng.randrange(10))
        ]
        yield read_rows(rows)[0]


def test_the_quick_search_of_quest_agrees_with_a_plain_one():
    def plain_merit(field, mask, coming):
        survived, score = bot.merit(field, mask)
        if not (survived and coming):
            return survived, score
        after, _ = field_after(field, mask)
        more, later = max(plain_merit(after, each, coming[1:]) for each in drop_masks(after, coming[0]))
        return 1 + more, score + later

    rng = Random(0)
    for field in ragged_fields(rng, 150):
        weights = {
            name: rng.choice([0, 3, 10, rng.uniform(-2, 10)]) for name in ("edges", "lines", "rise", "holes")
        }
        bot, (piece, *coming) = seated(Quest, Tetris.create(height=9), **weights), rng.choices("IOTSZJL", k=2)
        masks = drop_masks(field, piece)
        merits = [plain_merit(field, mask, coming) for mask in masks]
        assert bot.best_landing(field, masks, coming) == (max(merits), merits.index(max(merits)))


@pytest.mark.parametrize("kind", [Quest, Bcts, Champion])
def test_a_top_out_is_avoided_at_any_price(kind):
    rows = ["#######.#."] * 18 + ["#######..."] * 2
    action = answer(kind, {"field": rows, "piece": "O", "preview": ["I"]}, holes=1000)
    field, _ = read_rows(rows)
    assert height(field_after(field, drop(field, "O", **action))[0]) <= 20


@pytest.mark.parametrize("preset", PRESETS)
def test_baseline_beats_random_and_champion_beats_baseline(preset):
    assert BOTS["baseline"] == BOTS["quest"]
    for kinds in [Quest, RandomBot], [Champion, Quest]:
        assert play(Tetris.create(seed=1, preset=preset), kinds, nodes=600).result().ranks == [1, 2]


def test_champion_sees_t_slots_that_the_rules_allow():
    evaluator = Evaluator(20, GUIDELINE, spins=True)
    for rows in T_SLOT, [row[::-1] for row in T_SLOT]:
        field, _ = read_rows(rows)
        assert (evaluator.t_slot(field, hole_cells(field)), "full") in reachable(field, "T")
    field, _ = read_rows([*T_SLOT[:2], "####.#...."])
    assert evaluator.t_slot(field, hole_cells(field)) == 0


def plain_t_slot(field):
    """The lowest T that points down, with both lower corners full, one arm under a roof and the other open."""
    holes = hole_cells(field)
    for y, x, side in product(range(1, height(field)), range(1, 9), (-1, 1)):
        pivot = x + STRIDE * y
        corners = [pivot - STRIDE - 1, pivot - STRIDE + 1, pivot + STRIDE + side]
        in_the_open = not any((field | holes) >> bit & 1 for bit in (pivot - STRIDE, pivot - side))
        if in_the_open and holes >> pivot + side & 1 and all(field >> bit & 1 for bit in corners):
            return 0b111 << pivot - 1 | 1 << pivot - STRIDE
    return 0


@pytest.mark.parametrize("preset", PRESETS)
def test_the_quick_paths_of_champion_agree_with_the_plain_ones(preset):
    rng, search, slots = Random(preset), seated(Champion, Tetris.create(preset=preset)).search, 0
    for field in ragged_fields(rng, 150):
        piece, lift, pending = rng.choice("IOTSZJL"), rng.randrange(14), rng.randrange(12)
        line = 0, field, PlayerState(rng.randrange(500), 0, 0, None, 2, rng.random() < 0.5, pending, lift), 0
        quiet, others = search.promising(field, piece)
        landings = [*others, *((mask, "none") for mask in quiet)]
        choice = piece, 1, None
        assert search._children(line, choice) == [search._play(line, choice, *it) for it in landings]
        for mask in drop_masks(field, piece):
            landed, gaps = field | mask, mask >> STRIDE & ~(field | mask)
            roofs = search.evaluator.spins and search.evaluator.t_slot(landed, gaps)
            if not gaps or roofs or field_after(field, mask)[1]:
                assert (mask, "none") in landings
            if roofs:
                assert search.evaluator.t_slot(landed, hole_cells(landed)) == plain_t_slot(landed)
                slots += 1
    assert slots > 10 or preset == "quest"


def test_champion_spins_a_held_t_to_cancel_dangerous_garbage():
    mine = {"field": ["####.#####"] * 8 + T_SLOT, "piece": "O", "hold": "T", "pending": 8}
    action = answer(Champion, mine, preset="guideline")
    assert (action["piece"], action["spin"], action["x"], action["y"]) == ("T", "full", 4, 9)


def test_champion_keeps_its_well_for_a_piece_in_the_preview():
    rows = ["#########."] * 4
    action = answer(Champion, {"field": rows, "piece": "J", "preview": ["I"]})
    field, _ = read_rows(rows)
    after, lines = field_after(field, drop(field, "J", **action))
    assert lines == 0
    assert max(field_after(after, option.mask)[1] for option in drops(after, "I")) == 4


def test_champion_repairs_a_ruined_field():
    cast = answer(Champion, {"field": RUINS, "mana": 20})["cast"]
    assert (cast["spell"], cast["target"]) in [("switch", 1), ("nuke", 0), ("gravity", 0)]


def test_champion_attacks_a_tall_rival_only_with_mana_in_hand():
    rival = {"field": ["#########."] * 14, "piece": "O"}
    assert answer(Champion, {"mana": 10}, rival)["cast"]["target"] == 1
    assert "cast" not in answer(Champion, {"mana": 1}, rival)


def test_champion_searches_by_nodes_and_stops_for_the_clock():
    game = Tetris.create(preset="guideline")

    def evaluated(nodes, **clock):
        bot = seated(Champion, game, nodes=nodes)
        ask(bot, game.observe(0), **clock)
        return bot.search.evaluated

    assert evaluated(2000, turn_ms=0) == evaluated(1) < evaluated(300) < 400 < evaluated(2000) < 2100


@pytest.mark.parametrize("params", [{"nodes": 10**9}, {"think_ms": 10**9}])
@pytest.mark.parametrize(
    "options",
    [
        {"preset": "guideline", "preview": 14},
        {"preset": "guideline", "seats": 1},
        {"preset": "quest", "seats": 8, "height": 100},
    ],
)
def test_champion_keeps_its_clock_whatever_its_budget(options, params):
    game = Tetris.create(**options)
    bot, began = seated(Champion, game, turn_ms=150, **params), time.process_time()
    ask(bot, game.observe(0), turn_ms=150)
    assert time.process_time() - began < 0.15


def test_champion_shares_its_time_among_all_plies(monkeypatch):
    game = Tetris.create(preset="guideline")
    bot = seated(Champion, game, turn_ms=1000, think_ms=60)
    search, choices = bot.search, []
    children = search._children
    monkeypatch.setattr(bot, "time_left_ms", lambda: 1000 - search.evaluated / 100)
    monkeypatch.setattr(search, "_children", lambda line, it: choices.append(it) or children(line, it))
    ask(bot, game.observe(0))
    assert 5900 < search.evaluated < 6100
    assert {used for _, used, _ in choices} == {0, 2, 3, 4, 5, 6}  # An unknown piece has 0.


@pytest.mark.parametrize("enabled", [False, True])
def test_champion_leaves_the_garbage_collector_as_it_was(enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        answer(Champion, {}, nodes=1)
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_champion_burns_a_line_only_when_its_stack_is_high():
    def burns(garbage):
        rows = ["####.#####"] * garbage + ["########.."]
        mine = {"field": rows, "piece": "O", "hold": "O", "preview": []}
        action = answer(Champion, mine, preset="guideline", nodes=1)
        return action["x"] == 8

    assert (burns(0), burns(14)) == (False, True)


@pytest.mark.parametrize(
    "options",
    [
        {"preview": 0, "height": 8},
        {"preview": 4, "height": 40},
        {"preset": "guideline", "preview": 0},
        {"preset": "guideline", "preview": 1, "randomizer": "uniform"},
    ],
)
def test_champions_stay_legal_to_the_end_of_a_crowded_game(options):
    game = play(Tetris.create(seats=4, seed=2, **options), [Champion] * 3 + [Bcts], nodes=60)
    assert game.result().reason != "turn limit"


def test_champion_lasts_alone_on_a_low_field():
    game = play(Tetris.create(seats=1, seed=0, height=7, max_turns=300), [Champion])
    assert game.result().reason == "turn limit"
