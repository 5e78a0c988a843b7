"""One match's result, for a person at a terminal."""

from arena.analysis.played import PlayedMatch
from arena.views.escaping import printable
from arena.views.text.ending import describe_ending
from arena.views.text.faults import describe_fault, describe_stray
from arena.views.text.tables import number_text, show_table


def show_match(match: PlayedMatch, title: str) -> None:
    rows = (
        [index, s.bot, s.rank, s.score, s.status, number_text(s.mean_ms, ".1f"), number_text(s.max_ms, ".1f")]
        for index, s in enumerate(match.seats)
    )
    show_table(title, ["Seat", "Bot", "Rank", "Score", "Status", "Mean ms", "Max ms"], rows, left=[1, 4])
    for fault in match.faults:
        bot = match.seats[fault.seat].bot
        print(printable(f"{bot} (seat {fault.seat}): {describe_fault(fault, stderr=False)}"))
    for bot, line in {seat.bot: seat.stray for seat in match.seats if seat.stray}.items():
        print(describe_stray(bot, line))
    print(describe_ending(match))
    warnings = {
        (seat.bot, kind): text for seat in match.seats for kind, text in (seat.warnings or {}).items()
    }
    for (bot, _), text in warnings.items():
        print(printable(f"Warning: {bot} {text}"))
