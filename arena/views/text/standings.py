"""A run's results as tables for a person at a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import fill, indent

from arena.analysis.summary import EventSummary, Summary
from arena.config.tournament import OVERALL
from arena.stats.records import Bound, Row, Standings
from arena.views.escaping import path_argument, printable
from arena.views.text.faults import describe_fault, describe_stray
from arena.views.text.placings import show_placings
from arena.views.text.ratings import game_notes, interval_text, los_text, overall_notes
from arena.views.text.tables import number_text, show_table

_COUNTED_WIN_TABLE = 8
_LARGEST_WIN_TABLE = 24
_WIDTH = 80
_ELO, SHARE, MEAN = "z.0f", ".1%", "z,.1f"


def show_summary(summary: Summary, game: str | None = None) -> None:
    events, overall = summary.select(game)
    for event in events:
        extra = {"Faults": {bot: stats.faults.total() for bot, stats in event.bot_stats.items()}}
        if event.standings.solo:
            extra["At turn limit"] = {bot: stats.at_turn_limit for bot, stats in event.bot_stats.items()}
        show_standings(f"{event.plan.name}: {_played(event)} matches", event.standings, extra)
        _show_seats(event.standings)
        _show_faults(event)
    if overall:
        show_overall(overall)


def show_outcome(summary: Summary, folder: Path) -> None:
    """End a run. If the overall table ranks its bots, that and a line for each game stand for all other tables."""
    if not any(row.rank for row in summary.overall):
        show_summary(summary)
        show_placings(summary.events)
        return
    for event in summary.events:
        _show_faults(event, f" in {event.plan.name}")
    show_overall(summary.overall)
    if any(row.rank is None or row.score_low is None for row in summary.overall):
        games: dict[str, list[str]] = {}  # The games' warnings say why, and are often the same.
        for event in summary.events:
            for warning in event.standings.warnings:
                games.setdefault(warning, []).append(event.plan.name)
        show_notes(f"{', '.join(names)}: {warning}" for warning, names in games.items())
    _show_leaders(summary.events)
    show_placings(summary.events)
    print(printable(f"For each game's tables: arena leaderboard {path_argument(folder)}"), flush=True)


def show_overall(rows: list[Row]) -> None:
    _show_leaderboard(f"{OVERALL}: mean expected score against the field", rows, solo=False, extra={})
    show_notes(overall_notes(rows))


def show_standings(title: str, standings: Standings, extra: Mapping[str, Mapping[str, int]]) -> None:
    _show_leaderboard(title, standings.rows, solo=standings.solo, extra=extra)
    show_notes(game_notes(standings))
    _show_wins(standings)


def show_notes(notes: Iterable[str]) -> None:
    if lines := [
        fill(printable(note), _WIDTH, break_long_words=False, break_on_hyphens=False) for note in notes
    ]:
        print(*lines, sep="\n", end="\n\n")


def _show_leaderboard(
    title: str, rows: list[Row], *, solo: bool, extra: Mapping[str, Mapping[str, int]]
) -> None:
    score = MEAN if solo else SHARE
    columns: dict[str, list[object]] = {
        "#": [row.rank or "" for row in rows],
        "Bot": [f"{row.bot} (provisional)" if row.provisional else row.bot for row in rows],
    }
    if len({row.group for row in rows} - {None}) > 1:
        columns["Group"] = [row.group or "" for row in rows]
    if any(row.elo is not None for row in rows):
        columns["Elo"] = [number_text(row.elo, _ELO) for row in rows]
        columns["95% interval"] = [_interval(row.elo_low, row.elo_high, _ELO, row.bound) for row in rows]
    columns["Score"] = [number_text(row.score, score) for row in rows]
    columns.setdefault("95% interval", [_interval(row.score_low, row.score_high, score) for row in rows])
    columns["LOS"] = [los_text(row.los) for row in rows]
    columns["Matches"] = [row.matches for row in rows]
    columns["W-D-L"] = [_record(row) for row in rows]
    columns |= {header: [values[row.bot] for row in rows] for header, values in extra.items()}
    show_table(title, list(columns), zip(*columns.values(), strict=True), left=[1])


def _show_leaders(events: Sequence[EventSummary]) -> None:
    lines = []
    for event in events:
        best = event.standings.rows[0]
        tied = sum(row.rank == 1 and row.group == best.group for row in event.standings.rows) > 1
        if event.standings.solo:
            figures = number_text(best.score, MEAN), _interval(best.score_low, best.score_high, MEAN)
        else:
            figures = number_text(best.elo, _ELO), _interval(best.elo_low, best.elo_high, _ELO, best.bound)
        leader = f"{best.bot} (tied)" if tied else best.bot
        faults = sum(stats.faults.total() for stats in event.bot_stats.values())
        lines.append([event.plan.name, _played(event), faults, leader, _record(best), *figures])
    measure = "Elo or score" if any(event.standings.solo for event in events) else "Elo"
    headers = ["Game", "Matches", "Faults", "Leader", "W-D-L", measure, "95% interval"]
    show_table("Each game and its leader", headers, lines, left=[0, 3])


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
                _interval(seat.score_low, seat.score_high, SHARE),
            ]
            for seat in standings.seats
        )
        show_table("Seats: mean score, whoever sat there", ["Seat", "Score", "95% interval"], rows, left=[0])


def _show_faults(event: EventSummary, where: str = "") -> None:
    for row in event.standings.rows:
        stats = event.bot_stats[row.bot]
        if stats.example:
            counts = ", ".join(f"{count:,} {status}" for status, count in stats.faults.most_common())
            heading = f"Faults of {row.bot}{where}: {counts}. For example, in match {stats.example.match}:"
            print(printable(f"{heading}\n{indent(describe_fault(stats.example.fault), '  ')}\n"))
            if (absent := stats.examples.get("absent")) and absent != stats.example:
                print(printable(f"  {describe_fault(absent.fault)}\n"))
        if stats.stray:
            print(describe_stray(row.bot, stats.stray), end="\n\n")
        if stats.restart:
            sentence = f"{row.bot} was restarted between matches, which is no fault. It {stats.restart}"
            print(printable(sentence), end="\n\n")


def _played(event: EventSummary) -> str:
    total = event.plan.total
    return f"{total:,}" if event.played == total else f"{event.played:,} of {total:,}"


def _record(row: Row) -> str:
    return f"{row.wins}-{row.draws}-{row.losses}"


def _interval(low: float | None, high: float | None, form: str, bound: Bound = "") -> str:
    return interval_text(low, high, lambda end: format(end, form), bound)
