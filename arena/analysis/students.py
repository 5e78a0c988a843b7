"""The table from which a class is marked: each row of its roster, with the results of that student's bot."""

from collections.abc import Iterator, Sequence
from itertools import count

from arena.analysis.summary import EventSummary
from arena.analysis.tables import Cells, Table, leaderboard_records
from arena.store.schema import PlannedRoster

RESULT_COLUMNS: dict[str, type] = {
    "game": str,
    "bot": str,
    "late": int,
    "rank": int,
    "elo": float,
    "score": float,
    "note": str,
}


def students_table(events: Sequence[EventSummary]) -> Table:
    rosters = (roster for event in events for roster in event.plan.rosters)
    own = list(dict.fromkeys(name for roster in rosters for name in _headings(roster).values()))
    rows = [cells for event in events for cells in _rows(event, own)]
    return Table(dict.fromkeys(own, str) | RESULT_COLUMNS, rows, own)


def _rows(event: EventSummary, own: list[str]) -> Iterator[Cells]:
    bots, results = {bot.identity: bot for bot in event.plan.bots if bot.identity}, leaderboard_records(event)
    for roster in event.plan.rosters:
        headings = _headings(roster)
        for student in roster.students:
            row: dict[str, object] = {"game": event.plan.name, "bot": "", "note": student.note}
            if bot := bots.get(student.identity):
                row = results[bot.name] | {"late": None if bot.late is None else int(bot.late)}
            cells = {name: student.cells[at] for at, name in headings.items()}
            yield *(cells.get(name, "") for name in own), *map(row.get, RESULT_COLUMNS)


def _headings(roster: PlannedRoster) -> dict[int, str]:
    """A name of its own for each column, by its position. Those without heading or content are left out."""
    headings: dict[int, str] = {}
    taken = set(RESULT_COLUMNS)
    for at, heading in enumerate(roster.columns):
        if heading or any(student.cells[at] for student in roster.students):
            first = f"roster_{heading}" if heading.lower() in ("", *RESULT_COLUMNS) else heading
            names = (first if number == 1 else f"{first}_{number}" for number in count(1))
            headings[at] = next(name for name in names if name not in taken)
            taken.add(headings[at])
    return headings
