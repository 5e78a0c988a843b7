"""Finds the file and line of a game's code that is at fault, so that a mistake takes one line to tell."""

import inspect
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.errors import InputError
from arena.games.interface import Game, GameError, RulesError

PATIENCE_SECONDS = 5.0
SEED_FIX = "Take all chance from Dice(self.seed) or random.Random(self.seed), and keep all state in `self`."


class GameCodeError(InputError, RulesError):
    def __init__(self, message: str, place: str = "") -> None:
        super().__init__(message, file=place or None)
        self.message, self.place = message, place


def is_own(engine: type[Game[Any]]) -> bool:
    """Whether the game comes with Arena."""
    return engine.__module__.startswith("arena.games.")


def written_classes(engine: type) -> list[type]:
    """The classes that the game's author wrote, from the most derived."""
    kinds = (kind for kind in engine.__mro__ if kind not in Game.__mro__ and "_made_by" not in vars(kind))
    return [kind for kind in kinds if not kind.__module__.startswith("arena.engines.")]


def code_of(engine: type) -> tuple[str, ...]:
    """What the paths of a game's code begin with: its file, or the folder of a module in a package."""
    modules = [sys.modules.get(kind.__module__) for kind in written_classes(engine)]
    return tuple(
        os.path.dirname(file) + os.sep if getattr(module, "__package__", None) else file
        for module in modules
        if (file := getattr(module, "__file__", None))
    )


def place(file: str, line: int | None) -> str:
    return f"{os.path.relpath(file) if Path(file).is_relative_to(Path.cwd()) else file}, line {line}"


def first_place(code: tuple[str, ...], lines: Iterable[tuple[str, int | None]]) -> str:
    return next((place(file, line) for file, line in lines if file.startswith(code)), "")


def place_of_error(code: tuple[str, ...], error: BaseException) -> str:
    return _innermost(code, traceback.extract_tb(error.__traceback__))


def _innermost(code: tuple[str, ...], stack: traceback.StackSummary) -> str:
    return first_place(code, ((frame.filename, frame.lineno) for frame in reversed(stack)))


def place_of_member(engine: type, name: str = "") -> str:
    """Where a method is defined, or else where the class is."""
    kinds = written_classes(engine)
    member = next((vars(kind)[name] for kind in kinds if name in vars(kind)), None)
    if code := getattr(member, "__code__", None):
        return place(code.co_filename, code.co_firstlineno)
    with suppress(OSError, TypeError, IndexError):  # A class that was made at run time has no source.
        return place(inspect.getfile(kinds[0]), inspect.getsourcelines(kinds[0])[1])
    return ""


def in_one_line(error: BaseException) -> str:
    text = error.msg if isinstance(error, SyntaxError) else error
    return f"{type(error).__name__}: {text}".partition("\n")[0].rstrip(".: ")[:300]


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
        line = place_of_error(code_of(engine), error)
        message = f"{in_one_line(error)}. Fix {'this line' if line else engine.__name__}."
        raise GameCodeError(message, line or place_of_member(engine)) from error


@contextmanager
def sampling(code: tuple[str, ...], seconds: float, tell: Callable[[str], object]) -> Iterator[None]:
    """Every so many seconds, tell the line of this code that is running, so that an endless loop can be found."""
    done, watched = threading.Event(), threading.get_ident()

    def sample() -> None:
        while not done.wait(seconds):
            if line := _innermost(code, traceback.extract_stack(sys._current_frames()[watched])):
                tell(line)

    (sampler := threading.Thread(target=sample, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        sampler.join()


def telling_if_stuck(code: tuple[str, ...]) -> AbstractContextManager[None]:
    message = "Still running {}. If that is an endless loop, or no game, press Ctrl-C.\n"
    return sampling(code, PATIENCE_SECONDS, lambda line: sys.stderr.write(message.format(line)))
