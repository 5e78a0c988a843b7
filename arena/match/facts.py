"""A game may declare facts about a match. They become columns, so their names and values are limited."""

from collections.abc import Mapping
from typing import TypeAlias

from arena.errors import ArenaError
from arena.match.metrics import MAX_NAME_LENGTH, MAX_NAMES, MAX_SIZE, NAME

Facts: TypeAlias = dict[str, bool | int | float | str]

MAX_TEXT_LENGTH = 200


def checked_facts(facts: Mapping[str, object]) -> Facts:
    if len(facts) > MAX_NAMES:
        raise ArenaError(f"the game gives {len(facts)} facts about a match. Keep {MAX_NAMES} at most.")
    checked: Facts = {}
    for name, value in facts.items():
        if not isinstance(name, str) or not NAME.fullmatch(name):
            raise ArenaError(
                f"the game's fact {name!r:.60} needs another name: "
                f"a letter, then letters, digits or _, up to {MAX_NAME_LENGTH} in all."
            )
        if isinstance(value, str) and len(value) <= MAX_TEXT_LENGTH:
            checked[name] = str(value)
        elif isinstance(value, int | float) and abs(value) <= MAX_SIZE:
            checked[name] = value if isinstance(value, int) else float(value)  # It may be NumPy's.
        else:
            raise ArenaError(
                f"the game's fact {name} cannot be {value!r:.60}. "
                f"Give a finite int or float, a bool, or text of up to {MAX_TEXT_LENGTH} characters."
            )
    return checked
