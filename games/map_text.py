"""Helpers for reading the text of map files."""

from arena.games.interface import GameError

MAX_LINES = 10_000


def split_lines(text: str) -> list[str]:
    """Split a map's text into lines, and drop the empty lines at its end."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n").split("\n", MAX_LINES)
    if len(lines) > MAX_LINES:
        raise GameError(f"the map has over {MAX_LINES:,} lines. Check that it is a map.", line=MAX_LINES + 1)
    return lines


def without_trailing_space(text: str) -> str:
    """Strip the end of every line. This serves as `tidy_map` for formats in which such spaces mean nothing."""
    return "".join(line.rstrip() + "\n" for line in split_lines(text.rstrip()))
