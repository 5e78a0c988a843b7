"""What the games' map readers share."""

from arena.games.interface import GameError

MAX_LINES = 10_000


def split_lines(text: str) -> list[str]:
    """The lines of a map that is drawn row by row, without the empty ones at its end."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise GameError(f"the map has over {MAX_LINES:,} lines. Check that it is a map.", line=MAX_LINES + 1)
    return lines


def without_trailing_space(text: str) -> str:
    """`tidy_map` for a format in which spaces at the end of a line mean nothing."""
    return "".join(line.rstrip() + "\n" for line in split_lines(text.rstrip()))
