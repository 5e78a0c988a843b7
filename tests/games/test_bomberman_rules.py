"""What the traces cannot show of Bomberman: age order, chance, drops, limits, options, worlds and map files."""

import json
from collections import Counter
from itertools import product
from math import sqrt

import pytest

from arena.games.bomberman import Bomberman
from arena.games.bomberman.tables import fire_order
from arena.games.interface import GameError

NO_BLOCKS = dict.fromkeys(["steel_block_frequency", "wood_block_frequency", "ore_block_frequency"], 0)


def unit(unit_id, x, y, **changes):
    return {
        "coordinates": [x, y],
        "hp": 3,
        "inventory": {"bombs": 9},
        "blast_diameter": 3,
        "unit_id": unit_id,
        "agent_id": "ab"[(ord(unit_id) - ord("c")) % 2],
        "invulnerable": 0,
        "stunned": 0,
        **changes,
    }


def entity(kind, x, y, **fields):
    return {"created": 0, "x": x, "y": y, "type": kind, **fields}


def bomb(x, y, expires=1, diameter=3):
    return entity("b", x, y, unit_id="c", agent_id="a", expires=expires, hp=1, blast_diameter=diameter)


def pickup(kind, x, y):
    return entity(kind, x, y, expires=40, hp=1)


def state(entities=(), units=None, width=5, height=4, **changes):
    units = units or [unit("c", 0, 0), unit("d", width - 1, 0)]
    return {
        "world": {"width": width, "height": height},
        "unit_state": {it["unit_id"]: it for it in units},
        "entities": list(entities),
        **changes,
    }


def start(position, **options):
    return Bomberman.create(map_text=json.dumps(position), **options)


def idle(game, ticks=1):
    for _ in range(ticks):
        game.step({})
    return game.observe(0)


def move(unit_id, direction):
    return {"type": "move", "move": direction, "unit_id": unit_id}


def weightings(ammo, blast, freeze):
    return {
        "ammo_spawn_weighting": ammo,
        "blast_powerup_spawn_weighting": blast,
        "freeze_powerup_spawn_weighting": freeze,
    }


def assert_shares(outcomes, shares):
    """Only these outcomes occur, each within four standard deviations of its share."""
    counts = Counter(outcomes)
    assert counts.keys() == shares.keys()
    for outcome, share in shares.items():
        expected = counts.total() * share
        assert abs(counts[outcome] - expected) < 4 * sqrt(expected * (1 - share)), outcome


# The tick


def test_the_fire_spirals_in_from_two_corners():
    assert " ".join(f"{x}{y}" for x, y in fire_order(5, 4)) == (
        "03 40 13 30 23 20 33 10 43 00 42 01 41 02 31 12 21 22 11 32"
    )
    assert fire_order(15, 15)[-5:] == ((8, 8), (6, 6), (8, 7), (6, 7), (7, 7))
    for width, height in product(range(2, 18), repeat=2):
        assert sorted(fire_order(width, height)) == list(product(range(width), range(height)))


def test_entities_are_in_age_order():
    old_blast = entity("x", 2, 1, unit_id="d", agent_id="b", expires=9)
    seen = idle(start(state([old_blast, entity("o", 3, 2, hp=3), bomb(2, 2), entity("m", 0, 3)])))
    assert [(it["type"], it["x"], it["y"]) for it in seen["entities"]] == [
        ("o", 3, 2),  # Chipped, and as old as before.
        ("m", 0, 3),
        *[("x", 2, 2), ("x", 2, 3), ("x", 2, 1), ("x", 1, 2)],  # The centre, up, down and left.
    ]
    assert seen["entities"][0]["hp"] == 2


def test_a_chain_may_be_longer_than_the_recursion_limit():
    bombs = [bomb(x, y, expires=50 if x or y > 2 else 1) for y in range(2, 42) for x in range(40)]
    seen = idle(start(state(bombs, width=40, height=42)))
    assert {it["type"] for it in seen["entities"]} == {"x"}


@pytest.mark.parametrize(
    ("coordinates", "explodes"),
    [([2, 2], True), ([2.0, 2.0], True), ([7, 1], True), ([4.5, 1.5], True), ([2.5, 2], False)],
)
def test_a_detonation_names_its_cell_by_index(coordinates, explodes):
    game = start(state([{**bomb(2, 2, expires=30), "created": -9}]))
    idle(game)
    game.step({0: [{"type": "detonate", "coordinates": coordinates, "unit_id": "c"}]})
    assert {it["type"] for it in game.observe(0)["entities"]} == {"x" if explodes else "b"}


@pytest.mark.parametrize(
    ("coordinates", "accepted"),
    [([10**400, 0.5], True), ([1e308, 1e308], True), ([True, 0], False), ([0], False), ("00", False)],
)
def test_only_a_well_formed_packet_uses_up_the_units_action(coordinates, accepted):
    game = start(state())
    idle(game)
    packets = [{"type": "detonate", "coordinates": coordinates, "unit_id": "c"}, move("c", "up")]
    assert game.step({0: packets}) == {}
    assert game.observe(0)["unit_state"]["c"]["coordinates"] == ([0, 0] if accepted else [0, 1])


@pytest.mark.parametrize("junk", [None, 3, "unit_id", ["c"], {"c": 1}, [[]]])
def test_a_packet_that_is_junk_or_holds_junk_is_passed_over(junk):
    game = start(state())
    idle(game)
    right = move("c", "right")
    spoilt = [{**right, key: junk} for key in [*right, "extra"]]
    renamed = [{"extra" if name == key else name: right[name] for name in right} for key in right]
    assert game.step({0: [junk, *spoilt, *renamed, move("c", "up")]}) == {}
    assert game.observe(0)["unit_state"]["c"]["coordinates"] == [0, 1]


def test_an_action_that_is_no_list_does_nothing():
    game = start(state())
    before = idle(game)
    assert game.step({0: move("c", "up"), 1: "up"}) == {}
    assert game.observe(0) == {**before, "tick": 2}


# The end


def test_hp_is_the_score_and_decides_no_rank():
    units = [unit("c", 0, 0, hp=1), unit("d", 1, 0), unit("e", 2, 0, hp=-2), unit("f", 3, 0)]
    game = start(state(units=units), max_turns=1)
    for reason in ("in progress", "turn limit"):
        result = game.result()
        assert (result.ranks, result.scores, result.reason) == ([1, 1], [1, 6], reason)
        idle(game, len(game.playing()) // 2)


def test_a_kill_on_the_last_turn_wins():
    game = start(state([bomb(0, 1)], [unit("c", 0, 0, hp=1), unit("d", 4, 0)]), max_turns=1)
    idle(game)
    assert (game.result().ranks, game.result().reason) == ([2, 1], "elimination")


def test_a_dropped_agent_stands_still_and_can_win():
    game = start(state(units=[unit("c", 3, 2), unit("d", 4, 0)]), game_duration_ticks=5)
    game.drop([0])
    while game.to_move():
        assert game.to_move() == [1]
        game.step({0: [move("c", "up")], 1: []})
    assert game.observe(0)["unit_state"]["c"]["coordinates"] == [3, 2]
    assert game.result().ranks == [1, 2]


@pytest.mark.parametrize("max_turns", [None, 100])
@pytest.mark.parametrize("within_a_step", [False, True])
def test_a_deserted_game_ends_as_if_both_had_stood_still(max_turns, within_a_step):
    game, patient = (Bomberman.create(seed=3, max_turns=max_turns) for _ in range(2))
    if within_a_step:
        game.step({}, [0, 1])
    else:
        game.drop([0, 1])
    while patient.to_move():
        idle(patient)
    assert (game.turn, game.to_move()) == (int(within_a_step), [])
    assert (game.result(), game.observe(0)) == (patient.result(), patient.observe(0))
    assert game.result().reason == ("turn limit" if max_turns else "elimination")


# Chance


@pytest.mark.parametrize(
    ("options", "shares"),
    [
        ({}, {None: 0.5, "bp": 0.25, "fp": 0.25}),
        (
            {"object_destruction_item_drop_probability": 0.8, **weightings(0.1, 0.2, 0.7)},
            {None: 0.2, "a": 0.08, "bp": 0.16, "fp": 0.56},
        ),
    ],
)
def test_drops_follow_the_probability_and_weightings_independently(options, shares):
    cells = [(2, 3), (2, 1), (1, 2), (3, 2)]
    position = state([bomb(2, 2), *(entity("w", x, y, hp=1) for x, y in cells)])
    drops = []
    for seed in range(600):
        left = {
            (it["x"], it["y"]): it["type"] for it in idle(start(position, seed=seed, **options))["entities"]
        }
        drops += [left.get(cell) for cell in cells]
    assert_shares(drops, shares)
    pairs = {(one, other): shares[one] * shares[other] for one, other in product(shares, repeat=2)}
    assert_shares(zip(drops[::2], drops[1::2], strict=True), pairs)


def test_spawns_follow_the_probability_and_weightings_on_any_empty_cell():
    options = {"ammo_duration_ticks": 1, "blast_powerup_duration_ticks": 1, **weightings(0.5, 0.3, 0.2)}
    game = start(
        state(
            [entity("m", 1, 1)],
            [unit("c", 0, 0), unit("d", 2, 0), unit("e", 1, 0, hp=0), unit("f", 3, 0)],
            4,
            2,
        ),
        entity_spawn_probability_per_tick=0.6,
        game_duration_ticks=10_000,
        **options,
    )
    ticks = [idle(game)["entities"][1:] for _ in range(4000)]
    assert_shares(map(len, ticks), {0: 0.4, 1: 0.6})
    spawned = [it for tick in ticks for it in tick]
    assert_shares((it["type"] for it in spawned), {"a": 0.5, "bp": 0.3, "fp": 0.2})
    assert_shares(((it["x"], it["y"]) for it in spawned), dict.fromkeys([(0, 1), (2, 1), (3, 1)], 1 / 3))


def frozen(position, seed):
    units = idle(start(position, seed=seed))["unit_state"]
    return "".join(unit_id for unit_id, it in units.items() if it["stunned"] == 16)


def test_a_freeze_picks_any_living_foe_alike():
    foes = [
        unit("d", 0, 1),
        unit("f", 1, 1, stunned=5),
        unit("h", 2, 1, invulnerable=5),
        unit("j", 3, 1, hp=0),
    ]
    position = state([pickup("fp", 0, 0)], [*(unit(name, x, 0) for x, name in enumerate("cegi")), *foes])
    assert_shares((frozen(position, seed) for seed in range(900)), dict.fromkeys("dfh", 1 / 3))


def test_a_freeze_can_pick_a_dying_foe_only_if_it_is_older_than_the_fire():
    units = [unit("c", 0, 0), unit("d", 1, 0, hp=1), unit("e", 2, 0), unit("f", 3, 0)]
    entities = [pickup("fp", 0, 0), entity("x", 1, 0)]
    assert {frozen(state(entities, units), seed) for seed in range(30)} == {"d", "f"}
    assert {frozen(state(entities[::-1], units), seed) for seed in range(30)} == {"f"}


def test_a_clone_has_the_same_chance_ahead():
    game = Bomberman.create(entity_spawn_probability_per_tick=0.5)
    twin = game.clone()
    assert idle(game, 60) == idle(twin, 60)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, True),
        (NO_BLOCKS, False),
        ({**NO_BLOCKS, "entity_spawn_probability_per_tick": 0.1}, True),
        ({"object_destruction_item_drop_probability": 0}, False),
        ({"object_destruction_item_drop_probability": 1}, True),
        (weightings(0, 1, 0), True),
        ({"object_destruction_item_drop_probability": 1, **weightings(0, 1, 0)}, False),
        ({"object_destruction_item_drop_probability": 1, **weightings(0, 0, 1)}, True),
        ({"object_destruction_item_drop_probability": 1, **weightings(0, 0, 1), "units_per_agent": 1}, False),
    ],
)
def test_the_game_knows_whether_it_has_chance(options, expected):
    assert Bomberman.create(**options).has_chance() is expected


def test_a_freeze_pickup_on_the_map_is_chance():
    units = [unit(name, x, 0) for x, name in enumerate("cdef")]
    assert start(state([pickup("fp", 2, 2)], units)).has_chance()
    assert not start(state([pickup("bp", 2, 2)], units)).has_chance()


# Generated worlds


def world(seed, **options):
    """The type of each block by cell, and the cell of each unit."""
    seen = Bomberman.create(seed=seed, **options).observe(0)
    blocks = {(it["x"], it["y"]): it["type"] for it in seen["entities"]}
    units = {unit_id: tuple(it["coordinates"]) for unit_id, it in seen["unit_state"].items()}
    # What the generator makes must be a sound map file: one thing to a cell, and all on the board.
    assert start(seen, **options).observe(0) == seen
    return blocks, units


def around(cell, within):
    x, y = cell
    return {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & within


@pytest.mark.parametrize(
    ("width", "height", "team", "options", "counts"),
    [
        (15, 15, 3, {}, {"m": 28, "w": 44, "o": 82}),
        (8, 8, 3, {}, {"m": 8, "w": 14, "o": 24}),
        (7, 7, 3, {}, {"m": 6, "w": 10, "o": 8}),  # Not all of the ore fits.
        (10, 5, 1, {**NO_BLOCKS, "wood_block_frequency": 0.25}, {"w": 14}),  # 12.5, 13, 14.
        (2, 3, 1, {}, {}),
        (13, 6, 12, {}, {}),  # The pockets fill both halves.
    ],
)
def test_worlds_are_mirrored_and_leave_each_unit_two_steps(width, height, team, options, counts):
    for seed in range(40 if team < 12 else 3):
        blocks, units = world(seed, map_width=width, map_height=height, units_per_agent=team, **options)
        cells = list(units.values())
        assert len(cells) == 2 * team
        assert Counter(blocks.values()) == counts
        assert blocks == {(width - 1 - x, y): kind for (x, y), kind in blocks.items()}
        assert cells[1::2] == [(width - 1 - x, y) for x, y in cells[::2]]
        halves = {(x, y) for x, y in product(range(width), range(height)) if 2 * x != width - 1}
        assert {*blocks, *cells} <= halves
        free = halves - {*blocks, *cells}
        for cell in cells:
            assert any(around(step, free) for step in around(cell, free))


def test_units_and_blocks_land_anywhere_alike():
    options = {
        "map_width": 5,
        "map_height": 4,
        "units_per_agent": 1,
        **NO_BLOCKS,
        "steel_block_frequency": 0.1,
    }
    worlds = [world(seed, **options) for seed in range(800)]
    cells = list(product([0, 1, 3, 4], range(4)))
    assert_shares((units["c"] for _, units in worlds), dict.fromkeys(cells, 1 / 16))
    metal = [min(blocks) for blocks, _ in worlds]
    assert set(metal) == set(cells[:8])
    assert_shares(((x, y < 2) for x, y in metal), dict.fromkeys(product([0, 1], [False, True]), 1 / 4))


def test_without_symmetry_blocks_are_scattered_and_both_teams_are_full():
    worlds = [world(seed, symmetrical_map_enabled=False) for seed in range(20)]
    for blocks, units in worlds:
        assert list(units) == list("cdefgh")
        assert Counter(blocks.values()) == {"m": 27, "w": 44, "o": 81}  # Not raised to even numbers.
        assert any(x == 7 for x, _ in blocks)
        free = set(product(range(15), repeat=2)) - {*blocks, *units.values()}
        for cell in units.values():
            assert any(around(step, free) for step in around(cell, free))
    assert len({units["c"][1] == units["d"][1] for _, units in worlds}) == 2


def test_a_world_starts_with_the_options_units_and_sound_blocks():
    seen = Bomberman.create(initial_hp=5, initial_ammunition=9, initial_blast_diameter=7).observe(0)
    for unit_id, it in seen["unit_state"].items():
        assert it == unit(unit_id, *it["coordinates"], hp=5, blast_diameter=7)
    assert {(it["type"], it.get("hp")) for it in seen["entities"]} == {("m", None), ("w", 1), ("o", 3)}


def test_a_small_world_with_an_early_fire_is_a_short_game():
    game = Bomberman.create(map_width=7, map_height=7, game_duration_ticks=10, fire_spawn_interval_ticks=1)
    game.drop([0, 1])
    assert 10 < game.observe(0)["tick"] <= 10 + 48 + 12


# Options and map files


@pytest.mark.parametrize(
    ("options", "culprit"),
    [
        ({"map_width": 1}, "map_width"),
        ({"map_width": 5, "map_height": 4}, "units_per_agent"),
        ({"map_width": 4, "map_height": 4, "symmetrical_map_enabled": False}, "units_per_agent"),
        ({"units_per_agent": 13}, "units_per_agent"),
        ({"initial_hp": 0}, "initial_hp"),
        ({"initial_hp": 10**9}, "initial_hp"),
        ({"fire_spawn_interval_ticks": 0}, "fire_spawn_interval_ticks"),
        ({"game_duration_ticks": 10**12}, "game_duration_ticks"),
        ({"invulnerability_ticks": 10**12}, "invulnerability_ticks"),
        ({"ore_block_frequency": float("nan")}, "ore_block_frequency"),
        ({"ammo_spawn_weighting": 0.5}, "ammo_spawn_weighting"),
    ],
)
def test_settings_without_a_world_or_an_end_are_refused(options, culprit):
    with pytest.raises(GameError, match=culprit) as refusal:
        Bomberman.create(**options)
    assert refusal.value.option == culprit


def test_a_map_sets_the_board_and_teams_and_the_options_set_the_fire():
    game = start(state(config={"game_duration_ticks": 7}), game_duration_ticks=50)
    setup = game.setup(1)
    assert (setup["agent_id"], setup["unit_ids"]) == ("b", ["d"])
    assert [setup["settings"][key] for key in ("map_width", "map_height", "units_per_agent")] == [5, 4, 1]
    assert game.observe(0)["config"]["game_duration_ticks"] == 50


@pytest.mark.parametrize(
    ("position", "complaint"),
    [
        ([], "Expected `object`"),
        ({"unit_state": {}, "entities": []}, "missing required field `world`"),
        (state(width=501), "`world.width`"),
        (state(tick=4), "at tick 4"),
        (state(units=[unit("c", 0, 0)]), "as many for each agent"),
        (state(units=[unit("c", 0, 0), unit("f", 1, 0)]), "Name them c, d"),
        (state(agents={"a": {"unit_ids": ["d"]}, "b": {"unit_ids": ["c"]}}), "`agents` must"),
        (state(units=[unit("c", 0, 0), unit("d", 1, 0, agent_id="a")]), "unit d must have"),
        (state(units=[unit("c", 0, 0), unit("d", 1, 0, hp="3")]), "unit d .* `hp`"),
        (state(units=[unit("c", 0, 0), unit("d", 5, 0)]), r"unit d is on \(5, 0\), off the board"),
        (state(units=[unit("c", 0, 0), unit("d", 0, 0)]), "two units"),
        (state(units=[unit("c", 0, 0), unit("d", 1, 0, hp=0)]), "agent b has no living unit"),
        (state([entity("m", 0, 0)]), "unit c stands in the block"),
        (state([entity("m", 1, -1)]), r"entities\[0\] is on \(1, -1\)"),
        (state([entity("m", 1, 1), entity("m", 1, 1)]), "two entities"),
        (state([entity("z", 1, 1)]), "unknown type 'z'"),
        (state([entity("w", 1, 1)]), "must have .*: hp"),
        (state([entity("x", 1, 1, expires=3)]), "must have .*: unit_id"),
        (state([entity("m", 1, 1, colour="red")]), "unknown field `colour`"),
        (state([bomb(1, 1, expires=0)]), "`expires`"),
        (state([{**bomb(1, 1), "hp": 2}]), "have hp 1"),
        (state([{**bomb(1, 1), "agent_id": "b"}]), "Name a unit of the map"),
    ],
)
def test_a_bad_map_is_refused_with_its_cause(position, complaint):
    with pytest.raises(GameError, match=complaint):
        start(position)


def test_a_map_that_is_not_json_is_refused_with_its_line():
    with pytest.raises(GameError, match="not JSON") as refusal:
        Bomberman.create(map_text='{\n"world": {},\n}')
    assert refusal.value.line in (2, 3)  # Python 3.13 points at the comma, and older ones at the brace.


def test_the_drawing_shows_every_kind_of_thing():
    blast = entity("x", 4, 1, unit_id="c", agent_id="a", expires=3)
    things = [entity("m", 0, 2), entity("w", 1, 2, hp=1), entity("o", 2, 2, hp=2), entity("x", 3, 2), blast]
    things += [bomb(0, 0), pickup("a", 0, 1), pickup("bp", 1, 1), pickup("fp", 2, 1)]
    units = [unit("c", 0, 0), unit("d", 4, 0), unit("e", 1, 0, hp=0), unit("f", 3, 0)]
    assert start(state(things, units, height=3)).draw().splitlines()[:6] == [
        " # = 2 ^ .",
        " ! + ~ . *",
        "c@E. .f.d.",
        "tick 0",
        "a/c: hp 3, bombs 9, blast 3",
        "a/e: dead",
    ]
