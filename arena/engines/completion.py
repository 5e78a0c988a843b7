"""Makes a whole engine of a class that holds only the rules."""

from collections.abc import Collection, Mapping
from typing import Any, ClassVar

import msgspec

from arena.engines.blame import GameCodeError, blaming, place_of_member
from arena.engines.members import KEPT, SUPER_FIX, check_attributes, check_form, check_required
from arena.engines.outputs import as_sent, checked_forfeits, checked_result, checked_seats
from arena.games.interface import FAULT, GAME_OVER, IN_PROGRESS, TURN_LIMIT, Game, Json, Result, ranks_by

MAX_TURNS = 10_000
"""A managed game that sets no `max_turns` of its own has this one, so that it cannot make a run last for ever."""


def completed(written: Any, members: Mapping[str, object] | None = None) -> type[Game[Any]]:
    """The engine for a game's class. An installed one that defines `_drop` is used as it is.

    `members` are for a game from a file, which always gets a subclass.
    """
    check_required(written)
    engine: type[Game[Any]] = written
    is_managed = engine._drop is Game._drop
    if not (is_managed or members):
        return engine
    check_form(engine)
    added = {"__module__": engine.__module__, "summary": engine.summary, **(members or {})}
    if issubclass(engine, Checked):  # It is derived from an engine that Arena has completed.
        return type(engine.__name__, (engine,), {**added, "_rules": engine._rules})
    return type(engine.__name__, (Managed if is_managed else Checked, engine), {**added, "_rules": engine})


class Checked(Game[Any]):
    """This comes before a game's class, and refuses what would otherwise fail far from its cause, or be stored."""

    _rules: ClassVar[type[Game[Any]]]
    """The class as it was written."""

    def __init__(self, **match: Any) -> None:
        with blaming(type(self)):
            try:
                super().__init__(**match)
            except (AttributeError, TypeError) as error:
                if getattr(error, "name", None) not in KEPT and "Game.__init__" not in str(error):
                    raise
                place = place_of_member(type(self), "__init__")
                raise GameCodeError(f"Game was not set up. {SUPER_FIX}", place) from error
        check_attributes(self, (0, match["seats"], match["seed"], match["options"]))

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
        check_attributes(self, kept)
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
            return Result(result.ranks, result.scores, IN_PROGRESS if self.to_move() else TURN_LIMIT)
        return Result(
            result.ranks, result.scores, GAME_OVER if result.reason == IN_PROGRESS else result.reason
        )
