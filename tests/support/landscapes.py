"""Made-up bots whose strength is a known function of their params, for the tuner's tests and benchmark."""

import math
from collections import deque
from random import Random

from arena.stats.param_range import ParamRange
from arena.stats.spsa import Spsa

KINDS = ("plain", "coupled", "steep", "integers", "edge", "wide")
START_ELO = 150


class Landscape:
    """A random quadratic bowl, with the start `START_ELO` below the best params in range.

    `coupled` turns the bowl's axes. `steep` makes one side of each param four times as steep. `integers` gives three
    params 2, 5 and 11 values. `edge` puts two params' optimum beyond their range. `wide` has ranges ten times as wide.
    """

    def __init__(self, kind, params, seed):
        self.rng = rng = Random(f"{params} {seed}")
        self.ranges = [ParamRange(-10.0, 10.0) if kind == "wide" else ParamRange(-1.0, 1.0)] * params
        self.peak, self.start = ([rng.uniform(-0.6, 0.6) for _ in range(params)] for _ in range(2))
        self.weights = [math.exp(rng.uniform(-1, 1)) for _ in range(params)]
        self.sides = [rng.choice((-1, 1)) for _ in range(params)]
        self.steepness = 4 if kind == "steep" else 1
        self.axes = _random_axes(params, rng) if kind == "coupled" else None
        if kind == "edge":
            self.peak[:2] = [1.4 * side for side in self.sides[:2]]
        for index, top in enumerate((1, 4, 10) if kind == "integers" else ()):
            self.ranges[index], self.weights[index] = ParamRange(0, top), self.weights[index] * (2 / top) ** 2
            for values in (self.peak, self.start):
                values[index] = self.ranges[index].value_at(values[index])
        self.floor = self._depth(
            [min(max(x, r.low), r.high) for x, r in zip(self.peak, self.ranges, strict=True)]
        )
        self.scale = START_ELO / (self._depth(self.start) - self.floor)

    def _depth(self, values):
        errors = [value - best for value, best in zip(values, self.peak, strict=True)]
        if self.axes:
            errors = [_dot(axis, errors) for axis in self.axes]
        return sum(
            weight * error**2 * (self.steepness if error * side > 0 else 1)
            for weight, error, side in zip(self.weights, errors, self.sides, strict=True)
        )

    def elo_short(self, values):
        return self.scale * (self._depth(values) - self.floor)

    def pair(self, first, second):
        """The first one's result in two games, from -1 to 1. Equal bots draw one game in ten."""
        gap = min(max(self.elo_short(first) - self.elo_short(second), -4000), 4000)
        score = 1 / (1 + 10 ** (gap / 400))
        draws = 0.4 * score * (1 - score)
        return sum(self.rng.choices((0.5, 0, -0.5), (score - draws / 2, draws, 1 - score - draws / 2), k=2))


def run_spsa(landscape, games, batch=16):
    pairs = games // 2
    spsa = Spsa(
        landscape.ranges, landscape.start, trials=pairs, batch=batch, seed=landscape.rng.getrandbits(32)
    )
    waiting = deque(spsa.ask() for _ in range(batch))
    for _ in range(pairs):
        trial = waiting.popleft()
        spsa.tell(trial, landscape.pair(trial.first, trial.second))
        waiting.append(spsa.ask())
    return spsa


def _dot(first, second):
    return sum(a * b for a, b in zip(first, second, strict=True))


def _random_axes(count, rng):
    axes = []
    for _ in range(count):
        axis = [rng.gauss() for _ in range(count)]
        for other in axes:
            overlap = _dot(axis, other)
            axis = [a - overlap * b for a, b in zip(axis, other, strict=True)]
        length = math.hypot(*axis)
        axes.append([a / length for a in axis])
    return axes
