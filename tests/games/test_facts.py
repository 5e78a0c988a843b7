"""Each game's facts, on maps that are small enough to count."""

import re

import pytest
from harness import ROOT

import arena
from arena.errors import ArenaError
from arena.match.facts import checked_facts
from arena.registry import game_class


def size(width, height, players=2):
    return {"width": width, "height": height, "cells": width * height, "players": players}


@pytest.mark.parametrize(
    ("game", "map_text", "options", "facts"),
    [
        (
            "tron",
            "7 4\n#######\n#1  # #\n#    2#\n#######\n",
            {},
            size(7, 4) | {"wall_share": 0.1, "start_distance": 5},
        ),
        ("tron", "3 1\n132\n", {}, size(3, 1, 3) | {"wall_share": 0, "start_distance": 1}),
        (
            "ants",
            "rows 5\ncols 8\nplayers 2\nm 0...1...\nm .%...%..\n" + "m ........\n" * 3,
            {},
            size(8, 5) | {"water_share": 0.05, "hills": 2},
        ),
        (
            "pacman",
            "%%%%%%%%%%\n%1.o%% .2%\n%3 .  . 4%\n%%%%%%%%%%\n",
            {"start_agent": 1},
            size(10, 4) | {"wall_share": 0.125, "dots": 4, "capsules": 1, "first_seat": 1},
        ),
        ("tetris", None, {"seats": 3, "height": 12}, size(10, 12, 3)),
    ],
)
def test_facts(game, map_text, options, facts):
    assert game_class(game).create(map_text=map_text, **options).facts() == facts


def test_bomberman_counts_the_blocks_that_a_bot_sees():
    game = arena.make_game("bomberman", map_width=10, map_height=10, units_per_agent=2)
    kinds = "".join(entity["type"] for entity in game.observe(0)["entities"])
    shares = {"wall_share": kinds.count("m") / 100, "block_share": len(kinds.replace("m", "")) / 100}
    assert game.facts() == size(10, 10) | shares | {"units": 4}


@pytest.mark.parametrize("game", ["tron", "ants", "pacman", "bomberman", "tetris"])
def test_the_manual_lists_them(game):
    paragraph = re.search(r"(?s)\[facts\].*?\n\n", (ROOT / f"docs/games/{game}.md").read_text("utf-8"))[0]
    assert re.findall(r"`(\w+)`", paragraph) == list(arena.make_game(game).facts())


@pytest.mark.parametrize(
    "facts",
    [
        {"two words": 1},
        {7: 1},
        {"a": float("nan")},
        {"a": [1]},
        {"a": None},
        {"a": "x" * 201},
        {f"a{number}": 1 for number in range(33)},
    ],
)
def test_facts_that_no_column_can_hold_are_refused(facts):
    with pytest.raises(ArenaError, match="fact"):
        checked_facts(facts)
