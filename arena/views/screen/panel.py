"""The panel beside the board says where the match stands, and what each seat last did."""

from rich.text import Text

from arena.views.screen.timeline import Scene, Timeline, one_line

# No two seats differ only as red does from green, which some people cannot see.
_SEAT_COLOURS = (208, 39, 170, 178, 37, 99, 210, 106, 67, 137)


def style_of(colour: int | str) -> str:
    return colour if isinstance(colour, str) else f"color({_SEAT_COLOURS[colour % len(_SEAT_COLOURS)]})"


def progress(timeline: Timeline, scene: Scene) -> str:
    if scene.turn == timeline.turns:
        return f"turn {scene.turn}, the end"
    return f"turn {scene.turn}" + ("" if timeline.turns is None else f" of {timeline.turns}")


def seat_entries(timeline: Timeline, scene: Scene, *, secret: bool = False) -> list[list[Text]]:
    """Give each seat's name and score, its last move, its metrics and its note. `secret` hides the bots' moves."""
    entries = []
    for seat, name in enumerate(timeline.names):
        who = Text.assemble((f"{seat} {name}", f"bold {style_of(seat)}"), f"  score {scene.scores[seat]}")
        fault = timeline.faults.get(seat)
        if fault and fault.turn > scene.turn:
            fault = None
        if scene.turn == timeline.turns:
            who.append(f"  rank {timeline.ranks[seat]}", "bold")
        elif seat in scene.out:
            who.append("  out", "dim")
        entry, move = [who], scene.last_moves.get(seat)
        if fault:
            entry.append(Text(f"{fault.status}: {one_line(fault.message)}", "bold"))
        elif move and seat in timeline.people:
            entry.append(Text(move.action))
        elif move and not secret:
            entry.append(Text.assemble((f"{move.ms:.1f} ms ", "dim"), move.action))
            if move.metrics:
                entry.append(Text(move.metrics, "dim"))
            if move.note:
                entry.append(Text(move.note, "italic"))
        entries.append(entry)
    return entries
