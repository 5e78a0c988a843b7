"""What `Game` derives from a game's docstring and observations, if the game does not define it."""

from collections.abc import Iterator
from random import Random
from typing import Any

import msgspec

_MOST_GUESSES = 500
"""This holds for each kind of guess."""
_LONGEST_SIDE = 20
_WIDTH = 80


class Summary:
    """As a class attribute, this reads as the first line of the class's docstring, or else as its name."""

    def __get__(self, _game: object, owner: type) -> str:
        return (owner.__doc__ or "").strip().partition("\n")[0] or owner.__name__


def guesses(told: list[Any], rng: Random) -> Iterator[Any]:
    """Values that might be actions, from what a seat was told. The likelier kinds come first, each shuffled."""
    parts = [part for value in msgspec.json.decode(msgspec.json.encode(told)) for part in _parts(value)]
    size = max([10, *(len(part) for part in parts if isinstance(part, list | str))])
    distinct = {msgspec.json.encode(part): part for part in [*range(size + 1), *parts] if part is not None}
    side = range(min(size, _LONGEST_SIDE))
    kinds: list[list[Any]] = [
        list(distinct.values()),
        [[a, b] for a in side for b in side],
        [None, True, False, -1, [], {}],
    ]
    for kind in kinds:
        yield from rng.sample(kind, min(len(kind), _MOST_GUESSES))


def _parts(value: Any) -> Iterator[Any]:
    yield value
    if isinstance(value, list | dict):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _parts(part)


def drawing(observations: list[Any]) -> str:
    """Show what the seats observe, once if it is the same for all."""
    views = ["\n".join(_lines(observation)) for observation in observations]
    if len(set(views)) == 1:
        return views[0]
    return "\n\n".join(f"Seat {seat} sees\n{view}" for seat, view in enumerate(views))


def _lines(value: Any) -> list[str]:
    """A dict gets a line for each key, and a list of equally long rows a line for each row."""
    if isinstance(value, dict) and value:
        lines = []
        for key, item in value.items():
            inner = _lines(item)
            lines += (
                [f"{key}: {inner[0]}"] if len(inner) == 1 else [f"{key}:", *(f"  {each}" for each in inner)]
            )
        return lines
    if (
        isinstance(value, list)
        and len(value) > 1
        and all(isinstance(row, list | str | dict) for row in value)
    ):
        lengths = set(map(len, value))
        if (len(lengths) == 1 and min(lengths) > 2) or len(_json(value)) > _WIDTH:
            return [row if isinstance(row, str) else _json(row) for row in value]
    return value.split("\n") if isinstance(value, str) and value.strip() else [_json(value)]


def _json(value: Any) -> str:
    return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
