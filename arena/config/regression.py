"""Reads the arguments of a regression test into checked settings."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, structs

from arena.config.document import Document
from arena.config.maps import RANDOM_MAP, MapSetup, load_map
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings, map_paths
from arena.errors import InputError
from arena.limits import MAX_SEATS
from arena.registry import game_class

_SECONDS = {"h": 3600, "m": 60, "s": 1, "": 1}
_SPAN = r"(\d{1,9}(?:\.\d+)?)\s*(h|m|s|$)\s*"


class RegressionSettings(Struct, kw_only=True):
    game: str = ""
    new: str = ""
    against: list[str] = []
    mode: Literal["non-regression", "improvement"] = "non-regression"
    width: Literal["quick", "default", "fine"] = "default"
    max_pairs: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    max_time: str | None = None
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] | None = None
    filler: str = "baseline"
    seed: int | None = None
    map: list[str] = []
    options: dict[str, Any] = {}
    limits: LimitSettings | None = None
    sandbox: bool = False

    def event(self) -> EventSettings:
        """The settings that the tests against all old versions share."""
        game_class(game := self.game.lower())
        maps: dict[str, MapSetup] = {}
        for text in self.map or [RANDOM_MAP]:
            for path in map_paths(text, Path.cwd()):
                map = load_map(game, path, self.seats, self.options)
                # The commands that repeat a match give this name to --map.
                name = os.path.relpath(path).encode(errors="replace").decode() if path else map.name
                maps.setdefault(map.map_hash, structs.replace(map, name=name))
        return EventSettings(game=game, maps=list(maps.values()), limits=self.limits, sandbox=self.sandbox)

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
    return Document.from_mapping(given).read(RegressionSettings)
