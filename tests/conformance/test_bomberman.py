"""Bomberman against games recorded from Bomberland's own engine."""

import json

from arena.games.bomberman import Bomberman


def compact(unit):
    rest = [unit[key] for key in ("blast_diameter", "invulnerable", "stunned")]
    return [*unit["coordinates"], unit["hp"], unit["inventory"]["bombs"], *rest]


def by_cell(entities):
    cells = {(entity["x"], entity["y"]): entity for entity in entities}
    assert len(cells) == len(entities)
    return cells


def test_every_tick_matches(trace):
    header, *ticks, last = trace
    start = header["start"]
    game = Bomberman.create(map_text=json.dumps(start), **header["options"])
    assert {**game.observe(0), "game_id": start["game_id"]} == start
    assert game.setup(1) == {**start["agents"]["b"], "settings": header["options"]}

    entities = by_cell(start["entities"])
    for line in ticks:
        state = line["state"]
        where = f"tick {state['tick']}"
        assert game.to_move() == [0, 1], where
        assert game.step({0: line["actions"]["a"], 1: line["actions"]["b"]}) == {}, where

        for x, y in state.get("gone", []):
            del entities[x, y]
        entities.update(by_cell(state.get("put", [])))
        seen = game.observe(0)
        assert seen["tick"] == game.turn == state["tick"], where
        assert {key: compact(unit) for key, unit in seen["unit_state"].items()} == state["units"], where
        assert by_cell(seen["entities"]) == entities, where
        assert game.observe(1) == seen, where

    assert game.to_move() == []
    assert game.turn == last["result"]["tick"]
    assert game.result().ranks == {"a": [1, 2], "b": [2, 1], None: [1, 1]}[last["result"]["winning_agent_id"]]
    assert game.result().reason == "elimination"
