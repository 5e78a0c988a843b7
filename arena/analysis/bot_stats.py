"""How a bot behaved in an event: its faults, its times, and its score by map and by seat."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.match.spec import Fault


def fault_and_turn(fault: Fault) -> str:
    """Return the kind of a fault and when it came, such as "crash in turn 3"."""
    if fault.status in ("absent", "error"):
        return fault.status
    return f"{fault.status} in turn {fault.turn}" if fault.turn else f"{fault.status} at start-up"


class Example(NamedTuple):
    match: str
    fault: Fault


class Mean(NamedTuple):
    total: float = 0
    weight: float = 0

    @property
    def value(self) -> float | None:
        return self.total / self.weight if self.weight else None


@dataclass(slots=True)
class BotStats:
    faults: Counter[str] = field(default_factory=Counter)
    """The number of faults with each status."""
    examples: dict[str, Example] = field(default_factory=dict)
    """The first fault of each status."""
    stray: str = ""
    restart: str = ""
    warnings: dict[str, str] = field(default_factory=dict)
    """The first warning of each kind."""
    at_turn_limit: int = 0
    turn_ms: Mean = field(default_factory=Mean)
    max_ms: float = 0
    by_map: dict[int, Mean] = field(default_factory=dict)
    """The bot's score as the leaderboard measures it, for each map's number."""
    by_seat: dict[tuple[int, int], Mean] = field(default_factory=dict)
    """The bot's score for each seat, under the key (number of seats, seat)."""

    @property
    def example(self) -> Example | None:
        return next(iter(self.examples.values()), None)
