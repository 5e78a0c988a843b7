"""Steps towards the nearest pellet as the crow flies, and so gets stuck behind walls."""

from math import dist

TEAM_NAME = "Beeline"


def move(bot, state):
    return min(bot.legal_positions, key=lambda cell: min(dist(cell, food) for food in bot.enemy[0].food))
