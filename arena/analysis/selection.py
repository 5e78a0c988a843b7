"""The part of a run's matches that meets a condition, summarised as if it were the whole run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.analysis.condition import Condition, names_in, parse
from arena.analysis.match_table import find_columns, row_maker, why_missing, with_extras
from arena.analysis.summary import EventSummary, Summary
from arena.errors import InputError, first_few, suggest
from arena.store.schema import StoredMatch

_ONE_SEAT = "A match counts if one of its seats meets the condition. To ask it of every seat, write all(...)."


class Selection(NamedTuple):
    summary: Summary
    notes: list[str]
    """What was selected."""
    warnings: list[str]
    """Why the selection may not be what was meant."""


def select_matches(summary: Summary, game: str | None, where: str | None) -> Selection:
    """Games without a selected match are left out, also of the overall table."""
    if where is None:
        return Selection(summary, [], [])
    events = summary.select(game)[0] or summary.events
    tree = parse(where)
    names = find_columns(events, names_in(tree))
    columns = with_extras(events, names.values())
    condition = Condition(tree, names, columns)
    undecided = Counter[str]()  # Each such match is counted under the first column that it lacks.
    places = {name: at for at, name in enumerate(columns) if name in names.values()}

    def selected(event: EventSummary) -> Iterator[StoredMatch]:
        rows_of = row_maker(event, columns)
        for match in event.rated_matches():
            if truth := condition.holds(rows := rows_of(match)):
                yield match
            elif truth is None:
                undecided[
                    next(name for name, at in places.items() if any(row[at] is None for row in rows))
                ] += 1

    subsets = [event.subset(selected(event)) for event in events]
    warnings = [
        f"{count:,} of the matches are left out for lack of {name}: {why_missing(events, name)}."
        for name, count in undecided.items()
    ]
    warnings += _unknown_texts(events, condition)
    count, total = (sum(event.played for event in each) for each in (subsets, events))
    if not count:
        advice = " ".join(warnings) or "Loosen it: matches.csv shows the values that there are."
        raise InputError(f"none of the {total:,} matches meets the condition {where!r:.200}. {advice}")
    notes = [f"{count:,} of {total:,} matches meet the condition: {where.strip()}"]
    if empty := [event.plan.name for event in subsets if not event.played]:
        notes.append(f"No match of {first_few(empty)} does.")
    if condition.needs_one_seat:
        notes.append(_ONE_SEAT)
    part = Summary(summary.name, [event for event in subsets if event.played])
    if not summary.select(game)[0] and not part.overall:
        raise InputError(
            f"only {part.events[0].plan.name} has such matches, so there is no overall table. Name it."
        )
    return Selection(part, notes, warnings)


def _unknown_texts(events: Sequence[EventSummary], condition: Condition) -> Iterator[str]:
    """A misspelt name would pass unnoticed in `map != 'maze'`."""
    known = {
        "game": [event.plan.name for event in events],
        "map": [name for event in events for name in event.plan.maps],
        "bot": [bot.name for event in events for bot in event.plan.bots],
    }
    for column, text in dict.fromkeys(condition.texts):
        if column in known and text not in known[column]:
            yield f"There is no {column} {text!r}. {suggest(text, dict.fromkeys(known[column]))}"
