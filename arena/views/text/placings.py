"""The standings of a Swiss and the ties of a knockout, in words and tables."""

from collections.abc import Iterable

from arena.analysis.summary import EventSummary
from arena.store.schema import PlannedEvent
from arena.views.text.tables import show_table

_LAST_STAGES = ("Final", "Semi-finals", "Quarter-finals")
_MOST_LINES = 31


def stage_count(plan: PlannedEvent) -> int:
    return (len(plan.seeding) - 1).bit_length()


def stage_name(plan: PlannedEvent, stage: int) -> str:
    later = stage_count(plan) - stage
    return _LAST_STAGES[later] if later < len(_LAST_STAGES) else f"Last {2 << later}"


def points_text(points: float) -> str:
    return f"{points:.2f}".rstrip("0").rstrip(".")


def show_placings(events: Iterable[EventSummary]) -> None:
    for event in events:
        _show_places(event.plan)
        _show_ties(event.plan)


def _show_places(plan: PlannedEvent) -> None:
    if plan.places:
        more = (
            f", the first {_MOST_LINES} (all are in standings.csv)" if len(plan.places) > _MOST_LINES else ""
        )
        rows = [
            (each.place, each.bot, points_text(each.points), points_text(each.buchholz))
            for each in plan.places[:_MOST_LINES]
        ]
        show_table(f"{plan.name}: Swiss standings{more}", ["#", "Bot", "Points", "Buchholz"], rows, left=[1])


def _show_ties(plan: PlannedEvent) -> None:
    rows = [
        (
            stage_name(plan, tie.stage),
            " v ".join(tie.points),
            " - ".join(map(points_text, tie.points.values())),
            tie.winner + (" (the better seed)" if tie.is_won_by_seeding else ""),
        )
        for tie in plan.ties
        if len(tie.points) == 2
    ]
    if rows:
        more = f", the last {_MOST_LINES} ties (all are in bracket.csv)" if len(rows) > _MOST_LINES else ""
        headers = ["Stage", "Tie", "Points", "Winner"]
        show_table(f"{plan.name}: knockout{more}", headers, rows[-_MOST_LINES:], left=[0, 1, 3])
