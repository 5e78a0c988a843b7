"""Reads the arguments of a regression test into checked settings."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from msgspec import Meta, field, structs

from arena.config.comparison import ComparisonSettings
from arena.errors import InputError
from arena.stats.sequential import ALPHA, BETA, Design, default_bounds, design

_NARROWEST_ELO = 0.5
_Elo = Annotated[float, Meta(ge=-1000, le=1000)]
_Risk = Annotated[float, Meta(ge=0.0001, le=0.4)]
_SECONDS = {"h": 3600, "m": 60, "s": 1, "": 1}
_SPAN = r"(\d{1,9}(?:\.\d+)?)\s*(h|m|s|$)\s*"


class RegressionSettings(ComparisonSettings, kw_only=True):
    new: str = ""
    against: list[str] = field(default_factory=list)
    mode: Literal["non-regression", "improvement"] = "non-regression"
    width: Literal["quick", "default", "fine"] = "default"
    elo0: _Elo | None = None
    elo1: _Elo | None = None
    alpha: _Risk = ALPHA
    beta: _Risk = BETA
    fail_on_new_fault: bool = False
    opponent: list[str] = field(default_factory=list)
    max_pairs: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    max_time: str | None = None

    def bounds(self) -> tuple[float, float]:
        """The new version's lead under each of the two hypotheses."""
        low, high = default_bounds(self.mode, self.width)
        return low if self.elo0 is None else self.elo0, high if self.elo1 is None else self.elo1

    def design(self, baselines: int) -> Design:
        return design(
            *self.bounds(),
            alpha=self.alpha,
            beta=self.beta,
            baselines=baselines,
            pool=bool(self.opponent),
            max_pairs=self.max_pairs,
        )

    def seconds(self) -> float | None:
        if self.max_time is None:
            return None
        text = self.max_time.strip().lower()
        if re.fullmatch(f"(?:{_SPAN})+", text) and (
            seconds := sum(float(number) * _SECONDS[unit] for number, unit in re.findall(_SPAN, text))
        ):
            return seconds
        raise InputError(
            f"{self.max_time!r} is not a length of time above 0. Give seconds, or write it like 10m or 1h30m."
        )


def read_regression(arguments: Mapping[str, Any]) -> RegressionSettings:
    settings = RegressionSettings.read(arguments)
    elo0, elo1 = settings.bounds()
    if elo1 - elo0 < _NARROWEST_ELO:
        raise InputError(
            f"the bounds are {elo0:g} and {elo1:g} Elo. Set --elo1 at least {_NARROWEST_ELO} above --elo0."
        )
    if elo0 + elo1 < 0 and settings.mode == "improvement":
        raise InputError(
            f"an equal bot passes between {elo0:g} and {elo1:g} Elo. Raise them, or leave out --mode."
        )
    # Bounds that an equal bot fails ask for an improvement.
    return structs.replace(settings, mode="improvement") if elo0 + elo1 > 0 else settings
