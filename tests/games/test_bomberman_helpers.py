"""The tile helpers at the edges, and the danger map against the engine."""

import copy
import json
from math import inf
from random import Random

import pytest

from arena.games.bomberman import (
    Bomberman,
    Burn,
    danger_map,
    empty_tiles,
    in_bounds,
    is_occupied,
    move_to,
    parse_shared,
    surrounding_tiles,
)
from arena.match.protocol import turn_line

SETTINGS = {"blast_duration_ticks": 5}


def state_with(*entities, tick=0, fire=200, **units):
    """A board that is 5 wide and 4 high, so that a mix-up of the two shows."""
    return {
        "world": {"width": 5, "height": 4},
        "tick": tick,
        "config": {"game_duration_ticks": fire, "fire_spawn_interval_ticks": 2},
        "entities": list(entities),
        "unit_state": {name: {"coordinates": list(tile), "hp": 0} for name, tile in units.items()},
    }


def entity(kind, x, y, **fields):
    return {"type": kind, "x": x, "y": y, "created": 0, **fields}


def bomb(x, y, expires, diameter=3):
    return entity("b", x, y, expires=expires, blast_diameter=diameter, hp=1)


def blasts(state):
    return {tile: burns[:-1] for tile, burns in danger_map(state, SETTINGS).items() if burns[:-1]}


@pytest.mark.parametrize(
    ("edge", "beyond", "neighbours"),
    [
        ((0, 1), (-1, 1), [(0, 2), (0, 0), (1, 1)]),
        ((4, 1), (5, 1), [(4, 2), (4, 0), (3, 1)]),
        ((2, 0), (2, -1), [(2, 1), (1, 0), (3, 0)]),
        ((2, 3), (2, 4), [(2, 2), (1, 3), (3, 3)]),
        ((0, 0), (-1, -1), [(0, 1), (1, 0)]),
        ((4, 0), (5, -1), [(4, 1), (3, 0)]),
        ((0, 3), (-1, 4), [(0, 2), (1, 3)]),
        ((4, 3), (5, 4), [(4, 2), (3, 3)]),
    ],
)
def test_edges_and_corners_are_on_the_board_and_nothing_beyond_them(edge, beyond, neighbours):
    state = state_with()
    assert in_bounds(state, edge)
    assert not in_bounds(state, beyond)
    assert surrounding_tiles(state, list(edge)) == neighbours
    assert empty_tiles(state, [edge, beyond]) == [edge]


@pytest.mark.parametrize("unit_id", "cdefgh")
def test_every_unit_occupies_its_tile(unit_id):
    state = Bomberman.create(seed=1).observe(0)
    tile = state["unit_state"][unit_id]["coordinates"]
    assert is_occupied(state, tile)
    assert tuple(tile) not in empty_tiles(state)
    assert len(empty_tiles(state)) == 15 * 15 - 6 - len(state["entities"])


@pytest.mark.parametrize("kind", ["m", "w", "o", "b", "x", "a", "bp", "fp"])
def test_entities_and_dead_units_occupy_tiles(kind):
    state = state_with(entity(kind, 1, 0), h=(0, 1))
    assert is_occupied(state, (1, 0))
    assert is_occupied(state, (0, 1))
    assert not is_occupied(state, (0, 0))
    assert empty_tiles(state, surrounding_tiles(state, (0, 0))) == []


def test_move_to_names_the_four_steps_and_nothing_else():
    tiles = [(1, 2), (1, 0), (0, 1), (2, 1), (1, 1), (2, 2), (3, 1)]
    assert [move_to([1, 1], tile) for tile in tiles] == ["up", "down", "left", "right", None, None, None]


def test_the_fire_takes_every_tile_for_good():
    danger = danger_map(state_with(tick=201), SETTINGS)
    assert len(danger) == 20
    assert [danger[tile] for tile in [(0, 3), (4, 0), (3, 2)]] == [[Burn(t, inf)] for t in (202, 202, 238)]


def test_rays_stop_at_edges_blocks_and_pickups():
    state = state_with(bomb(0, 1, 9, 9), entity("w", 0, 2, hp=1), entity("bp", 2, 1, expires=40))
    assert blasts(state) == {(0, 1): [(9, 13)], (0, 0): [(9, 13)], (1, 1): [(9, 13)], (2, 1): [(9, 9)]}


def test_a_chain_goes_off_with_its_first_bomb():
    assert blasts(state_with(bomb(0, 0, 9), bomb(1, 0, 20), bomb(2, 0, 30)))[3, 0] == [(9, 13)]


def test_a_later_ray_passes_where_an_earlier_one_broke_a_block():
    wood = entity("w", 1, 0, hp=1)
    assert (2, 0) not in blasts(state_with(bomb(0, 0, 20, 5), wood))
    assert blasts(state_with(bomb(0, 0, 20, 5), wood, bomb(1, 1, 9)))[2, 0] == [(20, 24)]


def test_the_fire_sets_a_bomb_off_early():
    assert blasts(state_with(bomb(0, 3, 220), tick=195))[0, 2] == [(200, 204)]


def flames(state):
    return {(e["x"], e["y"]) for e in state["entities"] if e["type"] == "x"}


@pytest.mark.parametrize("seed", range(12))
def test_the_danger_map_foretells_the_engine(seed):
    options = {"map_width": 9, "map_height": 6, "ore_block_frequency": 0.1, "wood_block_frequency": 0.1}
    options |= {"initial_hp": 99, "initial_blast_diameter": 3 + seed % 3 * 2, "maximum_concurrent_bombs": 8}
    options |= {"game_duration_ticks": 25, "bomb_duration_ticks": 12, "invulnerability_ticks": 1}
    game, rng = (
        Bomberman.create(seed=seed, object_destruction_item_drop_probability=0, **options),
        Random(seed),
    )
    settings, bombs_seen = game.setup(0)["settings"], 0
    for _ in range(12):
        for _ in range(5):
            game.step({seat: game.sample_action(seat, rng) for seat in (0, 1)})
        state, future = game.observe(0), game.clone()
        untouched = copy.deepcopy(state)
        danger = danger_map(state, settings)
        assert state == untouched
        bombs_seen += sum(e["type"] == "b" for e in state["entities"])
        for tick in range(state["tick"] + 1, state["tick"] + 20):
            future.step({0: [], 1: []})
            after = future.observe(0)
            burning = {tile for tile, burns in danger.items() if any(a <= tick <= b for a, b in burns)}
            assert flames(after) <= burning
            # Only an explosion of this very tick can strike a tile and leave no flame on it.
            bombs = [[e for e in each["entities"] if e["type"] == "b"] for each in (state, after)]
            assert flames(after) == burning or len(bombs[1]) < len(bombs[0])
            for name, unit in state["unit_state"].items():
                hit = after["unit_state"][name]["hp"] < unit["hp"]
                assert hit == (tuple(unit["coordinates"]) in burning and unit["invulnerable"] < tick)
            state = after
    assert bombs_seen > 10


@pytest.mark.parametrize("blocks", [0, 0.2])
def test_the_sharing_parser_gives_what_json_does(blocks):
    frequencies = {f"{kind}_block_frequency": blocks for kind in ("steel", "wood", "ore")}
    game, rng = Bomberman.create(map_width=7, map_height=7, **frequencies), Random(0)
    while game.to_move():
        state = game.observe_json(0)
        for line in turn_line(game.turn + 1, 100, 0, state), b'{"type":"start","params":%b}' % state:
            assert json.dumps(parse_shared(line)) == json.dumps(json.loads(line))
        game.step({seat: game.sample_action(seat, rng) for seat in (0, 1)})
