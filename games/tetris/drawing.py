"""Draws a Tetris frame as plain text, with the fields side by side."""

from arena.games.interface import Json
from arena.games.tetris.field import WIDTH

_LEAST_ROWS = 20
_COLUMN_WIDTH = WIDTH + 5


def draw_frame(frame: Json) -> str:
    players = frame["players"]
    rows = max(min(frame["height"], _LEAST_ROWS), *(len(player["field"]) for player in players))
    columns = [_draw_player(seat, player, rows, frame) for seat, player in enumerate(players)]
    lines = ["".join(part.ljust(_COLUMN_WIDTH) for part in parts) for parts in zip(*columns, strict=True)]
    return "\n".join(line.rstrip() for line in lines)


def _draw_player(seat: int, player: Json, rows: int, frame: Json) -> list[str]:
    field = player["field"] + ["." * WIDTH] * (rows - len(player["field"]))
    lines = [f"seat {seat}" + ("" if player["alive"] else " (out)")]
    lines.append(f"{player['piece']} {''.join(player['preview'][:WIDTH])}")
    for y in reversed(range(rows)):
        wall = "|" if y < frame["height"] else " "
        lines.append(wall + field[y] + wall)
    lines.append(f"+{'-' * WIDTH}+")
    counters = [
        "lines",
        "attack",
        *(["mana"] if frame["preset"] == "quest" else ["pending", "combo", "hold"]),
    ]
    return lines + [f"{name} {'-' if player[name] is None else player[name]}" for name in counters]
