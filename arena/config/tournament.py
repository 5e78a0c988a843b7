"""Reads a tournament file into checked settings. Whatever is wrong is refused with its line."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from msgspec import structs

from arena import system
from arena.config.document import Document, ErrorAt, Keys, errors_at
from arena.config.games import open_game
from arena.config.maps import MapSetup, OptionError, load_map
from arena.config.names import checked_name
from arena.config.paths import expand
from arena.config.positions import load_position, position_paths
from arena.config.settings import BotEntry, FinalSettings, GameEntry, LimitSettings, TournamentFile, overlay
from arena.errors import InputError
from arena.match.spec import OnFault
from arena.pathnames import relative
from arena.registry import RANDOM_MAP, builtin_bots, spelling

OVERALL = "overall"
_DEFAULTS = GameEntry(seed=0, rounds=5, format="round-robin", on_fault="last", reuse=True)

Source: TypeAlias = str | PathLike[str] | Mapping[str, Any]
"""A tournament file, or a dict with the same keys."""


@dataclass(frozen=True, kw_only=True)
class EventSettings:
    """The settings for one game of a tournament, or for the matches of another command."""

    game: str
    maps: Sequence[MapSetup]
    name: str = ""
    seed: int = 0
    secret: int = 0
    """The seed at the top of the file. Students' ids are hashed with it, so that nobody can try them all."""
    rounds: int = 1
    format: str = ""
    final: FinalSettings | None = None
    limits: LimitSettings | None = None
    """Only the limits that were given. They override each entrant's defaults."""
    on_fault: OnFault = "last"
    reuse: bool = True
    anchor: str | None = None
    sandbox: bool = False
    protocol: str | None = None
    framework: str | None = None
    """These two are for all bots that a command line names, except the built-in ones."""
    bots: Sequence[str | BotEntry] = ()
    folder: Path = field(default_factory=Path.cwd)
    """The bots' paths are relative to this folder."""
    error_at: ErrorAt = field(default=lambda _keys, message: InputError(message), compare=False, repr=False)

    def __post_init__(self) -> None:
        if self.sandbox:
            system.require_linux_for_sandbox()
        solo = {map.seats == 1: map for map in self.maps}
        if len(solo) > 1:
            raise self.error_at(
                ("positions" if any(map.position for map in self.maps) else "maps",),
                f"{solo[True].name} has one seat and {solo[False].name} has {solo[False].seats}, but solo "
                "matches cannot be rated with others. Run them apart.",
            )


class TournamentSettings(NamedTuple):
    name: str
    events: list[EventSettings]


def read_settings(source: Source, warn: Callable[[str], None]) -> TournamentSettings:
    if isinstance(source, Mapping):
        document = Document.from_mapping(source)
    else:
        document = Document.from_file(Path(source), pipe_ok=True)
    file = document.read(TournamentFile)
    if bool(file.game) == bool(file.games):
        raise document.error(
            ("games",), "needs either `game` or `games`, as in `game: NAME`. See `arena list`."
        )
    name = file.name or (document.file.stem if document.file else "tournament")
    with errors_at(document.error, "name"):
        if not _suits_a_folder(checked_name(name)):
            raise InputError(f"the name {name!r:.60} cannot be a folder's name. Choose another.")
    events: list[EventSettings] = []
    spellings: dict[str, str] = {}
    for index, entry in enumerate(file.games or [GameEntry()]):
        own = GameEntry(game=entry) if isinstance(entry, str) else entry
        place: Keys = ("games", index) if file.games else ()
        event = _EventReader(document, file, own, place, warn).read()
        if event.name == OVERALL or any(event.name == other.name for other in events):
            raise document.error(
                place, f"the name {event.name!r} is taken. Give this entry a `name` of its own."
            )
        if (first := spellings.setdefault(event.game, spelling(event.game))) != spelling(event.game):
            raise document.error(
                place,
                f"this game and {first} are both called {event.game}. Change one's class name, or its `name`.",
            )
        events.append(event)
    return TournamentSettings(name, events)


def _suits_a_folder(name: str) -> bool:
    try:
        return system.files.is_valid_name(name) and len(os.fsencode(name)) <= 255
    except UnicodeEncodeError:  # The locale has no such letter.
        return False


class _EventReader:
    """Reads one entry of `games`, whose keys override those around it."""

    def __init__(
        self,
        document: Document,
        file: TournamentFile,
        own: GameEntry,
        place: Keys,
        warn: Callable[[str], None],
    ) -> None:
        self._document, self._own, self._place, self._warn = document, own, place, warn
        self._sandbox, self._secret = file.sandbox, file.seed or 0
        self._keys = overlay(structs.replace(overlay(_DEFAULTS, file), name=None), own)
        self._folder = Path(os.path.abspath(document.file)).parent if document.file else Path.cwd()

    def _error_at(self, keys: Keys, message: str) -> InputError:
        set_here = getattr(self._own, str(keys[0])) is not None
        return self._document.error((*self._place, *keys) if set_here else keys, message)

    def read(self) -> EventSettings:
        keys = self._keys
        with errors_at(self._document.error, *self._place, "game"):
            if not (named := keys.game or keys.name):
                raise InputError("this entry of `games` needs a `game`.")
            game = open_game(named, self._folder)
            name = checked_name(keys.name) if keys.name and keys.game else game
        maps = self._maps(game)
        if not keys.bots:
            example = "random, baseline" if builtin_bots(game) else "mine.py, rival.py"
            raise self._error_at(("bots",), f"needs `bots`, as in `bots: [{example}]`.")
        plain = ("seed", "rounds", "format", "final", "limits", "on_fault", "reuse", "anchor", "bots")
        return EventSettings(
            name=name,
            game=game,
            maps=maps,
            sandbox=self._sandbox,
            secret=self._secret,
            folder=self._folder,
            error_at=self._error_at,
            **{key: getattr(keys, key) for key in plain},
        )

    def _maps(self, game: str) -> list[MapSetup]:
        maps: dict[str, MapSetup] = {}
        for map in self._each_map(game):
            if twin := maps.get(map.map_hash):
                kind = "position" if map.position else "map"
                self._warn(f"the {kind} {map.name} repeats {twin.name}, so it is played once.")
                continue
            if map.path and any(map.name == other.name for other in maps.values()):
                map = structs.replace(map, name=relative(map.path, self._folder))
            maps[map.map_hash] = map
        if not maps:
            raise self._error_at(("maps",), f"`maps` is empty. Name files, or {RANDOM_MAP}.")
        return list(maps.values())

    def _each_map(self, game: str) -> Iterator[MapSetup]:
        keys = self._keys
        for index, text in enumerate(
            [RANDOM_MAP] if keys.maps is None and not keys.positions else keys.maps or ()
        ):
            with errors_at(self._error_at, "maps", index):
                paths = map_paths(text, self._folder)
            yield from (self._load_map(game, path) for path in paths)
        for index, text in enumerate(keys.positions or ()):
            with errors_at(self._error_at, "positions", index):
                for path in position_paths(text, self._folder):
                    yield load_position(game, path, keys.seats, keys.options or {})

    def _load_map(self, game: str, path: Path | None) -> MapSetup:
        try:
            return load_map(game, path, self._keys.seats, self._keys.options or {})
        except OptionError as error:
            if error.option is None:
                raise self._error_at(("seats",), str(error)) from None
            place = self._place if error.option in (self._own.options or {}) else ()
            raise self._document.error((*place, "options", error.option), str(error)) from None


def map_paths(text: str, folder: Path) -> Sequence[Path | None]:
    """The map files that a path or pattern names. None stands for generated maps."""
    if text.lower() == RANDOM_MAP:
        return [None]
    if paths := expand(text, folder):
        return paths
    raise InputError(f"there is no map at {folder / text}. Check the path.")
