"""What a tournament may choose about Pacman."""

from typing import Annotated

from msgspec import Meta

from arena.games.interface import GameError, Options

CARRY = "carry"
CLASSIC = "classic"


class PacmanOptions(Options, frozen=True, kw_only=True):
    """`max_turns` counts single agents' moves. The last four options steer the maze generator only."""

    legacy_bugs: bool = False
    """Play two defects of Berkeley's engine: the bite on banking, and the owner of a border capsule."""
    fog: bool = True
    """Hide distant opponents, and add noise to the sonar."""
    start_agent: Annotated[int, Meta(ge=0, le=1)] | None = None
    """The agent that moves first. Without it, the seed tosses a coin."""
    width: Annotated[int, Meta(ge=12, le=200, multiple_of=2)] = 34
    """In cells, with the outer wall."""
    height: Annotated[int, Meta(ge=7, le=200)] = 18
    dots: Annotated[int, Meta(ge=0)] = 30
    """In each half, or as many as fit."""
    capsules: Annotated[int, Meta(ge=0)] = 2
    """In each half, or as many as fit."""

    def __post_init__(self) -> None:
        if self.preset == CLASSIC and not self.legacy_bugs:
            raise GameError(
                "preset classic exists only with legacy_bugs on. Leave the option out, or use preset carry.",
                option="legacy_bugs",
            )
