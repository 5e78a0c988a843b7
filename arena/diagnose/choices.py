"""A choice is a bot's answer to one message. This says when two answers count as the same."""

from typing import Any, Self

import msgspec
from msgspec import Struct

from arena.games.interface import Game, Json
from arena.match.replay import Move
from arena.match.spec import Fault

_encode = msgspec.json.Encoder(order="deterministic").encode


def json_text(value: Json) -> str:
    """Spell a value with its keys sorted. Unlike Python's `==`, such text tells `true` from `1`."""
    return _encode(value).decode()


class Choice(Struct, frozen=True):
    action: str = ""
    """This is the action's `json_text`. It is empty for the start message, and if no action came."""
    note: str = ""
    fault: Fault | None = None

    @classmethod
    def of(cls, move: Move, fault: Fault | None) -> Self:
        note = (move.debug and move.debug.note) or ""
        return cls(json_text(move.action) if move.answered else "", note, fault)

    @property
    def timed_out(self) -> bool:
        return self.fault is not None and self.fault.status == "timeout"

    def equals(self, other: "Choice") -> bool:
        if self.fault and other.fault:
            return self.fault.status == other.fault.status
        return self.action == other.action and not (self.fault or other.fault)

    def resembles(self, other: "Choice") -> bool:
        """Say whether the actions differ at most in the order of a list, or as 1 does from 1.0."""
        if not (self.action and other.action):
            return False
        return _loose_text(self.action) == _loose_text(other.action)


def same_effect(game: Game[Any], actions: dict[int, Json], seat: int, other: Choice) -> bool:
    """Say whether a step ends the same way if `seat` makes the other choice. `game` stays as it is."""
    silent = [mover for mover in game.to_move() if mover not in actions]
    effects = []
    for variant in (actions, {**actions, seat: msgspec.json.decode(other.action)}):
        after = game.clone()
        forfeits = after.step(variant, silent)
        effects.append((set(forfeits), after.integer_state()))
    return effects[0] == effects[1]


def _loose_text(action: str) -> str:
    return json_text(_loosen(msgspec.json.decode(action), sort=True))


def _loosen(value: Json, *, sort: bool) -> Json:
    """Only the outermost lists are sorted, since those within them are coordinates and the like."""
    if isinstance(value, dict):
        return {key: _loosen(item, sort=sort) for key, item in value.items()}
    if isinstance(value, list):
        items = [_loosen(item, sort=False) for item in value]
        return sorted(items, key=json_text) if sort else items
    return int(value) if isinstance(value, float) and value.is_integer() else value
