"""The options of Tron."""

from typing import Annotated

from msgspec import Meta

from arena.games.interface import GameError, Options

Side = Annotated[int, Meta(ge=7, le=200)]


class TronOptions(Options, frozen=True, kw_only=True):
    """All options but `jar_seat_bias` control the map generator, and have no effect with a map file."""

    jar_seat_bias: bool = False
    """Reproduce the bug in the contest's referee that lets seat 0 enter the cell that seat 1 is leaving."""
    min_side: Side = 15
    """The smallest width and height of a map, in cells and including the border."""
    max_side: Side = 21
    max_walls: Annotated[float, Meta(ge=0, le=0.3)] = 0.15
    """The share of wall inside a map's border is drawn between 0 and this, and met roughly."""
    uneven_starts: Annotated[float, Meta(ge=0, le=1)] = 0.9
    """The share of maps whose starts are not symmetric. With three seats they are never symmetric."""

    def __post_init__(self) -> None:
        if self.min_side > self.max_side:
            raise GameError(
                f"min_side ({self.min_side}) is greater than max_side ({self.max_side}). Set both.",
                option="min_side",
            )
