"""The settings that `arena play`, `diff` and `check` take from their command lines."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.config.maps import load_map
from arena.config.positions import load_position
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings
from arena.errors import InputError
from arena.match.position import Position
from arena.registry import MapSource


@dataclass(frozen=True, kw_only=True)
class MatchFlags:
    game: str
    seed: int | None
    """None stands for 0, or for the seed with which a position's bots played."""
    map_file: MapSource | None
    options: dict[str, Any]
    turn_ms: int | None = None
    bank_ms: int | None = None
    sandbox: bool = False
    seats: int | None = None
    start: Path | Position | None = None
    protocol: str | None = None
    framework: str | None = None

    def settings(self, *, try_out: bool = True) -> EventSettings:
        if self.start and self.map_file:
            raise InputError("a position has its own map. Leave the map out.")
        if self.start:
            setup = load_position(self.game, self.start, self.seats, self.options)
        else:
            setup = load_map(self.game, self.map_file, self.seats, self.options, try_out=try_out)
        default_seed = setup.position.bot_seed if setup.position else 0
        return EventSettings(
            game=self.game,
            maps=[setup],
            seed=default_seed if self.seed is None else self.seed,
            limits=LimitSettings(turn_ms=self.turn_ms, bank_ms=self.bank_ms),
            sandbox=self.sandbox,
            protocol=self.protocol,
            framework=self.framework,
        )
