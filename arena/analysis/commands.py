"""The commands that Arena suggests."""

import os
from collections.abc import Mapping
from typing import Any

from arena.config.params import assignments
from arena.entrants.events import Event
from arena.entrants.finding import Entrant, absolute
from arena.formats.base import Pairing
from arena.pathnames import relative, slashed
from arena.registry import spelling
from arena.system import commands

_FILE_ONLY_KEYS = ("command", "build", "python", "requirements", "files", "limits")


def flags(**given: object) -> list[str]:
    """`turn_ms=5` becomes `--turn-ms 5`, True the bare flag, and what is None or False is left out."""
    words = []
    for name, value in given.items():
        if value is not None and value is not False:
            flag = f"--{name.replace('_', '-')}"
            words += [flag] if value is True else [flag, str(value)]
    return words


def option_flags(options: Mapping[str, Any]) -> list[str]:
    return [word for key, value in options.items() for word in flags(option=assignments({key: value}))]


def match_command(event: Event, pairing: Pairing) -> str | None:
    """The `arena play` command that repeats a match, if a command line can say all that defines it."""
    settings, map = event.settings, event.settings.maps[pairing.map]
    entrants = {entrant.name: entrant for entrant in event.entrants}
    bots = [text for name in pairing.bots if (text := _bot_text(entrants[name]))]
    own = (entrants[name].entry for name in pairing.bots if not entrants[name].entry.is_builtin)
    # These two flags apply to all bots but the built-in ones, so those must agree on them.
    (protocol, framework), *others = {(each.protocol, each.framework) for each in own} or [(None, None)]
    if len(bots) < len(pairing.bots) or others or pairing.params or settings.on_fault != "last":
        return None
    words = ["arena", "play", spelling(settings.game), *bots, *option_flags(map.given_options)]
    start_flag = "from" if map.position else "map"
    words += flags(seed=pairing.seed, **{start_flag: map.path and relative(map.path)})
    if settings.limits:
        words += flags(turn_ms=settings.limits.turn_ms, bank_ms=settings.limits.bank_ms)
    framework = framework and relative(absolute(framework, settings.folder))
    return commands.join([*words, *flags(sandbox=settings.sandbox, protocol=protocol, framework=framework)])


def play_on_command(game: str, seats: int) -> str:
    """The start of the command that plays on from a position, with a place for each seat's bot."""
    return commands.join(["arena", "play", spelling(game), *["BOT"] * seats])


def _bot_text(entrant: Entrant) -> str | None:
    entry = entrant.entry
    # A class's bots have no path that a command could name.
    if not entrant.recipe or entrant.identity or any(getattr(entry, key) for key in _FILE_ONLY_KEYS):
        return None
    text = (
        slashed(os.path.join(".", relative(entrant.path))) if entrant.path else entry.builtin or entrant.name
    )
    text += f"@{entrant.revision.commit[:12]}" if entrant.revision else ""
    return f"{text}:{assignments(entry.params)}" if entry.params else text
