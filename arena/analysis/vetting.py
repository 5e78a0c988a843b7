"""What `arena check FILE` has found out about a tournament's entrants."""

from typing import NamedTuple

from arena.diagnose.steps import Step
from arena.entrants.events import Event


class VettedEvent(NamedTuple):
    event: Event
    failures: dict[str, Step]
    """The step at which each unusable entrant failed, by its name."""


class Vetting(NamedTuple):
    events: list[VettedEvent]
    warnings: list[str]
    """Those from finding the bots, such as what was not entered."""
