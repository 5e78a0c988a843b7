"""Checks that a game's class has the members of the step interface, in the right form."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from msgspec import structs

from arena.engines.blame import GameCodeError, place_of_member, written_classes
from arena.games.interface import Game, Options, TimeLimits
from arena.limits import MAX_MS, MAX_SEATS

KEPT = ("turn", "seats", "seed", "options")
"""`Game` keeps these attributes for the rules to read."""
_METHODS = frozenset(name for name in vars(Game) if callable(getattr(Game, name)) and "__" not in name)

_CLASS_DATA: dict[str, tuple[Callable[[Any], object], str]] = {
    "summary": (lambda value: isinstance(value, str), "text"),
    "rules_version": (lambda value: type(value) is int, "a whole number"),
    "seat_counts": (
        lambda value: isinstance(value, range) and value and 1 <= value[0] <= value[-1] <= MAX_SEATS,
        f"a range within 1 to {MAX_SEATS}, such as range(2, 5) for two to four seats",
    ),
    "time_limits": (
        lambda value: (
            isinstance(value, TimeLimits)
            and all(type(ms) is int and 0 <= ms <= MAX_MS for ms in structs.astuple(value))
        ),
        "whole milliseconds, as in TimeLimits(turn_ms=1000, bank_ms=2000)",
    ),
    "options_type": (lambda value: Options in getattr(value, "__mro__", ()), "a subclass of Options"),
    "presets": (
        lambda value: (
            isinstance(value, Mapping) and value and all(isinstance(v, Mapping) for v in value.values())
        ),
        'options by name, as in {"short": {"max_turns": 50}}',
    ),
    "endings": (lambda value: isinstance(value, Mapping), "a dict from reasons to sentences"),
}


def check_required(written: Any) -> None:
    if not isinstance(written, type):
        raise GameCodeError(f"{written!r:.60} is no class. Name a subclass of arena.games.interface.Game.")
    name = written.__name__
    if not issubclass(written, Game):
        fix = f"Write `class {name}(Game):` after `from arena.games.interface import Game`."
        raise GameCodeError(f"{name} is no Game. {fix}", place_of_member(written))
    if missing := sorted(written.__abstractmethods__):
        slips = lookalikes(written, missing, 0.6)
        fix = " ".join(f"Rename {found} to {wanted}." for wanted, found in slips.items()) or "Define that."
        signatures = ", ".join(_signature(written, each) for each in missing)
        raise GameCodeError(f"{name} lacks {signatures}. {fix}", place_of_member(written))


def lookalikes(written: type, wanted: list[str], cutoff: float) -> dict[str, str]:
    """For each of these members, a name in the class that may be a misspelling of it."""
    from difflib import get_close_matches

    names = {name for kind in written_classes(written) for name in vars(kind) if "__" not in name}
    unknown = sorted(name for name in names if not hasattr(Game, name) or name == "step")
    return {near: name for name in unknown for near in get_close_matches(name.lower(), wanted, 1, cutoff)}


def check_form(written: type[Game[Any]]) -> None:
    """A class that has all its members may still have one that Arena cannot use, or one under a name of Game's."""
    for name, message in _misfits(written):
        raise GameCodeError(message, place_of_member(written, name))


def _misfits(written: type[Game[Any]]) -> Iterator[tuple[str, str]]:
    for name, (is_valid, form) in _CLASS_DATA.items():
        if not is_valid(value := getattr(written, name)):
            yield name, f"{name} cannot be {value!r:.60}. Give {form}."
    for name in KEPT:
        if hasattr(written, name):
            fix = {"seats": "Set seat_counts, as in range(2, 5)", "options": "Set options_type"}.get(name)
            yield name, f"Arena sets `{name}` for each match. {fix or 'Choose another name'}."
    if not _fits(written, "__init__"):
        yield "__init__", "Begin with `def __init__(self, **match):` and `super().__init__(**match)`."
    for name in sorted(_METHODS):
        if not _fits(written, name):
            fix = "" if name in Game.__abstractmethods__ else ", or choose another name"
            kind = "the class method " if inspect.ismethod(getattr(Game, name)) else ""
            yield name, f"Arena calls {kind}{_signature(Game, name)}. Define it so{fix}."


def _fits(written: type, name: str) -> bool:
    """Whether the class's member takes the arguments of Game's method. A static one is trusted."""
    parameters = inspect.signature(getattr(Game, name)).parameters.values()
    positional = [None for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    keywords = {each.name: None for each in parameters if each.kind is each.KEYWORD_ONLY}
    try:
        inspect.signature(getattr(written, name)).bind(*positional, **keywords)
    except TypeError:  # It may also be no function at all.
        return isinstance(inspect.getattr_static(written, name), staticmethod)
    return True


def check_attributes(game: Game[Any], method: str, kept: tuple[object, ...]) -> None:
    """The method must have left the attributes in `KEPT` with these values, and have hidden no method."""
    own = vars(game)
    if tuple(map(own.get, KEPT)) != kept or not _METHODS.isdisjoint(own):
        changed = [name for name, value in zip(KEPT, kept, strict=True) if own.get(name) != value]
        name = min(changed or _METHODS.intersection(own))
        use = "counts the steps in it" if name == "turn" else "uses that name"
        message = f"{method} sets self.{name}, but Arena {use}. Leave it alone, or choose another name."
        raise GameCodeError(message, place_of_member(type(game), method))


def _signature(kind: type, name: str) -> str:
    method = getattr(kind, name)
    return f"{name}({', '.join(inspect.signature(method).parameters)})" if callable(method) else name
