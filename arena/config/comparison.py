"""The settings of the commands that compare two bots seed by seed: `regress` and `tune`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from msgspec import Meta, Struct, structs

from arena.config.document import Document
from arena.config.games import open_game
from arena.config.maps import MapSetup, load_map
from arena.config.positions import load_position, position_paths
from arena.config.settings import LimitSettings
from arena.config.tournament import EventSettings, map_paths
from arena.limits import MAX_SEATS
from arena.pathnames import relative

MAX_OPPONENTS = 100


class ComparisonSettings(Struct, kw_only=True):
    game: str = ""
    seats: Annotated[int, Meta(ge=1, le=MAX_SEATS)] | None = None
    filler: str | None = None
    seed: int | None = None
    map: list[str] = []
    start: list[str] = []
    options: dict[str, Any] = {}
    limits: LimitSettings | None = None
    sandbox: bool = False
    protocol: str | None = None
    framework: str | None = None

    @classmethod
    def read(cls, arguments: Mapping[str, Any]) -> Self:
        """An argument that is None keeps its default."""
        given = {key: value for key, value in arguments.items() if value is not None}
        return Document.from_mapping(given).read(cls)

    def event(self) -> EventSettings:
        game = open_game(self.game)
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
            name = relative(map.path).encode(errors="replace").decode() if map.path else map.name
            maps.setdefault(map.map_hash, structs.replace(map, name=name))
        return EventSettings(
            game=game,
            maps=list(maps.values()),
            limits=self.limits,
            sandbox=self.sandbox,
            protocol=self.protocol,
            framework=self.framework,
        )
