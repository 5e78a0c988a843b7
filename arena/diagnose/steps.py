"""These records say how each step of `arena check` went. All times are in seconds."""

from typing import Literal, TypeAlias

from msgspec import Struct

from arena.diagnose.probe import Divergence
from arena.match.spec import Fault, Limits, SeatResult

STEPS = BUILD, START, FIRST_TURN, WHOLE_MATCH, REUSE, DETERMINISM, TIME_MARGIN = (
    "build",
    "start",
    "first turn",
    "whole match",
    "reuse",
    "determinism",
    "time margin",
)

Mark: TypeAlias = Literal["ok", "warning", "FAILED", "not tried"]
Concern: TypeAlias = Literal["bank", "often close", "once close", "slower machine", "start"]


class _Tagged(Struct, frozen=True, tag=True):
    """A worker sends these as JSON, so each kind carries its name."""


class Place(Struct, frozen=True):
    seed: int
    seat: int
    turn: int


class Unusable(_Tagged, frozen=True):
    """The bot could not be unpacked or understood."""

    reason: str


class BuildFailed(_Tagged, frozen=True):
    cause: str
    output: str


class Built(_Tagged, frozen=True):
    command: list[str]
    files: int


class Ready(_Tagged, frozen=True):
    seconds: float


class FirstAction(_Tagged, frozen=True):
    action: str


class FaultInMatch(_Tagged, frozen=True):
    place: Place
    fault: Fault


class CrashOnEnd(_Tagged, frozen=True):
    """The bot died of the end message."""

    fault: Fault


class WholeMatch(_Tagged, frozen=True):
    """The bot played a match in seat 0 to its end, and a part of one in each of `other_seats`."""

    game: str
    turns: int
    seats: list[SeatResult]
    reason: str
    other_seats: list[int]
    stray: str
    exit_crash: Fault | None
    """The bot died in this way when its input was closed."""
    warnings: list[str] = []
    """These are sentences that follow the bot's name."""


class Agreement(_Tagged, frozen=True):
    """Another process chose as the first had in this many turns."""

    turns: int


class Disagreement(_Tagged, frozen=True):
    """Another process faulted, or chose differently from the first."""

    place: Place
    divergence: Divergence
    excuse: Literal["adapter", "clock"] | None = None
    """A bot may vary if it runs behind an adapter, or thinks until the clock stops it."""


class NotCompared(_Tagged, frozen=True):
    """A used process could not be compared with a fresh one."""

    reason: Literal["not offered", "moves vary"]


class TimeMargin(_Tagged, frozen=True):
    limits: Limits
    start: float
    """The slowest start took this long."""
    slowest: float
    slowest_turn: int
    drawn: float
    """This is the most that one match drew from the bank."""
    turns: int
    close_turns: int
    """This many turns took over `margin.CLOSE_SHARE` of the limit."""
    concerns: list[Concern]
    """The most serious concern comes first."""


Evidence: TypeAlias = (
    Unusable
    | BuildFailed
    | Built
    | Ready
    | FirstAction
    | FaultInMatch
    | CrashOnEnd
    | WholeMatch
    | Agreement
    | Disagreement
    | NotCompared
    | TimeMargin
)


class Step(Struct, frozen=True):
    name: str
    mark: Mark
    evidence: Evidence | None = None
    """A step that was not tried has no evidence."""
