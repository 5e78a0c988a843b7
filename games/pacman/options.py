"""The options of Pacman."""

from typing import Annotated

from msgspec import Meta

from arena.games.interface import GameError, Options

CARRY = "carry"
CLASSIC = "classic"


class PacmanOptions(Options, frozen=True, kw_only=True):
    """`max_turns` counts single agents' moves. The last four options control only the maze generator."""

    legacy_bugs: bool = False
    """Reproduce two bugs of Berkeley's engine: eating one's own dot when scoring, and who owns a border capsule."""
    fog: bool = True
    """Hide distant opponents, and add noise to the sonar."""
    start_agent: Annotated[int, Meta(ge=0, le=1)] | None = None
    """The agent that moves first. With None, it is drawn from the seed."""
    width: Annotated[int, Meta(ge=12, le=200, multiple_of=2)] = 34
    """The maze's width in cells, including the outer wall."""
    height: Annotated[int, Meta(ge=7, le=200)] = 18
    dots: Annotated[int, Meta(ge=0)] = 30
    """The number of dots in each half. A small maze gets as many as fit."""
    capsules: Annotated[int, Meta(ge=0)] = 2
    """The number of capsules in each half. A small maze gets as many as fit."""

    def __post_init__(self) -> None:
        if self.preset == CLASSIC and not self.legacy_bugs:
            raise GameError(
                "preset classic exists only with legacy_bugs on. Leave the option out, or use preset carry.",
                option="legacy_bugs",
            )
