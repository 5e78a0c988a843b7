"""Draws a Pacman frame as plain text."""

from arena.games.interface import Json
from arena.games.pacman.maps import CAPSULE, DOT, FLOOR, STARTS, TEAM_NAMES, WALL


def draw_frame(frame: Json) -> str:
    """Draw the maze as in a `.lay` file, where agents 0 to 3 are 1 to 4, and add a line for each agent."""
    cells = [[mark if mark == WALL else FLOOR for mark in row] for row in frame["layout"]]
    for mark, places in ((DOT, frame["food"]), (CAPSULE, frame["capsules"])):
        for x, y in places:
            cells[-1 - y][x] = mark
    captions = [f"score {frame['score']}"]
    for index, agent in enumerate(frame["agents"]):
        x, y = agent["position"]
        cells[-1 - y][x] = STARTS[index]
        role = "Pacman" if agent["pacman"] else "ghost"
        counts = "".join(f", {key} {agent[key]}" for key in ("scared", "carrying", "returned") if agent[key])
        captions.append(f"{STARTS[index]}: {TEAM_NAMES[index % 2]} {role} at ({x}, {y}){counts}")
    # A space between columns makes cells about square in a terminal.
    return "\n".join([*(" ".join(row) for row in cells), *captions])
