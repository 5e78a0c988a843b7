"""From the arguments of a regression test to one event for each old version."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from arena.config.document import Document
from arena.config.maps import RANDOM_MAP, MapSetup, load_map
from arena.config.settings import LimitSettings
from arena.config.tournament import Event
from arena.entrants.bot_text import split_bot
from arena.entrants.finding import Entrant, check_options, find_entrants, parse_bot, with_revision
from arena.entrants.git.repository import Repository
from arena.entrants.sources import expand
from arena.errors import InputError
from arena.limits import MAX_SEATS
from arena.registry import builtin_bots, game_class

_SECONDS = {"h": 3600, "m": 60, "s": 1, "": 1}
_SPAN = r"(\d{1,9}(?:\.\d+)?)\s*(h|m|s|$)\s*"


class RegressionSettings(Struct, kw_only=True):
    game: str = ""
    new: str = ""
    against: list[str] = []
    mode: Literal["non-regression", "improvement"] = "non-regression"
    width: Literal["quick", "default", "fine"] = "default"
    max_pairs: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    max_time: str | None = None
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] | None = None
    filler: str = "baseline"
    seed: int | None = None
    map: list[str] = []
    options: dict[str, Any] = {}
    limits: LimitSettings | None = None
    sandbox: bool = False


class Comparisons(Struct, frozen=True):
    settings: RegressionSettings
    events: list[Event]
    """One for each old version. The entrants are the new version, that one, and a filler if there is room."""
    spellings: dict[str, str]
    """How `arena play` is told each entrant."""
    seconds: float | None


def read_comparisons(arguments: Mapping[str, Any], warn: Callable[[str], None]) -> Comparisons:
    given = {key: value for key, value in arguments.items() if value is not None}
    settings = Document.from_mapping(given).read(RegressionSettings)
    game, here = settings.game.lower(), Path.cwd()
    game_class(game)
    seconds = None if settings.max_time is None else _seconds(settings.max_time)
    boards = _boards(game, settings, here)
    spellings: dict[str, str] = {}

    def enter(text: str, role: str) -> list[Entrant]:
        found = find_entrants(parse_bot(text, game, here, warn), game, here, warn, sandbox=settings.sandbox)
        if len(found) > 1 and role != "old":
            raise InputError(
                f"{text} names {len(found)} bots, but the {role} bot must be one. Name it alone."
            )
        target, _, params = split_bot(text, here)
        entrants = []
        for entrant in found:
            at = f"@{entrant.revision.name}" if entrant.revision else ""
            typed = (entrant.found_at or target + at) + params
            name = f"{typed} ({role})" if typed in spellings else typed
            # HEAD moves on, and a command that is printed now should still work then.
            moving = entrant.revision and re.match(r"HEAD|@", entrant.revision.name)
            commit = entrant.revision.commit[:12] if entrant.revision and moving else None
            spellings[name] = with_revision(typed, commit, game, here) if commit else typed
            # A version that is broken stops the test, however it was found.
            entrants.append(
                check_options(structs.replace(entrant, name=name, found_at=""), game, boards[0].options)
            )
        return entrants

    (new,) = enter(settings.new, "new")
    against = settings.against or [_at_head(settings.new, game, here)]
    for text in [] if settings.sandbox else against:  # the repository here has not been vetted
        _refuse_bare_revision(text, settings.new, game, here)
    olds = {old.name: old for text in dict.fromkeys(against) for old in enter(text, "old")}
    fillers = enter(settings.filler, "filler") if any(board.seats > 2 for board in boards) else []
    template = Event(
        "", game, 0, 1, "round-robin", boards, settings.limits, "last", True, None, [], settings.sandbox
    )
    events = [
        structs.replace(template, name=name, entrants=[new, old, *fillers]) for name, old in olds.items()
    ]
    return Comparisons(settings, events, spellings, seconds)


def _refuse_bare_revision(text: str, new: str, game: str, here: Path) -> None:
    if text.lower() in builtin_bots(game) or os.path.lexists(here / text) or re.search(r"@|:", text):
        return
    try:
        meant = Repository.around(here).find(text) and with_revision(new, text, game, here)
    except InputError:
        return
    if meant:
        raise InputError(f"{text} is a revision, not a bot. Write --against {meant}.")


def _at_head(new: str, game: str, here: Path) -> str:
    try:
        return with_revision(new, "HEAD", game, here)
    except InputError:
        raise InputError(
            f"{new} has no history to compare it with. Name the old version with --against."
        ) from None


def _boards(game: str, settings: RegressionSettings, here: Path) -> list[MapSetup]:
    boards: dict[str, MapSetup] = {}
    for text in settings.map or [RANDOM_MAP]:
        paths: list[Path | None] = [None] if text.lower() == RANDOM_MAP else [*expand(text, here)]
        if not paths:
            raise InputError(f"there is no map at {here / text}. Check the path.")
        for path in paths:
            board = load_map(game, path, settings.seats, settings.options)
            name = os.path.relpath(path, here).encode(errors="replace").decode() if path else board.name
            boards.setdefault(board.map_hash, structs.replace(board, name=name))
    return list(boards.values())


def _seconds(text: str) -> float:
    spelled = text.strip().lower()
    if re.fullmatch(f"(?:{_SPAN})+", spelled) and (
        seconds := sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_SPAN, spelled))
    ):
        return seconds
    raise InputError(
        f"{text!r} is not a length of time above 0. Give seconds, or write it like 10m or 1h30m."
    )
