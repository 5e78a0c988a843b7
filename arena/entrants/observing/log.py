"""The log in which all processes of one copy of a bot note what they use."""

import os
import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from arena.match.spec import Program
from arena.pathnames import decode_names


class Kind(StrEnum):
    """What is known about a name. The store keeps these words."""

    READ = "read"
    WROTE = "wrote"
    UPDATABLE = "updatable"
    """The bot may read this file, and may write it unseen, as it does a database."""
    LISTED = "listed"
    SOUGHT = "sought"
    """The bot asked whether this exists."""
    LINK = "link"
    """The bot asked where this leads."""
    PACKAGE = "package"
    """Its name is that of an import. ` in ` and an interpreter follow, unless that is the bot's `python`."""
    OBSERVED = "observed"
    """The hook ran."""
    UNOBSERVED = "unobserved"
    """The bot has native code or other programs, whose files the hook cannot see."""
    PART = "part"
    """A setting or file that is part of the bot. This kind and those below never come from the hook."""
    GUESS = "guess"
    """A file that only seems to be part of the bot."""
    LEFT = "left"
    """The bot reads and writes this file, and a run ended with it so. Only a change between runs counts."""
    VOID = "void"
    """The bot has stopped answering as it did in this version's matches."""


ASKED_FOR = (Kind.READ, Kind.UPDATABLE, Kind.SOUGHT)
"""The ways in which a bot asks for a file."""


class Fact(NamedTuple):
    kind: str
    name: str = ""
    """A file of the bot's copy has a relative name, and any other its full path."""


class ObservationLog:
    def __init__(self, copy: Path) -> None:
        """Begin an empty log for the bot in the folder `copy`."""
        self.copy, self._path, self._offset = copy, copy.with_suffix(".observed"), 0
        self._path.write_bytes(b"")

    def attach(self, program: Program, python: str | None = None) -> Program:
        """The same program, with the hook in each Python process that it starts."""
        inherited = program.environment.get("PYTHONPATH", os.environ.get("PYTHONPATH"))
        search_path = os.pathsep.join(filter(None, [str(Path(__file__).with_name("hook")), inherited]))
        added = {
            "PYTHONPATH": search_path,
            "ARENA_OBSERVATIONS": str(self._path),
            "ARENA_OBSERVED_PYTHON": python or sys.executable,
        }
        return structs.replace(program, environment=program.environment | added)

    def take_new(self) -> bytes:
        """The whole entries that have come since the last call."""
        data = self._read(self._offset)
        self._offset += len(data)
        return data

    def append(self, entries: bytes) -> None:
        with self._path.open("ab") as file:
            file.write(entries)

    def all_facts(self) -> Iterator[Fact]:
        return facts_in(self._read(0))

    def _read(self, offset: int) -> bytes:
        try:
            with self._path.open("rb") as file:
                file.seek(offset)
                data = file.read()
        except OSError:  # A bot has removed it, so no more is known of that bot.
            return f"{Kind.UNOBSERVED} \0".encode()
        return data[: data.rfind(b"\0") + 1]


def facts_in(entries: bytes) -> Iterator[Fact]:
    for entry in decode_names(entries).split("\0")[:-1]:
        kind, _, name = entry.partition(" ")
        if kind.isascii():
            yield Fact(kind, name)
