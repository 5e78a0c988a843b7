"""The options of Ants."""

from typing import Annotated, Literal

from msgspec import Meta

from arena.games.interface import GameError, Options

Radius2 = Annotated[int, Meta(ge=0, le=1_000_000)]
Amount = Annotated[int, Meta(ge=0, le=1000)]
Divisor = Annotated[int, Meta(ge=1, le=1_000_000)]
Area = Annotated[int, Meta(ge=400, le=5000)]


class AntsOptions(Options, frozen=True, kw_only=True):
    """The rules' options have the contest's names. The last four control the map generator."""

    viewradius2: Radius2 = 77
    attackradius2: Radius2 = 5
    spawnradius2: Radius2 = 1
    """The radius within which food is gathered."""
    cutoff_percent: Annotated[float, Meta(gt=0.5, le=1)] = 0.85
    cutoff_turn: Annotated[int, Meta(ge=1)] = 150
    scenario: bool = False
    """Keep the ants and the food that the map file shows."""
    strict: bool = False
    """An invalid order forfeits the seat."""
    food: Literal["symmetric", "none"] = "symmetric"
    food_rate: Amount | None = None
    """Each seat gets this much food in `food_turn` turns. Each of these four is drawn in secret if it is None."""
    food_turn: Divisor | None = None
    food_start: Divisor | None = None
    """The game starts with one food for this many squares of land."""
    food_visible: Amount | None = None
    """This much of the starting food is in each seat's sight."""
    terrain: Literal["any", "maze", "random_walk"] = "any"
    min_area: Area = 700
    """The number of squares for each seat is drawn between this and `max_area`, and met roughly."""
    max_area: Area = 900
    hills: Annotated[int, Meta(ge=1, le=4)] = 1
    """The number of hills that each seat has."""

    def __post_init__(self) -> None:
        if self.min_area > self.max_area:
            raise GameError(
                f"min_area ({self.min_area}) is greater than max_area ({self.max_area}). Set both.",
                option="min_area",
            )
