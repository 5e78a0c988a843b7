"""A viewer plays a match on the screen, and lets the user pause, step and scroll."""

import sys
from time import perf_counter

from arena.games.interface import ARROW_KEYS
from arena.views.screen.layout import Content, Layout
from arena.views.screen.panel import progress, seat_entries
from arena.views.screen.screen import Screen
from arena.views.screen.timeline import Scene, Timeline

_SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32)
_STEPS = {"left": -1, "right": 1, ",": -1, ".": 1, "page up": -10, "page down": 10}
_JUMPS = {"home": -sys.maxsize, "end": sys.maxsize}
_SPEED_KEYS = {"+": 1, "=": 1, "up": 1, "-": -1, "down": -1}
_KEYS = {"space": "pause", "← →": "step", "home end": "jump", "+ -": "speed", "q": "quit"}
_LINGER = 2.5
"""The last position stays for this many seconds, so that the user can pause there."""
_SHORTEST_FRAME = 1 / 30


class Viewer:
    def __init__(self, timeline: Timeline, screen: Screen, turn: int = 0) -> None:
        self._timeline, self._screen, self._layout = timeline, screen, Layout()
        self._turn, self._paused, self._speed = turn, False, _SPEEDS.index(1)
        self._shown_at = perf_counter()

    def watch(self) -> None:
        """Go on until the match has been shown to its end, or the user quits."""
        timeline, screen = self._timeline, self._screen
        if not await_start(timeline, screen):
            return
        self._shown_at, changed = perf_counter(), True
        while True:
            if changed or screen.needs_redraw:
                screen.show(self._layout.arrange(self._content(), screen.size()))
            due = self._due() - perf_counter()
            # Once a frame is overdue, only the worker or a key can bring something new.
            waiting = self._paused or (
                due <= 0 and timeline.reach(self._turn + 1) == self._turn != timeline.turns
            )
            keys = screen.wait(1 if waiting else due, timeline.sources())
            if "q" in keys:
                return
            changed = timeline.receive() or bool(keys)
            for key in keys:
                self._press(key)
            if not self._paused and perf_counter() >= self._due():
                if self._turn == timeline.turns:
                    return
                changed |= self._play_on()

    def _rate(self) -> float:
        return self._timeline.engine.pace * _SPEEDS[self._speed]

    def _due(self) -> float:
        at_end = self._turn == self._timeline.turns
        return self._shown_at + (_LINGER if at_end else max(_SHORTEST_FRAME, 1 / self._rate()))

    def _play_on(self) -> bool:
        before = self._turn
        self._go_to(before + max(1, round(self._rate() * _SHORTEST_FRAME)))
        return self._turn != before

    def _go_to(self, turn: int) -> None:
        if (turn := self._timeline.reach(turn)) != self._turn:
            self._turn, self._shown_at = turn, perf_counter()

    def _press(self, key: str) -> None:
        if key in ("space", "p"):
            self._paused = not self._paused
        elif step := _STEPS.get(key) or _JUMPS.get(key):
            self._paused = True
            self._go_to(self._turn + step)
        elif key in _SPEED_KEYS:
            self._speed = min(max(0, self._speed + _SPEED_KEYS[key]), len(_SPEEDS) - 1)
        else:
            self._layout.scroll(ARROW_KEYS.get(key, key.removeprefix("shift ")))

    def _content(self) -> Content:
        timeline, keyboard = self._timeline, self._screen.has_keyboard
        scene = timeline.scenes[self._turn]
        speed = _SPEEDS[self._speed]
        status = progress(timeline, scene) + (f"  ×{speed:g}" if speed != 1 else "")
        status += "  paused" if self._paused else ""
        keys, scroll_keys = (_KEYS, "w a s d") if keyboard else ({"Ctrl-C": "quit"}, "")
        colours, seats = timeline.engine.colours, seat_entries(timeline, scene)
        ending = timeline.ending if scene.turn == timeline.turns else ""
        return Content(
            scene.board, colours, timeline.title, status, seats, keys, scroll_keys, ending, timeline.log
        )


def await_start(timeline: Timeline, screen: Screen, typed: list[str] | None = None) -> bool:
    """Say whether there is a first position to show. Keys that come early are added to `typed`."""
    timeline.reach(0)
    while not timeline.scenes:
        content = Content(
            [], {}, timeline.title, "The bots are starting.", [], {"q": "quit"}, "", log=timeline.log
        )
        screen.show(Layout().arrange(content, screen.size()))
        keys = screen.wait(others=timeline.sources())
        if "q" in keys or timeline.turns is not None:
            return False
        if typed is not None:
            typed += keys
        timeline.receive()
    return True


def print_scenes(timeline: Timeline, turn: int = 0) -> None:
    """Print each position as plain text as soon as it has been played. This serves where there is no screen."""
    while timeline.turns is None or (timeline.reach(turn) == turn and timeline.scenes):
        if timeline.reach(turn) == turn and timeline.scenes:
            print(_as_text(timeline, timeline.scenes[turn]), end="\n\n", flush=True)
            turn += 1
        else:
            timeline.receive(None)


def _as_text(timeline: Timeline, scene: Scene) -> str:
    seats = ("  ".join(part.plain for part in entry) for entry in seat_entries(timeline, scene))
    return "\n".join([progress(timeline, scene), *scene.board, *seats])
