"""Plays a match on the screen, under the viewer's keys."""

import sys
from time import monotonic

from arena.games.interface import ARROW_KEYS
from arena.views.screen.layout import Layout, Page
from arena.views.screen.panel import progress, seat_entries
from arena.views.screen.reel import Reel, Scene
from arena.views.screen.screen import Screen

_SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, 16, 32)
_STEPS = {"left": -1, "right": 1, ",": -1, ".": 1, "page up": -10, "page down": 10}
_JUMPS = {"home": -sys.maxsize, "end": sys.maxsize}
_SPEED_KEYS = {"+": 1, "=": 1, "up": 1, "-": -1, "down": -1}
_KEYS = {"space": "pause", "← →": "step", "home end": "jump", "+ -": "speed", "q": "quit"}
_LINGER = 2.5
"""Seconds for which the last position stays, so that one can pause there."""
_SHORTEST_FRAME = 1 / 30


class Viewer:
    def __init__(self, reel: Reel, screen: Screen, turn: int = 0) -> None:
        self._reel, self._screen, self._layout = reel, screen, Layout()
        self._turn, self._paused, self._speed = turn, False, _SPEEDS.index(1)
        self._shown_at = monotonic()

    def watch(self) -> None:
        """Until the match has been shown to its end, or the viewer quits."""
        reel, screen = self._reel, self._screen
        if not await_start(reel, screen):
            return
        self._shown_at, changed = monotonic(), True
        while True:
            if changed or screen.stale:
                screen.show(self._layout.arrange(self._page(), screen.size()))
            due = self._due() - monotonic()
            # Once a frame is overdue, only the worker or a key can bring something new.
            waiting = self._paused or (due <= 0 and reel.reach(self._turn + 1) == self._turn != reel.turns)
            keys = screen.wait(1 if waiting else due, reel.sources())
            if "q" in keys:
                return
            changed = reel.receive() or bool(keys)
            for key in keys:
                self._press(key)
            if not self._paused and monotonic() >= self._due():
                if self._turn == reel.turns:
                    return
                changed |= self._play_on()

    def _rate(self) -> float:
        return self._reel.engine.pace * _SPEEDS[self._speed]

    def _due(self) -> float:
        at_end = self._turn == self._reel.turns
        return self._shown_at + (_LINGER if at_end else max(_SHORTEST_FRAME, 1 / self._rate()))

    def _play_on(self) -> bool:
        before = self._turn
        self._go_to(before + max(1, round(self._rate() * _SHORTEST_FRAME)))
        return self._turn != before

    def _go_to(self, turn: int) -> None:
        if (turn := self._reel.reach(turn)) != self._turn:
            self._turn, self._shown_at = turn, monotonic()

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

    def _page(self) -> Page:
        reel, keyboard = self._reel, self._screen.has_keyboard
        scene = reel.scenes[self._turn]
        speed = _SPEEDS[self._speed]
        status = progress(reel, scene) + f"  ×{speed:g}" * (speed != 1) + "  paused" * self._paused
        keys, scroll_keys = (_KEYS, "w a s d") if keyboard else ({"Ctrl-C": "quit"}, "")
        seats = seat_entries(reel, scene)
        return Page(
            scene.board, reel.engine.colours, reel.title, status, seats, keys, scroll_keys, log=reel.log
        )


def await_start(reel: Reel, screen: Screen, typed: list[str] | None = None) -> bool:
    """Say whether there is a first position to show. Keys that come early are added to `typed`."""
    reel.reach(0)
    while not reel.scenes:
        page = Page([], {}, reel.title, "The bots are starting.", [], {"q": "quit"}, "", log=reel.log)
        screen.show(Layout().arrange(page, screen.size()))
        keys = screen.wait(others=reel.sources())
        if "q" in keys or reel.turns is not None:
            return False
        if typed is not None:
            typed += keys
        reel.receive()
    return True


def print_scenes(reel: Reel) -> None:
    """Without a screen: each position as plain text, as soon as it has been played."""
    turn = 0
    while reel.turns is None or (reel.reach(turn) == turn and reel.scenes):
        if reel.reach(turn) == turn and reel.scenes:
            print(_as_text(reel, reel.scenes[turn]), end="\n\n", flush=True)
            turn += 1
        else:
            reel.receive(None)


def _as_text(reel: Reel, scene: Scene) -> str:
    seats = ("  ".join(part.plain for part in entry) for entry in seat_entries(reel, scene))
    return "\n".join([progress(reel, scene), *scene.board, *seats])
