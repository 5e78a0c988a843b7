"""The splits on a bot's page: its score by each fact that varies, and by seat."""

from typing import NamedTuple

from arena.analysis.extras import FACT, FEW_STARTS
from arena.analysis.grouping import UNKNOWN
from arena.analysis.match_table import short_name, why_missing
from arena.analysis.splits import Part, Split, split_event
from arena.analysis.summary import EventSummary
from arena.errors import first_few
from arena.match.metrics import MAX_NAMES
from arena.views.html.figures import Axis

_MOST_PARTS = 30


class BotSplits(NamedTuple):
    splits: list[tuple[str, list[Part]]]
    axis: Axis
    """All splits share it, so that they can be compared."""
    notes: list[str]


class EventSplits:
    def __init__(self, event: EventSummary, *, private: bool) -> None:
        event.extras.work_out_old_facts(FEW_STARTS)
        facts = [FACT + name for name, _ in event.extras.facts.most_common(MAX_NAMES)]
        self._event, self._private = event, private
        self._splits = split_event(event, [*facts, "seat"])

    def of(self, bot: str) -> BotSplits:
        varying = [split for split in self._splits if len(_known(split, bot)) > 1]
        shown = [split for split in varying if len(split.parts[bot]) <= _MOST_PARTS]
        notes = []
        if too_long := [short_name(split.column) for split in varying if split not in shown]:
            notes.append(f"Too many values to show here: {first_few(too_long)}. Use arena leaderboard --by.")
        if self._event.extras.old.problem and not self._private:  # An engine's error may hold a path.
            notes.append("Some matches were stored without facts.")
        elif self._event.extras.old.problem:
            notes.append(f"Some matches have no facts: {why_missing([self._event], FACT)}.")
        else:
            notes += filter(None, (split.unknown_note([bot]) for split in shown))
        notes += filter(None, {split.interval_note([bot]) for split in shown})
        ends = [
            end for split in shown for part in split.parts[bot] for end in (part.score, part.low, part.high)
        ]
        return BotSplits([(short_name(split.column), split.parts[bot]) for split in shown], Axis(ends), notes)


def _known(split: Split, bot: str) -> list[Part]:
    return [part for part in split.parts.get(bot, ()) if part.label is not UNKNOWN]
