"""People at the keyboard. They take their turns one after the other, each through the game's controls."""

from typing import Any

from arena.errors import InputError
from arena.games.interface import Game, GameError, Json
from arena.registry import game_class, game_names
from arena.views.escaping import printable
from arena.views.screen.layout import Layout, Page
from arena.views.screen.live import LiveReel
from arena.views.screen.panel import progress, seat_entries
from arena.views.screen.reel import one_line
from arena.views.screen.screen import Screen, has_keyboard, has_screen
from arena.views.screen.watching import Viewer, await_start


def check_playable(game: str) -> None:
    if not game_class(game).controls:
        playable = [name for name in game_names() if game_class(name).controls]
        raise InputError(
            f"{game} has no keyboard controls, so `human` cannot play it. Name bots and add --watch, "
            f"or play {', '.join(playable)}."
        )
    if not (has_screen() and has_keyboard()):
        raise InputError(
            "`human` needs a terminal for its keys and its screen. Run it in one, without a pipe or redirection."
        )


class Sitting:
    def __init__(self, reel: LiveReel, screen: Screen) -> None:
        self._reel, self._screen, self._game = reel, screen, reel.game
        assert reel.engine.controls
        self._controls = {seat: reel.engine.controls(seat, reel.game.setup(seat)) for seat in reel.people}
        self._layout = Layout()
        self._awaited: list[int] = []
        """The people who have yet to choose in this step."""
        self._shown = reel.people[0]
        self._secret = False
        self._message = ""

    def play(self) -> None:
        """Until the match is over or they quit. Once all of them are out, they watch the rest."""
        reel, screen = self._reel, self._screen
        typed: list[str] = []
        if not await_start(reel, screen, typed):
            return
        playing, changed = self._look(), True
        while playing and reel.turns is None:
            while typed and self._awaited and typed[0] != "q":
                self._press(typed.pop(0))
                changed = True
            if "q" in typed:
                return
            if changed or screen.stale:
                page = self._page()
                screen.show(self._layout.arrange(page, screen.size(), self._controls[self._shown].focus))
            typed += screen.wait(others=reel.sources())
            changed = reel.receive()
            while playing and reel.advance():
                playing, changed = self._look(), True
        if self._game.to_move() and not playing:
            Viewer(reel, screen, self._game.turn).watch()
        elif not playing:
            reel.finish(stop=False)

    def _look(self) -> bool:
        """Show the people a new position, and say whether any of them is still in the game."""
        game = self._game
        present = [seat for seat in self._controls if seat in game.playing()]
        for seat in present:
            self._controls[seat].see(game.observe(seat))
        self._awaited = [seat for seat in present if seat in game.to_move()]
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
        self._reel.choose(seat, action)
        del self._awaited[0]
        self._shown = self._awaited[0] if self._awaited else seat

    def _page(self) -> Page:
        reel, controls = self._reel, self._controls[self._shown]
        scene = reel.scenes[-1]
        who = "your move" if len(self._controls) == 1 else f"seat {self._shown} to move"
        return Page(
            printable(controls.draw()).split("\n"),
            controls.colours,
            reel.title,
            f"{progress(reel, scene)}: {who if self._awaited else 'waiting'}",
            seat_entries(reel, scene, secret=self._secret),
            {**controls.keys, "q": "quit"},
            "shift+arrows",
            self._message,
            reel.log,
        )


def _check_legal(game: Game[Any], seat: int, action: Json) -> None:
    """Whatever a game's controls let through, a person never forfeits."""
    if reason := game.clone().step({seat: action}).get(seat):
        raise GameError(reason)
