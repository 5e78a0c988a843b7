"""From a tournament file to a checked `Tournament`. Whatever is wrong is refused here, with its line."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from arena.config.document import Document, Keys
from arena.config.maps import RANDOM_MAP, MapSetup, OptionError, load_map
from arena.config.settings import Format, GameEntry, LimitSettings, TournamentFile, overlay
from arena.entrants.finding import (
    Entrant,
    check_options,
    find_entrants,
    name_lineages,
    parse_bot,
)
from arena.entrants.names import checked_name
from arena.entrants.sources import expand
from arena.errors import InputError, suggest
from arena.match.spec import OnFault
from arena.registry import game_class

OVERALL = "overall"
_DEFAULTS = GameEntry(seed=0, rounds=5, format="round-robin", maps=[RANDOM_MAP], on_fault="last", reuse=True)


class Event(Struct, frozen=True):
    """One game of a tournament."""

    name: str
    game: str
    seed: int
    rounds: int
    format: Format
    boards: list[MapSetup]
    limits: LimitSettings | None
    """Those that were given, over each entrant's defaults."""
    on_fault: OnFault
    reuse: bool
    anchor: str | None
    entrants: list[Entrant]
    sandbox: bool = False


class Tournament(Struct, frozen=True):
    name: str
    events: list[Event]


def read_tournament(
    source: str | PathLike[str] | Mapping[str, Any], warn: Callable[[str], None]
) -> Tournament:
    if isinstance(source, Mapping):
        document = Document.from_mapping(source)
    else:
        document = Document.from_file(Path(source), pipe_ok=True)
    settings = document.read(TournamentFile)
    if bool(settings.game) == bool(settings.games):
        raise document.error(
            ("games",), "needs either `game` or `games`, as in `game: NAME`. See `arena list`."
        )
    name = settings.name or (document.file.stem if document.file else "tournament")
    with _at(document, ("name",)):
        if not _suits_a_folder(checked_name(name)):
            raise InputError(f"the name {name!r:.60} cannot be a folder's name. Choose another.")
    shared = structs.replace(overlay(_DEFAULTS, settings), name=None)
    events: list[Event] = []
    for index, entry in enumerate(settings.games or [GameEntry()]):
        own = GameEntry(game=entry) if isinstance(entry, str) else entry
        place: Keys = ("games", index) if settings.games else ()
        event = _EventReader(document, shared, own, place, warn, settings.sandbox).read()
        if event.name == OVERALL or any(event.name == other.name for other in events):
            raise document.error(
                place, f"the name {event.name!r} is taken. Give this entry a `name` of its own."
            )
        events.append(event)
    return Tournament(name, events)


def _suits_a_folder(name: str) -> bool:
    try:
        return "/" not in name and name not in (".", "..") and len(os.fsencode(name)) <= 255
    except UnicodeEncodeError:  # the locale has no such letter
        return False


@contextmanager
def _at(document: Document, keys: Keys) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise document.error(keys, str(error)) from None


class _EventReader:
    def __init__(
        self,
        document: Document,
        shared: GameEntry,
        own: GameEntry,
        place: Keys,
        warn: Callable[[str], None],
        sandbox: bool,
    ) -> None:
        self._sandbox = sandbox
        self._document, self._own, self._place, self._warn = document, own, place, warn
        self._settings = overlay(shared, own)
        self._base = Path(os.path.abspath(document.file)).parent if document.file else Path.cwd()

    def _keys(self, key: str) -> Keys:
        """Where a key was set: in this game's entry, or for all games."""
        return (*self._place, key) if getattr(self._own, key) is not None else (key,)

    def read(self) -> Event:
        settings = self._settings
        with _at(self._document, (*self._place, "game")):
            if not (game := (settings.game or settings.name or "").lower()):
                raise InputError("this entry of `games` needs a `game`.")
            game_class(game)
            name = checked_name(settings.name) if settings.name and settings.game else game
        boards = self._boards(game)
        entrants = self._entrants(game, boards[0])
        names = [entrant.name for entrant in entrants]
        if settings.anchor is not None and settings.anchor not in names:
            message = (
                f"the anchor {settings.anchor!r} is not among the bots. {suggest(settings.anchor, names)}"
            )
            raise self._document.error(self._keys("anchor"), message)
        if settings.format == "gauntlet" and len({entrant.entry.challenger for entrant in entrants}) < 2:
            message = "a gauntlet needs bots with `challenger: true`, and others for them to meet."
            raise self._document.error(self._keys("format"), message)
        assert settings.seed is not None and settings.rounds and settings.format and settings.on_fault  # noqa: PT018
        return Event(
            name,
            game,
            settings.seed,
            settings.rounds,
            settings.format,
            boards,
            settings.limits,
            settings.on_fault,
            bool(settings.reuse),
            settings.anchor,
            entrants,
            self._sandbox,
        )

    def _entrants(self, game: str, board: MapSetup) -> list[Entrant]:
        if not self._settings.bots:
            raise self._document.error(self._keys("bots"), "needs `bots`, as in `bots: [random, baseline]`.")
        listed: list[tuple[Keys, Entrant]] = []
        for index, item in enumerate(self._settings.bots):
            with _at(self._document, place := (*self._keys("bots"), index)):
                entry = parse_bot(item, game, self._base, self._warn) if isinstance(item, str) else item
                found = find_entrants(entry, game, self._base, self._warn, sandbox=self._sandbox)
                listed += ((place, check_options(each, game, board.options)) for each in found)
        uses = Counter(entrant.name for _, entrant in listed)
        entrants: dict[str, Entrant] = {}
        for place, entrant in listed:
            # What a student calls a file must not stop the run.
            name = entrant.found_at if entrant.found_at and uses[entrant.name] > 1 else entrant.name
            if name in entrants:
                raise self._document.error(
                    place, f"two bots are called {name!r}. Give one a `name` of its own."
                )
            entrants[name] = structs.replace(entrant, name=name)
        return name_lineages(list(entrants.values()))

    def _boards(self, game: str) -> list[MapSetup]:
        if not self._settings.maps:
            raise self._document.error(self._keys("maps"), f"`maps` is empty. Name files, or {RANDOM_MAP}.")
        boards: dict[str, MapSetup] = {}
        for index, text in enumerate(self._settings.maps):
            place = (*self._keys("maps"), index)
            paths: list[Path | None] = [None] if text.lower() == RANDOM_MAP else [*expand(text, self._base)]
            if not paths:
                raise self._document.error(place, f"there is no map at {self._base / text}. Check the path.")
            for path in paths:
                board = self._board(game, path)
                if twin := boards.get(board.map_hash):
                    self._warn(f"the map {board.name} repeats {twin.name}, so it is played once.")
                    continue
                if path and any(board.name == other.name for other in boards.values()):
                    board = structs.replace(board, name=os.path.relpath(path, self._base))
                boards[board.map_hash] = board
        return list(boards.values())

    def _board(self, game: str, path: Path | None) -> MapSetup:
        try:
            return load_map(game, path, self._settings.seats, self._settings.options or {})
        except OptionError as error:
            if error.option is None:
                raise self._document.error(self._keys("seats"), str(error)) from None
            place = self._place if error.option in (self._own.options or {}) else ()
            raise self._document.error((*place, "options", error.option), str(error)) from None
