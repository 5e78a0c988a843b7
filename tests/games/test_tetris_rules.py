"""Tetris has no original to record, so these follow its rules: what both presets share, and `quest`."""

from collections import Counter
from itertools import permutations
from random import Random

import pytest

from arena.games.dice import Dice
from arena.games.interface import GameError
from arena.games.tetris import Tetris, spells
from arena.games.tetris.field import CELLS, FLOOR_MASKS, drop, full_rows, read_rows, remove_rows, write_rows
from arena.games.tetris.pieces import deal_batch, garbage_hole
from arena.games.tetris.rising import rising_rows

PRESETS = ["quest", "guideline"]
WELL = "#########."
I_IN_WELL = {"rot": 1, "x": 9}
I_FLAT = {"rot": 0, "x": 0}
FLAT_ROW = "####......"
COSTS = {
    "switch": 18,
    "nuke": 14,
    "clear_line": 2,
    "gravity": 8,
    "wipe_mana": 2,
    "bomb": 6,
    "erode": 4,
    "quake": 8,
    "add_line": 3,
}


def staged(*fields, mana=0, **options):
    """A game with these fields, bottom row first, in which every seat holds an I."""
    game = Tetris.create(seats=len(fields), **options)
    for player, rows in zip(game._players, fields, strict=True):
        player.blocks, player.mana_blocks = read_rows(rows)
        player.queue, player.mana = "I" + player.queue, mana
    return game


def seen(game, key):
    return [player[key] for player in game.observe(0)["players"]]


def garbage(game, rows=1):
    hole = garbage_hole(game.seed, game.turn)
    return ["#" * hole + "." + "#" * (9 - hole)] * rows


def casting(spell, target, placement=I_FLAT):
    return {**placement, "cast": {"spell": spell, "target": target}}


def play(game, *actions):
    assert game.step(dict(enumerate(actions))) == {}
    return game


def tidy_action(game, seat, rng):
    """A low straight drop that covers few cells, so that lines are cleared and spells are cast."""
    me = game.observe(seat)["players"][seat]
    field, piece = read_rows(me["field"])[0], me["piece"]

    def fault(move):
        mask = drop(field, piece, *move)
        return mask.bit_length() // 11 + 3 * (mask >> 11 & ~(field | mask)).bit_count() + rng.random()

    rot, x = min(((rot, x) for rot in range(4) for x in range(len(FLOOR_MASKS[piece][rot]))), key=fault)
    if game.options.preset == "quest":
        affordable = [spell for spell, cost in game.setup(seat)["spells"].items() if cost <= me["mana"]]
        return casting(rng.choice(affordable or ["none"]), rng.randrange(game.seats), {"rot": rot, "x": x})
    top = drop(field, piece, rot, x).bit_length() - 1
    dy, dx = max((dy, dx) for dx, dy in CELLS[piece][rot])
    if top >= 15 * 11:
        return game.sample_action(seat, rng)
    return {"piece": piece, "rot": rot, "x": top % 11 - dx, "y": top // 11 - dy, "spin": "none"}


def test_defaults_follow_the_preset_and_the_seat_count():
    assert Tetris.create().setup(0) == {
        "preset": "quest",
        "width": 10,
        "height": 20,
        "preview": 1,
        "randomizer": "uniform",
        "max_turns": 1000,
        "spells": COSTS,
        "max_mana": 20,
    }
    assert Tetris.create(preset="guideline", seats=1).setup(0) == {
        "preset": "guideline",
        "width": 10,
        "height": 40,
        "preview": 5,
        "randomizer": "seven_bag",
        "max_turns": 10_000,
        "spells": {},
        "max_mana": 0,
    }
    assert Tetris.create(seats=1, max_turns=None).setup(0)["max_turns"] is None
    assert Tetris.create(spells={"nuke": 1}).setup(0)["spells"] == {**COSTS, "nuke": 1}


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("height", 5),
        ("preview", -1),
        ("randomizer", "bag"),
        ("spells", {"frog": 1}),
        ("spells", {"nuke": -1}),
    ],
)
def test_a_bad_option_is_named(option, value):
    with pytest.raises(GameError) as refusal:
        Tetris.create(**{option: value})
    assert refusal.value.option == option


def test_bags_hold_each_piece_once_and_uniform_draws_are_even():
    bags = deal_batch(3, "seven_bag", 0) + deal_batch(3, "seven_bag", 1)
    sevens = [bags[start : start + 7] for start in range(0, len(bags), 7)]
    assert all(sorted(seven) == sorted("IOTSZJL") for seven in sevens)
    assert len(set(sevens)) > 15
    counts = Counter("".join(deal_batch(3, "uniform", number) for number in range(111)))
    assert all(900 < counts[piece] < 1100 for piece in "IOTSZJL")


@pytest.mark.parametrize("preview", [0, 3, 14])
def test_the_preview_shows_the_one_sequence(preview):
    game, rng = Tetris.create(seats=1, seed=2, preview=preview, height=100, max_turns=140), Random(0)
    sequence = "".join(deal_batch(2, "uniform", number) for number in range(3))
    for turn in range(140):
        assert seen(game, "piece") + seen(game, "preview")[0] == [*sequence[turn : turn + preview + 1]]
        play(game, tidy_action(game, 0, rng))


@pytest.mark.parametrize("lines", [1, 2, 3, 4])
def test_a_clear_sends_one_row_less_to_each_opponent_and_sows_mana(lines):
    game = play(staged([WELL] * lines + ["#####....."], [], []), I_IN_WELL, I_FLAT, I_FLAT)
    mine, *theirs = seen(game, "field")
    assert theirs == [[*garbage(game, lines - 1), FLAT_ROW]] * 2
    assert "".join(mine).count("*") == lines
    assert (seen(game, "attack"), game.result().scores) == ([lines - 1, 0, 0], [lines, 0, 0])


def test_garbage_adds_up_and_is_not_cancelled():
    game = play(staged([WELL] * 4, [WELL] * 4, []), I_IN_WELL, I_IN_WELL, I_FLAT)
    assert seen(game, "field") == [garbage(game, 3), garbage(game, 3), [*garbage(game, 6), FLAT_ROW]]


def test_sowing_is_even_and_takes_all_blocks_if_too_few_remain():
    assert seen(play(staged([WELL] * 3, []), I_IN_WELL, I_FLAT), "field")[0] == [".........*"]
    fields = [["....######", "....*.####"], []]
    games = (play(staged(*fields, seed=seed), I_FLAT, I_FLAT) for seed in range(400))
    sown = Counter(seen(game, "field")[0][0].rindex("*") for game in games)
    assert sorted(sown) == [6, 7, 8, 9]
    assert min(sown.values()) > 70


@pytest.mark.parametrize(
    ("before", "spell", "after"),
    [(0, "none", 3), (19, "none", 20), (20, "erode", 19), (2, "add_line", 5), (3, "add_line", 3)],
)
def test_mana_is_paid_before_it_is_collected_up_to_the_store(before, spell, after):
    game = play(staged(["....***###"], [], mana=before), casting(spell, 1), I_FLAT)
    assert seen(game, "mana") == [after, before]


def test_solo_has_no_mana_and_no_rising_rows():
    game = staged([WELL] * 2)
    game.turn = 5000
    assert game.observe(0)["rising"] == 0
    assert seen(play(game, I_IN_WELL), "field") == [[".........#"] * 2]
    assert (game.setup(0)["spells"], game.result().scores) == ({}, [2])


@pytest.mark.parametrize(("spell", "cost"), COSTS.items())
def test_a_spell_costs_its_price_and_is_ignored_without_it(spell, cost):
    assert seen(play(staged([], [], mana=cost), casting(spell, 1), I_FLAT), "mana") == [0, cost]
    poor = play(staged([], [".......*.."], mana=cost - 1), casting(spell, 1), I_FLAT)
    assert (seen(poor, "mana"), seen(poor, "field")) == ([cost - 1] * 2, [[FLAT_ROW], ["####...*.."]])


@pytest.mark.parametrize("target", [2, 3, 4, -1, True, "1", None, [1]])
def test_a_cast_at_no_living_seat_is_free(target):
    game = staged([], [], [], [], mana=20)
    game.drop([2])
    assert list(game.step({0: casting("nuke", target), 1: I_FLAT, 3: casting("nuke", 0, {})})) == [3]
    assert (seen(game, "mana"), seen(game, "field")[:2]) == ([20] * 4, [[FLAT_ROW]] * 2)


@pytest.mark.parametrize(
    ("spell", "after"),
    [
        ("nuke", []),
        ("clear_line", ["......*..#", "......#..."]),
        ("gravity", ["####..*.*#", "......#..."]),
        ("wipe_mana", ["####....#.", "......#..#", "......#..."]),
    ],
)
@pytest.mark.parametrize("target", [0, 1])
def test_a_spell_changes_only_its_target(spell, after, target):
    field = ["........*.", "......*..#", "......#..."]
    untouched = ["####....*.", *field[1:]]
    fields = seen(play(staged(field, field, mana=20), casting(spell, target), I_FLAT), "field")
    assert fields[1 - target] == untouched
    assert fields[target] == after


def test_rows_that_a_spell_fills_earn_nothing():
    game = play(staged([], ["....*####.", ".........#"], mana=8), casting("gravity", 1), I_FLAT)
    assert [seen(game, key)[1] for key in ("field", "lines", "attack", "mana")] == [[], 0, 0, 8]


def test_casts_repeat_in_table_order_and_before_garbage():
    game = staged([], [], [], [".........*"] * 3, mana=20)
    play(game, casting("add_line", 3), casting("clear_line", 3), casting("clear_line", 3), I_FLAT)
    assert seen(game, "field")[3] == [*garbage(game), ".........*"]
    game = play(staged([], [".........*"], mana=20), casting("bomb", 1), casting("wipe_mana", 1))
    assert seen(game, "field")[1] == ["####.....#"]


@pytest.mark.parametrize("spell", ["bomb", "erode", "quake"])
def test_each_field_reads_its_own_copy_of_a_spells_chance(spell):
    field = ["....#####.", *[".....##*#."] * 12]
    fields = seen(play(staged(field, field, mana=20), casting(spell, 1), casting(spell, 0)), "field")
    assert fields[0] == fields[1] != ["#########.", *field[1:]]


class Loaded:
    """Dice that give these draws, each as (bound, value)."""

    def __init__(self, *draws):
        self.draws = list(draws)

    def below(self, bound):
        expected, value = self.draws.pop(0)
        assert bound == expected
        return value


def test_a_bomb_blasts_the_highest_rightmost_mana_and_scatters_its_neighbours():
    field = read_rows(["#.......#*", "*.......#*", "#........#"])
    dice = Loaded((30, 0), (30, 10), (30, 4), (30, 29))
    assert write_rows(*spells.bomb(*field, 20, dice)) == ["#...#.....", "*.........", "#........#"]
    assert dice.draws == []
    assert spells.bomb(field[0], 0, 20, Loaded()) == (field[0], 0)
    at_the_wall = read_rows([".........#", "*........#"])
    assert write_rows(*spells.bomb(*at_the_wall, 20, Loaded())) == [".........#"] * 2


def test_erosion_picks_ten_cells_below_the_ceiling():
    dice = Loaded(*[(200, cell) for cell in (0, 0, 1, 9, 12, 199, 50, 51, 52, 53)])
    assert write_rows(*spells.erode(*read_rows(["#*#*#.....", FLAT_ROW]), 20, dice)) == [
        "..#*#.....",
        "##.#......",
    ]
    assert dice.draws == []


def test_a_quake_shifts_each_row_at_its_odds_and_loses_what_falls_out():
    field = read_rows(["#...*....#"] * 100)
    rows = Counter(row for key in range(44) for row in write_rows(*spells.quake(*field, 20, Dice(key))))
    expected = {"#...*....#": 2200, ".#...*....": 700, "...*....#.": 700, "..#...*...": 300}
    expected |= {"..*....#..": 300, "...#...*..": 100, ".*....#...": 100}
    assert rows.keys() == expected.keys()
    assert all(abs(rows[row] - count) < 3 * count**0.5 for row, count in expected.items())


def test_a_switch_trades_fields_and_trims_them_from_the_bottom():
    tower = [".........#"] * 15 + [".........*"]
    game = play(staged(tower, ["........*."], mana=20), casting("switch", 1), I_FLAT)
    assert seen(game, "field") == [["####....*."], tower[2:]]


@pytest.mark.parametrize(
    ("targets", "owners"),
    [
        ([1, 0, None, None], [1, 0, 2, 3]),
        ([1, None, 3, None], [1, 0, 3, 2]),
        ([1, 2, None, None], [0, 1, 2, 3]),
        ([2, 2, None, None], [0, 1, 2, 3]),
        ([0, None, None, None], [0, 1, 2, 3]),
        ([0, 0, None, None], [1, 0, 2, 3]),
    ],
)
def test_switches_pair_up_and_failed_ones_stay_paid(targets, owners):
    game = staged(*([".........#"] * (seat + 1) for seat in range(4)), mana=18)
    play(game, *(casting("switch", target) for target in targets))
    assert [len(field) - 1 for field in seen(game, "field")] == owners
    assert seen(game, "mana") == [18 * (target is None) for target in targets]


def test_top_out_is_tested_last_and_the_dying_seat_still_acts():
    tower = ["#........."] * 20
    assert seen(play(staged(tower[1:], tower), I_FLAT, I_FLAT), "alive") == [True, False]
    assert seen(play(staged([], tower, mana=2), I_FLAT, casting("clear_line", 1)), "alive") == [True, True]
    game = staged([WELL] * 2 + tower[2:], [WELL] * 4, mana=3)
    play(game, casting("add_line", 1, I_IN_WELL), I_IN_WELL)
    assert (seen(game, "alive"), seen(game, "field")[1]) == ([False, True], garbage(game, 2))


def test_ranking_goes_by_exit_then_attack_lines_and_blocks():
    tower = ["#........."] * 20
    game = staged([], tower, [], [WELL] * 2, [WELL], [".........#"], [], [], max_turns=1)
    game.drop([7])
    actions = [None, I_FLAT, I_FLAT, I_IN_WELL, I_IN_WELL, I_FLAT, I_FLAT]
    assert list(game.step(dict(enumerate(actions)))) == [0]
    assert (game.result().ranks, game.result().reason) == ([7, 6, 3, 1, 2, 5, 3, 8], "turn limit")


@pytest.mark.parametrize(
    ("action", "reason"),
    [
        (None, "None is not a placement"),
        ({"rot": 4, "x": 0}, '"rot" must be 0, 1, 2 or 3, not 4'),
        ({"rot": True, "x": 0}, "not True"),
        ({"rot": 0, "x": 7}, "0 to 6 for I in rotation 0, not 7"),
        ({"rot": 1, "x": -1}, "0 to 9 for I in rotation 1, not -1"),
    ],
)
def test_an_illegal_placement_forfeits_with_its_reason(action, reason):
    game = staged([], [])
    assert reason in game.step({0: action, 1: I_FLAT})[0]
    assert (seen(game, "field")[0], game.result().ranks, game.result().reason) == ([], [2, 1], "forfeit")


def test_rising_rows_are_announced_and_then_arrive():
    assert [sum(map(rising_rows, range(1, last + 1))) for last in (244, 245, 400, 600)] == [0, 1, 20, 80]
    game = staged([], [])
    game.turn = 244
    assert game.observe(0)["rising"] == 1
    assert seen(play(game, I_FLAT, I_FLAT), "field") == [[*garbage(game), FLAT_ROW]] * 2


def test_even_free_rescues_cannot_make_a_versus_game_endless():
    game = Tetris.create(max_turns=None, height=6, spells={"nuke": 0})
    while game.to_move():
        play(game, casting("nuke", 0), casting("nuke", 1))
    assert rising_rows(game.turn) == 7
    assert (game.result().ranks, game.result().reason) == ([1, 1], "top-out")


def tidy_match(preset, seed, styles):
    """A match without a turn limit. A style is a seed for play, and names its targets by their style."""
    costs = dict.fromkeys(COSTS, 1)
    game = Tetris.create(preset=preset, seats=len(styles), seed=seed, max_turns=None, spells=costs)
    rngs = [Random(style) for style in styles]
    while game.to_move():
        actions = {seat: tidy_action(game, seat, rngs[seat]) for seat in game.to_move()}
        for seat, action in actions.items():
            if "cast" in action:
                aim = action["cast"]["target"]
                action["cast"]["target"] = styles.index(aim) if aim in styles else 1 - seat
        assert game.step(actions) == {}
        assert game.turn < 1000
        assert [read_rows(rows) for rows in seen(game, "field")] == [
            (player.blocks, player.mana_blocks) for player in game._players
        ]
        assert all(rows[-1:] != ["." * 10] for rows in seen(game, "field"))
    return game


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seed", range(2))
def test_permuting_the_seats_permutes_the_result(preset, seed):
    first, *others = permutations(range(3))
    base = tidy_match(preset, seed, first)
    assert sum(seen(base, "attack")) > 0
    for styles in others:
        game = tidy_match(preset, seed, styles)
        assert game.observe(0)["players"] == [base.observe(0)["players"][style] for style in styles]
        assert game.result().ranks == [base.result().ranks[style] for style in styles]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("seed", range(3))
def test_identical_play_draws(preset, seed):
    game = tidy_match(preset, seed, [9, 9])
    assert (game.result().ranks, game.result().reason) == ([1, 1], "top-out")
    assert game.result().scores[0] > 0


def plain_drop(rows, piece, rot, x):
    """The list-of-rows model: the rows with the piece landed."""
    cells = CELLS[piece][rot]
    x -= min(dx for dx, _ in cells)
    rows = [list(row) for row in rows] + [["."] * 10 for _ in range(6)]
    y = len(rows) - 3
    while all(y + dy > 0 and rows[y + dy - 1][x + dx] == "." for dx, dy in cells):
        y -= 1
    for dx, dy in cells:
        rows[y + dy][x + dx] = "#"
    return trimmed("".join(row) for row in rows)


def trimmed(rows):
    rows = list(rows)
    while rows and rows[-1] == "." * 10:
        rows.pop()
    return rows


def test_the_bitboard_agrees_with_a_list_of_rows():
    rng, cleared = Random(4), Counter()
    for _ in range(1500):
        gap, width = rng.randrange(10), rng.randint(1, 3)
        rows = trimmed(
            "".join(
                "." if 0 <= x - gap < width or rng.random() < 0.03 else rng.choice("##*") for x in range(10)
            )
            for _ in range(rng.randrange(12))
        )
        blocks, mana = read_rows(rows)
        assert write_rows(blocks, mana) == rows

        piece, rot = rng.choice("IIIOTSZJL"), rng.randrange(4)
        x = min(rng.choice([gap, gap, rng.randrange(10)]), len(FLOOR_MASKS[piece][rot]) - 1)
        landed = plain_drop(rows, piece, rot, x)
        after = blocks | drop(blocks, piece, rot, x)
        assert write_rows(after, mana) == landed
        full = full_rows(after)
        kept = [row for row in landed if "." in row]
        assert write_rows(remove_rows(after, full), remove_rows(mana, full)) == trimmed(kept)
        cleared[len(landed) - len(kept)] += 1

        columns = [
            "".join(column).replace(".", "").ljust(len(rows), ".") for column in zip(*rows, strict=True)
        ]
        assert write_rows(*spells.gravity(blocks, mana)) == trimmed(map("".join, zip(*columns, strict=True)))
    assert sorted(cleared) == [0, 1, 2, 3, 4]
