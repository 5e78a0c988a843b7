"""Finds the file and line of a game's code that is at fault, so that a mistake takes one line to tell."""

import dis
import inspect
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.games.interface import Game, GameError, RulesError

SEED_FIX = "Take all chance from Dice(self.seed) or random.Random(self.seed), and keep all state in `self`."


class Place(NamedTuple):
    file: str
    line: int | None

    @property
    def short_file(self) -> str:
        return os.path.relpath(self.file) if Path(self.file).is_relative_to(Path.cwd()) else self.file

    def __str__(self) -> str:
        return self.short_file if self.line is None else f"{self.short_file}, line {self.line}"


class GameCodeError(InputError, RulesError):
    def __init__(self, message: str, place: Place | None = None) -> None:
        super().__init__(message, file=place and place.short_file, line=place.line if place else None)
        self.message, self.place = message, place


def is_own(engine: type[Game[Any]]) -> bool:
    """Whether the game comes with Arena."""
    return engine.__module__.startswith("arena.games.")


def written_classes(engine: type) -> list[type]:
    """The classes that the game's author wrote, from the most derived."""
    return [
        kind
        for kind in engine.__mro__
        if kind not in Game.__mro__
        and not kind.__module__.startswith("arena.engines.")
        and "_rules" not in vars(kind)
    ]


def code_of(engine: type) -> tuple[str, ...]:
    """What the paths of a game's code begin with: its file, or the folder of a module in a package."""
    modules = [sys.modules.get(kind.__module__) for kind in written_classes(engine)]
    return tuple(
        os.path.dirname(file) + os.sep if getattr(module, "__package__", None) else file
        for module in modules
        if (file := getattr(module, "__file__", None))
    )


def innermost(engine: type, frames: Iterable[tuple[FrameType, int]]) -> Place | None:
    """The first of these frames that runs the game's code."""
    code = code_of(engine)
    places = (Place(frame.f_code.co_filename, line) for frame, line in frames)
    return next((place for place in places if place.file.startswith(code)), None)


def place_of_error(engine: type, error: BaseException) -> Place | None:
    return innermost(engine, reversed(list(traceback.walk_tb(error.__traceback__))))


def place_of_member(engine: type, name: str = "") -> Place | None:
    """Where a method or a class attribute is defined, or else where the class is."""
    kinds = written_classes(engine)
    owner = next((kind for kind in kinds if name in vars(kind)), kinds[0] if kinds else engine)
    if code := getattr(vars(owner).get(name), "__code__", None):
        return Place(code.co_filename, code.co_firstlineno)
    with suppress(OSError, TypeError):  # A class that was made at run time has no source.
        lines, first = inspect.getsourcelines(owner)
        settings = (
            n for n, line in enumerate(lines) if line.replace(":", "=").partition("=")[0].strip() == name
        )
        return Place(inspect.getfile(owner), first + (next(settings, 0) if name else 0))
    return None


def place_of_assignment(engine: type, name: str, *, starting: bool) -> Place | None:
    """Where a method sets an attribute. `starting` says whether to look in `__init__` first or last."""
    places = [
        ((code.co_name == "__init__") != starting, Place(code.co_filename, step.positions.lineno))
        for kind in written_classes(engine)
        for member in vars(kind).values()
        if (code := getattr(member, "__code__", None))
        for step in dis.get_instructions(code)
        if step.opname == "STORE_ATTR" and step.argval == name and step.positions
    ]
    return min(places, key=lambda each: each[0])[1] if places else place_of_member(engine)


def in_one_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".partition("\n")[0].rstrip(".: ")[:300]


@contextmanager
def blaming(engine: type[Game[Any]]) -> Iterator[None]:
    """Turn an exception in a game into one line. One in Arena's own games is our bug, and keeps its traceback."""
    try:
        yield
    except (GameError, RulesError):
        raise
    except (Exception, SystemExit) as error:
        if is_own(engine):
            raise
        place = place_of_error(engine, error)
        fix = "Fix this line." if place else f"Fix {engine.__name__}."
        raise GameCodeError(f"{in_one_line(error)}. {fix}", place or place_of_member(engine)) from error
