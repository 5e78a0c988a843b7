"""The records of `arena check-game`. They are apart from the checks, which most workers never load."""

from typing import Any, TypeAlias

from msgspec import Struct

from arena.diagnose.steps import Mark


class GameCheckSpec(Struct, frozen=True, tag=True):
    id: str
    game: str
    """The game as the user named it."""
    seed: int
    seats: int | None
    map_file: str | None
    options: dict[str, Any]
    trace_only: bool = False


class GameStep(Struct, frozen=True, tag=True):
    name: str
    mark: Mark
    message: str = ""
    place: str = ""
    """The file and line of the game's code."""
    moment: str = ""
    """The seed, the turn and the actions."""


class Moment(Struct, frozen=True, tag=True):
    """The worker is about to call the game. If none of these comes for a long time, the game hangs."""

    text: str


class Running(Struct, frozen=True, tag=True):
    """A sample of the line that runs."""

    place: str


class GameCheckRecord(Struct, frozen=True, tag=True):
    id: str
    trace: dict[str, dict[str, str]] = {}
    """For each moment of some random games, a hash of what each member gave then."""
    refusal: str = ""
    """This says why the game cannot be loaded or started."""


GameCheckUpdate: TypeAlias = GameStep | Moment | Running
