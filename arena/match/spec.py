"""What goes into a match, and what comes out. These records travel between processes and into the store."""

from typing import Any, Literal, TypeAlias

from msgspec import Struct

Status: TypeAlias = Literal["ok", "timeout", "crash", "illegal", "protocol", "memory", "absent"]
OnFault: TypeAlias = Literal["last", "rules"]


class Limits(Struct, frozen=True):
    start_ms: int
    """From the `start` message to `ready`, the launch of the process included."""
    turn_ms: int
    bank_ms: int
    """For the whole match; it pays for what a turn takes beyond `turn_ms`."""
    memory_mb: int = 2048
    """Resident memory of the bot's whole process tree, in MiB."""


class Program(Struct, frozen=True):
    """A command that is ready to run on this machine."""

    command: list[str]
    folder: str
    environment: dict[str, str] = {}
    """Variables to set beyond Arena's own."""
    copied: dict[str, str] = {}
    """For each folder of the copy that runs, the one that it was taken from."""

    def as_authored(self, text: str) -> str:
        """Make the paths in a traceback lead to the files that the author edits."""
        for copy, original in self.copied.items():
            text = text.replace(copy, original)
        return text


class Seat(Struct, frozen=True):
    bot: str
    version: str
    params: dict[str, Any]
    limits: Limits
    program: Program | None
    absence: str = ""
    """Why there is no program."""
    reuse: bool = True
    """False overrules the bot's offer to play another match."""


class MatchSpec(Struct, frozen=True, tag=True):
    id: str
    game: str
    options: dict[str, Any]
    map_text: str | None
    seed: int
    seats: list[Seat]
    on_fault: OnFault = "last"


class Fault(Struct, frozen=True):
    seat: int
    status: Status
    turn: int
    """0 before the first step."""
    message: str
    sent: str = ""
    """The line that the bot was to answer."""
    output: str = ""
    """The end of what it wrote to stdout in that turn."""
    stderr: str = ""
    """The end of its log."""


class SeatResult(Struct, frozen=True, array_like=True):
    """Stored as a JSON array, so a new field goes last and has a default."""

    bot: str
    version: str
    rank: int
    score: int | float
    status: Status
    mean_ms: float | None
    """None if the seat was never asked to move."""
    max_ms: float | None
    stray: str = ""
    """The first line on its stdout that was no answer."""
    restart: str = ""
    """What had become of the process that it offered for reuse, if that had to be replaced."""


class MatchRecord(Struct, frozen=True, tag=True):
    id: str
    seats: list[SeatResult]
    turns: int
    reason: str
    start_hash: int
    """Equal for matches with the same starting position and chance."""
    moves_hash: int
    faults: list[Fault]
    replay: bytes
