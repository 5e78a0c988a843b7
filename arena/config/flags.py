"""The settings that `arena play`, `diff` and `check` take from their command lines."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.config.maps import load_map
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings


@dataclass(frozen=True, kw_only=True)
class MatchFlags:
    game: str
    seed: int
    map_file: Path | None
    options: dict[str, Any]
    turn_ms: int | None
    bank_ms: int | None
    sandbox: bool
    seats: int | None = None

    def settings(self) -> EventSettings:
        return EventSettings(
            game=self.game,
            maps=[load_map(self.game, self.map_file, self.seats, self.options)],
            seed=self.seed,
            limits=LimitSettings(turn_ms=self.turn_ms, bank_ms=self.bank_ms),
            sandbox=self.sandbox,
        )
