"""Exceptions mean bad input or a failing machine. A bot's failure is a result, never an exception."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike

_LONGEST_PATH = 300


class ArenaError(Exception):
    """Arena cannot go on. The message gives the cause and the fix."""


class InputError(ArenaError, ValueError):
    """A file, argument or setting is wrong."""

    def __init__(
        self, message: str, *, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = [] if file is None else [_shortened(str(file))]
        if line is not None:
            place.append(f"line {line}")
        super().__init__(f"{', '.join(place)}: {message}" if place else message)


def _shortened(path: str) -> str:
    """What was given as a file's name may be a whole file's text."""
    return path if len(path) <= _LONGEST_PATH else f"{path[:60]}…{path[-120:]}"


@contextmanager
def reading_bot_files() -> Iterator[None]:
    """Report a bot's file that cannot be read as an `InputError`."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"cannot be read: {error.strerror}. Check its permissions.", file=error.filename
        ) from None


def first_few(names: Sequence[str], most: int = 5) -> str:
    """A list for a message, which only counts what comes after the first `most` names."""
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def suggest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the nearest known word, or else lists them all."""
    from difflib import get_close_matches

    choices = list(known)
    if nearest := get_close_matches(word.lower(), choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from {', '.join(choices)}." if choices else "There is none to choose from."
