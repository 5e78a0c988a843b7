"""This fits a board and its panel into the terminal. The keys always show, and a large board scrolls."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from arena.games.interface import Colours
from arena.views.screen.panel import style_of
from arena.views.screen.timeline import one_line

_SIDE_WIDTH = 26
_GAP = 2
_DIRECTIONS = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}
_WRAPPER = Console()


class Content(NamedTuple):
    """This is all that the screen shows at one moment."""

    board: Sequence[str]
    colours: Colours
    title: str
    status: str
    seats: list[list[Text]]
    keys: Mapping[str, str]
    scroll_keys: str
    message: str = ""
    log: Sequence[str] = ()


class Layout:
    """A layout remembers which part of the board is in view."""

    def __init__(self) -> None:
        self._corner = [0, 0]
        self._view = (1, 1)
        self._focus: tuple[int, int] | None = None
        self._seat_lines = 2
        """Each seat gets this many lines. It never shrinks, so the panel does not jump as notes come and go."""

    def scroll(self, direction: str) -> None:
        for axis, sign in enumerate(_DIRECTIONS.get(direction, ())):
            self._corner[axis] += sign * max(2, self._view[axis] // 8 * 2)

    def arrange(
        self, content: Content, size: tuple[int, int], focus: tuple[int, int] | None = None
    ) -> list[Text]:
        columns, lines = size
        extent = height, width = len(content.board), max(map(len, content.board), default=0)
        below = self._below(content, columns, lines)
        views = (lines, columns - _SIDE_WIDTH - _GAP), (lines - len(below), columns)
        beside, above = (min(height, max(0, view[0])) * min(width, max(0, view[1])) for view in views)
        view = views[beside < above]
        if content.scroll_keys and (height > view[0] or width > view[1]):
            content = content._replace(keys={**content.keys, content.scroll_keys: "scroll"})
        if beside < above:
            below = self._below(content, columns, lines)
            rows = self._crop(content, extent, (max(1, lines - len(below)), columns), focus) + below
        else:
            width = max(0, min(width, view[1]))
            side = self._beside(content, max(1, columns - width - _GAP), lines)
            board = self._crop(content, extent, (lines, width), focus)
            rows = [
                Text.assemble(left, " " * (width + _GAP - left.cell_len), right)
                for left, right in zip_longest(board, side, fillvalue=Text())
            ]
        for row in rows:
            row.rstrip()
            row.truncate(columns, overflow="ellipsis")
        return rows[-lines:]

    def _crop(
        self, content: Content, extent: tuple[int, int], view: tuple[int, int], focus: tuple[int, int] | None
    ) -> list[Text]:
        for axis, length in enumerate(view):
            start = self._corner[axis]
            if focus and (focus, view) != (self._focus, self._view):
                margin = length // 4
                start = min(max(start, focus[axis] + margin + 1 - length), focus[axis] - margin)
            self._corner[axis] = max(0, min(start, extent[axis] - length))
        self._focus, self._view = focus, view
        (top, left), rows = self._corner, []
        for line in content.board[top : top + view[0]]:
            row = Text(line)
            for pattern, colour in content.colours.items():
                row.highlight_regex(pattern, style_of(colour))
            rows.append(row[left : left + view[1]] if left < len(line) and view[1] else Text())
        return rows

    def _beside(self, content: Content, width: int, lines: int) -> list[Text]:
        head = [Text(content.title, "bold"), *Text(content.status).wrap(_WRAPPER, width), Text()]
        longest = max(map(len, content.keys), default=0)
        keys = [_key(key.ljust(longest), use) for key, use in content.keys.items()]
        message = Text(content.message, "bold yellow").wrap(_WRAPPER, width) if content.message else ()
        if len(head) + len(content.seats) + len(keys) + len(message) >= lines:
            keys = _flowed(content.keys, width)
        foot = [*keys, *message, *_log(content)]
        room = lines - len(head) - len(foot) - 1
        self._seat_lines = max([self._seat_lines, *map(len, content.seats)])
        each = min(self._seat_lines, room // max(1, len(content.seats)))
        seats = []
        for entry in content.seats:
            if each < 2:
                seats.append(Text("  ").join(entry))
            else:
                details = entry[1:] if each >= len(entry) else [Text("  ").join(entry[1:])]
                seats += [entry[0], *(Text("  ") + line for line in details), *[Text()] * each][:each]
        return [*head, *seats[: max(0, room)], Text(), *foot][-lines:]

    def _below(self, content: Content, width: int, lines: int) -> list[Text]:
        head = Text.assemble((content.title, "bold"), "  ", content.status)
        seats = [Text("  ").join(entry) for entry in content.seats[: lines // 3]]
        # A message takes the heading's place, so that the board stays where it is.
        return [
            *(Text(content.message, "bold yellow").wrap(_WRAPPER, width) if content.message else [head]),
            *seats,
            *_log(content),
            *_flowed(content.keys, width),
        ]


def _key(key: str, use: str) -> Text:
    return Text.assemble((key, "bold"), " ", (use, "dim"))


def _flowed(keys: Mapping[str, str], width: int) -> list[Text]:
    lines: list[Text] = []
    for item in map(_key, keys, keys.values()):
        if lines and len(lines[-1]) + _GAP + len(item) <= width:
            lines[-1] += Text(" " * _GAP) + item
        else:
            lines.append(item)
    return lines


def _log(content: Content) -> list[Text]:
    return [Text(one_line(line), "dim") for line in content.log]
