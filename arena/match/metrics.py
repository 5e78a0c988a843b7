"""A bot may report numbers with each action. This checks them, and never lets a bad one cost a match."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

import msgspec
from msgspec import Raw

from arena.match.protocol import BAD_JSON

MAX_NAMES = 32
MAX_NAME_LENGTH = 40
MAX_SIZE = 1e100
"""Values are limited so that sums and squares of them stay finite."""
MAX_VALUES = 1_000_000
"""The replay keeps every value, so a seat may report only this many in one match."""
_OFTEN_SHARE, _OFTEN_COUNT = 0.1, 3

NAME = re.compile(rf"[A-Za-z]\w{{0,{MAX_NAME_LENGTH - 1}}}", re.ASCII)
_decode_object = msgspec.json.Decoder(dict[str, Raw] | None).decode
_decode_value = msgspec.json.Decoder(float | bool).decode


class MetricReader:
    """It reads one seat's metrics in one match. `log` is told of the first one that is left out."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self._log = log
        self._sums: dict[str, float] = defaultdict(float)
        self._counts = Counter[str]()
        self._values = 0
        self.warning = ""
        """This follows the bot's name, if a metric was left out."""

    def read(self, metrics: Raw, turn: int) -> dict[str, float] | None:
        try:
            given = _decode_object(metrics) or {}
        except BAD_JSON:
            self._leave_out("its metrics", turn, 'they must be valid JSON like {"depth": 7}, without NaN')
            return None
        kept = {}
        for name, text in given.items():
            try:
                kept[name] = self._add(name, text)
            except ValueError as problem:
                self._leave_out(f"the metric {name!r:.60}", turn, str(problem))
        return kept or None

    def means(self) -> dict[str, float] | None:
        """Each metric's mean over the turns in which it was reported."""
        return {name: total / self._counts[name] for name, total in self._sums.items()} or None

    def warnings_if_often(self, texts: Mapping[str, str]) -> dict[str, str]:
        """Fill in the text of each of these metrics of 0 or 1 that was often 1."""
        return {
            name: text.format(count=count, total=self._counts[name])
            for name, text in texts.items()
            if (count := round(self._sums.get(name, 0)))
            >= max(_OFTEN_COUNT, _OFTEN_SHARE * self._counts[name])
        }

    def _add(self, name: str, text: Raw) -> float:
        if name not in self._sums:
            if not NAME.fullmatch(name):
                raise ValueError(
                    f"a name is a letter, then letters, digits or _, up to {MAX_NAME_LENGTH} in all"
                )
            if len(self._sums) == MAX_NAMES:
                raise ValueError(f"a bot may use {MAX_NAMES} names in a match")
        if self._values == MAX_VALUES:
            raise ValueError(f"a bot may report {MAX_VALUES:,} values in a match")
        try:
            value = float(_decode_value(text))
        except BAD_JSON:
            value = float("inf")
        if abs(value) > MAX_SIZE:
            raise ValueError(f"a value must be a number between -{MAX_SIZE:g} and {MAX_SIZE:g}")
        self._sums[name] += value
        self._counts[name] += 1
        self._values += 1
        return value

    def _leave_out(self, what: str, turn: int, rule: str) -> None:
        if not self.warning:
            self.warning = f"had {what} left out in turn {turn}: {rule}."
            self._log(f"this bot {self.warning}")
