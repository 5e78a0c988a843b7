"""People at the keyboard take their turns one after the other, each through the game's controls."""

from typing import Any

from arena.errors import InputError
from arena.games.interface import Game, GameError, Json
from arena.registry import engine_for, game_names
from arena.system import terminal
from arena.views.escaping import printable
from arena.views.screen.layout import Content, Layout
from arena.views.screen.live import LiveTimeline
from arena.views.screen.panel import progress, seat_entries
from arena.views.screen.screen import Screen
from arena.views.screen.timeline import one_line
from arena.views.screen.watching import Viewer, await_start


def check_playable(game: str) -> None:
    if not engine_for(game).controls:
        playable = [name for name in game_names() if engine_for(name).controls]
        raise InputError(
            f"{game} has no keyboard controls, so `human` cannot play it. Name bots and add --watch, "
            f"or play {', '.join(playable)}."
        )
    if not (terminal.has_screen() and terminal.has_keyboard()):
        raise InputError(
            "`human` needs a terminal for its keys and its screen. Run it in one, without a pipe or redirection."
        )


class HumanPlay:
    def __init__(self, timeline: LiveTimeline, screen: Screen) -> None:
        self._timeline, self._screen, self._game = timeline, screen, timeline.game
        assert timeline.engine.controls
        self._controls = {
            seat: timeline.engine.controls(seat, timeline.game.setup(seat)) for seat in timeline.people
        }
        self._layout = Layout()
        self._awaited: list[int] = []
        """The people in these seats have yet to choose in this step."""
        self._shown = timeline.people[0]
        self._secret = False
        self._message = ""

    def play(self) -> None:
        """Go on until the match is over or the people quit. Once all of them are out, they watch the rest."""
        timeline, screen = self._timeline, self._screen
        typed: list[str] = []
        if not await_start(timeline, screen, typed):
            return
        playing, changed = self._show_position(), True
        while playing and timeline.turns is None:
            while typed and self._awaited and typed[0] != "q":
                self._press(typed.pop(0))
                changed = True
            if "q" in typed:
                return
            if changed or screen.needs_redraw:
                content = self._content()
                screen.show(self._layout.arrange(content, screen.size(), self._controls[self._shown].focus))
            typed += screen.wait(others=timeline.sources())
            changed = timeline.receive()
            while playing and timeline.advance():
                playing, changed = self._show_position(), True
        if self._game.to_move() and not playing:
            Viewer(timeline, screen, self._game.turn).watch()
        elif not playing:
            timeline.finish(stop=False)

    def _show_position(self) -> bool:
        """Show the people a new position, and say whether any of them is still in the game."""
        game = self._game
        present = [seat for seat in self._controls if seat in game.playing()]
        for seat in present:
            self._controls[seat].see(game.observe(seat))
        self._awaited = [
            seat for seat in present if seat in game.to_move() and game.turn >= self._timeline.opening_turns
        ]
        if present:
            self._shown = (self._awaited or present)[0]
            own = game.observe(self._shown)
            self._secret |= any(game.observe(seat) != own for seat in range(game.seats))
        return bool(present)

    def _press(self, key: str) -> None:
        seat, self._message = self._awaited[0], ""
        if key.startswith("shift "):
            self._layout.scroll(key.removeprefix("shift "))
            return
        try:
            if (action := self._controls[seat].press(key)) is None:
                return
            _check_legal(self._game, seat, action)
        except GameError as refusal:
            self._message = one_line(str(refusal))
            return
        self._timeline.choose(seat, action)
        del self._awaited[0]
        self._shown = self._awaited[0] if self._awaited else seat

    def _content(self) -> Content:
        timeline, controls = self._timeline, self._controls[self._shown]
        scene = timeline.scenes[-1]
        who = "your move" if len(self._controls) == 1 else f"seat {self._shown} to move"
        return Content(
            printable(controls.draw()).split("\n"),
            controls.colours,
            timeline.title,
            f"{progress(timeline, scene)}: {who if self._awaited else 'waiting'}",
            seat_entries(timeline, scene, secret=self._secret),
            {**controls.keys, "q": "quit"},
            "shift+arrows",
            self._message,
            timeline.log,
        )


def _check_legal(game: Game[Any], seat: int, action: Json) -> None:
    """A person never forfeits, even if the game's controls let an illegal action through."""
    if reason := game.clone().step({seat: action}).get(seat):
        raise GameError(reason)
