"""Draws an Ants frame as plain text, with the characters of a map file."""

from arena.games.ants.maps import ANTS, ANTS_ON_HILLS, FOOD, HILLS, LAND, WATER
from arena.games.interface import Colours, Json

DEAD = "!"
COLOURS: Colours = {
    f"[{LAND}{WATER}]": "dim",
    # A seat's characters are coloured on the map, whose lines have no spaces, and at the start of its caption.
    **{
        rf"[{ant}{hill}{both}](?=\S*$)|^{ant}(?=:)": seat
        for seat, (ant, hill, both) in enumerate(zip(ANTS, HILLS, ANTS_ON_HILLS, strict=True))
    },
    r"(?<=: ).*": "default",
}


def draw_frame(frame: Json) -> str:
    marks = {(row, col): DEAD for row, col, _ in frame["dead"]}
    marks |= dict.fromkeys(map(tuple, frame["food"]), FOOD)
    marks |= {(row, col): HILLS[owner] for row, col, owner in frame["hills"]}
    for row, col, owner in frame["ants"]:
        marks[row, col] = (ANTS_ON_HILLS if marks.get((row, col)) == HILLS[owner] else ANTS)[owner]
    lines = list(frame["terrain"])
    for (row, col), mark in marks.items():
        lines[row] = f"{lines[row][:col]}{mark}{lines[row][col + 1 :]}"

    owners = [owner for _, _, owner in frame["ants"]]
    for seat, (score, hive, status) in enumerate(
        zip(frame["scores"], frame["hives"], frame["status"], strict=True)
    ):
        standing = f"{ANTS[seat]}: score {score}, ants {owners.count(seat)}, hive {hive}"
        lines.append(standing if status == "survived" else f"{standing}, {status}")
    return "\n".join(lines)
