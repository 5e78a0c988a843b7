"""Makes a whole engine of a class that holds only the rules."""

import copyreg
from abc import ABCMeta
from collections.abc import Collection, Mapping
from functools import cache
from typing import Any, ClassVar

import msgspec
from msgspec.structs import replace

from arena.engines.blame import blaming
from arena.engines.members import check_attributes, check_form, check_required
from arena.engines.outputs import as_sent, checked_forfeits, checked_result, checked_seats
from arena.games.interface import FAULT, GAME_OVER, IN_PROGRESS, TURN_LIMIT, Game, Json, Result, ranks_by

MAX_TURNS = 10_000
"""A managed game that sets no `max_turns` of its own has this one, so that it cannot make a run last for ever."""


@cache
def completed(written: Any) -> type[Game[Any]]:
    """The engine for an installed game's class. One that defines `_drop` is used as it is."""
    check_required(written)
    return derived(written, _made_by=(completed, (written,))) if written._drop is Game._drop else written


def derived(written: type[Game[Any]], **members: object) -> type[Game[Any]]:
    """A subclass with Arena's checks and these members. `_made_by` is the call that makes it again from a pickle."""
    check_form(written)
    members |= {"__module__": written.__module__, "summary": written.summary}
    if issubclass(written, Checked):
        return type(written.__name__, (written,), members)
    first = Managed if written._drop is Game._drop else Checked
    return type(written.__name__, (first, written), {**members, "_rules": written})


class _EngineType(ABCMeta):
    """Pickle finds a class by its name, which a derived one shares with the class as it was written."""


copyreg.pickle(_EngineType, lambda engine: vars(engine).get("_made_by", engine.__qualname__))


class Checked(Game[Any], metaclass=_EngineType):
    """This comes before a game's class, and refuses what would otherwise fail far from its cause, or be stored."""

    _rules: ClassVar[type[Game[Any]]]
    """The class as it was written."""

    def __init__(self, **match: Any) -> None:
        Game.__init__(self, **match)  # The rules may forget to.
        with blaming(type(self)):
            super().__init__(**match)
        check_attributes(self, "__init__", (0, match["seats"], match["seed"], match["options"]))

    def result(self) -> Result:
        return checked_result(self, self._rules.result(self))


class Managed(Checked):
    """This ends a game at the first fault and at `max_turns`, and copies all that goes into the rules or comes out.

    The rules see none of that. If their `result` calls `to_move` at the turn limit, it must not find the game won.
    """

    _out: tuple[int, ...] = ()
    """The seats whose fault has ended the match."""
    _in_rules = False

    @classmethod
    def preset_defaults(cls, preset: str, seats: int) -> Mapping[str, Json]:
        given = super().preset_defaults(preset, seats)
        return {"max_turns": MAX_TURNS, **given} if cls.options_type().max_turns is None else given

    def _ask(self, method: str, *arguments: object) -> Any:
        was_in_rules, self._in_rules = self._in_rules, True
        try:
            return getattr(self._rules, method)(self, *arguments)
        finally:
            self._in_rules = was_in_rules

    def _copy_of(self, method: str, *arguments: object) -> Json:
        value = self._ask(method, *arguments)
        return value if self._in_rules else as_sent(self, method, value)

    def setup(self, seat: int) -> Json:
        return self._copy_of("setup", seat)

    def observe(self, seat: int) -> Json:
        return self._copy_of("observe", seat)

    def frame(self) -> Json:
        return self._copy_of("frame")

    def to_move(self) -> list[int]:
        limit = self.options.max_turns
        if not self._in_rules and (self._out or (limit and self.turn >= limit)):
            return []
        return checked_seats(self, "to_move", self._ask("to_move"))

    def playing(self) -> list[int]:
        if not self.to_move():
            return []
        if self._rules.playing is Game.playing:
            return list(range(self.seats))
        return checked_seats(self, "playing", self._ask("playing"))

    def step(self, actions: Mapping[int, Json], dropped: Collection[int] = ()) -> dict[int, str]:
        movers = self.to_move()
        if silent := [seat for seat in movers if seat in dropped]:
            self.turn += 1
            self._drop(silent)
            return {}
        # The replay keeps the actions, so the rules get copies.
        return super().step({seat: msgspec.to_builtins(actions.get(seat)) for seat in movers})

    def _step(self, actions: Mapping[int, Json], dropped: Collection[int]) -> dict[int, str]:
        kept = self.turn, self.seats, self.seed, self.options
        returned = self._ask("_step", actions, dropped)
        check_attributes(self, "_step", kept)
        forfeits = checked_forfeits(self, returned)
        self._drop(list(forfeits))
        return forfeits

    def _drop(self, seats: list[int]) -> None:
        self._out = tuple(seats)

    def result(self) -> Result:
        result = checked_result(self, self._ask("result"))
        if self._in_rules:
            return result
        if self._out:
            merits = [(0, 0) if seat in self._out else (1, -rank) for seat, rank in enumerate(result.ranks)]
            return Result(ranks_by(merits), result.scores, FAULT)
        if self._ask("to_move"):
            return replace(result, reason=IN_PROGRESS if self.to_move() else TURN_LIMIT)
        return replace(result, reason=GAME_OVER) if result.reason == IN_PROGRESS else result
