"""What a tournament may choose about Tron."""

from typing import Annotated

from msgspec import Meta

from arena.games.interface import GameError, Options

Side = Annotated[int, Meta(ge=7, le=200)]


class TronOptions(Options, frozen=True, kw_only=True):
    """All but `jar_seat_bias` steer the map generator, and mean nothing beside a map file."""

    jar_seat_bias: bool = False
    """Play the defect of the contest's referee, which lets seat 0 enter the cell that seat 1 is leaving."""
    min_side: Side = 15
    """The least width and height, in cells, with the border."""
    max_side: Side = 21
    max_walls: Annotated[float, Meta(ge=0, le=0.3)] = 0.15
    """Each map aims at a share of wall inside its border that is between 0 and this."""
    uneven_starts: Annotated[float, Meta(ge=0, le=1)] = 0.9
    """The share of maps whose starts are not images of each other. For three seats they never are."""

    def __post_init__(self) -> None:
        if self.min_side > self.max_side:
            raise GameError(
                f"min_side ({self.min_side}) is greater than max_side ({self.max_side}). Set both.",
                option="min_side",
            )
