"""A position is a match's start and the steps so far. Its file is JSON, and play can go on from it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any, Self

import msgspec
from msgspec import Struct

from arena.errors import ArenaError, InputError
from arena.game_file import source_of
from arena.games.interface import Game, GameError, Json
from arena.hashing import hash_text
from arena.registry import recorded_engine
from arena.textfile import OUTPUT_MARK, read_text

FORMAT = 1
MAX_POSITION_BYTES = 128 << 20


class _Header(Struct):
    format: int


class Position(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A match as it stood before one of its turns."""

    about: str = f"{OUTPUT_MARK}: a position to play on from"
    format: int = FORMAT
    game: str
    rules_version: int
    seats: int
    seed: int
    """The game draws its map and its chance from this seed."""
    bot_seed: int
    """The bots' seeds come from this one, unless the match that plays on has its own."""
    options: dict[str, Any]
    map_text: str | None
    early_drops: list[list[int]] = []
    """These groups of seats were dropped before the first step."""
    steps: list[dict[int, Any]]
    """Each step has its actions by seat. A seat that was to move and is missing was dropped in that step."""
    state_hash: str = ""
    """This shows whether the steps still lead where they did. A position that a person wrote leaves it out."""

    @property
    def turn(self) -> int:
        """The turn that is played next."""
        return len(self.steps) + 1

    def __repr__(self) -> str:
        return f"<arena.Position: {self.game}, turn {self.turn}>"

    def save(self, path: str | PathLike[str]) -> None:
        try:
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(position_json(self), encoding="utf-8")
        except OSError as error:
            raise InputError(
                f"cannot be written: {error.strerror}. Choose another place.", file=path
            ) from None

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        text = read_text(Path(path), MAX_POSITION_BYTES)
        try:
            if (found := msgspec.json.decode(text, type=_Header).format) > FORMAT:
                raise InputError(
                    f"has position format {found}, from a newer Arena. Upgrade Arena.", file=path
                )
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, RecursionError) as error:
            raise InputError(
                f"is not a position: {error!s:.200}. Save one with `arena replay DIR MATCH --turn N --save FILE`.",
                file=path,
            ) from None


def position_json(position: Position) -> str:
    """Each key and each step gets a line, so that a person can read the file and git can compare it."""
    lines = []
    for key, value in msgspec.structs.asdict(position).items():
        text = "[\n" + ",\n".join(map(_compact, value)) + "\n]" if key == "steps" else _compact(value)
        lines.append(f'"{key}": {text}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _compact(value: Json) -> str:
    return msgspec.json.encode(value).decode()


def state_hash(game: Game[Any]) -> str:
    return hash_text(game.integer_state())


def step_as_recorded(game: Game[Any], actions: dict[int, Json]) -> None:
    game.step(actions, [seat for seat in game.to_move() if seat not in actions])


def _check_seats(named: Iterable[int], possible: list[int], place: str) -> None:
    """A game ignores any other seat, so a slip in an edited file would pass unnoticed."""
    for seat in named:
        if seat not in possible:
            raise ArenaError(f"{place} of this position names seat {seat}. Choose from {possible} there.")


def game_at(position: Position, engine: type[Game[Any]] | None = None) -> Game[Any]:
    """Play a position's steps, and raise `ArenaError` unless play can go on from there."""
    engine = engine or recorded_engine(position.game, position.rules_version)
    if engine.rules_version != position.rules_version and (source := source_of(engine)):
        raise ArenaError(f"{source.short} has changed since this position. Save it again from a new match.")
    if engine.rules_version != position.rules_version:
        raise ArenaError(
            f"this position is for version {position.rules_version} of the {position.game} rules, but version "
            f"{engine.rules_version} is installed. Save it again from a new match."
        )
    try:
        game = engine.create(
            seats=position.seats, seed=position.seed, map_text=position.map_text, **position.options
        )
    except (GameError, TypeError) as error:
        raise ArenaError(f"this position's {position.game} game cannot be set up: {error}") from None
    for seats in position.early_drops:
        _check_seats(seats, game.playing(), "`early_drops`")
        game.drop(seats)
    for actions in position.steps:
        if game.to_move():
            _check_seats(actions, game.to_move(), f"step {game.turn + 1}")
            step_as_recorded(game, actions)
    if not game.to_move():
        raise ArenaError(
            f"this position's game is over after {game.turn} turn{'' if game.turn == 1 else 's'}. "
            "Save an earlier turn, or check the steps that you edited."
        )
    if position.state_hash not in ("", state_hash(game)):
        raise ArenaError(
            "this position's steps no longer lead to the state that was saved. "
            "If you have edited it on purpose, remove its `state_hash`."
        )
    return game
