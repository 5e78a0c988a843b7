"""The whole terminal as a screen of styled lines, with named keys."""

import math
from collections.abc import Sequence
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from arena.system import keeper, terminal
from arena.views.screen.keys import KeyReader

# The first switches to the alternate screen, hides the cursor and turns wrapping off. The second undoes that.
_OPENING = "\x1b[?1049h\x1b[?25l\x1b[?7l"
_CLOSING = "\x1b[0m\x1b[?7h\x1b[?25h\x1b[?1049l"


class Screen(terminal.Terminal):
    def __init__(self) -> None:
        super().__init__(_OPENING, _CLOSING)
        self._console = Console(force_terminal=True, highlight=False, soft_wrap=True)
        self._keys = KeyReader()
        self._shown: list[Text] = []

    def show(self, lines: Sequence[Text]) -> None:
        """Write only the lines that have changed."""
        parts = ["\x1b[2J"] if self.needs_redraw else []
        shown = [] if self.needs_redraw else self._shown
        for number, (line, old) in enumerate(zip_longest(lines, shown, fillvalue=Text()), 1):
            if line != old:
                with self._console.capture() as drawn:
                    self._console.print(line, end="")
                parts.append(f"\x1b[{number};1H\x1b[2K{drawn.get()}")
        self._shown, self.needs_redraw = list(lines), False
        self.write("".join(parts))

    def wait(self, seconds: float = math.inf, others: Sequence[keeper.KeptProcess] = ()) -> list[str]:
        """Return the keys pressed within the time. It may return early, and does when one of `others` has output."""
        return self._keys.read(self.read(seconds, others))
