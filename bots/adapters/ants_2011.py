"""An adapter for bots of the Google AI Challenge 2011, which read their view as text and write orders and `go`."""

import re
from collections.abc import Iterator, Mapping

from arena.bots.adapters.text_bot import TextBot
from arena.bots.adapters.wrapped_bot import log
from arena.games.interface import Json

_KINDS = {"w": "new_water", "h": "hills", "a": "ants", "f": "food", "d": "dead"}
_ENDLESS_TURNS = 100_000
"""The `turns` of a game without a turn limit. The protocol needs a number, and some bots size tables by it."""

_ORDER = re.compile(r"o [+-]?[0-9]{1,7} [+-]?[0-9]{1,7} [nesw]")
# These limits keep a reply small enough for Arena's protocol, however many lines the bot writes.
_MAX_ORDERS, _MAX_OTHER_LINES, _OTHER_LINE_LENGTH = 30_000, 200, 80


def setup_text(setup: Json, *, loadtime: int, turntime: int, player_seed: int) -> str:
    values = {
        "turn": 0,
        "loadtime": loadtime,
        "turntime": turntime,
        "rows": setup["rows"],
        "cols": setup["cols"],
        "turns": _ENDLESS_TURNS if setup["max_turns"] is None else setup["max_turns"],
        **{name: setup[name] for name in ("viewradius2", "attackradius2", "spawnradius2")},
        "player_seed": player_seed,
    }
    return "".join(f"{name} {value}\n" for name, value in values.items()) + "ready\n"


def view_text(view: Mapping[str, Json]) -> str:
    return "".join(
        [
            f"{letter} {thing[0]} {thing[1]} {thing[2]}\n"
            if len(thing) == 3
            else f"{letter} {thing[0]} {thing[1]}\n"
            for letter, kind in _KINDS.items()
            for thing in view[kind]
        ]
    )


def turn_text(turn: int, observation: Json) -> str:
    return f"turn {turn}\n{view_text(observation)}go\n"


def end_text(observation: Json) -> str:
    end = observation["end"]
    # The contest said `crashed` or `timeout`. Arena tells no seat why another was dropped, so both are `crashed`.
    statuses = ["crashed" if status == "dropped" else status for status in end["status"]]
    lists = {
        "players": [end["players"]],
        "score": end["scores"],
        "status": statuses,
        "playerturns": end["player_turns"],
    }
    head = "".join(f"{name} {' '.join(map(str, values))}\n" for name, values in lists.items())
    return f"end\n{head}{view_text(observation)}go\n"


class Ants2011(TextBot):
    protocol = "ants-2011"
    how_to_answer = (
        "An ants-2011 bot ends its answer to `ready` and to each turn with the line `go`, and flushes stdout."
    )

    def start(self) -> None:
        super().start()
        loadtime, turntime = self.limits["start_ms"], self.limits["turn_ms"]
        self.wrapped.send(setup_text(self.setup, loadtime=loadtime, turntime=turntime, player_seed=self.seed))
        for line in self._lines_before_go():
            self.log_stray(line)
        self.finish_turn()

    def act(self, observation: Json) -> list[str]:
        """Pass the bot's lines on to the rules, which count each invalid one and forfeit a `strict` game for it."""
        self.wrapped.send(turn_text(self.turn, observation))
        lines: list[str] = []
        others = 0
        for line in self._lines_before_go():
            if _ORDER.fullmatch(line.lower()):
                if len(lines) < _MAX_ORDERS:
                    lines.append(line)
                continue
            self.log_stray(line)
            if (others := others + 1) <= _MAX_OTHER_LINES:
                lines.append(line[:_OTHER_LINE_LENGTH])
        self.finish_turn()
        return lines

    def _lines_before_go(self) -> Iterator[str]:
        while (line := " ".join(self.wait_for_output(self.wrapped.read_line).split())).lower() != "go":
            if line.startswith("#"):
                log(f"{line}\n".encode())
            elif line:
                yield line

    def last_message(self, observation: Json) -> str:
        return end_text(observation) if "end" in observation else ""


if __name__ == "__main__":
    Ants2011.serve()
