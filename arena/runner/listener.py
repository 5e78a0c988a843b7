"""What the runner reports as it works. It never prints or draws anything itself."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from arena.entrants.events import Event
from arena.formats.base import Format, Pairing


@dataclass
class Counts:
    total: int = 0
    reused: int = 0
    played: int = 0
    failed: int = 0
    """The matches that were lost to an exception in an engine."""


class EngineFailure(NamedTuple):
    """An exception in a game's engine, which costs one match."""

    event: Event
    pairing: Pairing
    match_id: str
    traceback: str


class Listener:
    """This one ignores everything. The views override what they show."""

    def note(self, message: str) -> None:
        """Something has happened that needs no action."""

    def warn(self, message: str) -> None:
        """Something may not be as the user wants it, but the command goes on."""

    def warn_about(self, bot: str, warnings: Mapping[str, str]) -> None:
        """A match has warnings about a bot, as in `SeatResult`. Later matches may repeat their kinds."""

    def building(self, bot: str, command: Sequence[str]) -> None:
        """A bot's build is about to run."""

    @contextmanager
    def working(self, total: int, done: int, unit: str, formats: Sequence[Format] = ()) -> Iterator[None]:
        """Wraps a long piece of work, of which `done` units are finished already."""
        yield

    def expect(self, total: int) -> None:
        """The work has turned out to be of another size."""

    def advance(self, units: int = 1) -> None:
        """More of the work is finished."""

    def engine_failed(self, failure: EngineFailure) -> None:
        """A match has no result, through no fault of a bot."""
