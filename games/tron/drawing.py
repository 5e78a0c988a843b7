"""Draws a Tron frame as plain text."""

from arena.games.interface import Colours, Json
from arena.games.tron.maps import FLOOR, STARTS, WALL

TRAILS = "abcd"
COLOURS: Colours = {
    WALL: "dim",
    **{f"[{STARTS[seat]}{trail}{trail.upper()}]": seat for seat, trail in enumerate(TRAILS)},
    f"[{STARTS}@]": "bold reverse",
}


def draw_frame(frame: Json) -> str:
    """Heads are 1 to 4, their trails a to d, and the last cells of crashed seats A to D."""
    cells = [list(row.replace(FLOOR, ".")) for row in frame["walls"]]
    for seat, trail in enumerate(frame["trails"]):
        for x, y in trail:
            cells[y][x] = TRAILS[seat]
    # With `jar_seat_bias`, seat 0 may enter the cell on which seat 1 crashes. The living head is drawn last.
    for seat, trail in reversed(list(enumerate(frame["trails"]))):
        x, y = trail[-1]
        cells[y][x] = STARTS[seat] if frame["alive"][seat] else TRAILS[seat].upper()
    # A space between columns makes cells about square in a terminal.
    return "\n".join(" ".join(row) for row in cells)
