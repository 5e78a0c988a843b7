"""Helpers for actions that all the engines share."""

import reprlib
from collections.abc import Sequence
from random import Random
from typing import TypeVar

from arena.games.interface import Json

T = TypeVar("T")

_MAX_QUOTE_LENGTH = 40


def quote(value: Json) -> str:
    """Return any value that a bot sent as text that is short enough for an error message."""
    try:
        text = reprlib.repr(value)
    except ValueError:  # Python refuses to print an integer with thousands of digits.
        return "a value with a huge number"
    return text if len(text) <= _MAX_QUOTE_LENGTH else text[: _MAX_QUOTE_LENGTH - 3] + "..."


def pick(rng: Random, items: Sequence[T]) -> T:
    """Return a random item. Unlike `rng.choice`, this gives the same one on every version of Python."""
    return items[int(rng.random() * len(items))]
