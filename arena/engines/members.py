"""Checks that a game's class has the members of the step interface, in the right form."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from msgspec import structs

from arena.engines.blame import GameCodeError, place_of_assignment, place_of_member, written_classes
from arena.games.interface import Game, Options, TimeLimits
from arena.limits import MAX_MS, MAX_SEATS

KEPT = ("turn", "seats", "seed", "options")
"""`Game` keeps these attributes for the rules to read."""
SUPER_FIX = "Begin `def __init__(self, **match):` with `super().__init__(**match)`."
_REQUIRED = ("setup", "to_move", "observe", "_step", "result")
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
    "options_type": (
        lambda value: isinstance(value, type) and issubclass(value, Options),
        "a subclass of Options",
    ),
    "presets": (
        lambda value: (
            isinstance(value, Mapping)
            and value
            and all(isinstance(name, str) and isinstance(each, Mapping) for name, each in value.items())
        ),
        'options by name, as in {"short": {"max_turns": 50}}',
    ),
    "endings": (lambda value: isinstance(value, Mapping), "a dict from reasons to sentences"),
}


def check_required(written: Any) -> None:
    if not isinstance(written, type):
        raise GameCodeError(
            f"{written!r:.60} is no class. Name a subclass of Game, from arena.games.interface."
        )
    name = written.__name__
    if not issubclass(written, Game):
        message = (
            f"{name} is no Game. Write `class {name}(Game):` after `from arena.games.interface import Game`."
        )
        raise GameCodeError(message, place_of_member(written))
    if lacking := written.__abstractmethods__:
        missing = [each for each in _REQUIRED if each in lacking] + sorted(lacking.difference(_REQUIRED))
        slips = lookalikes(written, missing, cutoff=0.6)
        fixes = [f"rename {found} to {wanted}" for wanted, found in slips.items()]
        if len(slips) < len(missing):
            fixes.append(f"define {'the rest' if slips else 'it' if len(missing) == 1 else 'them'}")
        signatures, fix = ", ".join(_signature(written, each) for each in missing), ", and ".join(fixes)
        raise GameCodeError(
            f"{name} lacks {signatures}. {fix[0].upper()}{fix[1:]}.", place_of_member(written)
        )


def lookalikes(written: type, wanted: list[str], *, cutoff: float) -> dict[str, str]:
    """For each of these members, a name in the class that may be a misspelling of it."""
    from difflib import get_close_matches

    names = {name for kind in written_classes(written) for name in vars(kind) if "__" not in name}
    unknown = sorted(name for name in names if not hasattr(Game, name) or name == "step")
    nearest = {name: get_close_matches(name.lower(), wanted, 1, cutoff) for name in unknown}
    return {found[0]: name for name, found in nearest.items() if found}


def check_form(written: type[Game[Any]]) -> None:
    """A class that has all its members may still have one that Arena cannot use, or one under a name of Game's."""

    def refuse(name: str, message: str) -> GameCodeError:
        return GameCodeError(message, place_of_member(written, name))

    for name, (is_valid, form) in _CLASS_DATA.items():
        if not is_valid(value := getattr(written, name)):
            raise refuse(name, f"{name} cannot be {value!r:.60}. Give {form}.")
    for name in KEPT:
        if hasattr(written, name):
            fix = {"seats": "Set seat_counts, as in range(2, 5)", "options": "Set options_type"}.get(name)
            raise refuse(name, f"Arena sets `{name}` for each match. {fix or 'Choose another name'}.")
    if not _takes(written.__init__, None, seats=2, seed=0, options=None, map_text=None):
        raise refuse("__init__", f"__init__ cannot take a match's settings. {SUPER_FIX}")
    for name in sorted(_METHODS):
        ours, theirs = getattr(Game, name), getattr(written, name)
        parameters = inspect.signature(ours).parameters.values()
        positional = [None for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
        keywords = {each.name: None for each in parameters if each.kind is each.KEYWORD_ONLY}
        # A static method is called without `self`.
        is_static = isinstance(inspect.getattr_static(written, name), staticmethod) and inspect.isfunction(
            ours
        )
        if not _takes(theirs, *positional[is_static:], **keywords):
            fix = "Define it so" if name in _REQUIRED else "Define it so, or choose another name"
            kind = "the class method " * inspect.ismethod(ours)
            raise refuse(name, f"Arena calls {kind}{_signature(Game, name)}. {fix}.")


def check_attributes(game: Game[Any], kept: tuple[object, ...]) -> None:
    """The rules must leave the attributes in `KEPT` with these values, and hide no method behind one of theirs."""
    own = vars(game)
    if tuple(map(own.get, KEPT)) == kept and _METHODS.isdisjoint(own):
        return
    if not own.keys() >= set(KEPT):
        raise GameCodeError(f"Game was not set up. {SUPER_FIX}", place_of_member(type(game), "__init__"))
    changed = [name for name, value in zip(KEPT, kept, strict=True) if own[name] != value]
    name = (changed or sorted(_METHODS.intersection(own)))[0]
    use = (
        "Arena counts the steps in" if name == "turn" else "Arena sets" if changed else "Game has the method"
    )
    place = place_of_assignment(type(game), name, starting=kept[0] == 0)
    raise GameCodeError(f"{use} self.{name}. Leave it alone, and give your attribute another name.", place)


def _takes(function: Any, /, *arguments: object, **keywords: object) -> bool:
    try:
        inspect.signature(function).bind(*arguments, **keywords)
    except TypeError:  # It may also be no function at all.
        return False
    return True


def _signature(kind: type, name: str) -> str:
    method = getattr(kind, name)
    return f"{name}({', '.join(inspect.signature(method).parameters)})" if callable(method) else name
