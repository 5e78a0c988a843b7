"""Simultaneous perturbation stochastic approximation (Spall, 1992), with the averaging of Polyak and Ruppert.

Each trial compares two candidates that lie on opposite sides of the present position in every param, and the position
moves towards the winner. Both candidates are also shifted a little the same way, which shows how sharply the strength
falls off. A param's spread follows that, so a range that is far too wide needs no step size from the user.

The steps depend on the number of trials so far, and not on the budget, so a longer run begins like a shorter one.
The constants were chosen with benchmarks/tuning.py. A stored run is read by repeating these steps, so they must stay.

The answer is the mean position over the second half of the trials.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from arena.games.dice import Dice
from arena.stats.param_range import ParamRange

_FIRST_SPREAD, _LEAST_SPREAD, _MOST_SPREAD = 0.3, 0.001, 0.4
_SHIFT = 0.3
"""Both candidates are shifted by this share of the spread."""
_WARM_UP = 30
"""The rates below begin to decay after about this many trials."""
_STEP, _STEP_DECAY = 0.55, 0.7
_SPREAD_RATE, _SPREAD_RATE_DECAY = 0.15, 0.4
_CURVATURE, _CURVATURE_DECAY = 0.22, 0.25
"""A spread grows while the shift shows less curvature than this. The decay narrows it, which a steep side needs."""
_MEMORY = 50
"""Leads are scaled by their root mean square over about this many trials."""
_LARGEST_LEAD, _INFINITE_LEAD = 3.0, 1.5
"""Between equal bots, winning both games of a pair is a scaled lead of about 1.5."""
_LEAST_EVIDENCE = 9.0
"""In simulation, a param without any effect stays below this in 19 runs of 20."""

Values = tuple[int | float, ...]


class Perturbation(NamedTuple):
    """How one trial varies one param."""

    direction: int
    """The first candidate lies this way from the middle, and the second the other way."""
    shift: int
    """The middle lies this way from the position."""


class Trial(NamedTuple):
    first: Values
    second: Values
    perturbations: list[Perturbation]


@dataclass
class Effect:
    """A regression of the measured slopes on their places. Without an effect, both its coefficients are 0."""

    weight: float = 0
    places: float = 0
    squared_places: float = 0
    slopes: float = 0
    products: float = 0

    def add(self, first: float, second: float, lead: float) -> None:
        """Take in the lead of one position over another. The further apart they are, the more it weighs."""
        place, distance = (first + second) / 2, first - second
        self.weight += distance**2
        self.places += distance**2 * place
        self.squared_places += distance**2 * place**2
        self.slopes += distance * lead
        self.products += distance * lead * place

    @property
    def is_shown(self) -> bool:
        """Whether the strength rises to one side, or falls to both."""
        if not self.weight:
            return False
        variation = self.squared_places - self.places**2 / self.weight
        curvature = min(0, self.products - self.slopes * self.places / self.weight)
        return self.slopes**2 / self.weight + curvature**2 / max(variation, 1e-12) > _LEAST_EVIDENCE


class Spsa:
    """`trials` is the budget, and up to `batch` trials wait for their results at a time."""

    def __init__(
        self, ranges: Sequence[ParamRange], start: Sequence[float], *, trials: int, batch: int, seed: int
    ) -> None:
        self._ranges, self._batch, self._dice = ranges, batch, Dice(seed)
        self.positions = [each.position_of(value) for each, value in zip(ranges, start, strict=True)]
        self.spreads = [_FIRST_SPREAD] * len(ranges)
        self.effects = [Effect() for _ in ranges]
        self.finished = 0
        """The number of results so far."""
        self._unaveraged, self._means = trials // 2, list(self.positions)
        self._mean_square, self._finite_leads = 0.0, 0

    def ask(self) -> Trial:
        first, second, perturbations = [], [], []
        for each, position, spread in zip(self._ranges, self.positions, self.spreads, strict=True):
            direction, shift = (2 * self._dice.below(2) - 1 for _ in range(2))
            middle, rounding = position + shift * _SHIFT * spread, self._dice.bits() / 2**64
            first.append(each.value_at(middle + direction * spread, rounding))
            second.append(each.value_at(middle - direction * spread, rounding))
            perturbations.append(Perturbation(direction, shift))
        return Trial(tuple(first), tuple(second), perturbations)

    def tell(self, trial: Trial, lead: float) -> None:
        """`lead` is the first candidate's over the second, in any unit. An infinite one is a clear win."""
        lead, age, share = self._scaled(lead), 1 + self.finished / _WARM_UP, len(self._ranges) ** -0.5
        # The trials of a batch do not know each other's results, so together they must not overshoot.
        step = min(share * _STEP / age**_STEP_DECAY, 1 / self._batch)
        rate = min(share * _SPREAD_RATE / age**_SPREAD_RATE_DECAY, 1 / self._batch)
        wanted_curvature = share * _CURVATURE / age**_CURVATURE_DECAY
        self.finished += 1
        averaged = max(1, self.finished - self._unaveraged)
        for index, (first, second, perturbation) in enumerate(zip(*trial, strict=True)):
            position_of = self._ranges[index].position_of
            self.effects[index].add(position_of(first), position_of(second), lead)
            spread, slope = self.spreads[index], lead * perturbation.direction
            # The position may pass an edge, so that its mean can reach it.
            position = _clip(self.positions[index] + step * spread * slope, -1 - spread, 1 + spread)
            spread *= math.exp(rate * (wanted_curvature + slope * perturbation.shift))
            self.positions[index], self.spreads[index] = position, _clip(spread, _LEAST_SPREAD, _MOST_SPREAD)
            self._means[index] += (position - self._means[index]) / averaged

    def best(self) -> Values:
        """The mean position over the second half of the trials, or the present one before that."""
        return tuple(each.value_at(mean) for each, mean in zip(self._ranges, self._means, strict=True))

    def _scaled(self, lead: float) -> float:
        if math.isinf(lead):
            return math.copysign(_INFINITE_LEAD, lead)
        self._finite_leads += 1
        self._mean_square += (lead * lead - self._mean_square) / min(self._finite_leads, _MEMORY)
        return _clip(lead / math.sqrt(self._mean_square), -_LARGEST_LEAD, _LARGEST_LEAD) if lead else 0.0


def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
