"""Reads the arguments of a regression test into checked settings."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from arena.config.document import Document
from arena.config.maps import MapSetup, load_map
from arena.config.positions import load_position, position_paths
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings, map_paths
from arena.errors import InputError
from arena.limits import MAX_SEATS
from arena.registry import game_class
from arena.stats.sequential import ALPHA, BETA, Design, default_bounds, design

MAX_OPPONENTS = 100
_NARROWEST_ELO = 0.5
_Elo = Annotated[float, Meta(ge=-1000, le=1000)]
_Risk = Annotated[float, Meta(ge=0.0001, le=0.4)]
_SECONDS = {"h": 3600, "m": 60, "s": 1, "": 1}
_SPAN = r"(\d{1,9}(?:\.\d+)?)\s*(h|m|s|$)\s*"


class RegressionSettings(Struct, kw_only=True):
    game: str = ""
    new: str = ""
    against: list[str] = []
    mode: Literal["non-regression", "improvement"] = "non-regression"
    width: Literal["quick", "default", "fine"] = "default"
    elo0: _Elo | None = None
    elo1: _Elo | None = None
    alpha: _Risk = ALPHA
    beta: _Risk = BETA
    fail_on_new_fault: bool = False
    opponent: list[str] = []
    max_pairs: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    max_time: str | None = None
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] | None = None
    filler: str | None = None
    seed: int | None = None
    map: list[str] = []
    start: list[str] = []
    options: dict[str, Any] = {}
    limits: LimitSettings | None = None
    sandbox: bool = False

    def event(self) -> EventSettings:
        """The settings that the tests against all old versions share."""
        game_class(game := self.game.lower())
        map_files = [path for text in self.map for path in map_paths(text, Path.cwd())]
        positions = [path for text in self.start for path in position_paths(text, Path.cwd())]
        found = [
            load_map(game, path, self.seats, self.options)
            for path in (map_files if map_files or positions else [None])
        ]
        found += [load_position(game, path, self.seats, self.options) for path in positions]
        maps: dict[str, MapSetup] = {}
        for map in found:
            # The commands that repeat a match give this name to --map or --from.
            name = os.path.relpath(map.path).encode(errors="replace").decode() if map.path else map.name
            maps.setdefault(map.map_hash, structs.replace(map, name=name))
        return EventSettings(game=game, maps=list(maps.values()), limits=self.limits, sandbox=self.sandbox)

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
    given = {key: value for key, value in arguments.items() if value is not None}
    settings = Document.from_mapping(given).read(RegressionSettings)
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
