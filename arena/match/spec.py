"""These records go into a match and come out of it. They travel between processes and into the store."""

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias

from msgspec import Struct, field, structs

from arena.game_file import GameSource
from arena.hashing import hash_text
from arena.match.position import Position

Status: TypeAlias = Literal["ok", "timeout", "crash", "illegal", "protocol", "memory", "absent", "error"]
"""An outside referee says only that a bot failed, which is an "error"."""
OnFault: TypeAlias = Literal["last", "rules"]
ResultForm: TypeAlias = Literal["json", "scores"]


class Limits(Struct, frozen=True, omit_defaults=True):
    """Match ids hash this record's JSON. It leaves out a new limit at its default, so that stored ids stay valid."""

    start_ms: int
    """This time runs from the `start` message to `ready`, and includes the launch of the process."""
    turn_ms: int
    bank_ms: int
    """The bank lasts for the whole match, and pays for what a turn takes beyond `turn_ms`."""
    memory_mb: int = field(default_factory=lambda: 2048)  # Unlike a plain default, this is never left out.
    """This limits the resident memory of the bot's whole process tree, in MiB."""
    ponder: bool = True
    """False pauses the bot's whole process tree between its turns."""


class Program(Struct, frozen=True):
    """A program is a command that is ready to run on this machine."""

    command: list[str]
    folder: str
    environment: dict[str, str] = {}
    """These variables are set in addition to Arena's own."""
    copied: dict[str, str] = {}
    """A bot runs from a copy of its files. This maps each folder of the copy to its original."""
    start_note: str = ""
    """This is added to the message of a fault that may come from starting the wrong thing."""
    metric_warnings: dict[str, str] = {}
    """These are its adapter's, if it has one."""
    temp_folder: str = ""
    """An outside referee's matches put their files here. The path has nothing in it that a shell would read."""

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
    """This says why there is no program."""
    reuse: bool = True
    """False overrules the bot's offer to play another match."""
    params_checked: bool = False
    """This is true if any unknown params were reported before the match, as a built-in bot's are."""
    reuse_group: str = ""
    """Seats of one group share processes, whatever their params. Without one, only a version's own seats do."""
    identity: str = ""
    """This stands for the bot's name, if that may change."""

    def with_params(self, params: Mapping[str, float]) -> Self:
        version = "v" + hash_text(self.version, params, size=6)
        return structs.replace(self, version=version, params={**self.params, **params})

    def as_authored(self, text: str) -> str:
        return self.program.as_authored(text) if self.program else text


class OutsideReferee(Struct, frozen=True):
    """This program starts the bots and plays the match. Its command still has its placeholders."""

    seat: Seat
    """It is copied, built and versioned as a bot is."""
    result: ResultForm
    seconds: float


class MatchSpec(Struct, frozen=True, tag=True):
    id: str
    game: str
    options: dict[str, Any]
    map_text: str | None
    seed: int
    seats: list[Seat]
    on_fault: OnFault = "last"
    position: Position | None = None
    """The match plays on from this. The game then has the position's seed, and `seed` is only for the bots."""
    source: GameSource | None = None
    """The rules, if the game is a Python file."""
    referee: OutsideReferee | None = None

    @property
    def opening_turns(self) -> int:
        """The number of turns whose moves the position decides."""
        return len(self.position.steps) if self.position else 0


class Fault(Struct, frozen=True):
    seat: int
    status: Status
    turn: int
    """The turn is 0 for a fault before the first step."""
    message: str
    sent: str = ""
    """The bot was to answer this line."""
    output: str = ""
    """This is the end of what the bot wrote to stdout in that turn."""
    stderr: str = ""
    """This is the end of the bot's log."""


class SeatResult(Struct, frozen=True, array_like=True, gc=False):
    """The store keeps this as a JSON array, so a new field goes last and has a default."""

    bot: str
    version: str
    rank: int
    score: int | float
    status: Status
    mean_ms: float | None
    """Both times are None if the seat was never asked to move."""
    max_ms: float | None
    stray: str = ""
    """This is the first line on the bot's stdout that was not a reply."""
    restart: str = ""
    """If a process that the bot offered for reuse had to be replaced, this says why."""
    warnings: dict[str, str] | None = None
    """For each kind of warning, sentences that follow the bot's name."""
    metrics: dict[str, float] | None = None
    """Each metric's mean over the turns in which the bot reported it."""
    identity: str = ""


class MatchRecord(Struct, frozen=True, tag=True):
    id: str
    seats: list[SeatResult]
    turns: int
    reason: str
    start_hash: int
    """Matches with the same starting position and the same chance have the same hash."""
    moves_hash: int
    faults: list[Fault]
    replay: bytes
    facts: dict[str, bool | int | float | str] = {}
    warnings: dict[str, str] = {}
    """For each kind of warning, sentences that follow the game's name. They are not stored."""
