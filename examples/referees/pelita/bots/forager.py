"""Keeps away from ghosts. Otherwise it wanders, drawn along the shortest path to food by the param `greed`."""

import json
import os
from math import dist

import networkx

TEAM_NAME = "Forager"
GREED = json.loads(os.environ.get("ARENA_PARAMS", "{}")).get("greed", 0.3)


def move(bot, state):
    steps = networkx.multi_source_dijkstra_path_length(bot.graph, set(bot.enemy[0].food))

    def merit(cell):
        is_safe = cell in bot.homezone or all(dist(cell, enemy.position) > 1 for enemy in bot.enemy)
        return is_safe, bot.random.random() - GREED * steps[cell]

    return max(bot.legal_positions, key=merit)
