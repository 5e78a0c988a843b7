"""The terms of a tuning, with the range of each param. The tuner sees each range as the positions from -1 to 1."""

import math

from msgspec import Struct

_DIGITS = 4
"""A value is rounded to this many digits of the range's width, or of itself if the range is logarithmic."""

Params = dict[str, int | float]


class ParamRange(Struct, frozen=True):
    low: int | float
    high: int | float
    log: bool = False

    def __str__(self) -> str:
        return f"{self.low}:{self.high}{':log' if self.log else ''}"

    @property
    def is_integer(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)

    def position_of(self, value: float) -> float:
        low, high, value = map(math.log if self.log else float, (self.low, self.high, value))
        return 2 * (value - low) / (high - low) - 1

    def value_at(self, position: float, rounding: float = 0.5) -> int | float:
        """A uniformly random `rounding` makes an integer's mean the exact value."""
        value = self.exact_value_at(position)
        if self.is_integer:
            value = math.floor(value + rounding)
        else:
            size = value if self.log else self.high - self.low
            value = round(value, _DIGITS - math.ceil(math.log10(size))) + 0.0  # This turns -0.0 into 0.0.
        return min(max(value, self.low), self.high)

    def exact_value_at(self, position: float) -> float:
        share = (min(max(position, -1), 1) + 1) / 2
        if self.log:
            return math.exp(math.log(self.low) * (1 - share) + math.log(self.high) * share)
        return self.low * (1 - share) + self.high * share


class SearchTerms(Struct, frozen=True):
    ranges: dict[str, ParamRange]
    start: Params
    """It has the names of `ranges`, in their order."""
    pairs: int
    """The whole budget."""
    batch: int
    seed: int
    opponents: int
