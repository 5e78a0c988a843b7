"""Each param that a `grid` varies is a column of the leaderboard."""

import json
from collections.abc import Sequence
from typing import Any

from arena.store.schema import PlannedEvent

PARAM = "param_"
_LARGEST_EXACT = 2**53


class GridColumns:
    def __init__(self, events: Sequence[PlannedEvent]) -> None:
        self._params = {(event.name, bot.name): bot.params for event in events for bot in event.bots}
        self._events = [event.name for event in events]
        names = dict.fromkeys(name for event in events for bot in event.bots for name in bot.grid)
        self._kinds = {name: _kind([each.get(name) for each in self._params.values()]) for name in names}
        self.columns = {PARAM + name: kind for name, kind in self._kinds.items()}

    def cells(self, event: str | None, bot: str) -> tuple[Any, ...]:
        """Without an event, a cell has the value on which all the bot's events agree."""
        keys = [(each, bot) for each in ([event] if event else self._events)]
        first, *others = [self._params[key] for key in keys if key in self._params]
        return tuple(
            _cell(first.get(name), kind)
            if all(each.get(name) == first.get(name) for each in others)
            else None
            for name, kind in self._kinds.items()
        )


def _kind(values: list[Any]) -> type:
    known = [value for value in values if value is not None]
    if all(type(value) is int and abs(value) <= _LARGEST_EXACT for value in known):
        return int
    return float if all(type(value) in (int, float) for value in known) else str


def _cell(value: Any, kind: type) -> Any:
    if value is None:
        return None
    return (
        json.dumps(value, ensure_ascii=False) if kind is str and not isinstance(value, str) else kind(value)
    )
