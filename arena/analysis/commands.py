"""The commands that Arena suggests."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from arena.config.maps import MapSetup
from arena.config.tournament import Event
from arena.entrants.finding import Entrant

_FILE_ONLY_KEYS = ("command", "build", "python", "files", "protocol", "framework", "limits")


def flags(**given: object) -> list[str]:
    """`turn_ms=5` becomes `--turn-ms 5`, True the bare flag, and what is None or False is left out."""
    words = []
    for name, value in given.items():
        if value is not None and value is not False:
            words += [f"--{name.replace('_', '-')}", *[str(value)] * (value is not True)]
    return words


def option_flags(options: Mapping[str, Any]) -> list[str]:
    return [word for key, value in options.items() for word in flags(option=f"{key}={_spelled(value)}")]


def match_command(event: Event, board: MapSetup, seed: int, seating: Sequence[str]) -> str | None:
    """The `arena play` for a match of a tournament, if a command line can say all that defines it."""
    entrants = {entrant.name: entrant for entrant in event.entrants}
    bots = [_bot_text(entrants[name]) for name in seating]
    if None in bots or event.on_fault != "last":
        return None
    words = ["arena", "play", event.game, *map(str, bots), *option_flags(board.given_options)]
    words += flags(seed=seed, map=board.path and os.path.relpath(board.path))
    if event.limits:
        words += flags(turn_ms=event.limits.turn_ms, bank_ms=event.limits.bank_ms)
    return shlex.join([*words, *flags(sandbox=event.sandbox)])


def _bot_text(entrant: Entrant) -> str | None:
    entry = entrant.entry
    if not entrant.recipe or any(getattr(entry, key) for key in _FILE_ONLY_KEYS):
        return None
    text = os.path.join(".", os.path.relpath(entrant.path)) if entrant.path else entry.builtin or entrant.name
    text += f"@{entrant.revision.commit[:12]}" if entrant.revision else ""
    params = ",".join(f"{key}={_spelled(value)}" for key, value in (entry.params or {}).items())
    return f"{text}:{params}" if params else text


def _spelled(value: Any) -> str:
    is_word = isinstance(value, str) and value.isalpha() and value not in ("true", "false", "null")
    return str(value) if is_word else json.dumps(value, separators=(",", ":"))
