"""Makes facts and metrics of the further values in a referee's result. A bad one is left out, and costs no match."""

import re
from collections import defaultdict
from collections.abc import Mapping
from statistics import fmean
from typing import Any

from arena.match.facts import MAX_TEXT_LENGTH, Facts
from arena.match.metrics import MAX_NAME_LENGTH, MAX_NAMES, MAX_SIZE, NAME
from arena.match.outside.result import tidy


class ReportedValues:
    def __init__(self, values: Mapping[tuple[int | None, str], list[Any]], seats: int) -> None:
        self.facts: Facts = {}
        self.metrics = defaultdict[int, dict[str, float]](dict)
        self.warning = ""
        """This follows the game's name, if a value was left out."""
        for (seat, given), reported in values.items():
            if problem := self._add(seat, re.sub(r"\W", "_", given, flags=re.ASCII), reported, seats):
                self.warning = self.warning or f"reported {given!r:.60}, which is left out: {problem}."

    def _add(self, seat: int | None, name: str, reported: list[Any], seats: int) -> str:
        """Return the rule that the value breaks, or empty text."""
        if not NAME.fullmatch(name):
            return f"a name starts with a letter, and has up to {MAX_NAME_LENGTH} characters"
        if seat is not None and not 0 <= seat < seats:
            return f"there is no player {seat}, since they count from 0"
        if len(self.facts if seat is None else self.metrics[seat]) == MAX_NAMES:
            return f"a match may have {MAX_NAMES} names, and each seat as many"
        mean, text = _mean(reported), reported[-1]
        if seat is not None and mean is None:
            return "a player's value must be a finite number"
        if seat is not None and mean is not None:
            self.metrics[seat][name] = mean
        elif mean is not None:
            self.facts[name] = tidy(mean)
        elif isinstance(text, str) and len(text) <= MAX_TEXT_LENGTH and text.isprintable():
            self.facts[name] = text
        else:
            return f"a value must be a finite number, or a line of up to {MAX_TEXT_LENGTH} characters"
        return ""


def _mean(values: list[Any]) -> float | None:
    """Referees take the values from the bots' logs, so a number may be text."""
    try:
        numbers = [float(value) for value in values]
    except (TypeError, ValueError, OverflowError):
        return None
    return fmean(numbers) if all(abs(number) <= MAX_SIZE for number in numbers) else None
