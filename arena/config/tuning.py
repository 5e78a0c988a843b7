"""Reads the arguments of a tuning into checked settings."""

import re
from collections.abc import Mapping
from typing import Annotated, Any

from msgspec import Meta, field

from arena.config.comparison import ComparisonSettings
from arena.errors import InputError, suggest
from arena.stats.param_range import ParamRange, Params

DEFAULT_GAMES, DEFAULT_BATCH = 4000, 16
MAX_PARAMS = 200
MAX_BOUND = 10**15
"""JavaScript and a C++ double keep integers below this exactly."""
_SMALLEST = 1e-15
_NUMBER = r"\s*([-+]?(?:\d{1,40}\.?\d{0,40}|\.\d{1,40})(?:e[-+]?\d{1,3})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}:{_NUMBER}(:\s*log\s*)?", re.ASCII | re.IGNORECASE)


class TuningSettings(ComparisonSettings, kw_only=True):
    bot: str = ""
    params: dict[str, list[str]] = field(default_factory=dict)
    games: Annotated[int, Meta(ge=1, le=10**9)] = DEFAULT_GAMES
    batch: Annotated[int, Meta(ge=1, le=10_000)] = DEFAULT_BATCH
    against: list[str] = field(default_factory=list)

    def ranges(self) -> dict[str, ParamRange]:
        """They are sorted, so that their order on the command line does not change the run."""
        if not 0 < len(self.params) <= MAX_PARAMS:
            raise InputError(f"name from 1 to {MAX_PARAMS} params to tune, as in --param risk=0.0:10.0.")
        return {name: _read_range(name, ":".join(self.params[name])) for name in sorted(self.params)}


def _read_range(name: str, text: str) -> ParamRange:
    if not (name and (parts := _RANGE.fullmatch(text))):
        raise InputError(
            f"{name:.60}={text:.60} is not a range. Write NAME=LOW:HIGH or NAME=LOW:HIGH:log, as in risk=0.0:10.0."
        )
    number = float if re.search("[.eE]", parts[1] + parts[2]) else int
    found = ParamRange(number(parts[1]), number(parts[2]), bool(parts[3]))
    low, high, subject = found.low, found.high, f"the range {name:.60}={text:.60}"
    if low > high:
        raise InputError(f"{subject} is reversed. Write {name}={ParamRange(high, low, found.log)}.")
    if max(-low, high) > MAX_BOUND:
        raise InputError(f"{subject} reaches beyond ±{MAX_BOUND:.0e}. Narrow it.")
    if high - low < _SMALLEST * max(1, -low, high):
        raise InputError(f"{subject} is empty. Widen it, or fix the value with BOT:{name}={low}.")
    if found.log and low < _SMALLEST:
        raise InputError(f"{subject} is logarithmic, so it must begin above 0, at {_SMALLEST} or more.")
    return found


def start_values(
    bot: str, ranges: Mapping[str, ParamRange], given: Mapping[str, Any], declared: Mapping[str, Any] | None
) -> Params:
    """The bot's present params, and the middle of the range for one that it lacks."""
    start = {}
    for name, within in ranges.items():
        if declared is not None and name not in declared:
            advice = suggest(name, declared) if declared else "It declares none."
            raise InputError(f"{bot} does not declare the param {name!r:.60}. {advice}")
        value = {**(declared or {}), **given}.get(name)
        if value is None:
            value = within.value_at(0)
        elif not isinstance(value, int | float):
            raise InputError(
                f"only numbers can be tuned, but {name} is {value!r:.60} in {bot}. Use a `grid`."
            )
        elif not within.low <= value <= within.high:
            raise InputError(
                f"{bot} starts with {name}={value}, outside the range {within}. "
                f"Widen the range, or give another start by ending the bot in :{name}=VALUE."
            )
        elif within.is_integer and value != int(value):
            raise InputError(
                f"{bot} starts with {name}={value}, but the range {within} has only whole numbers. "
                f"Write {name}={ParamRange(float(within.low), float(within.high), within.log)}."
            )
        start[name] = int(value) if within.is_integer else float(value)
    return start
