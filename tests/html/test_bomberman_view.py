import json

import pytest
from harness import write
from scripted_page import blueness, colour_at, scripted_page, show

from arena import make_game

WIDTH, HEIGHT = 7, 5
BLUE, ORANGE, BLAST_CORE, FLAME = "#2f9bff", "#ff9a1f", "#fffdf0", "#f7762b"
FLOOR = ("#cfe8b4", "#c3e0a5")


def unit(unit_id, agent_id, x, y, stunned=0):
    state = {"hp": 3, "inventory": {"bombs": 3}, "blast_diameter": 3, "invulnerable": 0, "stunned": stunned}
    return {"unit_id": unit_id, "agent_id": agent_id, "coordinates": [x, y], **state}


def entity(kind, x, y, **fields):
    return {"created": 0, "x": x, "y": y, "type": kind, **fields}


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    """c steps right in turn 2. In turn 4, d's bomb hits the ore, the wood and c. The fire starts in turn 6."""
    folder = tmp_path_factory.mktemp("bomberman")
    entities = [
        entity("m", 0, 0),
        entity("w", 3, 0, hp=1),
        entity("o", 4, 1, hp=3),
        entity("b", 3, 1, unit_id="d", agent_id="b", expires=4, hp=1, blast_diameter=5),
        *(entity(kind, x, 4, expires=40, hp=1) for x, kind in enumerate(("a", "bp", "fp"), 2)),
    ]
    units = {"c": unit("c", "a", 2, 3), "d": unit("d", "b", 5, 3, stunned=2)}
    state = {"world": {"width": WIDTH, "height": HEIGHT}, "unit_state": units, "entities": entities}
    thoughts = {"cells": [[6, 1, 1]], "paths": [[[0, 2], [1, 2]]]}
    right = [{"type": "move", "move": "right", "unit_id": "c"}]
    script = [[{"action": [], "debug": thoughts}, {"action": right}, {"action": []}], [{"action": []}]]
    options = ("max_turns=8", "game_duration_ticks=6", "object_destruction_item_drop_probability=0")
    arguments = ["--map", write(folder / "map.json", json.dumps(state))]
    return scripted_page(folder, "bomberman", script, *arguments, *(f"--option={each}" for each in options))


def colour(page, x, y):
    """Whole numbers are the middle of a tile, and y goes up."""
    return colour_at(page, (0.8 + x) / (WIDTH + 0.6), (0.25 + HEIGHT - y) / (HEIGHT + 1.05))


def test_blocks_pickups_bombs_and_thoughts_are_on_their_tiles(page, match):
    show(page, match, 0)
    assert [colour(page, 0, 0), colour(page, 3, 0), colour(page, 4, 0.91)] == [
        "#4d586e",
        "#d6ac74",
        "#f3d98b",
    ]
    assert [colour(page, x - 0.24, 4.22) for x in (2, 3, 4)] == ["#ffe45c", "#8a2fc4", "#0b7f9b"]
    assert colour(page, 3.42, 0.96) == colour(page, 2.58, 0.96) == ORANGE
    assert blueness(colour(page, 6, 1)) > 100
    assert blueness(colour(page, 0.5, 2)) > 100
    assert {colour(page, 6, 3), colour(page, 0, 1)} <= set(FLOOR)

    show(page, match, 3)
    assert colour(page, 2.58, 0.96) in FLOOR, "the fuse has burnt down on this side"
    assert colour(page, 6, 1) in FLOOR


def test_units_walk_freeze_and_thaw(page, match):
    for position, x in [(1, 2), (1.5, 2.5), (2, 3)]:
        show(page, match, position)
        assert colour(page, x - 0.27, 3) == colour(page, x + 0.27, 3) == BLUE
    assert colour(page, 2, 3) in FLOOR
    assert colour(page, 5.27, 3) != ORANGE
    assert page.locator(".stats").all_text_contents() == ["c: 3 hp", "d: 3 hp frozen"]
    show(page, match, 3)
    assert colour(page, 5.27, 3) == ORANGE


def test_a_blast_is_one_cross_and_leaves_its_marks(page, match):
    show(page, match, 4)
    assert {colour(page, x, y) for x, y in [(1, 1), (1.5, 1), (2.5, 1), (3, 1), (3, 1.5), (3, 2)]} == {
        BLAST_CORE
    }
    assert colour(page, 2, 2) in FLOOR
    assert page.locator(".stats").first.text_content() == "c: 2 hp"
    assert [colour(page, 3 + dx, 3.57) for dx in (-0.25, 0, 0.25)] == ["#ff8fa3", "#ff8fa3", "#4a5165"]
    assert colour(page, 3.58, 3) == "#fff27a", "the shield"

    show(page, match, 6)
    assert colour(page, 3, 0) in FLOOR
    assert colour(page, 4, 0.92) != colour(page, 4.1, 0.92) == "#f3d98b", "two nuggets are left"
    assert colour(page, 0, 3.8) == FLAME
    assert colour(page, 6, 0) not in (*FLOOR, FLAME), "it burns next"


def test_a_grave_does_not_hide_the_bomb_under_it(page, tmp_path):
    units = {"c": unit("c", "a", 0, 0), "d": unit("d", "b", 5, 3), "f": unit("f", "b", 6, 3)}
    units["e"] = unit("e", "a", 3, 1) | {"hp": 0}
    bomb = entity("b", 3, 1, unit_id="d", agent_id="b", expires=30, hp=1, blast_diameter=3)
    state = {"world": {"width": WIDTH, "height": HEIGHT}, "unit_state": units, "entities": [bomb]}
    arguments = ["--map", write(tmp_path / "map.json", json.dumps(state)), "--option=max_turns=2"]
    show(page, scripted_page(tmp_path, "bomberman", [[{"action": []}]] * 2, *arguments), 0)
    assert [colour(page, 3.15, 1.25), colour(page, 3, 0.72)] == ["#dfe3ea", "#141824"]


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ([{"type": "move", "move": "up", "unit_id": "c"}, {"type": "bomb", "unit_id": "e"}], "c up, e bomb"),
        ([{"type": "detonate", "coordinates": [3, 4], "unit_id": "g"}], "g detonate (3, 4)"),
        ([], "wait"),
        (
            [{"type": "bomb", "unit_id": "c"}, 7, {"type": "move", "move": [], "unit_id": "e"}],
            "c bomb, 2 malformed",
        ),
        ([{"type": "bomb", "unit_id": ["c"]}, {"type": "bomb", "unit_id": "c", "x": 1}], "2 malformed"),
        ({"type": "bomb"}, '{"type":"bomb"}'),
    ],
)
def test_actions_in_words(action, words):
    assert make_game("bomberman").describe(action) == words
