"""A run's results as tables for a person at a terminal."""

from collections.abc import Mapping
from textwrap import indent

from arena.analysis.summary import EventSummary, Summary
from arena.config.tournament import OVERALL
from arena.stats.records import Row, Standings
from arena.views.escaping import printable
from arena.views.text.faults import describe_fault, describe_stray
from arena.views.text.tables import number_text, show_table

_COUNTED_WIN_TABLE = 8
_LARGEST_WIN_TABLE = 24
_BOUNDS = {"lower": "≥", "upper": "≤", "": ""}


def show_summary(summary: Summary, game: str | None = None) -> None:
    events, overall = summary.select(game)
    for event in events:
        plan = event.plan
        played = f"{event.played:,}" if event.played == plan.total else f"{event.played:,} of {plan.total:,}"
        extra = {"Faults": {bot: stats.faults.total() for bot, stats in event.bot_stats.items()}}
        if event.standings.solo:
            extra["At turn limit"] = {bot: stats.at_turn_limit for bot, stats in event.bot_stats.items()}
        show_standings(f"{plan.name}: {played} matches", event.standings, extra)
        _show_seats(event.standings)
        _show_faults(event)
    if overall:
        _show_leaderboard(f"{OVERALL}: mean expected score against the field", overall, solo=False, extra={})


def show_standings(title: str, standings: Standings, extra: Mapping[str, Mapping[str, int]]) -> None:
    _show_leaderboard(title, standings.rows, solo=standings.solo, extra=extra)
    notes = list(standings.warnings)
    if any(row.bound for row in standings.rows):
        notes.append(
            "≥ and ≤ mark a rating that the results only bound, as after winning or losing everything."
        )
    if standings.duplicates:
        notes.append(
            f"{standings.duplicates:,} matches repeated others move for move, and count once in the ratings."
        )
    if notes:
        print(printable("\n".join(notes)), end="\n\n")
    _show_wins(standings)


def _show_leaderboard(
    title: str, rows: list[Row], *, solo: bool, extra: Mapping[str, Mapping[str, int]]
) -> None:
    score = ",.1f" if solo else ".1%"
    columns: dict[str, list[object]] = {
        "#": [row.rank or "" for row in rows],
        "Bot": [row.bot for row in rows],
    }
    if len({row.group for row in rows} - {None}) > 1:
        columns["Group"] = [row.group or "" for row in rows]
    if any(row.elo is not None for row in rows):
        columns["Elo"] = [_BOUNDS[row.bound] + number_text(row.elo, ".0f") for row in rows]
        columns["95% interval"] = [_interval(row.elo_low, row.elo_high, ".0f") for row in rows]
    columns["Score"] = [number_text(row.score, score) for row in rows]
    columns.setdefault("95% interval", [_interval(row.score_low, row.score_high, score) for row in rows])
    columns["LOS"] = [number_text(row.los, ".0%") for row in rows]
    columns["Matches"] = [row.matches for row in rows]
    columns["W-D-L"] = [f"{row.wins}-{row.draws}-{row.losses}" for row in rows]
    columns |= {header: [values[row.bot] for row in rows] for header, values in extra.items()}
    show_table(title, list(columns), zip(*columns.values(), strict=True), left=[1])


def _show_wins(standings: Standings) -> None:
    bots = [row.bot for row in standings.rows]
    if len(bots) > _LARGEST_WIN_TABLE:
        print(f"The win table of {len(bots)} bots is too wide to show. A run has it in wins.csv.\n")
    elif standings.pairings:
        counted = len(bots) <= _COUNTED_WIN_TABLE
        cells = {
            (pair.bot, pair.opponent): f"{pair.wins}-{pair.draws}-{pair.losses}"
            if counted
            else f"{pair.score * 100:.0f}"
            for pair in standings.pairings
        }
        labels = [bot if counted and len(bot) <= 12 else f"({number})" for number, bot in enumerate(bots, 1)]
        show_table(
            f"Win table: {'wins-draws-losses' if counted else 'score in %'} of each row against each column",
            ["", *labels],
            (
                [bot if label == bot else f"{label} {bot}", *(cells.get((bot, rival), "·") for rival in bots)]
                for label, bot in zip(labels, bots, strict=True)
            ),
            left=[0],
        )


def _show_seats(standings: Standings) -> None:
    if standings.seats:
        rows = (
            [
                f"{seat.seat} of {seat.seats}",
                f"{seat.score:.1%}",
                _interval(seat.score_low, seat.score_high, ".1%"),
            ]
            for seat in standings.seats
        )
        show_table("Seats: mean score, whoever sat there", ["Seat", "Score", "95% interval"], rows, left=[0])


def _show_faults(event: EventSummary) -> None:
    for row in event.standings.rows:
        stats = event.bot_stats[row.bot]
        if stats.example:
            counts = ", ".join(f"{count:,} {status}" for status, count in stats.faults.most_common())
            heading = f"Faults of {row.bot}: {counts}. For example, in match {stats.example.match}:"
            print(printable(f"{heading}\n{indent(describe_fault(stats.example.fault), '  ')}\n"))
            if (absent := stats.examples.get("absent")) and absent != stats.example:
                print(printable(f"  {describe_fault(absent.fault)}\n"))
        if stats.stray:
            print(describe_stray(row.bot, stats.stray), end="\n\n")
        if stats.restart:
            sentence = f"{row.bot} was restarted between matches, which is no fault. It {stats.restart}"
            print(printable(sentence), end="\n\n")


def _interval(low: float | None, high: float | None, form: str) -> str:
    return "" if low is None or high is None else f"{low:{form}} to {high:{form}}"
