"""Draws a Pacman frame as plain text."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from arena.games.interface import Json
from arena.games.pacman.maps import CAPSULE, DOT, FLOOR, STARTS, TEAM_NAMES, WALL

Places: TypeAlias = Mapping[str, list[int]]
"""The [x, y] of each agent that is shown, by its character."""


def draw_frame(frame: Json) -> str:
    """Draw the maze as in a `.lay` file, where agents 0 to 3 are 1 to 4, and add a line for each agent."""
    places = {mark: agent["position"] for mark, agent in zip(STARTS, frame["agents"], strict=True)}
    captions = [f"score {frame['score']}"]
    for index, agent in enumerate(frame["agents"]):
        x, y = agent["position"]
        facts = [f"{TEAM_NAMES[index % 2]} {'Pacman' if agent['pacman'] else 'ghost'} at ({x}, {y})"]
        facts += [f"{key} {agent[key]}" for key in ("scared", "carrying", "returned") if agent[key]]
        captions.append(f"{STARTS[index]}: {', '.join(facts + sharing(STARTS[index], places, frame))}")
    return "\n".join([*draw_maze(frame["layout"], places, frame), *captions])


def draw_maze(layout: Sequence[str], places: Places, state: Json) -> list[str]:
    """`state` is a frame or an observation. A second agent on a cell is drawn right beside the first."""
    # A space between columns makes cells about square in a terminal.
    lines = [list(" ".join(mark if mark == WALL else FLOOR for mark in row)) for row in layout]
    for mark, key in ((DOT, "food"), (CAPSULE, "capsules")):
        for x, y in state[key]:
            lines[-1 - y][2 * x] = mark
    for x, y in places.values():
        marks = [mark for mark, place in places.items() if place == [x, y]][:2]
        lines[-1 - y][2 * x : 2 * x + len(marks)] = marks
    return ["".join(line) for line in lines]


def sharing(mark: str, places: Places, state: Json) -> list[str]:
    """Say what else is on an agent's cell, since the maze has no room for all of it."""
    place = places[mark]
    others = [other for other in places if other != mark and places[other] == place]
    things = [
        words for words, key in (("on a dot", "food"), ("on a capsule", "capsules")) if place in state[key]
    ]
    return [f"with {' and '.join(others)}", *things] if others else things
