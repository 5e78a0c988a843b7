"""One match's result, for a person at a terminal."""

from itertools import islice
from pathlib import Path

from arena.analysis.commands import play_on_command
from arena.analysis.played import PlayedMatch
from arena.config.params import assignments
from arena.system import commands
from arena.views.escaping import printable
from arena.views.text.ending import describe_ending
from arena.views.text.faults import describe_fault, describe_stray
from arena.views.text.tables import number_text, show_table

_MAX_TEXT = 120


def show_match(match: PlayedMatch, title: str) -> None:
    rows = (
        [
            index,
            s.bot,
            s.rank,
            round(s.score, 4),
            s.status,
            number_text(s.mean_ms, ".1f"),
            number_text(s.max_ms, ".1f"),
        ]
        for index, s in enumerate(match.seats)
    )
    show_table(title, ["Seat", "Bot", "Rank", "Score", "Status", "Mean ms", "Max ms"], rows, left=[1, 4])
    for seat, started in zip(match.seats, match.replay.start.seats, strict=True):
        if started.params and (params := assignments(started.params)) not in seat.bot:
            print(printable(f"{seat.bot} has the params {params[: 10 * _MAX_TEXT]}"))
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


def show_turn(match: PlayedMatch, turn: int, saved_as: Path | None) -> None:
    """Draw the position of one turn, with what each seat then chose."""
    game, moves = next(islice(match.positions(), turn - 1, None))
    print(printable(game.draw()).rstrip("\n") + "\n")
    rows = []
    for index, (seat, score) in enumerate(zip(match.seats, game.result().scores, strict=True)):
        move = moves.get(index)
        action = "" if not move else game.describe(move.action)[:_MAX_TEXT] if move.answered else "no answer"
        note = (move and move.debug and move.debug.note) or ""
        rows.append([index, seat.bot, score, action, f"{move.ms:.1f}" if move else "", note[:_MAX_TEXT]])
    name = match.replay.start.game
    chosen = "Then chose" if turn > match.replay.opening_turns else "Opening's move"
    show_table(
        f"{name}, turn {turn} of {match.turns}",
        ["Seat", "Bot", "Score", chosen, "ms", "Note"],
        rows,
        left=[1, 3, 5],
    )
    if saved_as:
        command = f"{play_on_command(name, len(match.seats))} --from {commands.quote(str(saved_as))}"
        print(printable(f"Saved. To play on, name a bot for each seat: {command}"))
