"""The `guideline` preset, held against its tables and a plain search of every path."""

from collections import Counter
from random import Random

import pytest

from arena.games.interface import GameError
from arena.games.tetris import Tetris, srs
from arena.games.tetris.field import CELLS, read_rows
from arena.games.tetris.pieces import garbage_hole

SHAPES = {
    "I": "-1,0 0,0 1,0 2,0",
    "O": "0,0 1,0 0,1 1,1",
    "T": "-1,0 0,0 1,0 0,1",
    "S": "-1,0 0,0 0,1 1,1",
    "Z": "-1,1 0,1 0,0 1,0",
    "J": "-1,1 -1,0 0,0 1,0",
    "L": "-1,0 0,0 1,0 1,1",
}
SHIFTS = {  # For J, L, S, T and Z, and for I.
    (0, 1): ("0,0 -1,0 -1,1 0,-2 -1,-2", "1,0 -1,0 2,0 -1,-1 2,2"),
    (1, 2): ("0,0 1,0 1,-1 0,2 1,2", "0,-1 -1,-1 2,-1 -1,1 2,-2"),
    (2, 3): ("0,0 1,0 1,1 0,-2 1,-2", "-1,0 1,0 -2,0 1,1 -2,-2"),
    (3, 0): ("0,0 -1,0 -1,-1 0,2 -1,2", "0,1 1,1 -2,1 1,-1 -2,2"),
    (1, 0): ("0,0 1,0 1,-1 0,2 1,2", "-1,0 1,0 -2,0 1,1 -2,-2"),
    (2, 1): ("0,0 -1,0 -1,1 0,-2 -1,-2", "0,1 1,1 -2,1 1,-1 -2,2"),
    (3, 2): ("0,0 -1,0 -1,-1 0,2 -1,2", "1,0 -1,0 2,0 -1,-1 2,2"),
    (0, 3): ("0,0 1,0 1,1 0,-2 1,-2", "0,-1 -1,-1 2,-1 -1,1 2,-2"),
}
WELL = "#########."
T_SLOT = ["####.#####", "###...####", "####......"]


def pairs(text):
    return tuple(tuple(map(int, pair.split(","))) for pair in text.split())


def move(piece, rot, x, y, spin="none"):
    return {"piece": piece, "rot": rot, "x": x, "y": y, "spin": spin}


I_IN_WELL = move("I", 1, 9, 2)
I_FLAT = move("I", 0, 1, 0)


def staged(*fields, queue="IIII", **counters):
    """A game with these fields, bottom row first. The counters are seat 0's."""
    game = Tetris.create(preset="guideline", seats=len(fields))
    for player, rows in zip(game._players, fields, strict=True):
        player.blocks, player.queue = read_rows(rows)[0], queue + player.queue
    for name, value in counters.items():
        setattr(game._players[0], name, value)
    return game


def play(game, *actions):
    assert game.step(dict(enumerate(actions))) == {}
    return game


def seen(game, key):
    return [player[key] for player in game.observe(0)["players"]]


def plain_search(rows, piece, kicks_used):
    """Every (cells, spin) at rest, one step at a time over a list of rows."""
    rows = rows + ["." * 10] * (40 - len(rows))
    free = {(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == "."}
    room = {
        (rot, x, y)
        for rot, cells in enumerate(CELLS[piece])
        for x, y in free
        if free.issuperset([(x + dx, y + dy) for dx, dy in cells])
    }
    shifts = {turn: pairs(both[piece == "I"]) for turn, both in SHIFTS.items()}

    def spin_at(rot, x, y, kick):
        closed = [(dx, dy) for dx in (-1, 1) for dy in (-1, 1) if (x + dx, y + dy) not in free]
        if piece != "T" or len(closed) < 3:
            return "none"
        ahead_x, ahead_y = [(0, 1), (1, 0), (0, -1), (-1, 0)][rot]
        in_front = sum(dx * ahead_x + dy * ahead_y > 0 for dx, dy in closed)
        return "full" if in_front == 2 or kick == 4 else "mini"

    todo = [(0, 4, y, "none") for y in (19, 20) if (0, 4, y) in room][:1]
    states = set(todo)
    while todo:
        rot, x, y, _ = todo.pop()
        ahead = [(*to, "none") for to in [(rot, x - 1, y), (rot, x + 1, y), (rot, x, y - 1)] if to in room]
        for new in () if piece == "O" else ((rot + 1) % 4, (rot - 1) % 4):
            for kick, (dx, dy) in enumerate(shifts[rot, new]):
                if (new, x + dx, y + dy) in room:
                    ahead.append((new, x + dx, y + dy, spin_at(new, x + dx, y + dy, kick)))
                    kicks_used.add((piece == "I", rot, new, kick))
                    break
        todo += set(ahead) - states
        states.update(ahead)
    return {
        (sum(1 << x + dx + 11 * (y + dy) for dx, dy in CELLS[piece][rot]), spin)
        for rot, x, y, spin in states
        if (rot, x, y - 1) not in room
    }


def test_the_search_agrees_with_a_plain_one_through_every_kick():
    rng, kicks_used, spins = Random(1), set(), Counter()
    for _ in range(400):
        top, density = rng.choice([0, 5, 10, 14, 15, 16, 18, 21, 30, 40]), rng.uniform(0.1, 0.35)
        rows = ["".join(".#"[rng.random() < density] for _ in range(10)) for _ in range(top)]
        field, piece = read_rows(rows)[0], rng.choice("IIITTTOSZJL")
        expected, places = plain_search(rows, piece, kicks_used), srs.reachable(field, piece)
        assert set(places) == expected
        assert all(srs.piece_mask(piece, *pivot) == mask for (mask, _), pivot in places.items())
        spins.update(spin for _, spin in places)
        assert all(srs.is_reachable(field, piece, *place) for place in list(places)[::8])
        for _ in range(60):
            mask = srs.piece_mask(piece, rng.randrange(4), rng.randrange(10), rng.randrange(top + 3))
            spin = rng.choice(["none", "none", "mini", "full"])
            assert mask is None or srs.is_reachable(field, piece, mask, spin) == ((mask, spin) in expected)
    assert len(kicks_used) == 2 * 8 * 5
    assert min(spins["mini"], spins["full"]) > 50


@pytest.mark.parametrize(("piece", "cells"), SHAPES.items())
def test_a_piece_has_its_cells_and_turns_clockwise(piece, cells):
    turned = pairs(cells)
    for rot in range(4):
        assert set(CELLS[piece][rot]) == set(turned)
        turned = [(y, -x) for x, y in turned]


@pytest.mark.parametrize("turn", SHIFTS)
def test_each_turn_tries_its_shifts_in_order(turn):
    assert (srs.KICKS[turn], srs.I_KICKS[turn]) == tuple(map(pairs, SHIFTS[turn]))


@pytest.mark.parametrize(
    ("spin", "values"), [("none", [0, 1, 2, 4]), ("mini", [0, 1, 2]), ("full", [2, 4, 6])]
)
def test_attack_values_and_their_bonuses(spin, values):
    assert srs.attack(0, spin, 9, True, False) == 0
    for lines, value in enumerate(values, 1):
        combos = [srs.attack(lines, spin, combo, False, False) - value for combo in range(14)]
        assert combos == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5, 5, 5]
        assert srs.attack(lines, spin, 0, True, False) == value + (lines == 4 or spin != "none")
        assert srs.attack(lines, spin, 11, True, True) == 10


@pytest.mark.parametrize(
    ("rows", "action", "lines", "attack", "hard"),
    [
        (T_SLOT, move("T", 2, 4, 1, "full"), 2, 4, True),
        ([".#########"], move("T", 1, 0, 1, "mini"), 1, 0, True),
        ([".#########"], move("T", 1, 0, 1), 1, 0, False),
        (
            ["##.#######", "##..######", "##.#######", "##........", "###......."],
            move("T", 1, 2, 1, "full"),
            *(3, 6, True),
        ),
        ([WELL] * 5, I_IN_WELL, 4, 4, True),
        ([WELL] * 4, I_IN_WELL, 4, 10, True),
        ([WELL] * 3, I_IN_WELL, 3, 2, False),
    ],
)
def test_clears_in_play(rows, action, lines, attack, hard):
    game = play(staged(rows, queue=action["piece"]), action)
    counters = [seen(game, key)[0] for key in ("lines", "attack", "back_to_back", "combo")]
    assert counters == [lines, attack, hard, 1]


def test_a_quiet_placement_ends_a_combo_but_not_back_to_back():
    game = play(staged([WELL] * 9, combo=2, back_to_back=True), I_IN_WELL)
    assert (seen(game, "attack"), seen(game, "combo")) == ([6], [3])
    play(game, move("I", 0, 1, 5))
    assert (seen(game, "combo"), seen(game, "back_to_back")) == ([0], [True])
    assert seen(play(game, I_IN_WELL), "attack") == [11]


def test_hold_is_implied_by_the_piece_named():
    game = play(staged([], [], queue="TIOSZ"), I_FLAT, move("T", 0, 1, 0))
    assert (seen(game, "hold"), seen(game, "piece")) == (["T", None], ["O", "I"])
    play(game, move("T", 0, 7, 0), move("I", 0, 6, 0))
    assert (seen(game, "hold"), seen(game, "piece")) == (["O", None], ["S", "O"])


@pytest.mark.parametrize(
    "action", [move("O", 0, 0, 0), move("O", 1, 0, 1), move("O", 2, 1, 1), move("O", 3, 1, 0)]
)
def test_any_name_for_the_same_cells_is_legal(action):
    assert seen(play(staged([], queue="O"), action), "field") == [["##........"] * 2]


@pytest.mark.parametrize(
    ("rows", "action", "reason"),
    [
        ([], [], "[] is not a placement"),
        ([], move("S", 0, 4, 0), '"piece" must be T, or I by way of hold'),
        ([], move("T", -1, 4, 0), '"rot" must be'),
        ([], move("T", 0, 4.0, 0), "whole numbers"),
        ([], move("T", 0, 4, 0, None), '"spin" must be'),
        ([], move("T", 0, 0, 0), "outside the field"),
        ([], move("T", 0, 4, 1), "not at rest"),
        ([], move("T", 0, 4, 0, "full"), 'with spin "none", not "full"'),
        (T_SLOT, move("T", 2, 4, 1), 'with spin "full", not "none"'),
        (T_SLOT, move("T", 0, 4, 0), "overlaps a block"),
        (["." * 10, "." * 10, WELL], move("T", 0, 4, 0), "cannot be reached"),
    ],
)
def test_an_illegal_placement_forfeits_with_its_reason(rows, action, reason):
    game = staged(rows, queue="TI")
    assert reason in game.step({0: action})[0]
    assert (seen(game, "field"), seen(game, "hold"), game.result().reason) == ([rows], [None], "forfeit")


@pytest.mark.parametrize(("pending", "after"), [(0, [0, 4, 4]), (3, [0, 1, 1]), (6, [2, 0, 0])])
def test_an_attack_cancels_first_and_the_rest_waits_a_turn(pending, after):
    game = play(staged([WELL] * 5, [], [], pending=pending), I_IN_WELL, I_FLAT, I_FLAT)
    assert (seen(game, "pending"), seen(game, "attack")) == (after, [4, 0, 0])
    assert [len(field) for field in seen(game, "field")] == [1, 1, 1]


def test_attacks_of_one_turn_cross():
    assert seen(play(staged([WELL] * 5, [WELL] * 3), I_IN_WELL, I_IN_WELL), "pending") == [2, 4]


def test_a_quiet_seat_takes_eight_rows_and_all_take_rising_rows():
    game = staged([], [WELL], pending=11)
    game.turn = 244
    play(game, I_FLAT, I_IN_WELL)
    hole = garbage_hole(0, 245)
    row = "#" * hole + "." + "#" * (9 - hole)
    assert seen(game, "field") == [[row] * 9 + ["####......"], [row] + [".........#"] * 3]
    assert seen(game, "pending") == [3, 0]


@pytest.mark.parametrize(
    ("row", "rows", "pending", "alive"),
    [
        ("....#.....", 18, 2, True),
        ("....#.....", 18, 3, False),
        (".........#", 39, 1, True),
        (".........#", 39, 2, False),
    ],
)
def test_a_seat_is_out_when_it_cannot_spawn_or_is_lifted_past_the_top(row, rows, pending, alive):
    game = staged([row] * rows, [], queue="OI", pending=pending)
    assert seen(play(game, move("O", 0, 0, 0), move("O", 0, 0, 0)), "alive") == [alive, True]


def test_the_field_is_forty_high():
    with pytest.raises(GameError, match="40 high") as refusal:
        Tetris.create(preset="guideline", height=20)
    assert refusal.value.option == "height"


def test_a_seat_that_has_topped_out_still_has_a_sample_action():
    game = staged([WELL] * 19, [], [])
    rng = Random(0)
    while 0 in game.to_move():
        assert game.step({seat: game.sample_action(seat, rng) for seat in game.to_move()}) == {}
    action = game.sample_action(0, rng)
    assert action.keys() == I_FLAT.keys()
    assert game.step({0: action, 1: game.sample_action(1, rng), 2: game.sample_action(2, rng)}) == {}
