"""Reads the YAML file of an outside referee, which then stands for a game."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, NoReturn

from msgspec import Meta, Struct, field

from arena.config.document import Document, errors_at
from arena.config.names import checked_name, name_after
from arena.config.settings import Command
from arena.errors import InputError
from arena.games.interface import Game, Options, TimeLimits
from arena.limits import MAX_MS, MAX_SEATS
from arena.match.outside.placeholders import PLACEHOLDER
from arena.match.replay import no_moves
from arena.match.spec import ResultForm
from arena.registry import engine_for, register
from arena.system import commands

_LIKE_A_PLACEHOLDER = re.compile(r"(?<!\$)\{[A-Za-z][\w.]*\}|%(P\d|ALL_PLAYERS|DIR)%")
_PLACEHOLDERS = "{seed}, {replay}, {bots} or {bot1}, {bot2}..., and {paths} or {path1}, {path2}..."


class RefereeFile(Struct, kw_only=True):
    name: str | None = None
    command: Command = ""
    seats: list[Annotated[int, Meta(ge=1, le=MAX_SEATS)]] = field(default_factory=lambda: [2])
    result: ResultForm = "json"
    timeout_s: Annotated[float, Meta(ge=0.1, le=MAX_MS // 1000)] = 600
    build: Command | None = None
    files: list[str] | None = None
    python: str | None = None
    requirements: list[str] | None = None
    env: dict[str, str] | None = None

    def words(self) -> list[str]:
        try:
            return commands.split(self.command) if isinstance(self.command, str) else self.command
        except ValueError as error:
            raise InputError(f"{error}. Check the quotes in `command`.") from None


class OutsideGame(Game[Options]):
    """It declares what a schedule needs to know of a referee's game, and can never be started."""

    summary = "an outside referee plays it"
    time_limits = TimeLimits(0, 0, 0)
    options_type = Options
    presets: ClassVar = {"": {}}
    rules_version = 0
    """The referee's files count instead, as its version."""
    path: ClassVar[Path]
    keys: ClassVar[RefereeFile]

    @classmethod
    def create(cls, **_: Any) -> NoReturn:
        raise InputError(no_moves(cls.path.name, "So it cannot be stepped through."))


def open_referee(path: Path) -> str:
    """Return the name of its game."""
    document = Document.from_file(path)
    keys = document.read(RefereeFile)
    seats = sorted(set(keys.seats))
    if not seats or (len(seats) > 2 and len(seats) <= seats[-1] - seats[0]):
        raise document.error(("seats",), "`seats` is a number, or the fewest and the most, as in [2, 4].")
    with errors_at(document.error, "command"):
        _check_command(keys.words(), seats[-1])
    with errors_at(document.error, "name"):
        name = checked_name(keys.name or name_after(path))
    path = Path(os.path.abspath(path))
    members = {"path": path, "keys": keys, "seat_counts": range(seats[0], seats[-1] + 1)}
    return register(name, type(name, (OutsideGame,), members), str(path))


def _check_command(words: list[str], seats: int) -> None:
    text = " ".join(words)
    if unknown := _LIKE_A_PLACEHOLDER.search(PLACEHOLDER.sub("", text)):
        in_a_bot = " Params belong in a bot's own `command`." if "params" in unknown[0] else ""
        raise InputError(f"`command` cannot have {unknown[0]:.60}. Use {_PLACEHOLDERS}{in_a_bot}")
    named = {found["seat"] for found in PLACEHOLDER.finditer(text) if found["seat"]}
    if not named:
        raise InputError("needs a `command` that takes the bots, as in `python play_game.py {seed} {bots}`.")
    if "s" not in named and (lacking := [seat for seat in range(1, seats + 1) if str(seat) not in named]):
        raise InputError(f"`command` lacks seat {lacking[0]}. Add {{bot{lacking[0]}}}, or lower `seats`.")


def outside_game(game: str) -> type[OutsideGame] | None:
    engine = engine_for(game)
    return engine if issubclass(engine, OutsideGame) else None


def refuse_outside(game: str, consequence: str) -> None:
    """Refuse what needs a game's moves or positions."""
    if outside_game(game):
        raise InputError(no_moves(game, consequence))
